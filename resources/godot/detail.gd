## What the game's scripts do with the player within one frame. The lines that rewriting.py adds call this.
##
## Nothing here may change a run. A place is a file and a line, and a pose is the soles and the size.
extends RefCounted

const _Bodies := preload("bodies.gd")

const UNCHANGED := 0.01  # Pixels.

var arguments := []  # Those of the latest call of `query`, which the rewritten call takes back.

var _session: Node
var _player: PhysicsBody2D  # It is set only while a frame is recorded.
var _shift := Vector2.ZERO
var _frame := {}
var _records := {}  # By cast node, its latest record in this frame.
var _forced := {}  # The paths of the casts that a script updates by itself.
var _names := {}  # By script, its variables that are numbers or flags, and are not exported.
var _builders := {}  # By the path of each static body that a script has made, the places that made it.
var _slides_are_seen := false
var _origin := Vector2.ZERO
var _box := Rect2()
var _values := {}
var _first_floor := {}
var _mover: Variant = null  # The place of a call that is about to move the player.


func _init(session: Node) -> void:
	_session = session


## `shift` leads from Python's places to the game's.
func begin(shift: Vector2) -> void:
	_player = _session.player if is_instance_valid(_session.player) else null
	_shift = shift
	_records = {}
	_frame = {"actions": [], "casts": [], "variables": {}, "contacts": [], "motion": null}
	_frame.builders = _builders
	_builders = {}
	_frame.is_rigid = _player is RigidBody2D
	if not _is_recording():
		return
	_remember()
	_frame.start = _pose(_box)
	_first_floor = _floor() if _player is CharacterBody2D else {}
	for cast: Node2D in _Bodies.casts_of(_player):
		if cast.enabled:
			_add_cast_node(cast)
	for node: Node in [_player] + _player.find_children("*", "", true, false):
		_add_variables(node)


func end() -> Dictionary:
	if _is_recording():
		_note_changes(null)
		if _player is RigidBody2D:
			_add_contacts()
		elif not _slides_are_seen:
			_frame.motion = _last_motion().merged(_first_floor)
	_player = null
	return _frame


## The node has just entered the tree. Godot gives a stack of calls without a debugger only from 4.5 on.
func note_builder(node: Node) -> void:
	if node is StaticBody2D and node.owner == null and not node.scene_file_path:
		var calls := get_stack().filter(func(each: Dictionary) -> bool: return each.source.begins_with("res://"))
		var places := calls.slice(0, 2).map(func(each: Dictionary) -> Array: return [each.source, each.line])
		var path := _Bodies.path_of(node)
		# Bodies with no name share a path, so that tells nothing if different lines made them.
		_builders[path] = places if _builders.get(path, places) == places else []


func slide(body: Object, file: String, line: int) -> bool:
	if _slides_are_seen and not _player:  # Nearly every frame of a walk ends here.
		return true if body.call(&"move_and_slide") else false
	var is_player: bool = body is CharacterBody2D and is_instance_valid(_session.player) and body == _session.player
	_slides_are_seen = _slides_are_seen or is_player
	if not (is_player and _is_recording()):
		return true if body.call(&"move_and_slide") else false
	_note_changes(null)
	var action := {"kind": "slide", "place": [file, line], "before": _pose(_box)}
	action.velocity = _Bodies.pair(body.velocity)
	action.merge(_floor())
	action.settings = _Bodies.slide_settings(body)
	action.in_physics = Engine.is_in_physics_frame()
	var collided: bool = body.move_and_slide()
	_remember()
	_frame.actions.append(action.merged({"after": _pose(_box), "on_floor": body.is_on_floor()}))
	return collided


## This comes before a statement that may change the player. `owner` is null unless it changes only itself.
func watch(owner: Object) -> bool:
	if _player and _concerns(owner):
		_note_changes(null)
	return true


## This comes after that statement.
func wrote(owner: Object, file: String, line: int) -> bool:
	if _player and _concerns(owner):
		_note_changes([file, line])
	return true


## A script is about to ask a cast what it has found.
func read(cast: Variant, file: String, line: int) -> bool:
	if _player and _is_players_cast(cast):
		var record: Dictionary = _records.get(cast, {})
		# A node that has been carried off since it was cast still has the old answer.
		if record.is_empty() or record.get("point") != _cast_node(cast).get("point"):
			record = _add_cast_node(cast)
		record.places.append([file, line])
	return true


func updated(cast: Variant) -> bool:
	if _player and _is_players_cast(cast):
		_forced[_player.get_path_to(cast)] = true
		_add_cast_node(cast)
	return true


## A script is about to call that method. The same query is made here first, which changes nothing.
func query(owner: Object, method: String, file: String, line: int, given: Array) -> Variant:
	arguments = given
	if _player and _concerns(owner):
		var record := _space_query(method, given[0]) if method.begins_with("intersect") else {}
		if record and owner == null and not _is_near(record):
			record = {}
		if owner == _player and not method.begins_with("intersect"):
			record = _body_query(method, given, [file, line])
		if record:
			_frame.casts.append(record.merged({"name": method, "places": [[file, line]]}))
	return given[0]


func _is_recording() -> bool:
	var is_main := OS.get_thread_caller_id() == OS.get_main_thread_id()
	return is_main and is_instance_valid(_player) and _player.is_inside_tree()


func _concerns(owner: Object) -> bool:
	return _is_recording() and (not owner is Node or owner == _player or _player.is_ancestor_of(owner))


func _is_players_cast(cast: Variant) -> bool:
	return is_instance_valid(cast) and (cast is RayCast2D or cast is ShapeCast2D) and _concerns(cast)


func _is_near(record: Dictionary) -> bool:
	var origin := Vector2(record.origin[0], record.origin[1]) + _shift
	return _Bodies.box_of(_player).grow(_box.size.x).has_point(origin)


func _point(point: Vector2) -> Array:
	return _Bodies.pair(point - _shift)


func _pose(box: Rect2) -> Array:
	return [_point(_Bodies.soles_of(box)), _Bodies.pair(box.size)]


func _floor() -> Dictionary:
	return {"was_on_floor": _player.is_on_floor(), "floor_normal": _Bodies.pair(_player.get_floor_normal())}


func _remember(box := _Bodies.box_of(_player)) -> void:
	_origin = _Bodies.transform_of(_player).origin
	_box = box
	_values = {}
	_mover = null
	if _player is CharacterBody2D:
		_values = _Bodies.slide_settings(_player)
		_values.merge({"velocity.x": _player.velocity.x, "velocity.y": _player.velocity.y})


## Whatever has changed since the last look is put down to that place, which may be null.
func _note_changes(place: Variant) -> void:
	var now := _Bodies.box_of(_player)
	if not now.has_area():  # One shape is off, and the next is not on yet.
		return
	var origin := _origin
	var box := _box
	var values := _values
	var mover: Variant = _mover if _mover else place
	_remember(now)
	var moved := Rect2(box.position + _origin - origin, box.size)
	if _origin.distance_to(origin) > UNCHANGED:
		_frame.actions.append({"kind": "move", "place": mover, "before": _pose(box), "after": _pose(moved)})
	if maxf(moved.position.distance_to(_box.position), moved.end.distance_to(_box.end)) > 2 * UNCHANGED:
		_frame.actions.append({"kind": "reshape", "place": place, "before": _pose(moved), "after": _pose(_box)})
	for name: String in values:
		if values[name] != _values[name] and is_finite(_values[name]):
			_frame.actions.append({"kind": "write", "place": place, "name": name, "value": _values[name]})


func _add_variables(node: Node) -> void:
	var script: Script = node.get_script()
	if script == null:
		return
	if not _names.has(script):
		_names[script] = []
		for property in node.get_property_list():
			if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and not property.usage & PROPERTY_USAGE_EDITOR:
				if not _has_getter(script, property.name):
					_names[script].append(property.name)
	for name: String in _names[script]:
		var value: Variant = node.get(name)
		if typeof(value) in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT] and is_finite(value):
			_frame.variables[name if node == _player else "%s.%s" % [_player.get_path_to(node), name]] = value


## A getter is the game's own code, and so reading its variable might change the run.
static func _has_getter(script: Script, name: String) -> bool:
	var getter := RegEx.create_from_string("var\\s+%s\\b[^\\n]*(\\bget\\b|:\\s*(#.*)?\\n)" % name)
	while script:
		if getter.search(script.source_code):
			return true
		script = script.get_base_script()
	return false


func _add_contacts() -> void:
	var state := PhysicsServer2D.body_get_direct_state(_player.get_rid())
	for index in state.get_contact_count():
		var point := _point(state.get_contact_collider_position(index))
		_frame.contacts.append([point, _Bodies.pair(state.get_contact_local_normal(index))])


## What the player's last move was asked to be. It stands in where calls of move_and_slide cannot be seen.
func _last_motion() -> Dictionary:
	var motion: Vector2 = _player.get_last_motion()
	if _player.get_slide_collision_count():
		var first: KinematicCollision2D = _player.get_slide_collision(0)
		motion = first.get_travel() + first.get_remainder()
	var velocity := _Bodies.pair(motion * Engine.physics_ticks_per_second)
	return {"velocity": velocity, "settings": _Bodies.slide_settings(_player), "on_floor": _player.is_on_floor()}


func _add_cast_node(cast: Node2D) -> Dictionary:
	var record := _cast_node(cast)
	record.merge({"name": _player.get_path_to(cast), "places": [], "is_node": true})
	record.is_off = not (cast.enabled or cast.is_colliding() or _forced.has(record.name))
	if _records.has(cast) and _records[cast].places.is_empty():
		_frame.casts.erase(_records[cast])
	_records[cast] = record
	_frame.casts.append(record)
	return record


func _cast_node(cast: Node2D) -> Dictionary:
	var is_ray := cast is RayCast2D
	var reach := cast.global_transform.basis_xform(cast.target_position)
	var record := _cast(null if is_ray else cast.shape, cast.global_transform, reach, cast.collision_mask)
	if cast.is_colliding() and is_ray:
		_add_hit(record, cast.get_collision_point(), cast.get_collision_normal())
	elif cast.is_colliding():
		_add_hit(record, cast.get_collision_point(0), cast.get_collision_normal(0))
		record.distance = reach.length() * cast.get_closest_collision_safe_fraction()
	return record


func _space_query(method: String, parameters: Variant) -> Dictionary:
	var space := _player.get_world_2d().direct_space_state
	var record := {}
	var hit := {}
	if method == "intersect_ray" and parameters is PhysicsRayQueryParameters2D:
		record = _cast(null, Transform2D(0.0, parameters.from), parameters.to - parameters.from, parameters.collision_mask)
		hit = space.intersect_ray(parameters)
	elif method == "intersect_shape" and parameters is PhysicsShapeQueryParameters2D and parameters.shape:
		record = _cast(parameters.shape, parameters.transform, parameters.motion, parameters.collision_mask)
		record.distance = 0.0
		if space.intersect_shape(parameters, 1):
			hit = space.get_rest_info(parameters).merged({"point": parameters.transform.origin, "normal": Vector2.UP})
	if hit:
		_add_hit(record, hit.point if hit.has("point") else hit.position, hit.normal)
	return record


func _body_query(method: String, given: Array, place: Array) -> Dictionary:
	_note_changes(null)
	var from := _player.global_transform
	var hit := KinematicCollision2D.new()
	var moves := false
	var motion: Vector2 = given[1 if method == "test_move" else 0]
	if method == "test_move":
		from = given[0]
		hit = hit if _player.callv(method, [from, motion, hit] + given.slice(3)) else null
	else:
		moves = given.size() < 2 or not given[1]
		hit = _player.callv(method, [motion, true] + given.slice(2))
	_mover = place if moves else null
	var record := {"shape": "body", "size": _Bodies.pair(_box.size), "reach": _Bodies.pair(motion), "moves": moves}
	record.origin = _point(_box.get_center() + from.origin - _origin)
	if hit:
		_add_hit(record, hit.get_position(), hit.get_normal())
		record.distance = maxf(hit.get_travel().dot(motion.normalized()), 0.0)
	return record


func _cast(shape: Shape2D, placed: Transform2D, reach: Vector2, mask: int) -> Dictionary:
	var box := _Bodies.box_around(shape, placed) if shape else Rect2(placed.origin, Vector2.ZERO)
	var record := {"shape": shape.get_class() if shape else "ray", "size": _Bodies.pair(box.size), "mask": mask}
	record.merge({"origin": _point(box.get_center()), "reach": _Bodies.pair(reach)})
	record.is_turned = not (is_zero_approx(placed.x.y) or is_zero_approx(placed.x.x))
	var others := _player.collision_mask & ~mask
	if others and reach:
		var ray := PhysicsRayQueryParameters2D.create(box.get_center(), box.get_center() + reach, others, [_player.get_rid()])
		ray.to += (reach.normalized() * box.size / 2)
		var missed := _player.get_world_2d().direct_space_state.intersect_ray(ray)
		if missed and not PhysicsServer2D.body_get_collision_layer(missed.rid) & mask:
			record.missed_layers = PhysicsServer2D.body_get_collision_layer(missed.rid)
	return record


func _add_hit(record: Dictionary, point: Vector2, normal: Vector2) -> void:
	record.point = _point(point)
	record.normal = _Bodies.pair(normal)
