//! A door, which is a mover, in the one gap of a wall between two players.

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game, Sight};
use backspin::geometry::{Layers, Level, Part, Piece, Shape};
use backspin::interest::{InterestConfig, Visibility};
use backspin::math::{Pose, Quat, Vec3};
use backspin::net::*;
use backspin::replay::{Mark, Playback, Recorder, RecorderConfig, Recording};
use backspin::world::{BodyBuilder, BodyId, Easing, Filter, Mover};
use serde::{Deserialize, Serialize};

use crate::rig::*;

const GLASS: u32 = 2;
/// The door takes this many ticks to slide 9 m, and stands open for twice as many.
const SLIDE: u32 = 60;

#[derive(Default)]
struct House;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Player,
    /// A player who detects stealth within 15 m.
    Seer,
    /// Its middle is at this z when it is shut.
    Door(i16),
    /// It is open at first, and shuts for good.
    Trap,
    /// It swings open about one edge.
    Gate,
    Pane,
    Tripwire,
    /// No player is told of it.
    Secret,
    /// It is stealthed.
    Phantom,
    /// It stands round the first player's place.
    Cabin,
}

impl Game for House {
    type Input = ();
    /// A friction, in tenths.
    type State = u8;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, friction: &u8, out: &mut BodyBuilder) {
        let at = |z: f32| Pose::at(Vec3::new(10.0, 2.0, z));
        let slide = |from, to, wait| {
            let open = Mover::path(at(from)).to(at(to), SLIDE, Easing::Steady).wait(wait);
            open.to(at(from), SLIDE, Easing::Steady).on_trigger()
        };
        let (leaf, door) = (Vec3::new(0.1, 2.0, 2.0), slide(0.0, 9.0, 2 * SLIDE));
        out.cuboid(leaf).material(Material::new(0.0, f32::from(*friction) / 10.0));
        match *kind {
            Kind::Player | Kind::Seer => out.sphere(0.5),
            Kind::Door(z) => out.mover(&slide(z.into(), f32::from(z) + 9.0, 2 * SLIDE)),
            Kind::Trap => out.mover(&slide(9.0, 0.0, 1_000_000)),
            Kind::Gate => {
                let part = Pose::at(Vec3::Z * 2.0);
                let part = Part::new(Shape::Cuboid { half_extents: leaf }, part, 1.0);
                let open = Pose::new(at(-2.0).position, Quat::from_scaled_axis(Vec3::Y * 1.5));
                let path = Mover::path(at(-2.0)).to(open, SLIDE, Easing::Smooth).wait(2 * SLIDE);
                out.compound([part]).mover(&path.to(at(-2.0), SLIDE, Easing::Smooth).on_trigger())
            }
            Kind::Pane => out.mover(&door).layers(Layers::new(GLASS, Layers::ALL)),
            Kind::Tripwire => out.mover(&door).sensor(),
            Kind::Secret | Kind::Phantom => out.mover(&door),
            Kind::Cabin => out.mover(&Mover::path(Pose::at(Vec3::Y)).wait(1)),
        };
    }

    fn control(&self, _: &mut Control<Self>, _: &Kind, _: &mut u8, _: ()) {}

    fn sight(&self, kind: &Kind, _: &u8) -> Sight {
        let detection_range = if *kind == Kind::Seer { 15.0 } else { 0.0 };
        Sight::new().with_stealth(*kind == Kind::Phantom).with_detection_range(detection_range)
    }

    fn reveals(&self, _: &(), _: (&Kind, &u8), target: (&Kind, &u8)) -> Option<bool> {
        (*target.0 == Kind::Secret).then_some(false)
    }
}

fn still(_: usize, _: Tick) {}

/// A wall at x = 10, with a gap of 4 by 4 m.
fn house() -> Rig<House> {
    let interest = InterestConfig::new().with_occluders(!GLASS);
    let mut rig = Rig::of(ServerConfig::new().with_interest(interest), Capacity::new());
    let block = |y, z, half_y, half_z| {
        let half_extents = Vec3::new(0.05, half_y, half_z);
        Piece::solid(Shape::Cuboid { half_extents }, Pose::at(Vec3::new(10.0, y, z)))
    };
    let wall = [
        block(20.0, -52.0, 20.0, 50.0),
        block(20.0, 52.0, 20.0, 50.0),
        block(22.0, 0.0, 18.0, 2.0),
    ];
    rig.level = Level::new(&[&wall[..], &[Piece::plane(Vec3::ZERO, Vec3::Y)]].concat()).unwrap();
    rig
}

/// The house with two players who face each other through the gap, and one more body.
fn facing(kind: Kind) -> (Rig<House>, [BodyId; 3]) {
    let mut rig = house();
    let [near, far] =
        [0.0, 20.0].map(|x| rig.join(round_trip(100), Kind::Player, on_floor(x, 0.0)));
    let door = rig.spawn(kind, Motion::default());
    rig.run(1.0, still);
    (rig, [near, far, door])
}

fn see_each_other(rig: &Rig<House>) -> [bool; 2] {
    [0, 1].map(|it| rig.players[it].known_bodies().contains(&BodyId(1 - it as u32)))
}

#[test]
fn a_door_that_shuts_between_two_players_hides_them() {
    let (mut rig, [_, far, door]) = facing(Kind::Trap);
    assert_eq!(see_each_other(&rig), [true; 2]);
    rig.server.trigger(door).unwrap();
    rig.run(2.0, still);
    assert_eq!(see_each_other(&rig), [false; 2]);
    assert_eq!(rig.server.interest().visibility(0, far.0), Visibility::Occluded);
    assert!(rig.players.iter().all(|player| player.known_bodies().contains(&door)));

    rig.server.despawn(door).unwrap();
    (0..2).for_each(|_| rig.run_frame(still));
    assert_ne!(rig.server.relevance(rig.players[0].peer, far), Relevance::Hidden);
}

#[test]
fn a_player_behind_a_shut_door_changes_no_byte_even_by_running_at_it() {
    let play = |velocity: Vec3| {
        let mut rig = house();
        rig.join(bad_link(), Kind::Player, on_floor(0.0, 0.0));
        rig.spawn(Kind::Door(0), Motion::default());
        rig.spawn(Kind::Player, on_floor(16.0, 0.0).with_velocity(velocity));
        rig.run(3.0, still);
        assert_eq!(rig.players[0].known_bodies(), [BodyId(0), BodyId(1)]);
        rig.players.swap_remove(0).sent
    };
    let at_rest = play(Vec3::ZERO);
    assert!(at_rest == play(Vec3::new(1.0, 0.0, 0.3)) && at_rest == play(Vec3::X * -1.5));

    let mut rig = house();
    rig.join(round_trip(100), Kind::Player, on_floor(0.0, 0.0));
    rig.spawn(Kind::Door(0), Motion::default());
    let runner = rig.spawn(Kind::Player, on_floor(16.0, 0.0).with_velocity(Vec3::X * -8.0));
    for _ in 0..120 {
        rig.run_frame(still);
        assert_eq!(rig.server.relevance(rig.players[0].peer, runner), Relevance::Hidden);
    }
    assert!(rig.server.world().body(runner).unwrap().position().x < 11.0);
}

#[test]
fn the_host_opens_a_door_and_each_is_drawn_before_the_door_uncovers_it() {
    for kind in [Kind::Door(0), Kind::Gate] {
        let (mut rig, [near, far, door]) = facing(kind);
        assert_eq!(see_each_other(&rig), [false; 2]);
        rig.server.trigger(door).unwrap();
        let mut open_frames = 0;
        for _ in 0..3 * SLIDE {
            rig.run_frame(still);
            // In the world that the first player predicts, and so draws.
            let (from, to) = (on_floor(0.0, 0.0).position, on_floor(19.0, 0.0).position);
            let ray =
                rig.client().world().cast_ray(&rig.level, from, to, Filter::ALL.ignoring(near));
            if ray.unwrap().is_none() {
                assert!(rig.drawn(far).is_some());
                open_frames += 1;
            }
        }
        assert!(open_frames > 2 * SLIDE);
        rig.run(2.0, still);
        assert_eq!(see_each_other(&rig), [false; 2]);
        rig.assert_converged();
    }
}

#[test]
fn a_stealthed_door_hides_what_is_behind_it_from_a_player_who_detects_it() {
    let (mut rig, [near, _, door]) = facing(Kind::Phantom);
    rig.server.set_kind(near, Kind::Seer, 0).unwrap();
    rig.run(2.0, still);
    assert_eq!([0, 1].map(|it| rig.players[it].known_bodies().contains(&door)), [true, false]);
    assert_eq!(see_each_other(&rig), [false, true]);
}

#[test]
fn glass_sensors_and_movers_that_a_player_is_not_told_of_hide_nothing() {
    for kind in [Kind::Pane, Kind::Tripwire, Kind::Secret, Kind::Phantom] {
        assert_eq!(see_each_other(&facing(kind).0), [true; 2]);
    }
    let sent = |kind, is_opened| {
        let (mut rig, [.., door]) = facing(kind);
        if is_opened {
            rig.server.trigger(door).unwrap();
        }
        rig.run(2.0, still);
        assert_eq!(rig.client().relevance(door), Relevance::Hidden);
        rig.players.swap_remove(0).sent
    };
    for kind in [Kind::Secret, Kind::Phantom] {
        assert!(sent(kind, true) == sent(kind, false));
    }
}

#[test]
fn a_player_who_drives_a_mover_sees_out_of_it() {
    let mut rig = house();
    rig.join(round_trip(100), Kind::Cabin, Motion::default());
    rig.join(round_trip(100), Kind::Player, on_floor(20.0, 0.0));
    rig.run(1.0, still);
    assert_eq!(see_each_other(&rig), [true; 2]);
}

#[test]
fn doors_that_are_out_of_the_way_cost_no_test_and_no_ray() {
    let work = |doors: i16| {
        let (mut rig, _) = facing(Kind::Pane);
        (0..doors).for_each(|it| _ = rig.spawn(Kind::Door(10 + it), Motion::default()));
        let frames = (0..60).map(|_| {
            rig.run_frame(still);
            (rig.server.interest_stats().tests, rig.server.interest_stats().rays)
        });
        frames.collect::<Vec<_>>()
    };
    assert!(work(0).iter().any(|&(tests, _)| tests > 0));
    assert_eq!(work(0), work(40));
}

#[test]
fn a_shut_door_stops_a_lag_compensated_shot_and_an_open_one_does_not() {
    let (mut rig, [near, far, door]) = facing(Kind::Door(0));
    let shoot = |rig: &Rig<House>| {
        let (from, to) = (on_floor(0.0, 0.0).position, on_floor(30.0, 0.0).position);
        let then = rig.server.rewind(rig.players[0].peer).unwrap();
        then.cast_ray(&rig.level, from, to, Filter::ALL.ignoring(near)).unwrap()?.body()
    };
    assert_eq!(shoot(&rig), Some(door));
    rig.server.trigger(door).unwrap();
    rig.run(1.5, still);
    assert_eq!(shoot(&rig), Some(far));
}

#[test]
fn a_door_whose_material_changes_goes_on_along_its_path_and_the_recording_repeats_it() {
    let (mut rig, [.., door]) = facing(Kind::Door(0));
    let recorder = Recorder::new(RecorderConfig::new(), Capacity::new()).unwrap();
    rig.server.start_recording(recorder, &rig.level).unwrap();
    let start = rig.server.tick();
    rig.server.trigger(door).unwrap();
    for friction in 1..SLIDE as u8 {
        match friction % 2 {
            0 => rig.server.set_state(door, friction).unwrap(),
            _ => rig.server.set_kind(door, Kind::Door(0), friction).unwrap(),
        }
        rig.run_frame(still);
        let body = rig.server.world().body(door).unwrap();
        let expected = 9.0 * f64::from(rig.server.tick().since(start)) / f64::from(SLIDE);
        assert!((body.position().z - expected).abs() < 1e-5);
        assert_eq!(body.material().friction(), f32::from(friction) / 10.0);
    }
    rig.run(1.0, still);
    assert_eq!(rig.drawn(door).unwrap().position.z, 9.0);
    rig.assert_converged();

    rig.server.stop_recording();
    let recording =
        Recording::open(rig.server.poll_recording().unwrap().unwrap().to_vec()).unwrap();
    let edits = recording.marks().filter(|&mark| mark == (start, Mark::Edited(door)));
    assert_eq!(edits.count(), 2);
    let mut playback = Playback::new(House, recording, &rig.level, Capacity::new()).unwrap();
    assert_eq!(playback.verify(&rig.level, |it| panic!("{it}")), Ok(()));

    // Another path is started.
    rig.server.set_kind(door, Kind::Door(-20), 0).unwrap();
    assert_eq!(rig.server.world().body(door).unwrap().position().z, -20.0);
}

#[test]
fn only_a_mover_that_waits_can_be_triggered() {
    let (mut rig, [near, _, cabin]) = facing(Kind::Cabin);
    let digest = rig.server.digest();
    for id in [near, cabin] {
        assert!(rig.server.trigger(id).unwrap_err().to_string().contains("waits for a trigger"));
    }
    assert!(rig.server.trigger(BodyId(9)).unwrap_err().to_string().contains("no body 9"));
    assert_eq!(rig.server.digest(), digest);
}
