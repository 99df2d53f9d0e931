extends Node3D
## Hosts or joins a match, in which each player picks one of four bodies.

const PORT: int = 47800
const CAMERA_OFFSET := Vector3(0, 6, 10)
## The bodies that a player may pick are the first of the game's scenes.
const CHOICES: int = 4

var own_body: BackspinBody

@onready var server: BackspinServer = $Server
@onready var client: BackspinClient = $Client
@onready var camera: Camera3D = $Camera
@onready var status: Label = %Status


func _ready() -> void:
	%Host.pressed.connect(host)
	%Join.pressed.connect(func() -> void: join(%Address.text.strip_edges()))
	server.player_left.connect(_on_player_left)
	client.joined.connect(func() -> void: _enter.rpc_id(1, %Choice.selected))
	client.body_assigned.connect(func(body: BackspinBody) -> void: own_body = body)
	client.stopped.connect(_on_stopped)


func _process(delta: float) -> void:
	if not is_instance_valid(own_body):
		return
	camera.position = camera.position.lerp(own_body.position + CAMERA_OFFSET, 1.0 - exp(-6.0 * delta))
	status.text = "Arrows move, Space jumps, Shift brakes, E dashes"
	if not multiplayer.is_server():
		var stats := client.get_stats()
		status.text += "\n%d ms ping, %d corrections" % [stats.ping * 1000.0, stats.corrections]


func host(port: int = PORT) -> void:
	var peer := ENetMultiplayerPeer.new()
	if _use(peer, peer.create_server(port)) and server.start():
		own_body = _add_player(1, %Choice.selected)


func join(address: String, port: int = PORT) -> void:
	var peer := ENetMultiplayerPeer.new()
	if _use(peer, peer.create_client(address, port)):
		status.text = "Connecting..."
		client.start()


func _use(peer: ENetMultiplayerPeer, error: Error) -> bool:
	if error != OK:
		status.text = "That address or port cannot be used: " + error_string(error)
		return false
	multiplayer.multiplayer_peer = peer
	%Menu.hide()
	return true


@rpc("any_peer", "reliable")
func _enter(choice: int) -> void:
	var peer_id := multiplayer.get_remote_sender_id()
	if multiplayer.is_server() and server.get_body_of(peer_id) == null:
		_add_player(peer_id, clampi(choice, 0, CHOICES - 1))


func _add_player(peer_id: int, choice: int) -> BackspinBody:
	var body: BackspinBody = server.game.scenes[choice].instantiate()
	body.position = Vector3(2.5 * (server.get_child_count() % 5) - 5.0, 1.5, 4.0)
	if not server.add_body(body, peer_id):
		body.free()
		return null
	body.area_entered.connect(_on_area_entered.bind(body))
	return body


## A rule of the server's alone: whoever falls off starts again.
func _on_area_entered(area: Node3D, body: BackspinBody) -> void:
	if area.name == &"Pit":
		server.teleport(body, Transform3D(Basis.IDENTITY, Vector3(0, 3, 4)))


func _on_player_left(_peer_id: int, body: BackspinBody, _reason: String) -> void:
	if body:
		body.queue_free()


func _on_stopped(reason: String) -> void:
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	status.text = "The match is over: " + reason
	%Menu.show()
