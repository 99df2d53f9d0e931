//! The parts that work without a `World`.

use core::array;
use core::time::Duration;

use backspin::control::{Steering, SteeringState};
use backspin::dynamics::{
    Contact, Forces, MassProperties, Material, Motion, predict, resolve_contact,
    resolve_static_contact,
};
use backspin::flight::{Allocator, Engine, Mode};
use backspin::geometry::LevelSlot;
use backspin::interest::{Entity, Interest, InterestConfig, InterestMemory, Observer, Visibility};
use backspin::math::{self, Digest, Mat3, Pose, Quat, Rng, Vec3};

use super::{Add, Outcome, add_motion, bowl, require};

/// Every scalar function over many magnitudes and its special cases, and the rotations.
pub fn maths(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    use math::{
        acos, asin, atan2, ceil, cos, exp, floor, ln, max, min, powf, round, sin, sqrt, tan,
    };
    const SPECIAL: [f32; 9] = [0.0, -0.0, 0.5, -2.5, 1.0, -1.0, 1e30, f32::INFINITY, f32::NAN];
    let draw = |rng: &mut Rng| {
        if rng.chance(0.2) {
            SPECIAL[rng.below(SPECIAL.len() as u32) as usize]
        } else {
            rng.range(-1.0, 1.0) * exp(rng.range(-12.0, 16.0))
        }
    };
    for _ in 0..4000 {
        let (x, y) = (draw(rng), draw(rng));
        let of_one = [sin, cos, tan, asin, acos, exp, ln, sqrt, floor, ceil, round].map(|f| f(x));
        let of_two = [atan2, powf, min, max].map(|f| f(x, y));
        for value in of_one.into_iter().chain(of_two) {
            // Subnormal results are outside the promise.
            digest.write_f32(if value.is_subnormal() { 0.0 } else { value });
        }
        digest.add(x as u32).write_u64(x as i64 as u64).write_f32(rng.next_u64() as f32);

        let (a, b) = (rng.direction(), rng.direction());
        let (from, to) = (Quat::from_rotation_arc(a, b), Quat::from_scaled_axis(a * 3.0));
        let between = from.slerp(to, rng.unit());
        let tensor = Mat3::from_diagonal(b.abs() + Vec3::splat(0.1)).rotated(between);
        digest.add(between.to_scaled_axis()).write_f32(from.angle_between(to));
        digest.add(tensor.try_inverse().unwrap_or(Mat3::ZERO) * a.cross(b));
    }
    Ok(())
}

/// Pairs of lopsided bodies collide, hit a wall and tumble away.
pub fn impulses(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let mut pushes = 0;
    for _ in 0..300 {
        let extents = rng.direction().abs() + Vec3::splat(0.1);
        let head = MassProperties::cuboid(rng.range(0.1, 50.0), extents)?;
        let handle = MassProperties::capsule(rng.range(0.1, 5.0), 0.1, 1.0)?;
        let hammer =
            MassProperties::combine([(Pose::at(rng.direction()), head), (Pose::IDENTITY, handle)])?;
        let [mut first, mut second] = [(); 2].map(|()| {
            Motion::at(rng.direction())
                .with_rotation(Quat::from_scaled_axis(rng.direction()))
                .with_velocity(rng.direction() * 9.0)
                .with_spin(rng.direction() * 7.0)
        });
        let material = Material::new(rng.unit(), rng.unit());
        let contact = Contact::new(rng.direction(), rng.direction(), material);
        let impulse = resolve_contact(&mut first, &hammer, &mut second, &head, &contact)?;
        pushes += u32::from(impulse.normal > 0.0);
        resolve_static_contact(&mut second, &head, &contact)?;

        let forces = Forces::NONE.with_torque(rng.direction()).with_damping(0.2, 0.4);
        add_motion(digest, &predict(&first, &hammer, &forces, 1.0 / 60.0, 10)?);
        add_motion(digest, &second);
    }
    require(pushes > 100, "few pairs met")
}

/// Craft of 3 to 128 engines, in every mode, within and beyond their reach.
pub fn allocator(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let engines: [Engine; 128] = array::from_fn(|_| {
        let engine = Engine::new(rng.direction() * 3.0, rng.direction(), rng.range(1e2, 1e4));
        engine.with_min_throttle(if rng.chance(0.2) { -0.5 } else { 0.0 })
    });
    let (mut met, mut short) = (0, 0);
    for count in [3, 8, 20, 128] {
        let allocator = Allocator::new(&engines[..count], rng.direction())?;
        for mode in [Mode::Closest, Mode::KeepDirection, Mode::TorqueFirst, Mode::SteerFirst] {
            for size in [1.0, 1e2, 1e3, 1e4, 1e6] {
                let (force, torque) = (rng.direction() * size, rng.direction() * size);
                let answer = allocator.allocate(force, torque, mode)?;
                answer.throttles().iter().for_each(|&throttle| _ = digest.write_f32(throttle));
                digest.add(answer.force()).add(answer.torque());
                let is_met = answer.force_shortfall().length() < 0.01 * size;
                *if is_met { &mut met } else { &mut short } += 1;
            }
        }
    }
    require(met > 10 && short > 10, "the demands were all easy, or all too hard")
}

/// A walker and a flier chase a quarry round the bowl.
pub fn steering(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let mut slots = [LevelSlot::EMPTY; bowl::SLOTS];
    let level = bowl::level(&mut slots)?;
    for steering in [Steering::ring(Vec3::Y).with_max_drop(1.5), Steering::sphere()] {
        let (mut position, mut velocity) = (Vec3::new(-1.0, 1.2, -1.0), Vec3::ZERO);
        let (mut state, mut dangers, mut travel) = (SteeringState::default(), 0, 0.0);
        for tick in 0..100 {
            let (x, z) = math::sin_cos(0.1 * tick as f32);
            let mut map = steering.map(position, velocity)?;
            map.pursue(Vec3::new(4.0 * x, 1.5, 4.0 * z), Vec3::new(z, 0.0, -x), 1.0)?;
            map.arrive(Vec3::Y, 0.2)?.flee(Vec3::X, 3.0, 0.5)?.keep_distance(Vec3::Z, 2.0, 0.1)?;
            map.avoid_neighbour(position + rng.direction() * 3.0, rng.direction(), 0.5)?;
            map.avoid_obstacles(&level).avoid_ledges(&level);
            for way in map.bearings() {
                digest.write_f32(way.interest()).write_f32(way.clearance()).write_f32(way.score());
                dangers += u32::from(way.danger() > 0.0);
            }
            velocity = velocity.lerp(map.choose(&mut state).velocity(), 0.3);
            position += velocity * 0.05;
            travel += velocity.length() * 0.05;
            digest.add(position);
        }
        require(dangers > 0 && travel > 1.0, "it stood still, or saw no danger")?;
    }
    Ok(())
}

/// Four of 32 entities watch the others circle among the bowl's obstacles.
pub fn interest(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut slots, mut memory) =
        ([LevelSlot::EMPTY; bowl::SLOTS], InterestMemory::<32, 4, 24>::new());
    let level = bowl::level(&mut slots)?;
    let config = InterestConfig::new().with_view_distance(8.0, 9.0).with_cell_size(10.0);
    let config = config.with_acceleration(1.0).with_linger(Duration::from_millis(50));
    let mut interest = Interest::new_in(config, &mut memory)?;
    let orbits: [_; 32] = array::from_fn(|_| (rng.range(1.0, 6.5), rng.range(0.0, 6.0)));

    let mut verdicts = 0_u32;
    for frame in 0..120 {
        let now = Duration::from_millis(50 * frame);
        for (id, (radius, phase)) in (0..).zip(orbits) {
            let (x, z) = math::sin_cos(phase + now.as_secs_f32() / radius);
            let position = Vec3::new(x * radius, 0.4 + 0.03 * radius * radius, z * radius);
            let (velocity, team) = (Vec3::new(z, 0.0, -x), Some(id % 8));
            let entity = Entity::new(id, position).with_velocity(velocity).with_radius(0.1);
            interest.set_entity(entity.with_team(team).with_stealth(id % 5 == 4))?;
            if id < 4 {
                let eye = Observer::new(position).with_velocity(velocity).with_entity(Some(id));
                interest
                    .set_observer(id as usize, eye.with_team(team).with_detection_range(2.0))?;
            }
        }
        digest.add(interest.update(now, &level, |_| {}).rays);
        for (observer, entity) in (0..4).flat_map(|observer| (0..32).map(move |id| (observer, id)))
        {
            let verdict = interest.visibility(observer, entity) as u32;
            digest.add(verdict);
            verdicts |= 1 << verdict;
        }
    }
    let wanted =
        [Visibility::Visible, Visibility::Occluded, Visibility::Stealthed, Visibility::OutOfRange];
    require(wanted.iter().all(|&it| verdicts >> it as u32 & 1 == 1), "some verdict never came up")
}
