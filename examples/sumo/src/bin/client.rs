use backspin::net::{Capacity, Client, ClientConfig, Disconnect};
use backspin_transport::Connection;
use std::time::{Duration, Instant};
use sumo::{Input, RING_RADIUS, Result, Sumo, bot, ring};

fn main() -> Result {
    let ticket = std::fs::read_to_string("ticket.txt").or(Err("start the server first"))?;
    let (address, token) = ticket.split_once(' ').ok_or("the ticket is damaged")?;
    let mut connection = Connection::open(address.parse()?, &token.parse()?)?;
    let level = ring()?;
    let mut client = Client::new(Sumo, ClientConfig::new(), Capacity::new())?;

    let started = Instant::now();
    let cause = loop {
        let now = started.elapsed();
        connection.deliver(&mut client, now);
        let input = client.body().map_or(Input::default(), |me| bot(client.world(), me));
        client.advance(now, &level, |_tick| input)?;
        connection.transmit(&mut client);

        // The match can end, and so can the connection under it, as when a token is refused.
        if let Some(cause) = client.disconnection() {
            break cause;
        }
        if let Some(ending) = connection.ending() {
            return Err(ending.to_string().into());
        }
        // It leaves after ten seconds of play. The loop goes on until the server has answered.
        if client.is_joined() && now > Duration::from_secs(10) {
            client.disconnect();
        }
        draw(&client, now);
        std::thread::sleep(Duration::from_millis(16));
    };

    let stats = client.stats();
    println!("{} approvals, {} corrections", stats.approvals, stats.corrections);
    println!("{} wrong hashes", stats.wrong_hashes);
    if cause == Disconnect::ByClient { Ok(()) } else { Err(cause.to_string().into()) }
}

/// Draws the ring from above. Our ball is `@`, and any other is `O`.
fn draw(client: &Client<Sumo>, now: Duration) {
    // `poses` gives each ball where it should appear in this frame.
    let balls: Vec<_> = client.poses(now).map(|(id, it)| (id, it.position.to_vec3())).collect();
    let mut screen = String::from("\x1b[H\x1b[J"); // This clears the terminal.
    for z in (-10..=10).map(|row| row as f32 * 0.6) {
        for x in (-20..=20).map(|column| column as f32 * 0.3) {
            let is_within = |dx: f32, dz: f32, radius: f32| dx * dx + dz * dz < radius * radius;
            screen.push(match balls.iter().find(|(_, at)| is_within(at.x - x, at.z - z, 0.5)) {
                Some((id, _)) if Some(*id) == client.body() => '@',
                Some(_) => 'O',
                None if is_within(x, z, RING_RADIUS) => '.',
                None => ' ',
            });
        }
        screen.push('\n');
    }
    print!("{screen}");
}
