## Changes to a game's properties and constants that are being tried, and taking them back.
extends RefCounted

const _Bodies := preload("bodies.gd")

const SHAPE_PROPERTIES := ["size", "radius", "height", "length"]
const TRIED_SCENE := "user://probe_studio_trial.tscn"

var _wanted := {}  # By a node's path, its properties' values.
var _applied := []  # Rows of a node, a property and a value.
var _shared := []  # Rows of a resource, a property and its first value. A resource outlives its scene.
var _shapes := {}
var _sources := {}  # By script, its own source, while it has another.
var _scenes := {}  # The same, by packed scene.
var _rewritten := {}


static func plain_variables(node: Object) -> Dictionary:
	var found := {}
	for property in node.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			var value: Variant = node.get(property.name)
			if typeof(value) not in [TYPE_OBJECT, TYPE_NIL, TYPE_CALLABLE, TYPE_SIGNAL]:
				found[property.name] = value.duplicate(true) if value is Array or value is Dictionary else value
	return found


## A setter may have side effects, so only what has changed is set.
static func restore(node: Object, variables: Dictionary) -> void:
	for name: String in variables:
		var value: Variant = variables[name]
		if typeof(node.get(name)) != typeof(value) or node.get(name) != value:
			node.set(name, value.duplicate(true) if value is Array or value is Dictionary else value)


func prepare(settings: Dictionary, sources: Dictionary) -> void:
	_shared.reverse()
	for row: Array in _shared:
		row[0].set(row[1], row[2])
	_shared = []
	_applied = []
	_shapes = {}
	_wanted = settings
	if sources != _rewritten:
		_rewrite(sources)


func keep_shape(shape: Shape2D) -> void:
	if shape and not _shapes.has(shape):
		_shapes[shape] = true
		for name: String in SHAPE_PROPERTIES:
			if name in shape:
				_shared.append([shape, name, shape.get(name)])


## A value is set before `_ready`, as a scene's file sets it, so a script may overwrite it just the same.
func apply_to(node: Node) -> void:
	var properties: Dictionary = _wanted.get(_Bodies.path_of(node), {}) if _wanted else {}
	for property: String in properties:
		var value: Variant = str_to_var(properties[property])
		if ":" in property and node.get(property.get_slice(":", 0)) is Resource:
			var resource: Resource = node.get(property.get_slice(":", 0))
			_shared.append([resource, property.get_slice(":", 1), node.get_indexed(property)])
		node.set_indexed(property, value)
		_applied.append([node, property, value])


## The name of a value that the game has set to something else, or nothing.
func overwritten() -> String:
	for row: Array in _applied:
		var now: Variant = row[0].get_indexed(row[1]) if is_instance_valid(row[0]) else row[2]
		if now is Vector2:  # A cast may be turned to face the other way.
			if not is_equal_approx(now.length(), row[2].length()):
				return row[1]
		elif typeof(now) not in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT] or not is_equal_approx(float(now), float(row[2])):
			return row[1]
	return ""


## Setting a constant silently does nothing, so its script is compiled again, and then those that use it.
func _rewrite(sources: Dictionary) -> void:
	for script: GDScript in _sources:
		script.source_code = _sources[script]
		script.reload(true)
	_sources = {}
	for scene: PackedScene in _scenes:
		scene._bundled = _scenes[scene]
	_scenes = {}
	for path: String in sources:
		if path.ends_with(".tscn"):
			_rewrite_scene(load(path), sources[path])
			continue
		var script: GDScript = load(path)
		_sources[script] = script.source_code
		script.source_code = sources[path]
		script.reload(true)
	_rewritten = sources


## A node's class cannot be set, so the scene is read from its new text. Those that instance it share it.
func _rewrite_scene(scene: PackedScene, text: String) -> void:
	var file := FileAccess.open(TRIED_SCENE, FileAccess.WRITE)
	file.store_string(text)
	file.close()
	_scenes[scene] = scene._bundled
	scene._bundled = ResourceLoader.load(TRIED_SCENE, "", ResourceLoader.CACHE_MODE_IGNORE)._bundled
	DirAccess.remove_absolute(TRIED_SCENE)
