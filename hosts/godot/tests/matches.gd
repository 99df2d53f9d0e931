extends "suite.gd"
## The demo's server and its clients in one process, over ENet and a bad link.

const Relay := preload("relay.gd")

var port: int


## Chases the middle and dashes, until it is told to rest.
class Bot:
	extends BackspinBody
	static var is_resting := false

	func _drive(input: BackspinInput) -> void:
		input.brake = is_resting or controller is BackspinShip
		if not is_resting:
			var way := (Vector3(-1, 0, -3) - position).slide(Vector3.UP).normalized()
			input.movement = Vector3.BACK * 0.1 if controller is BackspinShip else way
			input.aim = way
			input.set_button(0, Engine.get_process_frames() % 50 == 0)


## A copy of the demo with a multiplayer API of its own.
func machine() -> Node:
	var main: Node = load("res://main.tscn").instantiate()
	main.name = "Machine%d" % root.get_child_count()
	set_multiplayer(SceneMultiplayer.new(), "/root/" + main.name)
	root.add_child(main)
	return main


func host() -> Node:
	var main := machine()
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	port = peer.host.get_local_port()
	main.multiplayer.multiplayer_peer = peer
	return main


func join(main: Node, choice: int) -> Node:
	var relay := Relay.new(port)
	main.add_child(relay)
	main.get_node("%Choice").selected = choice
	main.client.body_assigned.connect(func(body: BackspinBody) -> void:
		if body:
			body.set_script(Bot))
	main.join("127.0.0.1", relay.near.get_local_port())
	return main


func expect_convergence(choices: Array[int], shift: float) -> void:
	var server: BackspinServer = host().server
	server.start()
	var players: Array[Node] = [join(machine(), choices[0]), join(machine(), choices[1])]
	# As if this machine's arithmetic had baked other bits.
	players[1].get_node("Level/Ramp").position.x += shift
	var hits: Array[int] = [0]
	players[1].get_node("Level/Crate2").touched.connect(func(_other: Node3D) -> void: hits[0] += 1)
	Bot.is_resting = false
	await until(func() -> bool: return players.all(func(it: Node) -> bool: return it.own_body != null), "both to get bodies")
	await until(func() -> bool: return players[0].own_body.get_counter(0) > 0, "a dash")
	await wait(3.0)
	Bot.is_resting = true
	await wait(3.0)
	var before := players.map(func(it: Node) -> Dictionary: return it.client.get_stats())
	await wait(1.0)
	for index in 2:
		var client: BackspinClient = players[index].client
		var stats := client.get_stats()
		print("  ", stats)
		expect(stats.approvals > before[index].approvals and stats.corrections == before[index].corrections, "convergence")
		expect(stats.wrong_hashes == 0 and stats.ticks_replayed > 0, "replays, and no wrong hash")
		for id in 8:
			var truth := server.get_body(id)
			# A client draws a quarter of a second ahead of the server, at most.
			var allowed := 0.01 + 0.25 * truth.get_velocity().length()
			expect(truth.position.y < 0 or client.get_body(id).position.distance_to(truth.position) < allowed, "body %d in its place" % id)
	expect(server.get_body(1).position.distance_to(Vector3(-1, 0.5, -3)) > 0.2 and hits[0] > 0, "the crates to be hit")

	var leaver: int = players[0].own_body.get_id()
	players[0].client.stop()
	await until(func() -> bool: return players[1].client.get_body(leaver) == null, "a leaver's body to go")
	expect(players[0].client.get_child_count() == 0, "the leaver to have freed its nodes")


func test_a_ball_and_a_skater_converge() -> void:
	await expect_convergence([0, 1], 0.0)


func test_a_walker_and_a_ship_converge_though_one_bakes_other_bits() -> void:
	await expect_convergence([2, 3], 1e-5)


func test_a_player_follows_a_change_of_map() -> void:
	var main := host()
	main.server.start()
	var player := join(machine(), 2)
	Bot.is_resting = true
	await until(func() -> bool: return player.own_body != null, "a body")
	for side: Node in [main, player]:
		var next := Node3D.new()
		add_solid(next, StaticBody3D.new(), box(Vector3(99, 1, 99)), at(0, -3.5, 0))
		next.add_child(load("res://bodies/crate.tscn").instantiate())
		side.get_node("Level").queue_free()
		side.add_child(next)
		side.server.level = next
		side.client.level = next
		await wait(0.5)
	var crate: BackspinBody = player.client.level.get_node("Crate")
	await until(func() -> bool: return absf(player.own_body.position.y + 2.1) < 0.02, "the walker on the new floor")
	await until(func() -> bool: return crate.visible and absf(crate.position.y + 2.5) < 0.02, "the crate there too")


func test_a_refused_or_dropped_player_is_told_why() -> void:
	var server: BackspinServer = host().server
	server.game = server.game.duplicate()
	server.game.max_players = 1
	server.start()
	var stranger := machine()
	stranger.client.game = stranger.client.game.duplicate()
	stranger.client.game.version = "other"
	var reason: String = await join(stranger, 0).client.stopped
	expect("game" in reason, reason)

	var player := join(machine(), 0)
	await until(func() -> bool: return player.own_body != null or player.get_node("%Menu").visible, "an answer")
	expect(player.own_body != null, "the stranger to have taken no place")
	reason = await join(machine(), 0).client.stopped
	expect(reason == "the server is full", reason)
	server.stop()
	reason = await player.client.stopped
	expect(reason == "the server has stopped", reason)


func test_a_leaver_frees_its_place_at_once_and_can_join_again_or_host() -> void:
	var server: BackspinServer = host().server
	server.game = server.game.duplicate()
	server.game.max_players = 1
	server.start()
	var reasons: Array[String] = []
	server.player_left.connect(func(_id: int, _body: BackspinBody, reason: String) -> void: reasons.append(reason))
	var first := machine()
	# This one keeps its connection, as in a lobby.
	first.client.stopped.disconnect(first._on_stopped)
	join(first, 0).client.stop()
	expect(first.client.start(), "a join to be cancelled")
	for attempt in 2:
		await until(func() -> bool: return first.client.get_own_body() != null, "a body")
		first.client.stop()
		await until(func() -> bool: return reasons.size() == attempt + 1, "the server to hear")
		if attempt == 0:
			first.client.start()
	var crate: BackspinBody = first.get_node("Level/Crate2")
	expect(crate.visible and crate.can_process() and crate.position == Vector3(-1, 0.5, -3), "the level as it was")

	var second := join(machine(), 0)
	await until(func() -> bool: return second.own_body != null, "the place to be free")
	second.client.free()
	await until(func() -> bool: return reasons.size() == 3, "a freed client to be gone")
	expect(reasons.all(func(it: String) -> bool: return it == "the player has left"), str(reasons))


func test_unnamed_and_scaled_bodies_reach_a_client() -> void:
	var main := host()
	var player := machine()
	for side: Node in [main, player]:
		for index in 3:
			var crate: BackspinBody = load("res://bodies/crate.tscn").instantiate()
			crate.position = Vector3(10, 0.5, 3 * index)
			side.get_node("Level").add_child(crate)
	main.server.start()
	await main.server.level_ready
	var giant: BackspinBody = load("res://bodies/ball.tscn").instantiate()
	giant.transform = at(-10, 2, 10).scaled_local(Vector3.ONE * 3)
	giant.tag = 7
	main.server.add_body(giant)
	var client: BackspinClient = join(player, 0).client
	await until(func() -> bool: return range(10).all(func(id: int) -> bool: return client.get_body(id) != null), "every body")
	var copy := client.get_body(giant.get_id())
	expect(copy.scale.is_equal_approx(Vector3.ONE * 3) and copy.tag == 7, "the giant's scale and tag")
