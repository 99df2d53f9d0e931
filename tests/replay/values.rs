//! Games put the crate's own types into their inputs, states and kinds, and so into recordings.
//! These are their bytes, written out from postcard's specification. They may never change.

use std::fmt::Debug;
use std::fs;
use std::path::Path;

use backspin::Tick;
use backspin::control::*;
use backspin::dynamics::{Material, Motion};
use backspin::flight::*;
use backspin::geometry::{Aabb, ChunkEntry, Hull, Layers, Level, Part, Piece, Shape};
use backspin::math::{Mat3, Pose, Position, Quat, Rng, Vec3, WorldPose};
use backspin::net::{Echo, TickTime, Verdict};
use backspin::world::{BodyId, SweptBody};
use serde::Serialize;
use serde::de::DeserializeOwned;

const A: Vec3 = Vec3::new(1.0, 2.0, 3.0);
const B: Vec3 = Vec3::new(4.0, 5.0, 6.0);
const TURN: Quat = Quat::from_xyzw(0.0, 0.6, 0.0, 0.8);
const POSE: Pose = Pose::new(A, TURN);
const BALL: Shape = Shape::Sphere { radius: 0.5 };

fn floats<const N: usize>(values: [f32; N]) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

#[track_caller]
fn stored<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, parts: &[&[u8]]) {
    let bytes = parts.concat();
    assert_eq!(postcard::to_slice(&value, &mut [0; 256]).unwrap(), bytes);
    assert_eq!(postcard::take_from_bytes(&bytes), Ok((value, &[][..])));
}

#[test]
fn maths_and_shapes_keep_their_bytes() {
    let (a, b, turn) =
        (&floats([1.0, 2.0, 3.0]), &floats([4.0, 5.0, 6.0]), &floats([0.0, 0.6, 0.0, 0.8]));
    stored((Tick(300), BodyId(5), Rng::new(7)), &[&[0xac, 2, 5, 7]]);
    stored(POSE, &[a, turn]);
    stored(WorldPose::from(POSE), &[a, turn]);
    let fine = [0.1, 2.0, 3.0];
    stored(
        Position::from(fine),
        &[&[0x64, 0xb5, 0x7f, 0xff], &fine.map(f64::to_le_bytes).concat()],
    );
    stored(Mat3::from([A, B, A].map(Vec3::to_array)), &[a, b, a]);
    stored(Motion::at(A).with_rotation(TURN).with_velocity(B).with_spin(A), &[a, turn, b, a]);
    stored(Aabb::new(A, B), &[a, b]);
    let vertices = [A, B, Vec3::new(1.0, 5.0, 3.0)];
    let chunk =
        Level::new(&[Piece::mesh(&vertices, &[[0, 1, 2]])]).unwrap().with_origin(B).unwrap();
    let digest = postcard::to_slice(&chunk.digest(), &mut [0; 10]).unwrap().to_vec();
    stored(ChunkEntry::of(&chunk), &[b, a, b, &[1], &digest]);
    stored((Material::new(0.25, 2.0), Layers::new(1, 6)), &[&floats([0.25, 2.0]), &[1, 6]]);
    stored(Shape::Capsule { radius: 1.0, half_height: 2.0 }, &[&[1], &floats([1.0, 2.0])]);
    stored(Shape::Cuboid { half_extents: A }, &[&[2], a]);
    stored(Shape::Cylinder { radius: 1.0, half_height: 2.0 }, &[&[3], &floats([1.0, 2.0])]);
    let (origin, x) = (&floats([0.0; 3]), &floats([1.0, 0.0, 0.0]));
    stored(Hull::new(&[A, Vec3::ZERO, B, Vec3::X]).unwrap(), &[&[4], a, origin, b, x]);
    stored(Part::new(BALL, POSE, 9.0), &[&[0], &floats([0.5]), a, turn, &floats([9.0])]);
}

#[test]
fn the_controllers_inputs_and_states_keep_their_bytes() {
    stored(BallInput { stick: [3, -1], jump: true, brake: false }, &[&[3, 255, 1, 0]]);
    stored(
        SkaterInput { stick: [3, -1], push: 9, jump: false, brake: true },
        &[&[3, 255, 9, 0, 1]],
    );
    stored(
        WalkerInput { stick: [3, -1], facing: [4, 5, -2], jump: false, crouch: true },
        &[&[3, 255, 4, 5, 254, 0, 1]],
    );
    stored(BallState::default(), &[&[0; 2]]);
    stored(SteeringState::default(), &[&[0]]);

    let bytes = [1, 0, 1, 7, 2, 0, 127, 0, 2, 4, 6, 250, 1, 0, 0x80, 0x80, 2];
    let skater: SkaterState = postcard::from_bytes(&bytes).unwrap();
    assert!(skater.is_grounded());
    assert_eq!((skater.speed(), skater.lean(), skater.stride_phase()), (2.5, 0.0, 0.5));
    stored(skater, &[&bytes]);
}

#[test]
fn ships_and_their_commands_keep_their_bytes() {
    let (a, b) = (&floats([1.0, 2.0, 3.0]), &floats([4.0, 5.0, 6.0]));
    let input = FlightInput::default().with_aim(Vec3::Z).with_up(Vec3::Y).with_stick(-Vec3::X);
    stored(input.with_damping(true), &[&[0, 0, 0xfe, 0xff, 3], &[0, 127, 0], &[129, 0, 0], &[1]]);
    stored(ModuleSet::ALL.without(0).without(7), &[&[0x81, 1]]);
    stored(ModuleSet::NONE, &[&[0x80, 0]]);
    stored(ModuleSet::NONE.with(300).with(301), &[&[0x84, 0], &[255, 0, 45, 2]]);
    stored(ModuleSet::NONE.with(0).with(2).with(9), &[&[0xc1, 0], &[5, 2]]);
    let none = [[0xff; 18].as_slice(), &[3]].concat();
    assert_eq!(postcard::take_from_bytes(&none), Ok((ModuleSet::NONE, &[][..])));

    let engine = Engine::new(A, Vec3::Z, 50.0).with_min_throttle(-0.5);
    let module = Module::new(BALL, Pose::IDENTITY, 9.0).unwrap().with_engine(engine).unwrap();
    let body = floats([0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 9.0]);
    stored(module, &[&[0], &body, &[1], a, &floats([0.0, 0.0, 1.0, 50.0, -0.5])]);

    let fitted = Engine::new(A, B, 50.0).with_gimbal(0.25).with_spool_time(2.0).with_power(7.0);
    stored(fitted, &[a, b, &floats([50.0, f32::MAX, 0.0, 0.25, 2.0, 1.0, 7.0]), &[0]]);
    let wheel = floats([0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 9.0, f32::MAX, -1.0, 0.0, 0.0, 0.0, 0.0]);
    stored(Engine::wheel(A, 9.0), &[&wheel, &[1]]);
    // Only its own frame gives back a direction that is not of unit length.
    let askew = module.with_engine(Engine::new(A, B, 50.0)).unwrap();
    stored(askew, &[&[0], &body, &[2], a, b, &floats([50.0, 0.0])]);
    let placed =
        [&[0], &floats([0.5])[..], a, &floats([0.0, 0.6, 0.0, 0.8, 9.0]), &[1], b].concat();
    let placed = [placed, floats([0.0, 0.0, 1.0, 50.0, 0.0])].concat();
    let turned: Module = postcard::from_bytes(&placed).unwrap();
    assert_eq!(turned.placed_engine(), Some(Engine::new(B, Vec3::Z, 50.0)));
    stored(turned, &[&placed]);
    stored(Spool::default(), &[&[0]]);
    stored_as::<Spool>("[1, [255, 23, 128]]", &[1, 255, 23, 128]);
    stored(Turn::Track { rotation: TURN, spin: A }, &[&[4], &floats([0.0, 0.6, 0.0, 0.8]), a]);
    let track = Travel::Track { point: B.into(), velocity: A, acceleration: B, max_speed: 8.0 };
    stored(track, &[&[4], b, a, b, &floats([8.0])]);

    let turns =
        [Turn::Spin(A), Turn::Aim(B), Turn::AimUpright { aim: A, up: B }, Turn::Orient(TURN)];
    stored(turns, &[&[0], a, &[1], b, &[2], a, b, &[3], &floats([0.0, 0.6, 0.0, 0.8])]);
    let to = Travel::To { point: B.into(), max_speed: 8.0 };
    let travels = [Travel::Thrust(A), Travel::Damped(B), Travel::Velocity(A), to];
    stored(travels, &[&[0], a, &[1], b, &[2], a, &[3], b, &floats([8.0])]);
    stored(FlightCommand::new(Turn::Aim(A), Travel::Damped(B)), &[&[1], a, &[1], b]);
    stored(
        [Mode::Closest, Mode::KeepDirection, Mode::TorqueFirst, Mode::SteerFirst],
        &[&[0, 1, 2, 3]],
    );
}

/// For a type that only its own rules can fill. `members` is how release 0.1 showed it in JSON.
#[track_caller]
fn stored_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(members: &str, bytes: &[u8]) {
    stored(serde_json::from_str::<T>(members).unwrap(), &[bytes]);
}

#[test]
fn private_members_keep_their_places() {
    stored_as::<BallState>(r#"{"jump": {"is_spent": true, "ticks_left": 7}}"#, &[1, 7]);
    let driven = r#"{"jump": {"is_spent": true, "ticks_left": 7}, "is_driven": true}"#;
    stored_as::<BallState>(driven, &[3, 7]);
    assert!(postcard::from_bytes::<BallState>(&[4, 7]).is_err());
    stored_as::<WalkerState>(
        r#"{"is_grounded": true, "jump": {"is_spent": false, "ticks_left": 7}, "wedged_ticks": 2,
            "slope": [3, 127, -1], "crouch": 200, "speed": 250, "carrier": [1, -2, 64], "spot": [9, [0, -1, 5]]}"#,
        &[1, 0, 7, 2, 3, 127, 255, 200, 250, 1, 2, 3, 0x80, 1, 1, 9, 0, 1, 10],
    );
    stored_as::<SteeringState>(r#"{"slot": 9}"#, &[1, 9]);
    stored_as::<SkaterState>(
        r#"{"is_grounded": true, "is_swinging": false, "jump": {"is_spent": true, "ticks_left": 7},
            "wedged_ticks": 2, "slope": [3, 127, -1], "intent": [1, -2, 64], "speed": 250, "lean": -3,
            "stride": 9}"#,
        &[1, 0, 1, 7, 2, 3, 127, 255, 2, 3, 0x80, 1, 250, 1, 5, 9],
    );
}

#[test]
fn a_swept_body_is_a_counted_string_of_its_stored_bytes() {
    let json = include_str!("../own_engine/fixtures/swept-body-1.json");
    let bytes: Vec<u8> = serde_json::from_str(json).unwrap();
    stored_as::<SweptBody>(json, postcard::to_slice(&bytes, &mut [0; 256]).unwrap());
}

#[test]
fn times_and_verdicts_keep_their_bytes() {
    stored(TickTime::from(Tick(3)), &[&[0x80, 0x80, 0x80, 0x80, 0x30]]);
    stored([Verdict::Approve, Verdict::Correct(9_u8)], &[&[0, 1, 9]]);
    let echo = r#"{"stamp": 300, "arrival": 5, "held": {"secs": 1, "nanos": 2}}"#;
    stored_as::<Echo>(echo, &[0xac, 2, 5, 1, 2]);
}

/// The names of the public types in and under `path` that can be serialised.
fn serialisable_types(path: &Path) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| serialisable_types(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let code: Vec<_> = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let code = code.join("\n");
    let beside = fs::read_dir(path.parent().unwrap()).unwrap();
    let folder: String =
        beside.filter_map(|it| fs::read_to_string(it.unwrap().path()).ok()).collect();
    let items = code.split("\n\n").filter_map(|item| {
        let (before, rest) = item.split_once("pub struct ").or(item.split_once("pub enum "))?;
        let name = words(rest).next()?;
        let is_written_out = folder.contains(&format!("Serialize for {name} "));
        (before.contains("Serialize") || is_written_out).then(|| name.to_owned())
    });
    items.collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
}

#[test]
fn every_public_type_that_can_be_serialised_is_in_this_file() {
    let types = serialisable_types(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(types.len() >= 31, "{types:?}");
    for name in types {
        assert!(
            words(include_str!("values.rs")).any(|word| word == name),
            "pin the bytes of {name}"
        );
    }
}
