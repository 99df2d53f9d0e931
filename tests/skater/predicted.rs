//! A skater on a client, 200 ms from its server.

use std::time::Duration;

use backspin::control::{SkaterInput, SkaterState};
use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::{Level, ZoneEffect};
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::{BodyBuilder, BodyId, EventKind};
use serde::{Deserialize, Serialize};

use crate::bodies::{crusher, strip};
use crate::rink::*;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Kind {
    Skater,
    Ride(usize),
    Crusher,
}

/// A skater that brakes sets off any crusher within its reach.
struct Park;

impl Game for Park {
    type Input = SkaterInput;
    type State = SkaterState;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, _: &SkaterState, out: &mut BodyBuilder) {
        match *kind {
            Kind::Skater => _ = NO_DRAG.body(out),
            Kind::Ride(index) => *out = platform(&rides()[index]),
            Kind::Crusher => *out = crusher(),
        }
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        kind: &Kind,
        state: &mut SkaterState,
        input: SkaterInput,
    ) {
        if *kind == Kind::Skater {
            NO_DRAG.drive(cx, state, input).unwrap();
            let mover = cx.neighbours().next().map(|body| body.id());
            mover.filter(|_| input.brake).into_iter().for_each(|id| cx.trigger(id).unwrap());
        }
    }

    fn reach(&self, kind: &Kind) -> f32 {
        if *kind == Kind::Skater { NO_DRAG.reach() } else { 0.0 }
    }
}

/// Plays, and checks that the client was never corrected. Returns the server, the skater, and what
/// the client saw happen to that.
fn play(
    level: &Level<'_>,
    (start, other): (Motion, Option<Kind>),
    seconds: u32,
    input: SkaterInput,
) -> (Server<'static, Park>, BodyId, Vec<EventKind>) {
    let capacity = Capacity::new().with_parts(16);
    let mut server = Server::new(Park, ServerConfig::new(), capacity).unwrap();
    let mut client = Client::new(Park, ClientConfig::new(), capacity).unwrap();
    let peer = server.add_peer().unwrap();
    let skater = server.spawn(Kind::Skater, SkaterState::default(), start).unwrap();
    server.assign(peer, Some(skater)).unwrap();
    if let Some(kind) = other {
        server.spawn(kind, SkaterState::default(), Motion::default()).unwrap();
    }

    let link = LinkConfig::new().with_delay(Duration::from_millis(100));
    let (mut up, mut down) = (Link::new(link).unwrap(), Link::new(link).unwrap());
    let (mut buffer, mut events) = ([0; MAX_DATAGRAM], Vec::new());
    for now in (0..60 * seconds).map(|frame| Duration::from_secs(frame.into()) / 60) {
        while let Some(bytes) = up.receive(now) {
            server.handle_packet(now, peer, bytes).unwrap();
        }
        server.advance(now, level);
        while let Some((_, bytes)) = server.poll_transmit(&mut buffer) {
            down.send(now, bytes);
        }
        while let Some(bytes) = down.receive(now) {
            client.handle_packet(now, bytes).unwrap();
        }
        client.advance(now, level, |_| input).unwrap();
        events.extend(client.events().map(|event| event.kind));
        while let Some(bytes) = client.poll_transmit(&mut buffer) {
            up.send(now, bytes);
        }
    }
    let stats = client.stats();
    assert!(stats.corrections == 0 && stats.approvals > (20 * (seconds - 1)).into(), "{stats:?}");
    (server, skater, events)
}

#[test]
fn riding_a_mover_needs_no_corrections() {
    for ride in 0..rides().len() {
        let scene = (rolling(0.5, 0.0), Some(Kind::Ride(ride)));
        let (server, skater, _) = play(&Level::empty(), scene, 8, BRAKE);
        let state = server.state(skater).unwrap();
        assert!(state.is_grounded() && state.speed() == 0.0);
    }
}

#[test]
fn a_boost_tile_and_mud_need_no_corrections() {
    let tile = strip(1.0, ZoneEffect::Boost(Vec3::Z * 10.0));
    let (server, skater, events) = play(&tile, (rolling(-200.0, 100.0), None), 4, COAST);
    assert_near(server.world().body(skater).unwrap().velocity().z, 110.0, 1e-3);
    assert_eq!(events.iter().filter(|&&kind| kind == EventKind::Entered(1)).count(), 1);

    let mud = strip(12.0, ZoneEffect::Mud(2.0));
    let (server, skater, _) = play(&mud, (rolling(-15.0, 10.0), None), 4, COAST);
    assert!(server.state(skater).unwrap().speed() < 0.2);
}

#[test]
fn setting_off_a_crusher_and_being_crushed_needs_no_corrections() {
    let (server, skater, events) =
        play(&flat(), (rolling(0.0, 0.0), Some(Kind::Crusher)), 6, BRAKE);
    assert!(events.contains(&EventKind::Crushed));
    assert!(server.world().body(skater).unwrap().position().y > f64::from(RADIUS));
}
