use backspin::net::{Capacity, Server, ServerConfig};
use backspin_transport::{Gateway, GatewayEvent, Listener};
use std::time::{Duration, Instant};
use sumo::{Result, Sumo, bot, referee, ring, spawn_ball};

fn main() -> Result {
    let level = ring()?;
    let mut server = Server::new(Sumo, ServerConfig::new(), Capacity::new())?;
    let rival = spawn_ball(&mut server, 4.0)?;

    // Port 0 stands for any free port. The ticket holds the address, and a token for player 1.
    let mut gateway = Gateway::new(Listener::bind("127.0.0.1:0")?);
    let token = gateway.listener().issuer().issue(1, Duration::from_secs(3600))?;
    std::fs::write("ticket.txt", format!("{} {token}", gateway.listener().address()))?;
    println!("waiting for a player");

    let started = Instant::now();
    loop {
        let now = started.elapsed();
        gateway.deliver(&mut server, now);
        server.set_input(rival, bot(server.world(), rival))?;
        server.advance(now, &level);
        gateway.transmit(&mut server);
        referee(&mut server)?;

        while let Some(event) = gateway.poll_event(&mut server) {
            match event {
                GatewayEvent::Joined { player, peer } => {
                    let ball = spawn_ball(&mut server, -3.0)?;
                    server.assign(peer, Some(ball))?;
                    println!("player {player} has joined, as ball {ball}");
                }
                GatewayEvent::Left { player, .. } => {
                    println!("player {player} has left");
                    return Ok(std::fs::remove_file("ticket.txt")?);
                }
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
