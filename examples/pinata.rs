//! A walker shoots a piñata off its rope, picks it up and carries it home. The shots, the rope and the grab are all
//! predicted, across a link with a round trip of 120 ms that loses 5% of its datagrams.

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::game::{Control, Game, Quota, React};
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3, WorldPose};
use backspin::net::*;
use backspin::world::{Anchor, BodyBuilder, BodyId, EventKind, Joint};
use serde::{Deserialize, Serialize};
use std::time::Duration;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const WALKER: WalkerController = WalkerController::new();
const HOOK: Vec3 = Vec3::new(0.0, 5.0, 8.0);
const HITS_TO_FALL: u8 = 3;
const SHOT_SPEED: f32 = 60.0;
/// The index of the home zone among the level's pieces.
const HOME: u32 = 0;

struct Gallery;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Player,
    Pinata,
    Shot,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    /// Its `facing` is also the aim.
    walk: WalkerInput,
    fire: bool,
    grab: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    walk: WalkerState,
    is_grabbing: bool,
    hits: u8,
    /// The piñata names its holder, and owns the joint. So two players can never hold it at once.
    holder: Option<BodyId>,
}

impl Game for Gallery {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        match kind {
            Kind::Player => WALKER.body(&state.walk, out),
            Kind::Pinata => out.cuboid(Vec3::new(0.4, 0.3, 0.25)).mass(4.0).damping(0.3, 0.5),
            Kind::Shot => out.sphere(0.05).mass(0.05),
        };
        if let Some(holder) = state.holder {
            out.joint(Joint::weld(Pose::IDENTITY, Anchor::Body(holder, Pose::at(Vec3::Y * 1.3))));
        } else if *kind == Kind::Pinata && state.hits < HITS_TO_FALL {
            let hook = Anchor::Level(WorldPose::at(HOOK));
            out.joint(Joint::distance(Pose::at(Vec3::Y * 0.3), hook, 0.0, 2.0));
        }
    }

    fn max_parts(&self, kind: &Kind) -> Option<usize> {
        (*kind == Kind::Pinata).then_some(Joint::PART_SLOTS)
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Shot]
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        match (parent, child) {
            (Kind::Player, Kind::Shot) => Quota::new(1).with_interval(20).with_lifetime(90),
            _ => Quota::NONE,
        }
    }

    /// It is measured between the two bodies' bounding spheres.
    fn reach(&self, kind: &Kind) -> f32 {
        match kind {
            Kind::Player => WALKER.reach(),
            Kind::Pinata => 0.3,
            Kind::Shot => 0.0,
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        if *kind == Kind::Player {
            WALKER.drive(cx, &mut state.walk, input.walk).expect("valid settings");
            state.is_grabbing = input.grab;
            if input.fire && cx.spawns_left(&Kind::Shot) > 0 {
                let aim = Vec3::from(input.walk.facing.map(f32::from)).normalize_or(Vec3::Z);
                // A shot collides with its shooter too, so it starts outside the capsule.
                let muzzle = Motion::at(cx.body().position() + aim).with_velocity(aim * SHOT_SPEED);
                let _ = cx.spawn(&Kind::Shot, State::default(), muzzle);
            }
        } else if *kind == Kind::Pinata && state.hits >= HITS_TO_FALL {
            // A holder that has been despawned is no neighbour, so it lets go too.
            let is_grabbing =
                |&id: &BodyId| cx.neighbour_state(id).is_some_and(|it| it.is_grabbing);
            let newcomer = || cx.neighbours().map(|body| body.id()).find(is_grabbing);
            state.holder = state.holder.filter(is_grabbing).or_else(newcomer);
        }
    }

    fn react(&self, cx: &mut React<Self>, kind: &Kind, state: &mut State) {
        let hits = || cx.events().filter(|event| matches!(event.kind, EventKind::Hit { .. }));
        if *kind == Kind::Pinata {
            let shots = hits()
                .filter_map(|hit| cx.neighbour_kind(hit.other?))
                .filter(|it| **it == Kind::Shot);
            state.hits = state.hits.saturating_add(shots.count() as u8);
        } else if *kind == Kind::Shot && hits().next().is_some() {
            cx.despawn();
        }
    }
}

/// Stands in for a person.
fn play(client: &Client<Gallery>, pinata: BodyId) -> Option<Input> {
    let (world, state) = (client.world(), client.state(pinata)?);
    let me = world.body(client.body()?).ok()?.position();
    let (way, is_hanging) = (world.body(pinata).ok()?.position() - me, state.hits < HITS_TO_FALL);
    let way = if state.holder.is_some() { -me.to_vec3() } else { way };
    let walk = WalkerInput::tilted(0.0, if is_hanging { 0.0 } else { 1.0 }).with_facing(way);
    Some(Input { walk, fire: is_hanging, grab: !is_hanging })
}

fn main() -> Result {
    let home = Piece::zone(Shape::Sphere { radius: 2.5 }, Pose::IDENTITY, ZoneEffect::None);
    let level = Level::new(&[home, Piece::plane(Vec3::ZERO, Vec3::Y)])?;
    let mut server = Server::new(Gallery, ServerConfig::new(), Capacity::new())?;
    let mut client = Client::new(Gallery, ClientConfig::new(), Capacity::new())?;
    let pinata = server.spawn(Kind::Pinata, State::default(), Motion::at(HOOK - Vec3::Y * 2.3))?;
    let player = server.spawn(Kind::Player, State::default(), Motion::at(Vec3::Y * 0.9))?;
    let peer = server.add_peer()?;
    server.assign(peer, Some(player))?;

    let link = LinkConfig::new().with_delay(Duration::from_millis(60)).with_loss(0.05);
    let (mut up, mut down) = (Link::new(link)?, Link::new(link.with_seed(1))?);
    let mut buffer = [0; MAX_DATAGRAM];
    for now in (0..30_000).step_by(20).map(Duration::from_millis) {
        while let Some(bytes) = down.receive(now) {
            client.handle_packet(now, bytes)?;
        }
        let input = play(&client, pinata).unwrap_or_default();
        client.advance(now, &level, |_tick| input)?;
        while let Some(bytes) = client.poll_transmit(&mut buffer) {
            up.send(now, bytes);
        }

        while let Some(bytes) = up.receive(now) {
            server.handle_packet(now, peer, bytes)?;
        }
        server.advance(now, &level);
        while let Some((_, bytes)) = server.poll_transmit(&mut buffer) {
            down.send(now, bytes);
        }
        for event in server.world().events_of(pinata) {
            if let (EventKind::Hit { .. }, Some(shooter)) =
                (event.kind, event.other.and_then(|id| server.spawner_of(id)))
            {
                println!("{now:.2?}: body {shooter} hits the piñata");
            } else if event.kind == EventKind::Entered(HOME) {
                println!("{now:.2?}: it is home, after {} corrections", client.stats().corrections);
                return Ok(());
            }
        }
    }
    Err("the piñata was never brought home".into())
}
