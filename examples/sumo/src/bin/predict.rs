use backspin::net::{Capacity, Client, ClientConfig, Link, LinkConfig, MAX_DATAGRAM};
use backspin::net::{Server, ServerConfig};
use std::time::Duration;
use sumo::{Result, Sumo, bot, referee, ring, spawn_ball};

fn main() -> Result {
    let level = ring()?;
    let mut server = Server::new(Sumo, ServerConfig::new(), Capacity::new())?;
    let mut client = Client::new(Sumo, ClientConfig::new(), Capacity::new())?;
    let (ours, rival) = (spawn_ball(&mut server, -1.0)?, spawn_ball(&mut server, 4.0)?);

    // The server's record of this client, and the ball that the client's inputs drive.
    let peer = server.add_peer()?;
    server.assign(peer, Some(ours))?;

    // A simulated network: 100 ms each way, and one datagram in twenty is lost.
    let network = LinkConfig::new().with_delay(Duration::from_millis(100)).with_loss(0.05);
    let (mut up, mut down) = (Link::new(network)?, Link::new(network.with_seed(1))?);
    let mut buffer = [0; MAX_DATAGRAM];

    for now in (0..20_000).step_by(10).map(Duration::from_millis) {
        // The server's frame: receive, advance, send.
        while let Some(datagram) = up.receive(now) {
            server.handle_packet(now, peer, datagram)?;
        }
        server.set_input(rival, bot(server.world(), rival))?;
        server.advance(now, &level);
        while let Some((_peer, datagram)) = server.poll_transmit(&mut buffer) {
            down.send(now, datagram);
        }
        referee(&mut server)?;

        // The client's frame: the same three steps.
        while let Some(datagram) = down.receive(now) {
            client.handle_packet(now, datagram)?;
        }
        let input = bot(client.world(), ours);
        client.advance(now, &level, |_tick| input)?;
        while let Some(datagram) = client.poll_transmit(&mut buffer) {
            up.send(now, datagram);
        }
    }

    let stats = client.stats();
    println!("the client is {} ticks ahead", client.tick().since(server.tick()));
    println!("{} approvals, {} corrections", stats.approvals, stats.corrections);
    println!("{} wrong hashes", stats.wrong_hashes);
    Ok(())
}
