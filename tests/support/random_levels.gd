## Plays the runs of runs.json with Godot's template script, each in a world of its own, and adds their frames.
extends SceneTree

var _platforms := {}  # Each moving body's collider.


func _initialize() -> void:
	var runs: Array = JSON.parse_string(FileAccess.get_file_as_string("res://runs.json"))
	Engine.physics_ticks_per_second = runs[0].get("frame_rate", 60)
	var bodies := runs.map(_built)
	await physics_frame
	await physics_frame
	for frame: int in runs[0].frames.size():
		for platform: StaticBody2D in _platforms:
			# An animatable body gets to its place only in the physics step that follows.
			platform.transform = _pose(_platforms[platform], frame + int(platform is AnimatableBody2D))
			platform.force_update_transform()
		for index in runs.size():
			_step(bodies[index], runs[index].settings, runs[index].frames[frame])
		await physics_frame
	var frames := runs.map(func(run: Dictionary) -> Array: return run.frames)
	FileAccess.open("res://frames.json", FileAccess.WRITE).store_string(JSON.stringify(frames, "", false, true))
	quit()


func _step(body: CharacterBody2D, settings: Dictionary, row: Array) -> void:
	if not body.is_on_floor():
		body.velocity.y += settings.gravity / Engine.physics_ticks_per_second
	elif row[1]:
		body.velocity.y = -settings.jump_speed
	body.velocity.x = row[0] * settings.speed
	body.move_and_slide()
	var normal := body.get_floor_normal()
	row.append_array([body.position.x, body.position.y, body.velocity.x, body.velocity.y])
	row.append_array([body.is_on_floor(), body.is_on_wall(), body.is_on_ceiling(), normal.x, normal.y])


func _pose(collider: Dictionary, frame: float) -> Transform2D:
	var keys: Array = collider["keys"]
	frame = fmod(frame, keys[-1][0])
	var next := keys.find_custom(func(key: Array) -> bool: return key[0] > frame)
	var share := inverse_lerp(keys[next - 1][0], keys[next][0], frame)
	var now := [1, 2, 3].map(func(column: int) -> float: return lerpf(keys[next - 1][column], keys[next][column], share))
	return Transform2D(deg_to_rad(now[2]), Vector2(collider.pivot[0] + now[0], collider.pivot[1] + now[1]))


func _built(run: Dictionary) -> CharacterBody2D:
	var world := SubViewport.new()
	for collider: Dictionary in run.colliders:
		world.add_child(_ground(collider))
	var body := CharacterBody2D.new()
	for name: String in run.settings:
		body.set(name, deg_to_rad(run.settings[name]) if name == "floor_max_angle" else run.settings[name])
	body.collision_mask = 3
	body.position = Vector2(run.start[0], run.start[1])
	var outline := CollisionShape2D.new()
	match run.body.shape:
		"rectangle":
			outline.shape = RectangleShape2D.new()
			outline.shape.size = Vector2(run.body.width, run.body.height)
		"circle":
			outline.shape = CircleShape2D.new()
			outline.shape.radius = run.body.width / 2
		"capsule":
			outline.shape = CapsuleShape2D.new()
			outline.shape.radius = run.body.width / 2
			outline.shape.height = run.body.height
	body.add_child(outline)
	world.add_child(body)
	root.add_child(world)
	return body


func _ground(collider: Dictionary) -> StaticBody2D:
	var pivot: Array = collider.get("pivot", [0, 0])
	var points := PackedVector2Array(
		collider.points.map(func(at: Array) -> Vector2: return Vector2(at[0] - pivot[0], at[1] - pivot[1]))
	)
	var outline: Node2D = CollisionPolygon2D.new() if collider.shape == "polygon" else CollisionShape2D.new()
	match collider.shape:
		"polygon":
			outline.polygon = points
		"rectangle":
			outline.shape = RectangleShape2D.new()
			outline.shape.size = (points[2] - points[0]).abs()
			outline.position = (points[0] + points[2]) / 2
		"chain":
			var links := PackedVector2Array()
			for index in points.size() - 1:
				links.append_array([points[index], points[index + 1]])
			outline.shape = ConcavePolygonShape2D.new()
			outline.shape.segments = links
	outline.one_way_collision = collider.one_way
	outline.one_way_collision_margin = collider.get("one_way_margin", 1)
	var ground: StaticBody2D = AnimatableBody2D.new() if collider.get("carries") else StaticBody2D.new()
	if collider.has("keys"):
		ground.transform = _pose(collider, 0)
		ground.collision_layer = collider.layer
		_platforms[ground] = collider
	ground.add_child(outline)
	return ground
