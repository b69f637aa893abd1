## Steps a scene with no driver, and holds two keys in turn. The arguments are the scene, the keys and the frames.
extends SceneTree

const TURN := 60  # Frames.

var _arguments := OS.get_cmdline_user_args()
var _last := int(_arguments[3])
var _frames := 0


func _initialize() -> void:
	change_scene_to_file(_arguments[0])


func _process(_delta: float) -> bool:
	if _frames % TURN == 0:
		for side in 2:
			var event := InputEventKey.new()
			event.keycode = OS.find_keycode_from_string(_arguments[1 + side])
			event.physical_keycode = event.keycode
			event.pressed = side == _frames / TURN % 2
			Input.parse_input_event(event)
	_frames += 1
	return _frames >= _last
