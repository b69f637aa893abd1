## What can be read off a game's bodies.
extends RefCounted

const SLIDE_SETTINGS := [
	"floor_snap_length",
	"floor_max_angle",
	"safe_margin",
	"floor_constant_speed",
	"floor_stop_on_slope",
	"floor_block_on_wall",
	"slide_on_ceiling",
	"max_slides",
	"platform_on_leave",
	"platform_floor_layers",
]
const MOST_RESULTS := 2048  # A query silently gives no more than this.
const EVERYWHERE := Rect2(-1e6, -1e6, 2e6, 2e6)


## A node's path, less the counters that Godot puts in the names that it makes up, as those differ in each run.
static func path_of(node: Node) -> String:
	var names := PackedStringArray()
	while node.get_parent():
		names.insert(0, "@" + node.get_class() if node.name.begins_with("@") else String(node.name))
		node = node.get_parent()
	return "/".join(names)


static func named(root: Node, path: String) -> PhysicsBody2D:
	if "@" not in path:
		return root.get_node_or_null(path) as PhysicsBody2D
	for body: PhysicsBody2D in actors(root):
		if path_of(body) == path:
			return body
	return null


static func is_actor(node: Node) -> bool:
	return node is CharacterBody2D or node is RigidBody2D


## A CharacterBody2D with no script is often a platform, which is ground for as long as it stays.
static func is_loose(node: Node) -> bool:
	if node is RigidBody2D:  # One that is frozen as static is ground, as a platform that may fall later is.
		return not node.freeze or node.freeze_mode != RigidBody2D.FREEZE_MODE_STATIC
	return node is CharacterBody2D and node.get_script() != null


## A loose body is a platform only if it is a slab that does not fall, and has no area to hurt or be hurt by.
static func may_be_platform(body: PhysicsBody2D) -> bool:
	var falls: bool = not body.freeze if body is RigidBody2D else body.is_on_floor()
	var is_round := func(each: Array) -> bool: return each[0] is CircleShape2D or each[0] is CapsuleShape2D
	var size := box_of(body).size
	var is_slab := size.x >= 2 * size.y and not shapes_of(body).all(is_round)
	return is_slab and not falls and body.find_children("*", "Area2D", true, false).is_empty()


static func actors(root: Node) -> Array:
	return root.find_children("*", "PhysicsBody2D", true, false).filter(is_actor)


static func pair(vector: Vector2) -> Array:
	return [vector.x, vector.y]


static func encoded(packed: Variant) -> String:
	return Marshalls.raw_to_base64(packed.to_byte_array()) if packed else ""


## A rigid body's node learns where the body is only in the next frame.
static func transform_of(body: PhysicsBody2D) -> Transform2D:
	if body is RigidBody2D:
		return PhysicsServer2D.body_get_state(body.get_rid(), PhysicsServer2D.BODY_STATE_TRANSFORM)
	return body.global_transform


## Each of the body's shapes that is switched on, with the box around it.
static func shapes_of(body: PhysicsBody2D) -> Array:
	var found := []
	var transform := transform_of(body)
	for owner_id in body.get_shape_owners():
		if not body.is_shape_owner_disabled(owner_id):
			var placed := transform * body.shape_owner_get_transform(owner_id)
			for index in body.shape_owner_get_shape_count(owner_id):
				var shape := body.shape_owner_get_shape(owner_id, index)
				found.append([shape, box_around(shape, placed)])
	return found


static func count_shapes(body: PhysicsBody2D) -> int:
	var count := 0
	for owner_id in body.get_shape_owners():
		count += int(not body.is_shape_owner_disabled(owner_id))
	return count


## The box around all of the body's shapes, which has no area if it has none.
static func box_of(body: PhysicsBody2D) -> Rect2:
	var box := Rect2()
	var transform := transform_of(body)
	# This runs in every frame, so it makes no list as `shapes_of` does.
	for owner_id in body.get_shape_owners():
		if not body.is_shape_owner_disabled(owner_id):
			var placed := transform * body.shape_owner_get_transform(owner_id)
			for index in body.shape_owner_get_shape_count(owner_id):
				var each := box_around(body.shape_owner_get_shape(owner_id, index), placed)
				box = box.merge(each) if box.has_area() else each
	return box


## Python knows a body as one box or one upright capsule. Any other is only roughly that.
static func is_rough(body: PhysicsBody2D) -> bool:
	var shapes := shapes_of(body)
	var whole := box_of(body)
	var is_whole := func(each: Array) -> bool: return each[1].is_equal_approx(whole)
	var is_box := func(each: Array) -> bool: return each[0] is RectangleShape2D
	var is_round := func(each: Array) -> bool: return each[0] is CapsuleShape2D or each[0] is CircleShape2D
	if shapes.all(is_round):
		return not shapes.any(is_whole) or whole.size.x > whole.size.y * 1.001
	return not shapes.filter(is_box).any(is_whole)


## A script whose text cannot be read may do so.
static func reads_wall_flag(body: Node) -> bool:
	for node: Node in [body] + body.find_children("*", "", true, false):
		var script: Script = node.get_script()
		while script:
			if script.source_code.is_empty() or "is_on_wall" in script.source_code:
				return true
			script = script.get_base_script()
	return false


static func soles_of(box: Rect2) -> Vector2:
	return Vector2(box.get_center().x, box.end.y)


static func slide_settings(body: CharacterBody2D) -> Dictionary:
	var settings := {}
	for name: String in SLIDE_SETTINGS:
		settings[name] = body.get(name)
	settings.floor_max_angle = rad_to_deg(settings.floor_max_angle)
	return settings


static func casts_of(body: Node) -> Array:
	return body.find_children("*", "RayCast2D", true, false) + body.find_children("*", "ShapeCast2D", true, false)


## Every shape of every body in the space, as results of `intersect_shape`.
static func shapes_in(space: PhysicsDirectSpaceState2D, box := EVERYWHERE, found := {}) -> Array:
	var query := PhysicsShapeQueryParameters2D.new()
	query.shape = RectangleShape2D.new()
	query.shape.size = box.size
	query.transform.origin = box.get_center()
	var results := space.intersect_shape(query, MOST_RESULTS)
	# Broad pairs count towards the limit too, so a list that is only nearly full may have been cut.
	if results.size() > MOST_RESULTS / 2.0 and box.size.x + box.size.y > 1.0:
		var half := box.size * (Vector2(0.5, 1.0) if box.size.x > box.size.y else Vector2(1.0, 0.5))
		shapes_in(space, Rect2(box.position, half), found)
		shapes_in(space, Rect2(box.end - half, half), found)
	else:
		for result in results:
			found[Vector2i(result.rid.get_id() & 0x7FFFFFFF, result.shape)] = result
	return found.values()


## A round shape that is turned keeps its width, which the box around its turned box would not.
static func box_around(shape: Shape2D, placed: Transform2D) -> Rect2:
	if shape is CircleShape2D or shape is CapsuleShape2D:
		var core := Rect2(0.0, 0.0, 0.0, 0.0)
		if shape is CapsuleShape2D:
			core = core.grow_individual(0.0, shape.height / 2 - shape.radius, 0.0, shape.height / 2 - shape.radius)
		var across: float = shape.radius * Vector2(placed.x.x, placed.y.x).length()
		var down: float = shape.radius * Vector2(placed.x.y, placed.y.y).length()
		return (placed * core).grow_individual(across, down, across, down)
	if shape is SeparationRayShape2D:
		return placed * Rect2(0.0, 0.0, 0.001, shape.length)
	return placed * shape.get_rect()
