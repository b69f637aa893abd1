## Ground that moves: where each frame meets it, and moving the platforms that the user has drawn.
extends RefCounted

const _Bodies := preload("bodies.gd")

var followed := {}  # By the id of a node, its body, its layer, its count of shapes and its scale.
var poses := PackedFloat32Array()  # For each frame, and in it for each followed node: x, y and the angle.
var velocities := PackedFloat32Array()  # The same, for a second.

var _is_recording := false
var _with_velocities := false
var _drawn := []  # Rows of a body and its motion.
var _frame := 0


## By a name that is the same after every restart, each node that may have a body.
static func keyed(root: Node) -> Dictionary:
	var found := {}
	var counts := {}
	for type: String in ["PhysicsBody2D", "TileMapLayer", "TileMap"]:
		for node in root.find_children("*", type, true, false):
			var path := _Bodies.path_of(node)
			counts[path] = counts.get(path, 0) + 1
			found[path if counts[path] == 1 else "%s (%d)" % [path, counts[path]]] = node
	return found


## The bodies of a layer of tiles move as one, so its oldest stands for all.
static func body_of(node: Node2D) -> RID:
	if node is PhysicsBody2D:
		return node.get_rid()
	var oldest := RID()
	for each: Dictionary in _Bodies.shapes_in(node.get_world_2d().direct_space_state):
		if each.collider == node and (not oldest.is_valid() or each.rid < oldest):
			oldest = each.rid
	return oldest


## The physics may have a body elsewhere than its node is, and the player meets the former.
static func pose_of(body: RID) -> Transform2D:
	return PhysicsServer2D.body_get_state(body, PhysicsServer2D.BODY_STATE_TRANSFORM)


## A node that is null has its place in each frame all the same.
func begin(nodes: Array) -> void:
	followed = {}
	_drawn = []
	_frame = 0
	_is_recording = false
	for node: Node2D in nodes:
		var body := body_of(node) if node else RID()
		if body.is_valid():
			followed[node.get_instance_id()] = [body, _state_of(node), pose_of(body).get_scale()]
		else:
			followed[followed.size()] = []


## The record begins with the frame before, from which the first one's motion is known.
func record(with_velocities := false) -> void:
	poses = poses.slice(-3 * followed.size()) if _is_recording else PackedFloat32Array()
	velocities = PackedFloat32Array()
	_with_velocities = with_velocities
	if not _is_recording:
		_record_all()
	_is_recording = true


## `motion` has rows of a frame, an offset and an angle. The body's origin is its pivot.
func add_drawn(body: StaticBody2D, motion: Dictionary) -> void:
	_drawn.append([body, motion])
	if body is AnimatableBody2D:
		body.sync_to_physics = false
	body.transform = _drawn_pose(motion, 0)


func is_drawn(node: Object) -> bool:
	return _drawn.any(func(each: Array) -> bool: return each[0] == node)


## No script has run yet in this frame, so the platforms are as the player will meet them.
func on_physics_frame() -> void:
	for each: Array in _drawn:
		if is_instance_valid(each[0]):
			# A body that carries gets to its new pose only in the step that ends the frame.
			each[0].transform = _drawn_pose(each[1], _frame + int(each[0] is AnimatableBody2D))
			each[0].force_update_transform()
	_frame += 1
	if _is_recording:
		_record_all()


func _record_all() -> void:
	for id: int in followed:
		_record(instance_from_id(id) as Node2D, followed[id])


## A platform that has gone, been switched off or been stretched has no pose.
func _record(node: Node2D, first: Array) -> void:
	var is_there: bool = node and first and node.is_inside_tree() and _state_of(node) == first[1]
	var pose := pose_of(first[0]) if is_there else Transform2D()
	if not (is_there and pose.get_scale().is_equal_approx(first[2])):
		poses.append_array([NAN, NAN, NAN])
		velocities.append_array([NAN, NAN, NAN] if _with_velocities else [])
		return
	poses.append_array([pose.origin.x, pose.origin.y, pose.get_rotation()])
	if _with_velocities:
		var linear: Vector2 = PhysicsServer2D.body_get_state(first[0], PhysicsServer2D.BODY_STATE_LINEAR_VELOCITY)
		var angular: float = PhysicsServer2D.body_get_state(first[0], PhysicsServer2D.BODY_STATE_ANGULAR_VELOCITY)
		velocities.append_array([linear.x, linear.y, angular])


static func _state_of(node: Node2D) -> Vector2i:
	return Vector2i(node.collision_layer, _Bodies.count_shapes(node)) if node is PhysicsBody2D else Vector2i.ZERO


static func _drawn_pose(motion: Dictionary, frame: int) -> Transform2D:
	var keys: Array = motion.rows
	var at: float = fposmod(frame, keys[-1][0]) if motion.repeat and keys[-1][0] else frame
	var after := keys.bsearch_custom([at], func(one: Array, other: Array) -> bool: return one[0] < other[0], false)
	var from: Array = keys[maxi(after - 1, 0)]
	var to: Array = keys[mini(after, keys.size() - 1)]
	var share: float = (at - from[0]) / (to[0] - from[0]) if to[0] > from[0] else 0.0
	var offset := Vector2(from[1], from[2]).lerp(Vector2(to[1], to[2]), share)
	return Transform2D(lerpf(from[3], to[3], share), Vector2(motion.pivot[0], motion.pivot[1]) + offset)
