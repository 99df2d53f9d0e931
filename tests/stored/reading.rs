//! All that the public API gives of a saved world or a recording, as rows of JSON. The release that
//! wrote a fixture stored its rows beside it, and today's must agree with them.

use backspin::Tick;
use backspin::game::Game;
use backspin::geometry::Level;
use backspin::net::Capacity;
use backspin::replay::{Playback, Recording};
use backspin::world::{BodyId, World, WorldConfig};
use serde_json::{Value, json};

/// Enough for four ships, with all their shots and debris.
pub const CAPACITY: Capacity = Capacity::new().with_bodies(68).with_peers(3).with_parts(672);

/// The pose track is read at every tick that is a multiple of this from the start.
const TRACK_STRIDE: usize = 10;

pub fn restored(saved: &[u8]) -> World<'static> {
    let mut world = World::new_with_parts(WorldConfig::new(), 68, 672).unwrap();
    world.restore(saved).unwrap();
    world
}

/// The settings, and then each body.
pub fn world(saved: &[u8]) -> Vec<Value> {
    let world = restored(saved);
    let config = world.config();
    let settings = json!({
        "tick": world.tick(), "tick_rate": config.tick_rate(), "gravity": config.gravity(),
        "up": config.up(), "bounds": config.bounds(), "bodies": world.len(),
    });
    let bodies = world.bodies().map(|body| {
        let mass = body.mass_properties();
        json!({
            "id": body.id(), "motion": body.motion(), "shape": body.shape(),
            "parts": world.parts(body.id()).unwrap().collect::<Vec<_>>(),
            "mass": mass.mass(), "center": mass.center(),
            "material": body.material(), "layers": body.layers(), "ground": body.ground(),
            "teleports": body.teleports(), "zones": body.zones(), "is_mover": body.is_mover(),
            "is_asleep": body.is_asleep(), "is_crushed": body.is_crushed(),
            "is_jammed": body.is_jammed(), "is_out_of_bounds": body.is_out_of_bounds(),
        })
    });
    [settings].into_iter().chain(bodies).collect()
}

/// Each body's motion after it has flown alone in empty space. That shows what no accessor does: its
/// queued pushes, its damping, gravity scale and locked axes, and a mover's path, clock and trigger.
pub fn flights(saved: &[u8]) -> Vec<Value> {
    let ids: Vec<BodyId> = restored(saved).bodies().map(|body| body.id()).collect();
    let mut rows = Vec::new();
    for &id in &ids {
        let mut world = restored(saved);
        ids.iter().filter(|&&other| other != id).for_each(|&other| world.remove(other).unwrap());
        // Whether a sleeper notices that its floor has gone is not the file's business.
        world.body_mut(id).unwrap().apply_impulse(backspin::math::Vec3::X * 1e-3).unwrap();
        for ticks in 1..=10 {
            world.step(&Level::empty());
            if ticks == 1 || ticks == 10 {
                let motion = world.body(id).unwrap().motion();
                rows.push(json!({ "id": id, "ticks": ticks, "motion": motion }));
            }
        }
    }
    rows
}

/// The header, and then each mark and each note.
pub fn contents(file: &[u8]) -> Vec<Value> {
    let recording = Recording::open(file).unwrap();
    let header = json!({
        "first_tick": recording.first_tick(), "last_tick": recording.last_tick(),
        "tick_rate": recording.tick_rate(), "revision": recording.revision(),
        "game": format!("{:x}", recording.game_identity()),
        "level": format!("{:x}", recording.level_digest()),
        "most_bodies": recording.most_bodies(), "is_whole": recording.damage().is_none(),
    });
    let marks = recording.marks().map(|(tick, mark)| json!([tick, format!("{mark:?}")]));
    let notes = recording.notes().map(|(tick, note)| json!([tick, String::from_utf8_lossy(note)]));
    [header].into_iter().chain(marks).chain(notes).collect()
}

pub fn play<'b, G: Game>(game: G, file: &'b [u8], level: &Level) -> Playback<'static, G, &'b [u8]> {
    Playback::new(game, Recording::open(file).unwrap(), level, CAPACITY).unwrap()
}

pub fn ticks(file: &[u8]) -> impl Iterator<Item = Tick> + use<> {
    let recording = Recording::open(file).unwrap();
    (recording.first_tick().0..=recording.last_tick().0).map(Tick)
}

/// The match as the pose track gives it. A kind is listed where its body is first seen.
pub fn track<G: Game + 'static>(game: G, file: &[u8]) -> Vec<Value> {
    // No fixture was recorded in the empty level, so none is simulated in it.
    let level = Level::empty();
    let mut playback = play(game, file, &level);
    assert!(playback.fallback().is_some());
    let (mut rows, mut seen) = (Vec::new(), Vec::new());
    for (count, tick) in ticks(file).enumerate() {
        playback.seek(tick, &level).unwrap();
        if count % TRACK_STRIDE != 0 {
            continue;
        }
        rows.push(json!({ "tick": tick, "shared": playback.shared() }));
        for (id, pose) in playback.poses() {
            let body = playback.world().body(id).unwrap();
            rows.push(json!({
                "id": id, "pose": pose, "velocity": body.velocity(), "state": playback.state(id),
                "parts": playback.world().parts(id).unwrap().count(),
            }));
            if !seen.contains(&id) {
                seen.push(id);
                rows.push(json!({ "id": id, "kind": playback.kind(id) }));
            }
        }
    }
    rows
}

/// The input that drove each body in each tick, guesses included, listed where it changes.
pub fn inputs<G: Game + 'static>(game: G, file: &[u8], level: &Level) -> Vec<Value> {
    let mut playback = play(game, file, level);
    let (mut rows, mut last) = (Vec::new(), Vec::new());
    for tick in ticks(file) {
        playback.seek(tick, level).unwrap();
        let now: Vec<_> = playback.poses().map(|(id, _)| (id, playback.input(id))).collect();
        let changes = now.iter().filter(|entry| !last.contains(*entry));
        rows.extend(changes.map(|(id, input)| json!([tick, id, input])));
        last = now;
    }
    rows
}

/// Each body, to the bit, at each keyframe of the script's recordings.
pub fn keyframes<G: Game + 'static>(game: G, file: &[u8], level: &Level) -> Vec<Value> {
    let mut playback = play(game, file, level);
    let mut rows = Vec::new();
    for tick in [150, 180, 210, 220].map(Tick) {
        playback.seek_keyframe(tick, level).unwrap();
        rows.extend(playback.world().bodies().map(|body| {
            json!({
                "tick": tick, "id": body.id(), "motion": body.motion(), "zones": body.zones(),
                "is_asleep": body.is_asleep(), "state": playback.state(body.id()),
            })
        }));
    }
    rows
}
