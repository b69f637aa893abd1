## Plays a game for Probe Studio: it loads, presses keys and reports. Planning and judging are Python's.
##
## A line on stdin says that one more request has been added to the requests' file, and each request gets one
## line in the replies' file. A game can silence or buffer stdout, so that is not used. Lengths are in pixels.
extends SceneTree

# With no underscore, a name might be that of one of the game's autoloads or classes.
const _Session := preload("session.gd")
const _Playing := preload("playing.gd")
const _Survey := preload("survey.gd")

const HEARTBEAT := 500  # Milliseconds. An empty line tells Python that frames still pass.

var _requests: FileAccess
var _replies: FileAccess
var _last_sign_of_life := 0
var _session: _Session


func _init() -> void:
	var folder: String = OS.get_cmdline_user_args()[0]
	_requests = FileAccess.open(folder.path_join("requests"), FileAccess.READ)
	_replies = FileAccess.open(folder.path_join("replies"), FileAccess.WRITE)
	# The autoloads have not run yet, so nothing has been saved.
	if not OS.get_user_data_dir().simplify_path().begins_with(folder.simplify_path()):
		_reply({"problem": "saves", "folder": OS.get_user_data_dir()})
		OS.kill(OS.get_process_id())
	_session = _Session.new(self)
	_session.frame_ended.connect(_show_life)
	_session.loading_changed.connect(_give_sign)
	Engine.set_meta(&"probe_studio", _session)  # The game's rewritten scripts call these two.
	Engine.set_meta(&"probe_studio_detail", _session.detail)


func _initialize() -> void:
	_give_sign(false)  # An autoload that hangs is not taken for a slow start.
	await _session.begin()
	var playing := _Playing.new(_session)
	var survey := _Survey.new(_session)
	while not OS.read_string_from_stdin().is_empty():
		var request: Dictionary = JSON.parse_string(_next_request())
		var problem: String = await _session.restart(request.restart) if request.has("restart") else ""
		if problem:
			_reply({"problem": problem})
		elif request.do == "play":
			_reply(await playing.play(request))
		elif request.do == "track":
			_reply(await survey.track(request))
		elif request.do == "try":
			_reply(await survey.try_keys(request))
		else:
			_reply(await survey.describe(request))
	quit()


## Godot may crash as it frees a driver that is still waiting for a frame, so the process is ended here.
func _finalize() -> void:
	_reply({"has_quit": true})
	OS.kill(OS.get_process_id())


func _next_request() -> String:
	_requests.seek(_requests.get_position())  # Seeking forgets that the file's end was reached.
	return _requests.get_line()


func _reply(reply: Dictionary) -> void:
	_replies.store_line(JSON.stringify(reply, "", false, true))
	_replies.flush()


func _show_life() -> void:
	if Time.get_ticks_msec() - _last_sign_of_life > HEARTBEAT:
		_last_sign_of_life = Time.get_ticks_msec()
		_give_sign(false)


func _give_sign(is_loading: bool) -> void:
	_replies.store_line("\t" if is_loading else "")
	_replies.flush()
