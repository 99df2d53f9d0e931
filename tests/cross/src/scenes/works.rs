//! Hulls, cylinders and every sort of joint beside a conveyor, and a walker among them.

use core::array;

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::{MassProperties, Motion};
use backspin::geometry::{Hull, Level, LevelSlot, Piece, Shape};
use backspin::math::{Digest, Mat3, Pose, Quat, Rng, Vec3, max};
use backspin::world::{
    Anchor, BodyBuilder, BodyId, EventKind, Filter, Joint, World, WorldConfig, WorldMemory,
};

use super::{Add, Outcome, require};

const WALKER: BodyId = BodyId(0);
const PARCEL: BodyId = BodyId(1);
const BARREL: BodyId = BodyId(2);
const PUCK: BodyId = BodyId(3);
const DOOR: BodyId = BodyId(4);
const PISTON: BodyId = BodyId(5);
const ARM: BodyId = BodyId(6);
const HAND: BodyId = BodyId(7);
const LAMP: BodyId = BodyId(8);
const SIGN: BodyId = BodyId(9);
const HAMMER: BodyId = BodyId(10);
/// For six joints and four hulls.
const PART_SLOTS: usize = 6 * Joint::PART_SLOTS + 4 * 9;

const DOOR_LIMIT: f32 = 1.2;
const PUCK_HEIGHT: f32 = 0.8;
const ROPE: f32 = 1.5;
const STEP_HEIGHT: f32 = 0.2;

type Builder = BodyBuilder<16>;

/// Halfway through, the world is saved and restored, which builds its hulls anew.
pub fn works(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let rock = Hull::new(&array::from_fn::<_, 16, _>(|_| rng.direction() * 0.4))?;
    let mut level_slots = [LevelSlot::EMPTY; 64];
    let level = level(&rock, &mut level_slots)?;
    let mut memory = WorldMemory::<11, PART_SLOTS>::new();
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;
    let (walker, mut state) = (WalkerController::new(), WalkerState::default());
    world.insert(WALKER, walker.body(&state, &mut Builder::with_room()), from(-5.0, 0.9, 4.0))?;
    insert_loose(&mut world, &rock, rng)?;
    let [hinge, slider, rope] = insert_joined(&mut world, &rock)?;

    let (mut breaks, mut found, mut buffer) = (0, 0, [0; 8192]);
    let (mut has_climbed, mut has_crouched, mut has_jumped) = (false, false, false);
    let (mut stroke, mut tautest) = (0.0, 0.0);
    for tick in 0..300 {
        let mut input = WalkerInput::tilted(rng.range(-0.2, 0.2), 0.6).with_facing(Vec3::X);
        (input.jump, input.crouch) = (tick == 120, (200..240).contains(&tick));
        walker.drive(&mut world.view(WALKER, &level, walker.reach())?, &mut state, input)?;
        world.redefine(WALKER, walker.body(&state, &mut Builder::with_room()))?;
        world.step(&level);
        digest.write_u64(world.digest()).write_f32(state.speed());
        if tick == 150 {
            let len = world.save(&mut buffer)?;
            digest.write_bytes(&buffer[..len]);
            world.restore(&buffer[..len])?;
        }

        let to = world.body(BodyId(rng.below(11)))?.position();
        let above =
            Pose::new(to.to_vec3() + Vec3::Y * 5.0, Quat::from_scaled_axis(rng.direction()));
        if let Some(hit) = world.sweep(&level, &rock, above, to, Filter::ALL)? {
            digest.write_f32(hit.distance).add(hit.point).add(hit.normal);
            found += u32::from(hit.body().is_some());
        }

        breaks += world.events().filter(|it| it.kind == EventKind::JointBroke(0)).count();
        let height = world.body(WALKER)?.position().to_vec3().y;
        has_climbed |= state.is_grounded() && height > 0.85 + STEP_HEIGHT;
        has_jumped |= height > 1.8;
        has_crouched |= state.crouch() == 1.0;
        stroke = max(slider.coordinate(world.body(PISTON)?.pose(), None), stroke);
        tautest = max(rope.coordinate(world.body(LAMP)?.pose(), None), tautest);
    }

    let place = |id| world.body(id).map(|body| body.position().to_vec3());
    let opening = hinge.coordinate(world.body(DOOR)?.pose(), None);
    require(
        has_climbed && has_jumped && has_crouched,
        "the walker did not climb, jump and crouch",
    )?;
    require(place(PARCEL)?.x > 0.0, "the conveyor did not carry the parcel")?;
    require(place(PUCK)?.y == PUCK_HEIGHT, "the puck left its plane")?;
    require((opening - DOOR_LIMIT).abs() < 0.01, "the motor did not hold the door at its limit")?;
    require(stroke > 0.3, "the spring did not lift the piston")?;
    require((tautest - ROPE).abs() < 0.02, "the rope was never taut, or stretched")?;
    require(place(HAND)?.distance(place(ARM)?) < 0.85, "the hand left the arm")?;
    require(breaks == 1 && place(SIGN)?.y < 1.0, "the sign was not knocked down")?;
    require(found > 100, "the sweeps found little")
}

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::at(Vec3::new(x, y, z))
}

fn from(x: f32, y: f32, z: f32) -> Motion {
    Motion::at(Vec3::new(x, y, z))
}

/// A floor with a conveyor, a boulder at its end, and a round step in the walker's way.
fn level<'a>(rock: &Hull, slots: &'a mut [LevelSlot]) -> Outcome<Level<'a>> {
    let belt = Shape::Cuboid { half_extents: Vec3::new(4.0, 0.1, 1.5) };
    let step = Shape::Cylinder { radius: 1.2, half_height: STEP_HEIGHT };
    let pieces = [
        Piece::plane(Vec3::ZERO, Vec3::Y),
        Piece::solid(belt, at(0.0, 0.1, 0.0)).with_conveyor(Vec3::X * 2.0),
        Piece::hull(rock, at(3.0, 0.4, 0.0)),
        Piece::solid(step, at(-2.0, 0.0, 4.0)),
    ];
    Ok(Level::new_in(&pieces, slots)?)
}

/// A parcel and a lopsided barrel on the conveyor, a puck for the walker to push, and a hammer in flight.
fn insert_loose(world: &mut World<'_>, rock: &Hull, rng: &mut Rng) -> Outcome {
    let new = Builder::with_room;
    world.insert(PARCEL, new().hull(rock), from(-3.0, 1.0, 0.0).with_spin(rng.direction()))?;
    let inertia = Mat3::from_diagonal(Vec3::new(0.2, 0.15, 0.2));
    let lopsided = MassProperties::new(3.0, Vec3::new(0.1, -0.1, 0.0), inertia)?;
    let lying = from(-1.5, 1.0, 0.1).with_rotation(Quat::from_axis_angle(Vec3::X, 1.4));
    world.insert(BARREL, new().cylinder(0.3, 0.4).mass_properties(lopsided), lying)?;
    let mut puck = new();
    puck.cylinder(0.5, 0.1)
        .lock_translation([false, true, false])
        .lock_rotation([true, false, true]);
    world.insert(PUCK, &puck, from(0.0, PUCK_HEIGHT, 4.1))?;
    let mut hammer = new();
    hammer.hull(rock).mass(5.0).add_hull(rock, at(0.0, 0.5, 0.0), 5.0);
    let thrown = from(6.0, 3.0, -9.0).with_velocity(Vec3::new(0.0, 1.0, 15.0));
    Ok(world.insert(HAMMER, &hammer, thrown)?)
}

/// Returns the joints of the door, the piston and the lamp.
fn insert_joined(world: &mut World<'_>, rock: &Hull) -> Outcome<[Joint; 3]> {
    let (new, fixed) = (Builder::with_room, |x, y, z| Anchor::Level(at(x, y, z).into()));
    let hinge = Joint::hinge(at(-0.5, 0.0, 0.0), fixed(-6.0, 1.2, -4.0), Vec3::Y);
    let hinge = hinge.with_limits(0.0, DOOR_LIMIT).with_motor(1.0, 20.0);
    world.insert(
        DOOR,
        new().cuboid(Vec3::new(0.5, 1.0, 0.05)).joint(hinge),
        from(-5.5, 1.2, -4.0),
    )?;

    let slider = Joint::slider(Pose::IDENTITY, fixed(-3.0, 1.0, -4.0), Vec3::Y);
    let slider = slider.with_limits(-0.2, 0.6).with_spring(0.5, 80.0, 0.5);
    world.insert(PISTON, new().cylinder(0.3, 0.2).joint(slider), from(-3.0, 1.0, -4.0))?;

    let shoulder = Joint::ball(at(-0.4, 0.0, 0.0), fixed(0.0, 3.0, -4.0), Vec3::X);
    let shoulder = shoulder.with_swing_limit(1.0).with_limits(-0.5, 0.5);
    world.insert(
        ARM,
        new().cuboid(Vec3::new(0.4, 0.1, 0.1)).joint(shoulder),
        from(0.4, 3.0, -4.0),
    )?;
    let wrist = Joint::ball(at(-0.4, 0.0, 0.0), Anchor::Body(ARM, at(0.4, 0.0, 0.0)), Vec3::X);
    world.insert(
        HAND,
        new().hull(rock).joint(wrist),
        from(1.2, 3.0, -4.0).with_velocity(Vec3::Z),
    )?;

    let rope = Joint::distance(at(0.0, 0.2, 0.0), fixed(3.0, 4.0, -4.0), 0.0, ROPE);
    world.insert(LAMP, new().sphere(0.2).joint(rope), from(4.0, 3.8, -4.0))?;

    let weld = Joint::weld(Pose::IDENTITY, fixed(6.0, 3.0, -4.0)).with_breaking(300.0, 300.0);
    world.insert(
        SIGN,
        new().cuboid(Vec3::new(0.6, 0.6, 0.05)).joint(weld),
        from(6.0, 3.0, -4.0),
    )?;
    Ok([hinge, slider, rope])
}
