extends "suite.gd"
## Bodies on a server of their own, against closed forms.

const Puppet := preload("puppet.gd")


func floor_level() -> Node3D:
	var level := Node3D.new()
	add_solid(level, StaticBody3D.new(), box(Vector3(400, 1, 400)), at(0, -0.5, 0))
	return level


func body_of(scene: String, place: Transform3D) -> BackspinBody:
	var body: BackspinBody = load("res://bodies/%s.tscn" % scene).instantiate()
	body.set_script(Puppet)
	body.transform = place
	return body


func test_each_controller_reaches_the_speed_that_it_is_tuned_to() -> void:
	var server := await serve(floor_level())
	var bodies: Array[BackspinBody] = []
	for scene: String in ["ball", "skater", "walker"]:
		var body := body_of(scene, at(0, 0.9, 5 * bodies.size()))
		body.controller = body.controller.duplicate()
		body.controller.top_speed = 3.0
		body.movement = Vector3.RIGHT
		server.add_body(body)
		bodies.append(body)
	await wait(3.0)
	for body in bodies:
		expect(body.get_velocity().distance_to(Vector3(3, 0, 0)) < 0.1, "3 m/s, not %s" % body.get_velocity())
		expect(body.is_on_floor(), "%s to be on the floor" % body)
	expect(bodies[2].basis.z.distance_to(Vector3.RIGHT) < 0.02, "the walker to face where it goes")
	bodies[2].aim = Vector3.FORWARD
	await wait(1.0)
	expect(bodies[2].get_velocity().distance_to(Vector3(3, 0, 0)) < 0.1, "it to strafe, not %s" % bodies[2].get_velocity())
	expect(bodies[2].basis.z.distance_to(Vector3.FORWARD) < 0.02, "it to face its aim")


func test_a_ship_hovers_on_its_weight_and_turns_to_its_aim() -> void:
	var server := await serve(floor_level())
	var ship := body_of("ship", at(0, 5, 0))
	ship.aim = Vector3.LEFT
	server.add_body(ship)
	await wait(2.5)
	expect(ship.position.distance_to(Vector3(0, 5, 0)) < 0.05 and ship.basis.z.distance_to(Vector3.LEFT) < 0.01, str(ship.transform))
	var lift := 0.0
	for thruster: BackspinThruster in ship.find_children("*", "BackspinThruster"):
		lift += thruster.global_basis.z.y * thruster.throttle * thruster.max_thrust
	expect(absf(lift - 980.0) < 30.0, "a lift of 980 N, not %f" % lift)


func test_a_fall_passes_an_area_and_a_sensor_and_hits_the_floor() -> void:
	var level := floor_level()
	var cushion := PhysicsMaterial.new()
	cushion.bounce = 1.0
	cushion.absorbent = true
	level.get_child(0).physics_material_override = cushion
	var area := add_solid(level, Area3D.new(), box(Vector3.ONE), at(0, 3, 0))
	add_solid(level, Area3D.new(), box(Vector3.ONE), at(0, 3, 0)).collision_mask = 2
	var coin: BackspinBody = add_solid(level, BackspinBody.new(), SphereShape3D.new(), at(0, 2, 0))
	coin.is_sensor = true
	var server := await serve(level)
	var crate := body_of("crate", at(0, 5.4, 0).scaled_local(Vector3.ONE * 0.8))
	var heard: Array = []
	crate.area_entered.connect(heard.append)
	coin.body_entered.connect(func(body: Node3D) -> void:
		heard.append(body)
		coin.free.call_deferred())
	crate.hit.connect(func(other: Node3D, _point: Vector3, normal: Vector3, speed: float) -> void:
		heard.append(other)
		expect(normal.is_equal_approx(Vector3.UP) and absf(speed - sqrt(2 * 9.8 * 5)) < 0.2, "9.9 m/s, not %f" % speed)
		server.set_counter(crate, 7, -5))
	server.add_body(crate)
	await wait(2.0)
	expect(heard == [area, crate, level.get_child(0)], str(heard))
	expect(absf(crate.position.y - 0.4) < 0.005 and crate.scale.is_equal_approx(Vector3.ONE * 0.8), str(crate.transform))
	expect(crate.get_counter(7) == -5 and server.get_body(0) == null, "the counter to be set, and the coin gone")


func test_a_body_that_cannot_be_added_says_why_and_changes_nothing() -> void:
	var server := await serve(floor_level())
	var faults: Dictionary = {
		"top speed": func(body: BackspinBody) -> void: body.controller.top_speed = -1.0,
		"mass": func(body: BackspinBody) -> void: body.mass = NAN,
		"needs one upright CapsuleShape3D": func(body: BackspinBody) -> void: body.controller = BackspinWalker.new(),
		"needs a BackspinThruster": func(body: BackspinBody) -> void: body.controller = BackspinShip.new(),
		"not convex": func(body: BackspinBody) -> void: body.get_node("Shape").shape = HeightMapShape3D.new(),
		"no collision shape": func(body: BackspinBody) -> void: body.get_node("Shape").disabled = true,
		"not an instance": func(body: BackspinBody) -> void: body.scene_file_path = "",
	}
	for cause: String in faults:
		var body := body_of("ball", at(0, 1, 0))
		body.controller = body.controller.duplicate()
		faults[cause].call(body)
		expect(not server.add_body(body) and body.get_parent() == null and body.get_id() == -1, "a refusal: " + cause)
		expect_error(cause)
		body.free()
