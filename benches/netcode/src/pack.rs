//! The arena's pack race at 400 ms, in which each client predicts all 92 bodies.

use std::collections::HashMap;

use arena::race::{Race, Racer};
use arena::{Bot, Sample, View};
use backspin::Tick;
use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Rng, Vec3};
use backspin::net::{Capacity, Client, Server, ServerConfig};

use crate::session::Session;
use crate::{mean, old_pack, print_row, race};

pub const SKATERS: usize = 32;
const CRATES: usize = 60;
/// Frames for all to join and pick up speed, and then frames that are timed, in which they meet the crates.
pub const WARM_UP_FRAMES: u32 = 120;
const TIMED_FRAMES: u32 = 420;
/// One client in this many is timed.
const TIMED_SEATS: usize = 8;

/// What the server did.
pub struct History {
    /// Before each tick, each body's motion and whether it was awake.
    pub bodies: Vec<Vec<(Motion, bool)>>,
    pub inputs: HashMap<(usize, Tick), SkaterInput>,
}

pub fn print_rows() {
    let level = Level::new(&Race.props().map(|prop| prop.piece()).collect::<Vec<_>>()).unwrap();
    print_scene("strewn along the track", Race.crate_spots(), &level);
    print_scene("filling ten rows of it", Race.spawns().skip(SKATERS), &level);
}

fn print_scene(layout: &str, crates: impl Iterator<Item = Vec3>, level: &Level<'_>) {
    let (session, history) = play(crates, level);
    let seats = (0..SKATERS).step_by(TIMED_SEATS);
    let [frames, steps] = race([
        &|| seats.clone().flat_map(|seat| session.replay(seat, WARM_UP_FRAMES)).collect(),
        &|| old_pack::step_through(&history),
    ]);
    let case = "that 0.1.0 takes to step them 27 times";
    let p99 = frames[frames.len() * 99 / 100];
    print_row(
        &format!("A client's p99 frame, 32 skaters and 60 crates {layout}"),
        [p99, mean(&steps)],
        case,
    );
    print_row("Its mean frame", [mean(&frames), mean(&steps)], "of the same");
}

fn play<'l>(
    crates: impl Iterator<Item = Vec3>,
    level: &'l Level<'l>,
) -> (Session<'l, Race>, History) {
    let capacity = Capacity::new().with_peers(SKATERS);
    let mut server = Server::new(Race, ServerConfig::new(), capacity).unwrap();
    let spawn = |(index, spot)| {
        let skater = (index < SKATERS).then(|| Race.new_player(&mut Rng::new(1)));
        let (kind, state) = skater.or(Race.new_crate()).unwrap();
        server.spawn(kind, state, Motion::at(spot)).unwrap()
    };
    let spots = Race.spawns().take(SKATERS).chain(crates.take(CRATES));
    let bodies: Vec<_> = spots.enumerate().map(spawn).collect();
    let mut session = Session::new(server, &bodies[..SKATERS], level);
    let mut bots: Vec<_> = (0..SKATERS as u64).map(Racer::new).collect();
    let mut history = History { bodies: Vec::new(), inputs: HashMap::new() };
    for _ in 0..WARM_UP_FRAMES + TIMED_FRAMES {
        let choose = |seat: usize, client: &Client<'_, Race>| {
            let (world, home) = (client.world(), Vec3::ZERO);
            let me = client.body().and_then(|id| world.body(id).ok());
            me.map(|me| bots[seat].play(&View { level, world, me, origin: level.origin(), home }))
                .unwrap_or_default()
        };
        session
            .run_frame(choose, |seat, tick, input| _ = history.inputs.insert((seat, tick), input));
        let world = session.server.world();
        assert_eq!(world.tick().0 as usize, history.bodies.len());
        history.bodies.push(world.bodies().map(|it| (it.motion(), !it.is_asleep())).collect());
    }
    assert!(session.seats.iter().all(|seat| seat.client.world().len() == bodies.len()));
    (session, history)
}
