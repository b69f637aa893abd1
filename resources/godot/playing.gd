## One run: placing the player, holding its keys, and recording each frame.
extends RefCounted

const _Bodies := preload("bodies.gd")
const _Others := preload("others.gd")
const _Session := preload("session.gd")

const STOP_INTERVAL := 4
const LOOK_INTERVAL := 32  # Frames. Ground that changes and comes back within these is seen only by touch.
const TELEPORT := 2.0  # Times the body's size, beyond what its velocity explains.
const FLOOR_COSINE := 0.7  # A rigid body that names no flag stands on contacts that are this level.
const CONTACTS := 8
enum { X, Y, VELOCITY_X, VELOCITY_Y, GROUNDED, ON_WALL, WIDTH, HEIGHT, ON_OTHER, IS_ROUGH, FLAG_IS_OURS, IGNORES_WALLS, COLUMNS }

var _session: _Session
var _flag: Expression
var _shift := Vector2.ZERO  # From Python's places to the game's.
var _rows := PackedFloat64Array()
var _last := Rect2()
var _speed := 0.0
var _others: _Others
var _is_quiet := false
var _traits := []  # The last three columns, which hold for all of a run.
var _bottom := INF


func _init(session: _Session) -> void:
	_session = session
	_others = _Others.new(session)


## Without "restart", the run goes on from where the last request left it.
func play(request: Dictionary) -> Dictionary:
	if request.has("restart"):
		var problem := _begin(request)
		if problem:
			return {"problem": problem}
		if not await _wait(request.wait):
			_session.was_interrupted = true
			return {"frames": "", "poses": "", "details": [], "ending": "changed-scene"}
		_place(Vector2(request.at[0], request.at[1]))
	_session.platforms.record()
	_rows = PackedFloat64Array()
	var details := []
	var ending := ""
	for held: Array in request.keys:
		_session.hold(held[0])
		for _frame: int in held[1]:
			if request.detailed:
				_session.detail.begin(_shift)
			await _session.frame_ended
			if request.detailed:
				details.append(_session.detail.end())
			ending = _interruption()
			if ending:
				_session.was_interrupted = true
				break
			_record()
			if _rows.size() % (COLUMNS * LOOK_INTERVAL) == 0:
				_others.changed_places()
			if _rows[_rows.size() - COLUMNS + Y] > _bottom:
				ending = "fell-out"
			elif request.stop and _rows.size() % (COLUMNS * STOP_INTERVAL) == 0 and _stops(request.stop):
				ending = "stopped"
			if ending:
				break
		if ending:
			break
	_mark_changed_ground(ending in ["", "stopped", "fell-out"])
	if _session.overwritten():
		return {"problem": "overwritten " + _session.overwritten()}
	var poses := _Bodies.encoded(_session.platforms.poses)
	return {"frames": _Bodies.encoded(_rows), "poses": poses, "details": details, "ending": ending}


func _begin(request: Dictionary) -> String:
	var player := _session.player
	_flag = null
	_bottom = request.bottom
	_is_quiet = request.restart.quiet
	var flag_is_ours: bool = player is RigidBody2D and not request.flag
	_traits = [_Bodies.is_rough(player), flag_is_ours, not _Bodies.reads_wall_flag(player)]
	if request.flag:
		_flag = Expression.new()
		if _flag.parse(request.flag) != OK or _flag.execute([], player, false) == null:
			return "flag"
	# A script may know its level's bounds, so ground that replaces the level is put where the player starts.
	_shift = _Bodies.soles_of(_Bodies.box_of(player)) if request.replaces_level else Vector2.ZERO
	if request.replaces_level:
		_remove_level()
	for outline: Dictionary in request.ground:
		_add_ground(outline)
	_others.begin()
	return ""


## The platforms move by the game's own scripts, so a later start is waited for. The player is off meanwhile.
func _wait(frames: int) -> bool:
	if frames == 0:
		return true
	var mode := _session.player.process_mode
	_session.player.process_mode = Node.PROCESS_MODE_DISABLED
	await _session.wait(frames - 1)
	_session.platforms.record()
	await _session.frame_ended
	if _session.is_in_level():
		_session.player.process_mode = mode
	return _session.is_in_level()


func _place(soles: Vector2) -> void:
	var player := _session.player
	var placed := _Bodies.transform_of(player).translated(soles + _shift - _Bodies.soles_of(_Bodies.box_of(player)))
	player.global_transform = placed
	if player is RigidBody2D:
		player.max_contacts_reported = maxi(player.max_contacts_reported, CONTACTS)
		player.linear_velocity = Vector2.ZERO
		PhysicsServer2D.body_set_state(player.get_rid(), PhysicsServer2D.BODY_STATE_TRANSFORM, placed)
	else:
		player.velocity = Vector2.ZERO
	_last = _Bodies.box_of(player)
	_speed = 0.0


func _remove_level() -> void:
	var player := _session.player
	for each: Dictionary in _Bodies.shapes_in(player.get_world_2d().direct_space_state):
		if each.rid != player.get_rid():
			PhysicsServer2D.body_set_collision_layer(each.rid, 0)
			PhysicsServer2D.body_set_collision_mask(each.rid, 0)


func _add_ground(outline: Dictionary) -> void:
	var motion: Dictionary = outline.get("motion", {})
	var body := AnimatableBody2D.new() if motion.get("carries") else StaticBody2D.new()
	var origin := Vector2(motion.pivot[0], motion.pivot[1]) if motion else -_shift
	if motion:
		motion.pivot = _Bodies.pair(origin + _shift)
		_session.platforms.add_drawn(body, motion)
	body.collision_layer = _session.player.collision_mask
	body.top_level = true
	var points := PackedVector2Array()
	for point: Array in outline.points:
		points.append(Vector2(point[0], point[1]) - origin)
	var shape: Node2D
	if outline.closed:
		shape = CollisionPolygon2D.new()
		shape.polygon = points
	else:
		var links := PackedVector2Array()
		for index in points.size() - 1:
			links.append_array([points[index], points[index + 1]])
		shape = CollisionShape2D.new()
		shape.shape = ConcavePolygonShape2D.new()
		shape.shape.segments = links
	shape.one_way_collision = outline.one_way
	shape.one_way_collision_margin = outline.get("margin", 1.0)
	body.add_child(shape)
	_session.player.get_viewport().add_child(body)


## Why the frame that has just ended is no part of the run, or nothing. None of these is a fault.
func _interruption() -> String:
	var tree := _session.tree
	if not is_instance_valid(_session.scene) or tree.current_scene != _session.scene:
		return "changed-scene"
	if not is_instance_valid(_session.player) or not _session.player.is_inside_tree():
		return "removed"
	if tree.paused or Engine.time_scale != 1.0:
		return "paused"
	var player := _session.player
	var box := _Bodies.box_of(player)
	if not box.has_area() or not player.can_process() or player.collision_mask == 0:
		return "removed"
	var speed := _velocity().length()
	if player is CharacterBody2D:
		speed += player.get_platform_velocity().length()
	var allowed := TELEPORT * box.size.length() + 2 * maxf(_speed, speed) / Engine.physics_ticks_per_second
	var moved := box.get_center().distance_to(_last.get_center())
	_last = box
	_speed = speed
	return "" if moved <= allowed else "teleported"


func _velocity() -> Vector2:
	var player := _session.player
	if player is RigidBody2D:
		return PhysicsServer2D.body_get_state(player.get_rid(), PhysicsServer2D.BODY_STATE_LINEAR_VELOCITY)
	return player.velocity


func _record() -> void:
	var player := _session.player
	var grounded := false
	var on_wall := false
	var on_other := false
	if player is CharacterBody2D:
		grounded = player.is_on_floor()
		on_wall = player.is_on_wall()
		var is_carried: bool = player.get_platform_velocity() != Vector2.ZERO
		on_other = is_carried and not _others.is_beside(_last, _others.is_platform)
		for index: int in player.get_slide_collision_count():
			on_other = on_other or _others.is_other(player.get_slide_collision(index).get_collider())
	else:
		var state := PhysicsServer2D.body_get_direct_state(player.get_rid())
		for index in state.get_contact_count():
			grounded = grounded or -state.get_contact_local_normal(index).y > FLOOR_COSINE
			on_other = on_other or _others.is_other(state.get_contact_collider_object(index))
	on_other = on_other or (not _is_quiet and _others.is_beside(_last, _others.is_other))
	if _flag:
		grounded = true if _flag.execute([], player, false) else false
	var soles := _Bodies.soles_of(_last) - _shift
	var velocity := _velocity()
	_rows.append_array([soles.x, soles.y, velocity.x, velocity.y, grounded, on_wall])
	_rows.append_array([_last.size.x, _last.size.y, on_other])
	_rows.append_array(_traits)


## A scene that has ended has lost all of its ground, which says nothing of the frames before.
func _mark_changed_ground(goes_on: bool) -> void:
	for place in _others.changed_places() if goes_on else _others.changed:
		for row in range(0, _rows.size(), COLUMNS):
			var size := Vector2(_rows[row + WIDTH], _rows[row + HEIGHT])
			var corner := Vector2(_rows[row + X] - size.x / 2, _rows[row + Y] - size.y) + _shift
			if _Others.around(Rect2(corner, size)).intersects(place, true):
				_rows[row + ON_OTHER] = 1.0


## The rule is `StopRule` of runs/scripts.py.
func _stops(rule: Dictionary) -> bool:
	var count: int = _rows.size() / COLUMNS - int(rule.after)
	var last := _rows.size() - COLUMNS
	for stall: Dictionary in rule.stalls:
		if count > stall.frames:
			var earlier := last - int(stall.frames) * COLUMNS
			var across := absf(_rows[last + X] - _rows[earlier + X])
			if across < stall.horizontal and absf(_rows[last + Y] - _rows[earlier + Y]) < stall.vertical:
				return true
	for region: Dictionary in rule.regions:
		var inside: bool = count >= region.frames
		for back: int in region.frames if inside else 0:
			var row := last - back * COLUMNS
			inside = region.left < _rows[row + X] and _rows[row + X] < region.right and _rows[row + Y] > region.top
			inside = inside and (region.grounded == null or region.grounded == (_rows[row + GROUNDED] > 0))
			if not inside:
				break
		if inside:
			return true
	return false
