//! A ship of modules flies, fires, and shoots the wing off another, across a link with a round trip of 400 ms.
//! `docs/ships.md` goes through it step by step.

use std::error::Error;
use std::time::Duration;

use backspin::InvalidValue;
use backspin::dynamics::Motion;
use backspin::flight::{Engine, FlightController, FlightInput, Module, ModuleSet, Ship};
use backspin::game::{Control, Game, Quota, React};
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::world::{BodyBuilder, EventKind, WorldConfig};
use serde::{Deserialize, Serialize};

const HULL: usize = 0;
/// Modules that are at most this many metres apart hold together.
const WELD: f32 = 0.05;
const MUZZLE: Vec3 = Vec3::new(0.0, 0.0, 1.0);

/// A hull, a wing of three blocks on each side, and three thrusters at each wing's root and at the tail.
fn fighter() -> Result<Vec<Module>, InvalidValue> {
    let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
    let mut modules = vec![Module::new(cube, Pose::IDENTITY, 400.0)?];
    for x in [1.0, 2.0, 3.0, -1.0, -2.0, -3.0] {
        modules.push(Module::new(cube, Pose::at(Vec3::X * x), 30.0)?);
    }
    for place in [Vec3::new(1.0, 0.6, 0.0), Vec3::new(-1.0, 0.6, 0.0), Vec3::Z * -0.6] {
        for way in [Vec3::X, Vec3::Y, Vec3::Z] {
            let pod = Module::new(Shape::Sphere { radius: 0.1 }, Pose::at(place), 2.0)?;
            let thruster = Engine::new(Vec3::ZERO, way, 3000.0).with_min_throttle(-1.0);
            modules.push(pod.with_engine(thruster)?);
        }
    }
    Ship::assemble(&modules, ModuleSet::ALL)?;
    Ok(modules)
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Kind {
    Ship(Vec<Module>),
    Shot,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    attached: ModuleSet,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    flight: FlightInput,
    fire: bool,
}

struct Dogfight;

impl Game for Dogfight {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        match kind {
            Kind::Ship(modules) => out.compound(state.attached.parts(modules)),
            Kind::Shot => out.sphere(0.05).mass(0.02),
        };
    }

    fn max_parts(&self, kind: &Kind) -> Option<usize> {
        match kind {
            Kind::Ship(modules) => Some(modules.len()),
            Kind::Shot => None,
        }
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Shot]
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        match (parent, child) {
            (Kind::Ship(_), Kind::Shot) => Quota::new(1).with_interval(6).with_lifetime(90),
            (Kind::Ship(_), Kind::Ship(_)) => Quota::new(8).with_lifetime(1200),
            (Kind::Shot, _) => Quota::NONE,
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        let Kind::Ship(modules) = kind else { return };
        if !state.attached.contains(HULL) {
            return;
        }
        let ship = Ship::assemble(modules, state.attached).expect("the whole ship assembled");
        let pilot = FlightController::new();
        pilot.drive(&mut cx.body_mut(), &ship, input.flight, Vec3::ZERO).expect("any input flies");

        if input.fire && cx.spawns_left(&Kind::Shot) > 0 {
            let (pose, body) = (cx.body().pose(), cx.body());
            let muzzle = pose.to_world(MUZZLE);
            let velocity = body.velocity_at(muzzle) + pose.rotation * Vec3::Z * 900.0;
            let motion = Motion::at(muzzle).with_velocity(velocity);
            // It is refused only if the muzzle is outside the world's bounds.
            let _ = cx.spawn(&Kind::Shot, State::default(), motion);
        }
    }

    fn react(&self, cx: &mut React<Self>, kind: &Kind, state: &mut State) {
        let Kind::Ship(modules) = kind else {
            if cx.events().any(|event| matches!(event.kind, EventKind::Hit { .. })) {
                cx.despawn();
            }
            return;
        };
        let mut left = state.attached;
        for event in cx.events() {
            if let EventKind::Hit { part, .. } = event.kind
                && event.other.and_then(|id| cx.neighbour_kind(id)) == Some(&Kind::Shot)
                && let Some(module) = state.attached.module_of_part(part as usize)
                && module != HULL
            {
                left = left.without(module);
            }
        }

        if left != state.attached && left.contains(HULL) {
            for piece in left.pieces(modules, WELD).expect("the world holds this ship") {
                if piece.contains(HULL) {
                    state.attached = piece;
                } else {
                    // Past its quota, a piece is destroyed with the module that held it.
                    let _ = cx.split(State { attached: piece });
                }
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (level, space) = (Level::empty(), WorldConfig::new().with_gravity(Vec3::ZERO));
    let mut server = Server::new(Dogfight, ServerConfig::new().with_world(space), Capacity::new())?;
    let mut client = Client::new(Dogfight, ClientConfig::new().with_world(space), Capacity::new())?;
    let peer = server.add_peer()?;
    let ours = server.spawn(Kind::Ship(fighter()?), State::default(), Motion::default())?;
    let far_off = Motion::at(Vec3::new(40.0, 0.0, 200.0));
    let target = server.spawn(Kind::Ship(fighter()?), State::default(), far_off)?;
    server.assign(peer, Some(ours))?;

    // The pilot aims at the middle of the target's wing, and fires once when the nose has come round.
    let flight = FlightInput::default().with_aim(Vec3::new(42.0, 0.0, 200.0)).with_damping(true);
    let link = LinkConfig::new().with_delay(Duration::from_millis(200));
    let (mut up, mut down, mut buffer) = (Link::new(link)?, Link::new(link)?, [0; MAX_DATAGRAM]);
    for now in (0..600).map(|frame| Duration::from_millis(10 * frame)) {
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
        client.advance(now, &level, |tick| Input { flight, fire: tick.0 == 240 })?;
        while let Some(bytes) = client.poll_transmit(&mut buffer) {
            up.send(now, bytes);
        }
        while let Some(event) = client.poll_view_event() {
            println!("tick {}: {event:?}", client.tick());
        }
    }

    let counts: Vec<_> = (server.world().bodies())
        .map(|body| Ok((body.id(), server.world().parts(body.id())?.count())))
        .collect::<Result<_, Box<dyn Error>>>()?;
    println!("modules of each body: {counts:?}; {} corrections", client.stats().corrections);
    assert!(matches!(counts[..], [(_, 16), (hit, 14), (_, 1)] if hit == target));
    Ok(())
}
