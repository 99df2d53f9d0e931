extends Node
## A bad link on the loopback address, between one client and a server: a round trip of 150 ms, and 5% loss.

const DELAY_MS: int = 75
const LOSS: float = 0.05

var near := PacketPeerUDP.new()
var far := PacketPeerUDP.new()
var flying: Array[Array] = []
var random := RandomNumberGenerator.new()


func _init(server_port: int) -> void:
	random.seed = 1
	near.bind(0, "127.0.0.1")
	far.bind(0, "127.0.0.1")
	far.set_dest_address("127.0.0.1", server_port)


func _process(_delta: float) -> void:
	for ends: Array in [[near, far], [far, near]]:
		while ends[0].get_available_packet_count() > 0:
			var packet: PackedByteArray = ends[0].get_packet()
			if ends[0] == near:
				near.set_dest_address("127.0.0.1", near.get_packet_port())
			if random.randf() >= LOSS:
				flying.append([Time.get_ticks_msec() + DELAY_MS, ends[1], packet])
	while not flying.is_empty() and flying[0][0] <= Time.get_ticks_msec():
		var next: Array = flying.pop_front()
		next[1].put_packet(next[2])
