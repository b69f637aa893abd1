extends CharacterBody2D
## A player with most of the moves that games have. It plays the lives of plan.json, reloading the scene after each.

const SPEED := 200.0
const ACCELERATION := 2000.0
const GRAVITY := 980.0
const JUMP := 380.0

var plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://plan.json"))
var life: int = Engine.get_meta("life", 0)
var keys: Array = plan.lives[life].keys
var frame := 0
var was_held := false
var air_jumps := 0
var coyote := 0.0
var buffer := 0.0
var stun := 0.0
var dash := 0.0
var frozen := false


func _ready() -> void:
	position = Vector2(plan.lives[life].start[0], plan.lives[life].start[1])
	floor_snap_length = plan.snap


func _physics_process(delta: float) -> void:
	var move: float = keys[frame][0]
	var held: bool = keys[frame][1]
	var trick: String = keys[frame][2]
	frame += 1
	if frame == keys.size():
		Engine.set_meta("life", life + 1)
		(get_tree().quit if life + 1 == plan.lives.size() else get_tree().reload_current_scene).call_deferred()
	frozen = frozen or trick == "freeze"
	if frozen:
		return
	coyote = 0.1 if is_on_floor() else coyote - delta
	buffer = 0.15 if held and not was_held else buffer - delta
	stun -= delta
	dash -= delta
	if is_on_floor():
		air_jumps = 1
	elif dash <= 0:
		velocity.y += GRAVITY * delta * (1.8 if velocity.y > 0 else 1.0)
	if stun <= 0 and dash <= 0:
		velocity.x = move_toward(velocity.x, move * SPEED, ACCELERATION * delta)
	if is_on_wall_only() and move:
		velocity.y = minf(velocity.y, 80)
	if buffer > 0 and coyote > 0:
		_jump()
	elif held and not was_held and is_on_wall_only():
		_jump()
		velocity.x = get_wall_normal().x * SPEED
		stun = 0.15
	elif held and not was_held and air_jumps:
		air_jumps -= 1
		_jump()
	if was_held and not held and velocity.y < 0:
		velocity.y *= 0.4
	was_held = held
	var facing := move if move else 1.0
	match trick:
		"spring":
			velocity.y = -600
		"weak spring":
			velocity.y = -150
		"knock":
			velocity = Vector2(-facing * 260, -220)
			stun = 0.3
		"dash":
			velocity = Vector2(facing * 520, 0)
			dash = 0.15
		"pound":
			velocity.y = 0 if is_on_floor() else 900
		"blink":
			position = Vector2(plan.lives[life].start[0], plan.lives[life].start[1])
		"drop dead", "hop dead":
			$Shape.queue_free()
			velocity.y = -300 if trick == "hop dead" else velocity.y
	move_and_slide()


func _jump() -> void:
	velocity.y = -JUMP
	buffer = 0
	coyote = 0
