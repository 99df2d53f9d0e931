extends SceneTree
## Runs the guide's game as one of three processes. A client rolls a little way, waits, and must have converged.


func _initialize() -> void:
	var main: Node = load("res://main.tscn").instantiate()
	root.add_child(main)
	if "--server" in OS.get_cmdline_user_args():
		for player in 2:
			await main.get_node("Server").player_left
		quit()
		return
	var client: BackspinClient = main.get_node("Client")
	var ball: BackspinBody = await client.body_assigned
	while client.get_child_count() < 2:
		await process_frame
	var start := ball.position
	Input.action_press("ui_right")
	await create_timer(0.6).timeout
	Input.action_release("ui_right")
	await create_timer(1.5).timeout
	var before := client.get_stats()
	await create_timer(0.5).timeout
	var after := client.get_stats()
	var has_converged: bool = after.approvals > before.approvals and after.corrections == before.corrections
	var is_sound: bool = has_converged and after.wrong_hashes == 0 and ball.position.x > start.x + 1.0
	print("client: ", after)
	# The other may still be counting.
	await create_timer(1.0).timeout
	client.stop()
	await process_frame
	quit(0 if is_sound else 1)
