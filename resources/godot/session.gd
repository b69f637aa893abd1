## The running game: its frames, its keys, and starting it again so that every run begins alike.
extends Node

const _Bodies := preload("bodies.gd")
const _Detail := preload("detail.gd")
const _Platforms := preload("platforms.gd")
const _Settings := preload("settings.gd")

signal frame_ended
signal loading_changed(is_loading: bool)

const LAST := 2147483647  # This node is processed after all of the game's.
const AFTERMATH := 4.0  # Seconds. A death may leave timers in an autoload, which must run out first.

var tree: SceneTree
var player: PhysicsBody2D
var scene: Node
var was_interrupted := false
var detail := _Detail.new(self)
var platforms := _Platforms.new()
var left_out := []  # The nodes that move, and are no platforms of the level as Python has it.

var _request := {}
var _frames := 0
var _held := {}
var _autoloads := {}  # By node, those inside an autoload too, its plain variables as they first were.
var _statics := {}  # The same, by script.
var _scenes := {}
var _settings := _Settings.new()


func _init(game_tree: SceneTree) -> void:
	tree = game_tree
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = LAST


func _process(_delta: float) -> void:
	_frames += 1
	frame_ended.emit()


func begin() -> void:
	tree.root.add_child(self, false, INTERNAL_MODE_BACK)
	await frame_ended
	for autoload in tree.root.get_children():
		for node: Node in [autoload] + autoload.find_children("*", "", true, false):
			_autoloads[node] = _Settings.plain_variables(node)
			_keep_statics(node.get_script())
	tree.node_added.connect(_on_node_added)
	tree.physics_frame.connect(platforms.on_physics_frame)


## The game's clock counts frames, since they pass far faster than real time.
func ticks(per_second: int) -> int:
	return per_second + int(float(_frames) * per_second / Engine.physics_ticks_per_second)


## Returns what went wrong, or nothing.
func restart(request: Dictionary) -> String:
	await _clear()
	_request = request
	_settings.prepare(request.settings, request.sources)
	for autoload: Variant in _autoloads:
		if is_instance_valid(autoload):
			_settings.apply_to(autoload)
	if not _scenes.has(request.scene):
		loading_changed.emit(true)
		_scenes[request.scene] = load(request.scene)
		loading_changed.emit(false)
		for each in ProjectSettings.get_global_class_list():
			if ResourceLoader.has_cached(each.path):
				_keep_statics(load(each.path))
	_frames = 0
	seed(1)
	if _scenes[request.scene] == null or tree.change_scene_to_packed(_scenes[request.scene]) != OK:
		return "scene"
	await wait(2)  # The scene enters the tree, and then its tiles get their bodies.
	for key: String in request.keys:
		var is_action := key.begins_with("action:")
		if not (InputMap.has_action(key.trim_prefix("action:")) if is_action else _is_key(key)):
			return "key " + key
	for step: Dictionary in request.prelude:
		if not await _take(step):
			return "button"
	scene = tree.current_scene
	player = _Bodies.named(tree.root, request.player) if request.player else null
	if request.player and player == null:
		return "player"
	var nodes := _Platforms.keyed(tree.root) if request.moving or request.platforms else {}
	var node_at := func(key: String) -> Node: return nodes.get(key)
	left_out = request.moving.map(node_at).filter(is_instance_valid)
	platforms.begin(request.platforms.map(node_at))
	if request.quiet:
		for node in tree.root.find_children("*", "CollisionObject2D", true, false):
			_quieten(node, node in left_out)
		for layer: Node in left_out:
			if layer.is_class("TileMapLayer"):
				layer.collision_enabled = false
	return ""


func overwritten() -> String:
	return _settings.overwritten()


## Nothing can then see or hurt the player, so the level goes on as it does while the player is elsewhere.
func hide_player() -> void:
	for node: CollisionObject2D in [player] + player.find_children("*", "CollisionObject2D", true, false):
		node.collision_layer = 0
		node.collision_mask *= int(not node is Area2D)


func is_in_level() -> bool:
	return is_instance_valid(scene) and tree.current_scene == scene and is_instance_valid(player)


func wait(frames: int) -> void:
	for _frame in frames:
		await frame_ended


## Holds just these keys. Events that are sent at the end of a frame arrive as a real keyboard's do.
func hold(keys: Array) -> void:
	for key: String in _held.keys():
		if key not in keys:
			_send(key, false)
			_held.erase(key)
	for key: String in keys:
		if not _held.has(key):
			_send(key, true)
			_held[key] = true


func buttons() -> Array:
	var found := tree.root.find_children("*", "BaseButton", true, false)
	return found.filter(func(each: BaseButton) -> bool: return each.is_visible_in_tree() and not each.disabled)


static func title_of(button: BaseButton) -> String:
	return button.text if button is Button and button.text else String(button.name)


static func _is_key(key: String) -> bool:
	return OS.find_keycode_from_string(key) & KEY_CODE_MASK != KEY_NONE


func _send(key: String, pressed: bool) -> void:
	var event: InputEvent
	if key.begins_with("action:"):
		event = InputEventAction.new()
		event.action = key.trim_prefix("action:")
	else:
		event = InputEventKey.new()
		event.keycode = OS.find_keycode_from_string(key)
		event.physical_keycode = event.keycode
	event.pressed = pressed
	Input.use_accumulated_input = true
	Input.parse_input_event(event)


func _take(step: Dictionary) -> bool:
	if step.has("wait"):
		await wait(roundi(step.wait * Engine.physics_ticks_per_second))
	elif step.has("key"):
		hold([step.key])
		await wait(2)
		hold([])
		await wait(2)
	else:
		var matching := buttons().filter(func(each: BaseButton) -> bool: return title_of(each) == step.button)
		if matching.is_empty():
			return false
		for each: String in ["button_down", "pressed", "button_up"]:
			matching[0].emit_signal(each)
		await wait(2)
	return true


func _clear() -> void:
	hold([])
	if was_interrupted:
		await wait(roundi(AFTERMATH * Engine.physics_ticks_per_second))
	was_interrupted = false
	_request = {}
	platforms.begin([])
	await frame_ended  # A change of scene may be pending.
	for child in tree.root.get_children():
		if not _autoloads.has(child):
			tree.root.remove_child(child)
			child.free()
	tree.paused = false
	Engine.time_scale = 1.0
	for tween in tree.get_processed_tweens():
		tween.kill()
	tree.root.world_2d = World2D.new()  # The old space remembers the order in which pairs were found.
	for kept: Dictionary in [_autoloads, _statics]:
		for holder: Variant in kept:
			if is_instance_valid(holder):
				_Settings.restore(holder, kept[holder])
	_forget_saves("user://")


func _keep_statics(script: Script) -> void:
	if script and not _statics.has(script):
		_statics[script] = _Settings.plain_variables(script)


func _forget_saves(folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		DirAccess.remove_absolute(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		if not DirAccess.open(folder).is_link(inner):  # A link may lead to files that are not ours.
			_forget_saves(folder.path_join(inner))


func _on_node_added(node: Node) -> void:
	if _request.is_empty():
		return
	_keep_statics(node.get_script())
	if node is CollisionShape2D:
		_settings.keep_shape(node.shape)
	_settings.apply_to(node)
	detail.note_builder(node)
	if _request.quiet and _is_only_art(node):
		node.visible = false  # Laying out a backdrop's tiles can take longer than the run itself.
	if _request.quiet and node is CollisionObject2D and is_instance_valid(player):
		_quieten.call_deferred(node, _request.moving and _Bodies.path_of(node) in _request.moving)


static func _is_only_art(node: Node) -> bool:
	if not node.is_class("TileMapLayer") or node.get_script() or node.get_child_count() or not node.tile_set:
		return false
	var tiles: TileSet = node.tile_set
	var is_atlas := func(at: int) -> bool: return tiles.get_source(tiles.get_source_id(at)) is TileSetAtlasSource
	return tiles.get_physics_layers_count() == 0 and range(tiles.get_source_count()).all(is_atlas)


## Hazards and enemies would end or bend a run that is about the level and the player.
func _quieten(node: Variant, is_left_out: bool) -> void:
	if not is_instance_valid(node) or not is_instance_valid(player) or platforms.followed.has(node.get_instance_id()):
		return
	if node == player or player.is_ancestor_of(node) or node.is_ancestor_of(player):
		return
	if node is Area2D or _Bodies.is_loose(node) or is_left_out:
		node.collision_layer = 0
		node.collision_mask = 0
		# Disabling a node takes the bodies inside it out of the level too, such as a door in its trigger.
		if node.find_children("*", "StaticBody2D", true, false).is_empty():
			node.process_mode = PROCESS_MODE_DISABLED
