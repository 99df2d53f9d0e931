use backspin::net::{Capacity, Server, ServerConfig};
use std::time::Duration;
use sumo::{Result, Sumo, bot, referee, ring, spawn_ball};

fn main() -> Result {
    let level = ring()?;
    // A capacity says how many bodies and players there is memory for. The default is ample.
    let mut server = Server::new(Sumo, ServerConfig::new(), Capacity::new())?;
    let balls = [spawn_ball(&mut server, -1.0)?, spawn_ball(&mut server, 4.0)?];

    // Twenty seconds of frames of 10 ms, on a clock of our own.
    for now in (0..20_000).step_by(10).map(Duration::from_millis) {
        for ball in balls {
            server.set_input(ball, bot(server.world(), ball))?;
        }
        server.advance(now, &level);
        referee(&mut server)?;
    }
    Ok(())
}
