//! A peek round a corner, through a server, a link and a client.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::interest::InterestConfig;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::BodyBuilder;

use crate::scene::{at, ms, wall};

/// Weightless balls that keep their velocities.
struct Drifters;

impl Game for Drifters {
    type Input = ();
    type State = ();
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &(), out: &mut BodyBuilder) {
        out.sphere(0.5).gravity_scale(0.0).damping(0.0, 0.0);
    }

    fn control(&self, _: &mut Control<Self>, _: &(), _: &mut (), _: ()) {}
}

/// When the client first has the target to draw, and its own place then.
fn first_drawn(round_trip: u64, eye: Motion, target: Motion) -> (f32, Vec3) {
    let level = Level::new(&[wall(-200.0, 0.0)]).unwrap();
    let capacity = Capacity::new().with_bodies(2).with_peers(1).with_visible(2).with_parts(0);
    let config = ServerConfig::new().with_interest(InterestConfig::new());
    let mut server = Server::new(Drifters, config, capacity).unwrap();
    let mut client = Client::new(Drifters, ClientConfig::new(), capacity).unwrap();
    let [own, other] = [eye, target].map(|motion| server.spawn((), (), motion).unwrap());
    let peer = server.add_peer().unwrap();
    server.assign(peer, Some(own)).unwrap();
    let link = LinkConfig::new().with_delay(ms(round_trip) / 2);
    let [mut up, mut down] = [link; 2].map(|link| Link::new(link).unwrap());

    for now in (0..1000).map(|frame| Duration::from_millis(5) * frame) {
        while let Some(datagram) = up.receive(now) {
            server.handle_packet(now, peer, datagram).unwrap();
        }
        server.advance(now, &level);
        while let Some((_, datagram)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            down.send(now, datagram);
        }
        while let Some(datagram) = down.receive(now) {
            client.handle_packet(now, datagram).unwrap();
        }
        client.advance(now, &level, |_| ()).unwrap();
        while let Some(datagram) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            up.send(now, datagram);
        }
        if client.poses(now).any(|(id, _)| id == other) {
            return (now.as_secs_f32(), client.world().body(own).unwrap().position().to_vec3());
        }
    }
    panic!("the target never came");
}

#[test]
fn a_client_has_the_target_before_it_is_in_sight_whoever_peeks() {
    let runner = |x| Motion::at(at(x, -21.0)).with_velocity(Vec3::Z * 7.0);
    for round_trip in [20, 100, 200] {
        // Whoever waits is level with the corner, so the runner comes into sight at z = 0.
        let (time, _) = first_drawn(round_trip, Motion::at(at(0.0, 0.0)), runner(20.0));
        assert!((1.5..20.5 / 7.0).contains(&time), "{round_trip} ms: at {time} s");

        // Seen from 10 m, the target's radius moves that back by half a metre.
        let (_, eye) = first_drawn(round_trip, runner(0.0), Motion::at(at(20.0, 0.0)));
        assert!((-10.0..-0.52).contains(&eye.z), "{round_trip} ms: from {eye:?}");
    }
}
