## What a game is: its keys, its buttons, its level, and what can be set on its player.
extends RefCounted

const _Bodies := preload("bodies.gd")
const _Platforms := preload("platforms.gd")
const _Session := preload("session.gd")

const PATIENCE := 4  # A body that is made to be moved is watched this many times as long.
const TINY := 0.05  # Pixels. A body of this size tells a one-way tile from a solid one.
const SHAPE_NAMES := {
	PhysicsServer2D.SHAPE_WORLD_BOUNDARY: "boundary",
	PhysicsServer2D.SHAPE_SEGMENT: "segments",
	PhysicsServer2D.SHAPE_CIRCLE: "circle",
	PhysicsServer2D.SHAPE_RECTANGLE: "box",
	PhysicsServer2D.SHAPE_CAPSULE: "capsule",
	PhysicsServer2D.SHAPE_CONVEX_POLYGON: "polygon",
	PhysicsServer2D.SHAPE_CONCAVE_POLYGON: "segments",
}

var _session: _Session


func _init(session: _Session) -> void:
	_session = session


## Holds keys, and says where each body that could be the player went during the last of them.
func try_keys(request: Dictionary) -> Dictionary:
	var root := _session.tree.root
	var paths := {}
	for held: Array in request.keys:
		_session.hold(held[0])
		var actors := _Bodies.actors(root)
		var names := actors.map(_Bodies.path_of)
		paths = {}
		for _frame: int in held[1]:
			await _session.frame_ended
			for index in actors.size():
				if is_instance_valid(actors[index]) and names.find(names[index]) == index:
					paths.get_or_add(names[index], []).append(_Bodies.pair(actors[index].global_position))
	return {
		"paths": paths,
		"keys": _keys(),
		"buttons": _session.buttons().map(_Session.title_of),
		"scene": _session.tree.current_scene.scene_file_path if _session.tree.current_scene else "",
		"is_3d": not root.find_children("*", "PhysicsBody3D", true, false).is_empty(),
	}


func describe(request: Dictionary) -> Dictionary:
	var player := _session.player
	var description := {"player": _player(), "values": _values(), "globals": _globals(), "files": _files()}
	description.tile_size = _tile_size()
	description.scenes = _loaded_scenes()
	description.layer_names = range(1, 33).map(_layer_name)
	var keys := {}
	var nodes := _Platforms.keyed(_session.tree.root)
	for key: String in nodes:
		keys[nodes[key]] = key
	var results := _Bodies.shapes_in(player.get_world_2d().direct_space_state).filter(_stops_player)
	results.sort_custom(_is_older)
	description.merge({"shapes": [], "bodies": {}, "actors": {}})
	var probe := _tiny_body()
	for each: Dictionary in results:
		var path := _Bodies.path_of(each.collider) if each.collider is Node else "a body with no node"
		var key: String = keys.get(each.collider, "")
		if each.collider is Node and _Bodies.is_loose(each.collider):
			description.actors[key] = path
			if not _Bodies.may_be_platform(each.collider):
				continue
		description.shapes.append(_shape(each, probe).merged({"path": path, "key": key}))
		if key and not description.bodies.has(key):  # As the oldest comes first, this is `Platforms.body_of`.
			description.bodies[key] = _body(each.collider, each.rid)
	PhysicsServer2D.free_rid(probe[0])
	var watched := {}
	for key: String in description.bodies:
		watched[key] = [nodes[key], nodes[key].global_transform, nodes[key].transform]
	var is_patient: bool = description.bodies.values().any(func(each: Dictionary) -> bool: return each.is_kinematic)
	var frames := roundi(request.watch * Engine.physics_ticks_per_second) * (PATIENCE if is_patient else 1)
	description.moving = await _moving_among(watched, frames)
	return description


## The poses and the velocities of the platforms in each frame, for as long as the level lasts.
func track(request: Dictionary) -> Dictionary:
	_session.hide_player()
	_session.platforms.record(true)
	var count := _session.platforms.poses.size()
	for _frame: int in request.frames:
		await _session.frame_ended
		if not _session.is_in_level():
			_session.was_interrupted = true
			break
		count = _session.platforms.poses.size()
	var poses := _Bodies.encoded(_session.platforms.poses.slice(0, count))
	return {"poses": poses, "velocities": _Bodies.encoded(_session.platforms.velocities.slice(0, count))}


func _body(node: Node2D, body: RID) -> Dictionary:
	var pose := _Platforms.pose_of(body)
	var found := {"home": _Bodies.pair(pose.origin) + [pose.get_rotation()], "groups": node.get_groups()}
	found.layers = PhysicsServer2D.body_get_collision_layer(body)
	found.is_kinematic = PhysicsServer2D.body_get_mode(body) == PhysicsServer2D.BODY_MODE_KINEMATIC
	found.scenes = _scenes_with(node)
	return found


## A body's class does not say whether it stays, so each is watched. The result says which move by themselves,
## and not only with a node above them.
func _moving_among(watched: Dictionary, frames: int) -> Dictionary:
	var moving := {}
	var walkers := []
	_session.hide_player()
	for _frame in frames / 10.0:
		await _session.wait(10)
		if not is_instance_valid(_session.scene):
			break
		for key: String in watched:
			var node: Variant = watched[key][0]
			if is_instance_valid(node) and not node.global_transform.is_equal_approx(watched[key][1]):
				moving[key] = moving.get(key, false) or not node.transform.is_equal_approx(watched[key][2])
				if node is CharacterBody2D and node.get_script() and node.is_on_floor():
					walkers.append(key)
	_session.was_interrupted = not is_instance_valid(_session.player)
	for key: String in walkers:
		moving.erase(key)
	return moving


func _keys() -> Dictionary:
	var keys := {}
	for action in InputMap.get_actions():
		keys[action] = []
		for event in InputMap.action_get_events(action):
			if event is InputEventKey and not event.get_modifiers_mask():
				keys[action].append(OS.get_keycode_string(event.physical_keycode if event.physical_keycode else event.keycode))
	return keys


func _stops_player(result: Dictionary) -> bool:
	var player := _session.player
	if result.collider is Node and (result.collider == player or player.is_ancestor_of(result.collider)):
		return false
	return PhysicsServer2D.body_get_collision_layer(result.rid) & player.collision_mask != 0


static func _is_older(one: Dictionary, other: Dictionary) -> bool:
	return one.shape < other.shape if one.rid == other.rid else one.rid.get_id() < other.rid.get_id()


func _shape(result: Dictionary, probe: Array) -> Dictionary:
	var shape := PhysicsServer2D.body_get_shape(result.rid, result.shape)
	var placed: Transform2D = PhysicsServer2D.body_get_state(result.rid, PhysicsServer2D.BODY_STATE_TRANSFORM)
	placed *= PhysicsServer2D.body_get_shape_transform(result.rid, result.shape)
	var data: Variant = PhysicsServer2D.shape_get_data(shape)
	var found := {"kind": SHAPE_NAMES.get(PhysicsServer2D.shape_get_type(shape), "other"), "one_way": false}
	found.transform = [_Bodies.pair(placed.x), _Bodies.pair(placed.y), _Bodies.pair(placed.origin)]
	found.layers = PhysicsServer2D.body_get_collision_layer(result.rid)
	match typeof(data):
		TYPE_PACKED_VECTOR2_ARRAY:
			found.data = Array(data).map(_Bodies.pair)
		TYPE_RECT2:  # A segment's two ends.
			found.data = [_Bodies.pair(data.position), _Bodies.pair(data.size)]
		TYPE_VECTOR2:
			found.data = _Bodies.pair(data)
		TYPE_ARRAY:
			found.data = _Bodies.pair(data[0]) + [data[1]]
		TYPE_FLOAT:
			found.data = data
	if result.collider is CollisionObject2D:
		var owner_id: int = result.collider.shape_find_owner(result.shape)
		found.one_way = result.collider.is_shape_owner_one_way_collision_enabled(owner_id)
		if found.one_way:
			found.margin = result.collider.get_shape_owner_one_way_collision_margin(owner_id)
	elif found.kind == "polygon":
		found.one_way = _lets_through(result.rid, placed * PackedVector2Array(data), probe[0])
	return found


static func _layer_name(number: int) -> String:
	return ProjectSettings.get_setting("layer_names/2d_physics/layer_%d" % number, "")


func _tiny_body() -> Array:
	var circle := CircleShape2D.new()
	circle.radius = TINY
	var body := PhysicsServer2D.body_create()
	PhysicsServer2D.body_set_mode(body, PhysicsServer2D.BODY_MODE_KINEMATIC)
	PhysicsServer2D.body_add_shape(body, circle.get_rid())
	PhysicsServer2D.body_set_collision_layer(body, 0)
	PhysicsServer2D.body_set_collision_mask(body, _session.player.collision_mask)
	PhysicsServer2D.body_set_space(body, _session.player.get_world_2d().space)
	return [body, circle]


## The server cannot be asked whether a tile is one-way, so a tiny body is sent up into it.
func _lets_through(tile: RID, points: PackedVector2Array, probe: RID) -> bool:
	var middle := Vector2.ZERO
	var bottom := -INF
	for point in points:
		middle += point / points.size()
		bottom = maxf(bottom, point.y)
	var test := PhysicsTestMotionParameters2D.new()
	test.from = Transform2D(0.0, Vector2(middle.x, bottom + 4 * TINY))
	test.motion = middle - test.from.origin
	test.margin = TINY
	test.recovery_as_collision = true
	var result := PhysicsTestMotionResult2D.new()
	while PhysicsServer2D.body_test_motion(probe, test, result):
		if result.get_collider_rid() == tile:
			return false
		test.exclude_bodies += [result.get_collider_rid()]
	return true


func _tile_size() -> Variant:
	for type: String in ["TileMapLayer", "TileMap"]:
		for layer: Node2D in _session.tree.root.find_children("*", type, true, false):
			if layer.tile_set and layer.tile_set.get_physics_layers_count():
				return layer.tile_set.tile_size.y * absf(layer.global_scale.y)
	return null


## The current scene, and those with tiles that a script has added, each with where its root is.
func _loaded_scenes() -> Array:
	var roots := {_session.scene: true}
	for type: String in ["TileMapLayer", "TileMap"]:
		for node: Node in _session.tree.root.find_children("*", type, true, false):
			while node.owner:
				node = node.owner
			roots[node] = true
	var scenes := []
	for root: Node in roots:
		var at: Transform2D = root.get_global_transform() if root is CanvasItem else Transform2D.IDENTITY
		if root.scene_file_path:
			var numbers := _Bodies.pair(at.x) + _Bodies.pair(at.y) + _Bodies.pair(at.origin)
			scenes.append({"file": root.scene_file_path, "node": _Bodies.path_of(root), "at": numbers})
	return scenes


func _player() -> Dictionary:
	var player := _session.player
	var box := _Bodies.box_of(player)
	var found := {"size": _Bodies.pair(box.size), "soles": _Bodies.pair(_Bodies.soles_of(box))}
	found.origin = _Bodies.pair(player.global_position)
	found.shapes = _Bodies.shapes_of(player).map(func(each: Array) -> String: return each[0].get_class())
	found.stands_up = not player is CharacterBody2D or player.up_direction.is_equal_approx(Vector2.UP)
	found.is_rough = _Bodies.is_rough(player)
	found.floats = player is CharacterBody2D and player.motion_mode == CharacterBody2D.MOTION_MODE_FLOATING
	found.settings = _Bodies.slide_settings(player) if player is CharacterBody2D else null
	return found


## The player, what is inside it, and what it is inside: a level's own script may build the ground.
func _tunable_nodes() -> Array:
	var nodes: Array = [_session.player] + _session.player.find_children("*", "", true, false)
	var above := _session.player.get_parent()
	while above != _session.tree.root:
		nodes.append(above)
		above = above.get_parent()
	return nodes


## Every number and flag of those nodes' scripts, and every cast's target.
func _values() -> Array:
	var found := []
	for cast: Node2D in _Bodies.casts_of(_session.player):
		found.append(_value(_Bodies.path_of(cast), "target_position", "cast", _Bodies.pair(cast.target_position), null))
	for node: Node in _tunable_nodes():
		_add_variables(found, node, node, "")
		_add_constants(found, _Bodies.path_of(node), node.get_script())
	return found


## The values of autoloads and named classes that those scripts read, as in `Tuning.SNAP`.
func _globals() -> Array:
	var found := []
	var code := ""
	for node: Node in _tunable_nodes():
		for script: Script in _with_bases(node.get_script()):
			code += script.source_code
	for node in _session.tree.root.get_children():
		if ProjectSettings.has_setting("autoload/" + node.name):
			_add_variables(found, node, node, "")
			_add_constants(found, node.name, node.get_script())
	for named: Dictionary in ProjectSettings.get_global_class_list():
		if named["class"] + "." in code:
			_add_constants(found, named["class"], load(named.path))
	return found.filter(func(each: Dictionary) -> bool: return each.node + "." + each.property.replace(":", ".") in code)


static func _with_bases(script: Script) -> Array:
	return [script] + _with_bases(script.get_base_script()) if script else []


static func _script_paths(holder: Object) -> Array:
	return _with_bases(holder.get_script()).map(func(each: Script) -> String: return each.resource_path)


func _add_constants(found: Array, path: String, outermost: Script) -> void:
	for script: Script in _with_bases(outermost):
		var constants := script.get_script_constant_map()
		for name: String in constants:
			if typeof(constants[name]) in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT]:
				found.append(_value(path, name, "constant", constants[name], script))


func _add_variables(found: Array, node: Node, holder: Object, prefix: String) -> void:
	for property in holder.get_property_list():
		if not property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			continue
		var value: Variant = holder.get(property.name)
		var is_exported: bool = property.usage & PROPERTY_USAGE_EDITOR
		var is_choice: bool = property.hint == PROPERTY_HINT_ENUM or property.hint == PROPERTY_HINT_FLAGS
		if typeof(value) in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT] and not is_choice:
			var kind := "exported" if is_exported else "variable"
			found.append(_value(_Bodies.path_of(node), prefix + property.name, kind, value, holder.get_script()))
			found[-1].is_mask = property.hint == PROPERTY_HINT_LAYERS_2D_PHYSICS
			found[-1].scripts = _script_paths(holder)
			found[-1].resource = holder.resource_path if holder is Resource else ""
		elif value is Resource and value.get_script() and not prefix:
			_add_variables(found, node, value, property.name + ":")


func _value(path: String, property: String, kind: String, value: Variant, script: Script) -> Dictionary:
	var found := {"node": path, "property": property, "kind": kind, "type": type_string(typeof(value))}
	found.value = null if value is float and not is_finite(value) else value
	found.script = script.resource_path if script else ""
	return found


func _files() -> Dictionary:
	var found := {}
	for node: Node in _tunable_nodes():
		found[_Bodies.path_of(node)] = {"scenes": _scenes_with(node), "scripts": _script_paths(node)}
	return found


## The scene files that may set the node's properties, outermost first, with its path in each.
func _scenes_with(node: Node) -> Array:
	var files := []
	var above := node
	while above != _session.tree.root:
		if above.scene_file_path:
			files.push_front([above.scene_file_path, above.get_path_to(node)])
		above = above.get_parent()
	return files
