extends SceneTree
## Builds each level of levels.json in turn, and answers for each of its poses in answers.json.

var body := CharacterBody3D.new()
var probe: Node3D = preload("res://ground_probe.gd").new()


func _initialize() -> void:
	var capsule := CollisionShape3D.new()
	capsule.shape = CapsuleShape3D.new()
	capsule.position.y = 1
	body.add_child(capsule)
	body.add_child(probe)
	body.floor_snap_length = probe.reach
	root.add_child(body)
	var answers := {probe = [], engine = [], microseconds = [], colliders = []}
	for level: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://levels.json")):
		var solids: Array = level.bodies.map(build.bind(vector(level.origin)))
		await physics_frame
		await physics_frame
		for soles: Array in level.poses:
			body.position = vector(soles)
			body.force_update_transform()
			var start := Time.get_ticks_usec()
			var ground: RefCounted = probe.probe()
			answers.microseconds.append(Time.get_ticks_usec() - start)
			answers.probe.append(answer(ground.distance, ground.normal) if ground else null)
			answers.colliders.append(solids.find(ground.collider) if ground else null)
			body.velocity = Vector3.DOWN * 9.8 / 60
			body.move_and_slide()
			body.apply_floor_snap()
			answers.engine.append(answer(null, body.get_floor_normal()) if body.is_on_floor() else null)
		for solid: Node in solids:
			solid.free()
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers))
	quit()


func build(data: Dictionary, origin: Vector3) -> Node:
	var solid: CollisionObject3D = StaticBody3D.new()
	if data.get("trigger"):
		solid.free()
		solid = Area3D.new()
	var shape := CollisionShape3D.new()
	if data.has("box"):
		shape.shape = BoxShape3D.new()
		shape.shape.size = vector(data.box)
		var rows := Basis(vector(data.turn[0]), vector(data.turn[1]), vector(data.turn[2]))
		shape.transform = Transform3D(rows.transposed(), vector(data.at))
	else:
		var corners := PackedVector3Array()
		for triangle: Array in data.triangles: # Godot's front faces are clockwise.
			corners.append_array([vector(triangle[0]), vector(triangle[2]), vector(triangle[1])])
		shape.shape = ConcavePolygonShape3D.new()
		shape.shape.set_faces(corners)
		shape.shape.backface_collision = data.two_sided
	solid.collision_layer = data.get("layer", 1)
	solid.position = origin
	solid.add_child(shape)
	root.add_child(solid)
	return solid


func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func answer(distance: Variant, normal: Vector3) -> Array:
	return [distance, normal.x, normal.y, normal.z]
