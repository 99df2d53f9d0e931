//! Joined bodies and walkers, predicted over long links.

use backspin::Tick;
use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Position, Quat, Vec3, WorldPose, sin_cos};
use backspin::net::*;
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, WorldConfig};
use serde::{Deserialize, Serialize};

use crate::rig::{Rig, round_trip};

const WALKER: WalkerController = WalkerController::new();

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Walker,
    /// A walker whose gravity is towards the origin.
    Astronaut,
    /// A walker whose gravity is that of the deck beside it.
    Sailor,
    Deck,
    Docker,
    Tug,
    Crate,
    SeeSaw,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct State {
    walker: WalkerState,
    held: Option<BodyId>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    stick: WalkerInput,
    holds: bool,
}

#[derive(Default)]
struct Harbour;

impl Game for Harbour {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        let (nose, tail) = (Pose::at(Vec3::Z * 2.0), Pose::at(Vec3::Z * -2.0));
        let post = Anchor::Level(WorldPose::at(Vec3::Y * 0.5));
        match kind {
            Kind::Walker | Kind::Astronaut | Kind::Sailor => WALKER.body(&state.walker, out),
            Kind::Deck => out.cuboid(Vec3::new(20.0, 0.5, 20.0)).mass(1e5),
            Kind::Docker | Kind::Tug => out.cuboid(Vec3::new(1.0, 1.0, 2.0)).mass(1e3),
            Kind::Crate => out.cuboid(Vec3::splat(0.25)).mass(10.0),
            Kind::SeeSaw => out.cuboid(Vec3::new(3.0, 0.05, 1.5)).mass(60.0).joint(Joint::hinge(
                Pose::IDENTITY,
                post,
                Vec3::Z,
            )),
        };
        if let Some(other) = state.held {
            out.joint(match kind {
                Kind::Docker => Joint::weld(nose, Anchor::Body(other, tail)),
                Kind::Tug => Joint::distance(tail, Anchor::Body(other, nose), 0.0, 8.0),
                _ => Joint::ball(
                    Pose::at(Vec3::Z * 0.9),
                    Anchor::Body(other, Pose::IDENTITY),
                    Vec3::Z,
                ),
            });
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        let (pose, near) =
            (cx.body().pose(), cx.neighbours().next().map(|it| (it.id(), it.pose())));
        state.held = state.held.or(near.map(|it| it.0)).filter(|_| input.holds);
        let [turn, ahead] = input.stick.stick.map(|it| f32::from(it) / 127.0);
        let mut body = cx.body_mut();
        match kind {
            Kind::Docker | Kind::Tug => {
                body.apply_force(pose.rotation * Vec3::Z * (1e4 * ahead)).unwrap();
                return body.apply_torque(Vec3::Y * (4e3 * turn)).unwrap();
            }
            Kind::Deck => {
                body.apply_force(pose.rotation * Vec3::Z * 3e5).unwrap();
                return body.apply_torque(Vec3::new(2e5, 5e5, 0.0)).unwrap();
            }
            Kind::Astronaut => {
                body.set_gravity(pose.position.to_vec3().normalize_or(Vec3::Y) * -9.81).unwrap()
            }
            Kind::Sailor => {
                body.set_gravity(near.map(|it| it.1.rotation * Vec3::Y * -9.81)).unwrap()
            }
            Kind::Walker => {}
            Kind::Crate | Kind::SeeSaw => return,
        }
        WALKER.drive(cx, &mut state.walker, input.stick).unwrap();
    }

    fn reach(&self, _: &Kind) -> f32 {
        3.0
    }
}

/// Only what is in a player's way, or joined to it, is predicted.
fn harbour(gravity: f32, pieces: &[Piece<'_>]) -> Rig<Harbour> {
    let world = WorldConfig::new().with_gravity(Vec3::Y * -gravity);
    let mut rig = Rig::of(
        ServerConfig::new().with_world(world).with_prediction_range(0.0),
        Capacity::new().with_parts(8 * Joint::PART_SLOTS),
    );
    rig.client_config = ClientConfig::new().with_world(world);
    rig.level = Level::new(pieces).unwrap();
    rig
}

fn floor() -> [Piece<'static>; 1] {
    [Piece::plane(Vec3::ZERO, Vec3::Y)]
}

fn steer(right: f32, forward: f32, holds: bool) -> Input {
    Input { stick: WalkerInput::tilted(right, forward), holds }
}

/// To and fro in each direction, with a jump and a crouch now and then.
fn fidget(tick: Tick, holds: bool) -> Input {
    let phase = tick.since(Tick::default()) as f32;
    let mut input = steer(sin_cos(0.11 * phase).0, sin_cos(0.07 * phase).1, holds);
    (input.stick.jump, input.stick.crouch) = (phase % 130.0 < 5.0, phase % 200.0 > 160.0);
    input
}

fn pose(rig: &Rig<Harbour>, id: BodyId) -> WorldPose {
    rig.server.world().body(id).unwrap().pose()
}

#[track_caller]
fn assert_never_corrected(rig: &mut Rig<Harbour>) {
    let stats = rig.stats();
    assert!(stats.corrections == 0 && stats.approvals > 100, "{stats:?}");
}

#[test]
fn two_players_who_dock_are_one_stiff_ship() {
    let mut rig = harbour(0.0, &[]);
    let ships =
        [0.0, 4.3].map(|z| rig.join(round_trip(400), Kind::Docker, Motion::at(Vec3::Z * z)));
    rig.run(2.5, |player, _| steer(0.0, 0.0, player == 0));
    let tussle =
        |player, _| if player == 0 { steer(1.0, 1.0, true) } else { steer(-0.5, -0.3, false) };
    for _ in 0..240 {
        rig.run_frame(tussle);
        let [a, b] = ships.map(|id| pose(&rig, id));
        assert!(a.rotation.angle_between(b.rotation).to_degrees() < 0.5);
        assert!(a.to_local(b.position).distance(Vec3::Z * 4.0) < 2e-3);
    }
    assert!(pose(&rig, ships[1]).position.to_vec3().length() > 15.0);
    rig.assert_converged();
    rig.assert_predictions_come_true(tussle);
}

#[test]
fn a_tug_is_never_corrected_and_is_freed_when_its_tow_is_despawned() {
    let mut rig = harbour(0.0, &[]);
    let tug = rig.join(round_trip(400), Kind::Tug, Motion::at(Vec3::Z * 5.0));
    let tow = rig
        .spawn(Kind::Docker, Motion::default().with_rotation(Quat::from_axis_angle(Vec3::Y, 0.2)));
    rig.run(2.0, |_, _| steer(0.0, 0.0, true));
    rig.run(6.0, |_, tick| {
        steer(0.2 * fidget(tick, true).stick.stick[0].signum() as f32, 1.0, true)
    });
    assert_never_corrected(&mut rig);
    let [ours, theirs] =
        [(tug, -2.0), (tow, 2.0)].map(|(id, z)| pose(&rig, id).to_world(Vec3::Z * z));
    assert!(ours.distance(theirs) < 8.002 && theirs.to_vec3().length() > 40.0);

    rig.server.despawn(tow).unwrap();
    rig.run(3.0, |_, _| steer(0.0, 0.0, true));
    let velocity = |rig: &Rig<Harbour>| rig.server.world().body(tug).unwrap().velocity();
    let before = velocity(&rig);
    rig.assert_converged();
    rig.assert_predictions_come_true(|_, _| steer(0.0, 0.0, true));
    assert_eq!(velocity(&rig), before);
}

#[test]
fn a_walker_who_grabs_and_drops_a_crate_is_never_corrected() {
    let mut rig = harbour(9.81, &floor());
    let walker = rig.join(round_trip(400), Kind::Walker, Motion::at(Vec3::Y * 0.9));
    let load = rig.spawn(Kind::Crate, Motion::at(Vec3::new(0.0, 0.25, 1.2)));
    rig.run(2.0, |_, _| Input::default());
    rig.run(5.0, |_, tick| fidget(tick, true));
    let hands: Position = pose(&rig, walker).to_world(Vec3::Z * 0.9);
    assert!(hands.distance(pose(&rig, load).position) < 5e-3);
    rig.run(3.0, |_, _| steer(0.0, -1.0, false));
    assert!((pose(&rig, load).position.y - 0.25).abs() < 2e-3);
    assert_never_corrected(&mut rig);
}

#[test]
fn four_players_on_a_see_saw_agree_which_way_it_tips() {
    let mut rig = harbour(9.81, &floor());
    let plank = rig.spawn(Kind::SeeSaw, Motion::at(Vec3::Y * 0.5));
    let places = [(-2.0, 0.8), (-2.0, -0.8), (1.5, 0.8), (1.5, -0.8)];
    let walkers = places
        .map(|(x, z)| rig.join(round_trip(400), Kind::Walker, Motion::at(Vec3::new(x, 1.46, z))));
    let rise = |rig: &Rig<Harbour>| (pose(rig, plank).rotation * Vec3::X).y;
    rig.run(5.0, |_, _| Input::default());
    // Its end is on the floor.
    assert!((rise(&rig) - 0.15).abs() < 5e-3, "{}", rise(&rig));
    rig.run(1.0, |player, _| steer(if player < 2 { -0.25 } else { 0.0 }, 0.0, false));
    rig.run(5.0, |_, _| Input::default());
    assert!((rise(&rig) + 0.15).abs() < 5e-3, "{}", rise(&rig));
    assert!(walkers.iter().all(|&id| rig.state(id).walker.is_grounded()));
    rig.assert_converged();
    rig.assert_predictions_come_true(|_, _| Input::default());
}

#[test]
fn a_walker_on_a_planet_or_a_turning_deck_is_never_corrected() {
    let mut rig = harbour(0.0, &[Piece::solid(Shape::Sphere { radius: 8.0 }, Pose::IDENTITY)]);
    let walker = rig.join(round_trip(200), Kind::Astronaut, Motion::at(Vec3::Y * 8.9));
    rig.run(6.0, |_, _| steer(0.0, 1.0, false));
    assert!(pose(&rig, walker).position.y < -7.0);
    rig.run(4.0, |_, tick| fidget(tick, false));
    assert_never_corrected(&mut rig);

    let mut rig = harbour(0.0, &[]);
    let walker = rig.join(round_trip(200), Kind::Sailor, Motion::at(Vec3::Y * 1.4));
    let deck = rig.spawn(Kind::Deck, Motion::default());
    rig.run(8.0, |_, tick| fidget(tick, false));
    let aboard = pose(&rig, deck).to_local(pose(&rig, walker).position);
    assert!((1.0..3.0).contains(&aboard.y) && pose(&rig, deck).position.z > 50.0, "{aboard:?}");
    assert_never_corrected(&mut rig);
}
