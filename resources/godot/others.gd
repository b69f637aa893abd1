## What the level, as Python has it, lacks: enemies, crates, and ground that comes, goes or moves on no track.
extends RefCounted

const _Bodies := preload("bodies.gd")
const _Session := preload("session.gd")

const BESIDE := 0.25  # Of the body's size. A cast of the player's may reach this far beyond its shape.

var _homes := {}  # By the id of a body that should stay, its transform, its layer and its box.
var _boxes := {}  # By path and transform. They are the same after every restart, and slow to work out.
var changed: Array[Rect2] = []
var _session: _Session
var _query := PhysicsShapeQueryParameters2D.new()


func _init(session: _Session) -> void:
	_session = session


func begin() -> void:
	var player := _session.player
	_homes = {}
	changed = []
	_query.shape = RectangleShape2D.new()
	_query.exclude = [player.get_rid()]
	for body: PhysicsBody2D in player.get_viewport().find_children("*", "PhysicsBody2D", true, false):
		if body == player or _Bodies.is_loose(body) or not body.collision_layer & player.collision_mask:
			continue
		var key := [_Bodies.path_of(body), body.global_transform]
		if body not in _session.left_out and not is_platform(body) and not player.is_ancestor_of(body):
			if not _boxes.has(key):
				_boxes[key] = _Bodies.box_of(body)
			_homes[body.get_instance_id()] = [key[1], body.collision_layer, _boxes[key], _Bodies.count_shapes(body)]


func is_platform(collider: Object) -> bool:
	var platforms := _session.platforms
	return collider and (platforms.followed.has(collider.get_instance_id()) or platforms.is_drawn(collider))


func is_other(collider: Object) -> bool:
	if is_platform(collider):
		return false
	if not collider is PhysicsBody2D:  # A layer of tiles may move too.
		return collider in _session.left_out
	var home: Array = _homes.get(collider.get_instance_id(), [])
	return home.is_empty() or not collider.global_transform.is_equal_approx(home[0])


## `is_of_kind` is `is_other` or `is_platform`.
func is_beside(box: Rect2, is_of_kind: Callable) -> bool:
	var player := _session.player
	_query.shape.size = around(box).size
	_query.transform.origin = box.get_center()
	_query.collision_mask = player.collision_mask
	for each in player.get_world_2d().direct_space_state.intersect_shape(_query):
		if is_of_kind.call(each.collider) and not player.is_ancestor_of(each.collider):
			return true
	return false


## Where ground stood that has since moved, gone or been switched off.
func changed_places() -> Array[Rect2]:
	for id: int in _homes.keys():
		var body := instance_from_id(id) as PhysicsBody2D
		var home: Array = _homes[id]
		var is_gone := body == null or not body.is_inside_tree()
		if is_gone or is_other(body) or body.collision_layer != home[1] or _Bodies.count_shapes(body) != home[3]:
			changed.append(home[2])
			_homes.erase(id)
	return changed


static func around(box: Rect2) -> Rect2:
	return box.grow(BESIDE * maxf(box.size.x, box.size.y))
