class_name GroundProbe
extends Node3D
## Ground detection for Godot 4 in 3D, by the method of Roystan Ross's article. From Probe Studio (MIT).
##
## Add it as a child of a CharacterBody3D, at the lowest point of its capsule. In _physics_process:
##     var ground := $GroundProbe.probe() as GroundProbe.Ground
##     if ground: print(ground.distance, ground.point, ground.normal, ground.collider)
## probe() returns null if there is nothing to stand on within the reach. It never moves the body.
## The reach finds ground during a jump too: the feet touch it when the distance is about zero.
##
## As a yes or no, is_on_floor() is nearly always as good. This gains the true face's normal at a corner,
## where get_floor_normal() is a blend, and the floor beneath a steep wall that the body leans on.
## Limits: round feet, +Y up, no scale, one stand angle, and about 1 km from the origin. Jolt rounds the
## corners of boxes and convex shapes by their margin, so the distance there is to the rounded corner.

@export var radius := 0.5 ## Of the body's capsule, in metres.
@export var reach := 0.5 ## Ground that is further below the soles does not count.
@export_range(0, 89) var stand_angle := 45.0 ## In degrees. Match the body's floor_max_angle.

const SHRINK := 0.0005 # Resting feet touch the ground, so the sphere that is cast is this much thinner.
const RAY_OFFSET := 0.002 # From a contact to the rays beside it.

class Ground:
	var distance: float ## How far the body must move down to rest on it. Negative when sunk.
	var point: Vector3
	var normal: Vector3
	var collider: Object

var _sphere := SphereShape3D.new()
var _query := PhysicsShapeQueryParameters3D.new()
@onready var _body: PhysicsBody3D = get_parent()


func probe() -> Ground:
	var feet := global_position + Vector3.UP * radius

	# 1. Cast the feet down. They may touch several things where they stop.
	var contacts := _cast_feet(feet)

	# 2 and 3. Recover the true faces at each contact, and keep one that passes the angle filter.
	for contact in contacts:
		if _can_stand_on(contact.normal):
			var inward := _lean(contact.normal) * RAY_OFFSET
			if not _recover_face(contact, inward): # Both rays can miss where three faces meet.
				_recover_face(contact, inward.cross(Vector3.UP))
			return _within_reach(contact) # The tip of a post has no face, and keeps the contact's normal.
	if contacts.is_empty():
		return null
	var wall := contacts[0]
	var support := _wedge_normal(contacts)
	if support:
		wall.normal = support
		return _within_reach(wall)

	# 4. The contact is on a wall. Follow it down to learn the normal of the ground beneath.
	var downhill := Vector3.DOWN.slide(wall.normal).normalized()
	var foot := _ray(wall.point + wall.normal * RAY_OFFSET, downhill * (reach + 2 * radius) * 2)
	var normal := foot.normal if foot and _can_stand_on(foot.normal) else Vector3.UP

	# 5. Simulate the sphere cast that the wall stopped: one ray, through the spot that would touch ground.
	var ground_angle := normal.angle_to(Vector3.UP)
	var x := sin(ground_angle) * radius
	var y := cos(ground_angle) * radius
	var flush := _ray(feet - _lean(normal) * x, Vector3.DOWN * (y + reach))
	if flush == null or not _can_stand_on(flush.normal):
		return null
	flush.distance -= y
	return flush


## What the feet touch on their way down, the first touch first.
func _cast_feet(feet: Vector3) -> Array[Ground]:
	var space := get_world_3d().direct_space_state
	_sphere.radius = radius - SHRINK
	_query.shape = _sphere
	_query.collision_mask = _body.collision_mask
	_query.exclude = [_body.get_rid()]
	_query.transform = Transform3D(Basis.IDENTITY, feet)
	_query.motion = Vector3.ZERO
	var contacts: Array[Ground] = []
	var centre := feet
	var doubt := 0.0
	# A cast skips whatever it starts inside, so feet that are sunk are measured where they are.
	if space.intersect_shape(_query, 1).is_empty():
		var length := reach + 2 * RAY_OFFSET
		_query.motion = Vector3.DOWN * length
		var stop := space.cast_motion(_query) # Godot bisects: the touch lies between these two fractions.
		if stop[0] == 1.0:
			return contacts
		centre.y -= stop[0] * length
		doubt = (stop[1] - stop[0]) * length

	# A slightly wider sphere finds the contacts, and the plane of each gives its exact distance.
	_sphere.radius = radius + doubt + SHRINK
	_query.transform = Transform3D(Basis.IDENTITY, centre)
	_query.motion = Vector3.ZERO
	var pairs := space.collide_shape(_query)
	for index in range(1, pairs.size(), 2):
		var contact := Ground.new()
		contact.point = pairs[index]
		contact.normal = contact.point.direction_to(centre) # The engine's own is unreliable on meshes.
		var gap := contact.point.distance_to(centre) - radius
		contact.distance = feet.y - centre.y + gap / contact.normal.y if contact.normal.y > 0.01 else INF
		contacts.append(contact)
	contacts.sort_custom(func(a: Ground, b: Ground) -> bool: return a.distance < b.distance)
	return contacts


## A ray on each side of the contact. Of two standable faces, it takes the normal of the more alike.
func _recover_face(contact: Ground, inward: Vector3) -> bool:
	var above := contact.point + Vector3.UP * radius * contact.normal.y
	var near_hit := _face_at(contact, above + inward)
	var far_hit := _face_at(contact, above - inward)
	var face := near_hit if near_hit else far_hit
	if near_hit and far_hit and (far_hit.normal - near_hit.normal).dot(contact.normal) > 0:
		face = far_hit
	if face:
		contact.normal = face.normal
		contact.collider = face.collider
	return face != null


## The standable face under `from`, unless the ray slips past the contact and lands on something lower.
func _face_at(contact: Ground, from: Vector3) -> Ground:
	var hit := _ray(from, Vector3.DOWN * 2 * radius)
	var holds_contact := hit and hit.normal.dot(contact.point - hit.point) <= SHRINK
	return hit if holds_contact and _can_stand_on(hit.normal) else null


## Steep walls hold the feet up in a pit, or in a crease that is itself level enough. Zero if they do not.
func _wedge_normal(contacts: Array[Ground]) -> Vector3:
	for a in contacts:
		for b in contacts:
			var crease := a.normal.cross(b.normal)
			if crease.length() < 0.01:
				continue
			var up := Vector3.UP.slide(crease.normalized()).normalized()
			if a.normal.cross(up).dot(crease) > 0 and up.cross(b.normal).dot(crease) > 0 and _can_stand_on(up):
				return up
			for c in contacts: # Do the three lean in from all sides?
				var turn := minf(crease.y, minf(b.normal.cross(c.normal).y, c.normal.cross(a.normal).y))
				if turn > 0.01 and crease.dot(c.normal) > 0:
					return Vector3.UP
	return Vector3.ZERO


## The way that a normal leans. For one that is straight up, any way that is askew to the axes will do.
func _lean(normal: Vector3) -> Vector3:
	var lean := Vector3(normal.x, 0, normal.z)
	return lean.normalized() if lean.length() > 0.001 else Vector3(0.8, 0, 0.6)


func _can_stand_on(normal: Vector3) -> bool:
	return rad_to_deg(normal.angle_to(Vector3.UP)) <= stand_angle + 0.1 # A slope at the very limit counts.


func _within_reach(contact: Ground) -> Ground:
	if not contact.collider: # No ray has named it.
		var touched := get_world_3d().direct_space_state.get_rest_info(_query)
		contact.collider = instance_from_id(touched.get("collider_id", 0))
	return contact if contact.distance <= reach else null


func _ray(from: Vector3, along: Vector3) -> Ground:
	var query := PhysicsRayQueryParameters3D.create(from, from + along, _query.collision_mask, _query.exclude)
	var result := get_world_3d().direct_space_state.intersect_ray(query)
	if result.is_empty():
		return null
	var hit := Ground.new()
	hit.point = result.position
	hit.normal = result.normal
	hit.collider = result.collider
	hit.distance = from.distance_to(hit.point)
	return hit
