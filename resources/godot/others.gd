## What the level, as Python has it, lacks: enemies, crates, and ground that moves, comes or goes.
extends RefCounted

const _Bodies := preload("bodies.gd")

const BESIDE := 0.25  # Of the body's size. A cast of the player's may reach this far beyond its shape.

var _homes := {}  # By the id of a body that should stay, its transform, its layer and its box.
var _boxes := {}  # By path and transform. They are the same after every restart, and slow to work out.
var changed: Array[Rect2] = []
var _moving := []
var _query := PhysicsShapeQueryParameters2D.new()


func begin(player: PhysicsBody2D, moving: Array) -> void:
	_moving = moving
	_homes = {}
	changed = []
	_query.shape = RectangleShape2D.new()
	_query.exclude = [player.get_rid()]
	for body: PhysicsBody2D in player.get_viewport().find_children("*", "PhysicsBody2D", true, false):
		if body == player or _Bodies.is_loose(body) or not body.collision_layer & player.collision_mask:
			continue
		var key := [_Bodies.path_of(body), body.global_transform]
		if key[0] not in moving and not player.is_ancestor_of(body):
			if not _boxes.has(key):
				_boxes[key] = _Bodies.box_of(body)
			_homes[body.get_instance_id()] = [key[1], body.collision_layer, _boxes[key], _shapes_on(body)]


func is_other(collider: Object) -> bool:
	if not collider is PhysicsBody2D:  # A layer of tiles may move too.
		return collider is Node and not _moving.is_empty() and _Bodies.path_of(collider) in _moving
	var home: Array = _homes.get(collider.get_instance_id(), [])
	return home.is_empty() or not collider.global_transform.is_equal_approx(home[0])


func is_beside(player: PhysicsBody2D, box: Rect2) -> bool:
	_query.shape.size = around(box).size
	_query.transform.origin = box.get_center()
	_query.collision_mask = player.collision_mask
	for each in player.get_world_2d().direct_space_state.intersect_shape(_query):
		if is_other(each.collider) and not player.is_ancestor_of(each.collider):
			return true
	return false


## Where ground stood that has since moved, gone or been switched off.
func changed_places() -> Array[Rect2]:
	for id: int in _homes.keys():
		var body := instance_from_id(id) as PhysicsBody2D
		var home: Array = _homes[id]
		var is_gone := body == null or not body.is_inside_tree()
		if is_gone or is_other(body) or body.collision_layer != home[1] or _shapes_on(body) != home[3]:
			changed.append(home[2])
			_homes.erase(id)
	return changed


static func around(box: Rect2) -> Rect2:
	return box.grow(BESIDE * maxf(box.size.x, box.size.y))


static func _shapes_on(body: PhysicsBody2D) -> int:
	var count := 0
	for owner_id in body.get_shape_owners():
		count += int(not body.is_shape_owner_disabled(owner_id))
	return count
