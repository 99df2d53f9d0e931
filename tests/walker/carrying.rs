//! A walker that is joined to a load.

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::{Pose, Quat, Vec3};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, World, WorldConfig};

const WALKER: BodyId = BodyId(0);
const LOAD: BodyId = BodyId(1);
const HALF_EXTENTS: Vec3 = Vec3::new(0.4, 0.3, 0.25);

/// Drives a walker for two seconds beside a load of 4 kg. The walker owns the joint, unless that names the walker.
/// Returns the walker's greatest speed, and the world.
fn carry(level: &Level, load: Motion, joint: Joint, input: WalkerInput) -> (f32, World<'static>) {
    carry_with(WalkerController::new(), level, load, joint, input)
}

fn carry_with(
    walker: WalkerController,
    level: &Level,
    load: Motion,
    joint: Joint,
    input: WalkerInput,
) -> (f32, World<'static>) {
    let mut state = WalkerState::default();
    let mut world = World::new_with_parts(WorldConfig::new(), 2, Joint::PART_SLOTS).unwrap();
    let [mut person, mut cargo] = [BodyBuilder::new(), BodyBuilder::new()];
    walker.body(&state, &mut person);
    cargo.cuboid(HALF_EXTENTS).mass(4.0);
    if joint.partner() == Some(WALKER) { &mut cargo } else { &mut person }.joint(joint);
    world.insert(WALKER, &person, Motion::at(Vec3::Y * 0.9)).unwrap();
    world.insert(LOAD, &cargo, load).unwrap();
    let mut fastest = 0.0_f32;
    for _ in 0..120 {
        let mut view = world.view(WALKER, level, walker.reach()).unwrap();
        walker.drive(&mut view, &mut state, input).unwrap();
        world.step(level);
        fastest = fastest.max(world.body(WALKER).unwrap().velocity().length());
    }
    (fastest, world)
}

#[test]
fn a_load_is_picked_up_from_any_pose_without_throwing_the_walker() {
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y)]).unwrap();
    let input = WalkerInput::tilted(0.0, 1.0).with_facing(Vec3::new(0.1, 0.0, -1.0));
    let (hand, anchor) = (Pose::at(Vec3::Y * 1.45), Anchor::Body(LOAD, Pose::IDENTITY));
    let joints = [
        Joint::weld(hand, anchor),
        Joint::hinge(hand, anchor, Vec3::Y),
        Joint::hinge(hand, anchor, Vec3::X),
        Joint::slider(hand, anchor, Vec3::Y).with_limits(0.0, 0.1),
    ];
    for joint in joints {
        for (tilt, yaw) in (0..24).flat_map(|tilt| (0..8).map(move |yaw| (tilt, yaw))) {
            let [tilt, yaw] = [15.0 * tilt as f32, 45.0 * yaw as f32].map(f32::to_radians);
            let rotation =
                Quat::from_axis_angle(Vec3::Y, yaw) * Quat::from_axis_angle(Vec3::X, tilt);
            let height = HALF_EXTENTS.y * tilt.cos().abs() + HALF_EXTENTS.z * tilt.sin().abs();
            let lying = Motion::at(Vec3::new(0.0, height, 1.0)).with_rotation(rotation);
            let (fastest, world) = carry(&level, lying, joint, input);
            // Its top speed is 5 m/s.
            assert!(fastest < 7.0, "{fastest} m/s at {tilt} and {yaw}, {:?}", joint.sort());
            let [walker, load] = [WALKER, LOAD].map(|id| world.body(id).unwrap().pose());
            let [ours, theirs] = joint.frames(walker, Some(load));
            let gap = ours.position.distance(theirs.position);
            assert!(gap < 0.101, "{gap} m at {tilt} and {yaw}, {:?}", joint.sort());
            assert!((walker.rotation * Vec3::Z).z < -0.99, "it never turned, at {tilt} and {yaw}");
            let [ours, theirs] = [ours, theirs].map(|frame| frame.rotation * Vec3::X);
            assert!(ours.dot(theirs) > 0.999, "the axes are apart, at {tilt} and {yaw}");
        }
    }
}

#[test]
fn a_load_that_is_turned_into_a_wall_pushes_the_walker_back_no_faster_than_it_walks() {
    let floor = Piece::plane(Vec3::ZERO, Vec3::Y);
    let level = Level::new(&[floor, Piece::plane(Vec3::X * 0.6, -Vec3::X)]).unwrap();
    let hand = Pose::at(Vec3::Z * 0.9);
    let own = Joint::weld(hand, Anchor::Body(LOAD, Pose::IDENTITY));
    for joint in [own, Joint::weld(Pose::IDENTITY, Anchor::Body(WALKER, hand))] {
        let held = Motion::at(Vec3::new(0.0, 0.9, 0.9));
        let (fastest, world) =
            carry(&level, held, joint, WalkerInput::default().with_facing(Vec3::X));
        assert!(fastest <= 5.0, "{fastest} m/s");
        let walker = world.body(WALKER).unwrap().pose();
        assert!((walker.rotation * Vec3::Z).x > 0.99 && walker.position.x > -1.0, "{walker:?}");
    }
}

#[test]
fn a_walker_that_cannot_walk_still_turns_with_its_load() {
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y)]).unwrap();
    let overhead = Joint::weld(Pose::at(Vec3::Y * 1.45), Anchor::Body(LOAD, Pose::IDENTITY));
    let (rooted, input) =
        (WalkerController::new().with_top_speed(0.0), WalkerInput::default().with_facing(Vec3::X));
    let (_, world) = carry_with(rooted, &level, Motion::at(Vec3::Y * 2.35), overhead, input);
    assert!((world.body(WALKER).unwrap().pose().rotation * Vec3::Z).x > 0.99);
}
