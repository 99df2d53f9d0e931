extends SceneTree
## Runs each method of a script that starts with `test_`, and exits with the number of failures.

var failures: int = 0
var errors := Errors.new()


## Keeps what the engine logs as errors. A test must expect each.
class Errors:
	extends Logger
	var lines: Array[String] = []

	func _log_error(_function: String, _file: String, _line: int, code: String, rationale: String,
			_notify: bool, type: int, _traces: Array[ScriptBacktrace]) -> void:
		if type != ERROR_TYPE_WARNING:
			lines.append(code + rationale)


func _initialize() -> void:
	OS.add_logger(errors)
	await process_frame
	for method: Dictionary in get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			var before := failures
			await call(method.name)
			await process_frame
			for child in root.get_children():
				child.free()
			expect(errors.lines.is_empty(), "no other error: %s" % [errors.lines])
			errors.lines.clear()
			print(method.name, " ... ", "ok" if failures == before else "FAILED")
	OS.remove_logger(errors)
	quit(mini(failures, 100))


func expect(holds: bool, what: String) -> void:
	if not holds:
		failures += 1
		print("expected ", what)


func expect_error(words: String) -> void:
	expect(errors.lines.size() == 1 and words in errors.lines[0], "an error with '%s' in %s" % [words, errors.lines])
	errors.lines.clear()


func wait(seconds: float) -> void:
	await create_timer(seconds).timeout


## The deadline only turns a hang into a failure.
func until(condition: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + 30_000
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await process_frame
	expect(condition.call(), what)


## A node with one collision shape, under `parent`.
func add_solid(parent: Node, node: CollisionObject3D, shape: Shape3D, place: Transform3D) -> CollisionObject3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	node.add_child(holder)
	node.transform = place
	parent.add_child(node, true)
	return node


func box(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func at(x: float, y: float, z: float) -> Transform3D:
	return Transform3D(Basis.IDENTITY, Vector3(x, y, z))


## A server on its own, whose level has been baked.
func serve(level: Node) -> BackspinServer:
	var server := BackspinServer.new()
	server.game = load("res://game.tres")
	server.level = level
	root.add_child(level)
	root.add_child(server)
	server.start()
	for frame in 3:
		await process_frame
	return server
