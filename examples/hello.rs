//! A predicted client and its server roll a ball, across a link with a round trip of 200 ms.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::net::*;
use backspin::{geometry::Level, math::Vec3, world::BodyBuilder};
use std::time::Duration;

struct Marbles;

impl Game for Marbles {
    type Input = BallInput;
    type State = BallState;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &BallState, out: &mut BodyBuilder) {
        out.sphere(0.5).mass(1.0);
    }

    fn control(&self, cx: &mut Control<Self>, _: &(), state: &mut BallState, input: BallInput) {
        BallController::new().drive(&mut cx.body_mut(), state, input).expect("valid settings");
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = Level::floor(Material::DEFAULT)?;
    let mut server = Server::new(Marbles, ServerConfig::new(), Capacity::new())?;
    let mut client = Client::new(Marbles, ClientConfig::new(), Capacity::new())?;
    let peer = server.add_peer()?;
    let ball = server.spawn((), BallState::default(), Motion::at(Vec3::Y))?;
    server.assign(peer, Some(ball))?;

    let link = LinkConfig::new().with_delay(Duration::from_millis(100));
    let (mut up, mut down, mut buffer) = (Link::new(link)?, Link::new(link)?, [0; MAX_DATAGRAM]);
    for now in (0..300).map(|frame| Duration::from_millis(10 * frame)) {
        while let Some(bytes) = up.receive(now) {
            server.handle_packet(now, peer, bytes)?;
        }
        server.advance(now, &level);
        while let Some((_, bytes)) = server.poll_transmit(&mut buffer) {
            down.send(now, bytes);
        }

        while let Some(bytes) = down.receive(now) {
            client.handle_packet(now, bytes)?;
        }
        client.advance(now, &level, |_tick| BallInput::tilted(1.0, 0.0))?;
        while let Some(bytes) = client.poll_transmit(&mut buffer) {
            up.send(now, bytes);
        }
    }
    let [ours, theirs] = [client.world().body(ball)?, server.world().body(ball)?];
    println!("client at {:.2} m, server at {:.2} m", ours.position().x, theirs.position().x);
    println!("{} approvals, {} corrections", client.stats().approvals, client.stats().corrections);
    Ok(())
}
