//! Each sort of joint, with its limits, motor and spring, against the closed forms.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use backspin::dynamics::{MassProperties, Motion};
use backspin::geometry::Level;
use backspin::math::{Pose, Quat, Rng, Vec3, WorldPose};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, JointSort, Mover, World, WorldConfig};

use crate::impulse::Rigid;
use crate::scene::*;

pub const POST: Anchor = Anchor::Level(WorldPose::IDENTITY);

pub fn on(id: u32, at: Vec3) -> Anchor {
    Anchor::Body(BodyId(id), Pose::at(at))
}

/// Kinetic and potential, in joules.
pub fn energy(world: &World<'_>) -> f64 {
    let of = |body: &backspin::world::Body| {
        let rigid = Rigid { motion: body.motion(), mass: *body.mass_properties() };
        rigid.energy()
            - f64::from(rigid.mass.mass() * world.config().gravity().y) * rigid.center().y
    };
    world.bodies().filter(|body| !body.is_mover()).map(of).sum()
}

/// The greatest distance between the two frames of any whole joint.
pub fn widest_gap(world: &World<'_>) -> f32 {
    let gaps = world.bodies().flat_map(|owner| {
        let joints = world.joints(owner.id()).unwrap().enumerate();
        joints.filter(|it| !owner.is_joint_broken(it.0)).map(|(_, joint)| {
            let [a, b] = joint
                .frames(owner.pose(), joint.partner().map(|id| world.body(id).unwrap().pose()));
            a.position.distance(b.position)
        })
    });
    gaps.fold(0.0, f32::max)
}

/// The coordinate of the first body's joint to the level, after each of so many ticks.
fn track(world: &mut World<'_>, ticks: u32) -> Vec<f32> {
    let joint = world.joints(BALL).unwrap().next().unwrap();
    let step = |_| {
        world.step(&Level::empty());
        joint.coordinate(world.body(BALL).unwrap().pose(), None)
    };
    (0..ticks).map(step).collect()
}

/// The mean time between upward crossings of `middle`, over the first `count` periods.
fn period(values: &[f32], middle: f32, count: usize) -> f32 {
    let crossings = values.windows(2).zip(0..).filter(|(it, _)| it[0] < middle && it[1] >= middle);
    let times: Vec<_> = crossings
        .map(|(it, tick)| (tick as f32 + (middle - it[0]) / (it[1] - it[0])) * DT)
        .collect();
    (times[count] - times[0]) / count as f32
}

fn bob() -> BodyBuilder {
    BodyBuilder::new().sphere(0.05).mass(2.0).clone()
}

#[test]
fn a_pendulum_keeps_its_period_its_pivot_and_its_energy() {
    let arm = Pose::at(-Vec3::X);
    // K(1/√2), for a swing of 90 degrees. A ball that turns with its arm has 2/5 r² more inertia.
    let exact = |inertia: f32| 4.0 * (inertia / G).sqrt() * 1.854_074_7;
    for (joint, inertia) in [
        (Joint::hinge(arm, POST, Vec3::Z), 1.001),
        (Joint::ball(arm, POST, Vec3::X), 1.001),
        (Joint::distance(Pose::IDENTITY, POST, 1.0, 1.0), 1.0),
        (Joint::distance(Pose::IDENTITY, POST, 0.0, 1.0), 1.0),
    ] {
        let mut world = lone(bob().joint(joint), Motion::at(Vec3::X));
        let (mut xs, mut energies) = (vec![], vec![]);
        for _ in 0..600 {
            world.step(&Level::empty());
            assert_near(place_of(&world, BALL).length(), 1.0, 2e-4);
            xs.push(place_of(&world, BALL).x);
            energies.push(energy(&world) as f32 / (2.0 * G));
        }
        assert_near(period(&xs, 0.0, 1), exact(inertia), 0.002 * exact(inertia));
        // As shares of the swing's energy, which starts at zero.
        let [least, most] =
            [f32::min, f32::max].map(|pick| energies.iter().copied().reduce(pick).unwrap());
        assert!(most <= 1e-6 && least > -0.02, "{joint:?}: from {least} to {most}");
    }
}

#[test]
fn a_double_pendulum_gains_no_energy() {
    let mut world = World::new_with_parts(awake(), 2, 64).unwrap();
    for (id, other) in [POST, on(0, Vec3::X * 0.5)].into_iter().enumerate() {
        let hinge = Joint::hinge(Pose::at(Vec3::X * -0.5), other, Vec3::Z);
        add(
            &mut world,
            block(v(0.5, 0.05, 0.05)).joint(hinge),
            Motion::at(Vec3::X * (0.5 + id as f32)),
        );
    }
    for tick in 0..1800 {
        world.step(&Level::empty());
        let share = energy(&world) as f32 / (2.0 * G);
        assert!((-0.2..0.02).contains(&share) && widest_gap(&world) < 1e-3, "tick {tick}: {share}");
    }
}

#[test]
fn springs_have_their_frequencies_and_keep_their_amplitudes() {
    let inertia = MassProperties::cuboid(3.0, Vec3::splat(0.5)).unwrap().inertia().diagonal().x;
    for hertz in [0.5, 2.0, 4.0] {
        let rate = (TAU * hertz).powi(2);
        for (joint, rest, start) in [
            (
                Joint::slider(Pose::IDENTITY, POST, Vec3::X).with_spring(1.0, 3.0 * rate, 0.0),
                1.0,
                Motion::at(Vec3::X * 1.2),
            ),
            (
                Joint::distance(Pose::IDENTITY, POST, 0.0, 9.0).with_spring(2.0, 3.0 * rate, 0.0),
                2.0,
                Motion::at(Vec3::Z * 2.2),
            ),
            (
                Joint::hinge(Pose::IDENTITY, POST, Vec3::Y).with_spring(0.5, inertia * rate, 0.0),
                0.5,
                Motion::default().with_rotation(yaw(0.7)),
            ),
            // About a pivot that is a metre from its centre.
            (
                Joint::hinge(Pose::at(Vec3::X), POST, Vec3::Y).with_spring(
                    -0.2,
                    (inertia + 3.0) * rate,
                    0.0,
                ),
                -0.2,
                Motion::at(-Vec3::X),
            ),
        ] {
            let values = track(
                &mut world_of(weightless(), cube().mass(3.0).joint(joint), &[start]),
                (360.0 / hertz) as u32,
            );
            assert_near(1.0 / period(&values, rest, 4), hertz, 0.02 * hertz);
            let last = values[values.len() * 3 / 4..]
                .iter()
                .map(|it| (it - rest).abs())
                .fold(0.0, f32::max);
            assert!((0.17..0.201).contains(&last), "{hertz} Hz, {joint:?}: {last}");
        }
    }
}

#[test]
fn a_damped_spring_decays_as_it_should_and_sags_by_its_load() {
    let (mass, stiffness, damping) = (2.0, 200.0, 4.0);
    let spring = Joint::slider(Pose::IDENTITY, POST, Vec3::Y).with_spring(0.0, stiffness, damping);
    let values = track(&mut lone(bob().joint(spring), Motion::default()), 120);
    let (sag, decay) = (mass * G / stiffness, damping / (2.0 * mass));
    let omega = (stiffness / mass - decay * decay).sqrt();
    for (value, time) in values.into_iter().zip((1..).map(|tick| tick as f32 * DT)) {
        let swing =
            (-decay * time).exp() * ((omega * time).cos() + decay / omega * (omega * time).sin());
        assert_near(value, sag * (swing - 1.0), 0.01 * sag);
    }
    // One that is far too stiff for the tick just holds.
    let mut world =
        lone(bob().joint(spring.with_spring(0.0, 1e9, 0.0)), Motion::at(Vec3::Y * 1e-3));
    run_to_sleep(&mut world, &Level::empty(), 60, "a stiff spring");
    assert_near(place_of(&world, BALL).y, 0.0, 1e-5);
}

#[test]
fn a_motor_reaches_its_speed_with_no_more_than_its_force() {
    let inertia = MassProperties::cuboid(6.0, Vec3::splat(0.5)).unwrap().inertia().diagonal().x;
    let wheel = Joint::hinge(Pose::IDENTITY, POST, Vec3::Y).with_motor(-20.0, 10.0);
    let piston = Joint::slider(Pose::IDENTITY, POST, Vec3::Y).with_motor(2.0, 6.0 * (G + 1.0));
    let winch = Joint::distance(Pose::IDENTITY, POST, 0.0, 50.0).with_motor(-2.0, 6.0 * (G + 1.0));
    for (joint, at, gain, top) in
        [(wheel, 0.0, -10.0 / inertia, 20.0), (piston, 0.0, 1.0, 2.0), (winch, -20.0, 1.0, 2.0)]
    {
        let mut world = lone(cube().mass(6.0).joint(joint), Motion::at(Vec3::Y * at));
        for tick in 1..=240 {
            world.step(&Level::empty());
            let (now, expected) = (motion(&world, 0), (gain * tick as f32 * DT).clamp(-top, top));
            assert_near(now.velocity.y + now.spin.y, expected, 0.001 * top);
        }
    }
    // As a brake it holds just what it can.
    for (most, fall) in [(1.05 * 6.0 * G, 0.0), (0.5 * 6.0 * G, 0.25 * G)] {
        let values = track(
            &mut lone(cube().mass(6.0).joint(piston.with_motor(0.0, most)), Motion::default()),
            60,
        );
        assert_near(values[59], -fall, 2e-3);
    }
}

#[test]
fn limits_stop_a_hinge_a_slider_and_a_rope_dead() {
    let arm = Pose::at(-Vec3::X);
    for speed in [0.0, 5.0, 40.0] {
        for (joint, limit) in [
            (Joint::hinge(arm, POST, Vec3::Z).with_limits(-0.6, 0.3), -0.6),
            (Joint::hinge(arm, POST, -Vec3::Z).with_limits(-3.0, 1.2), 1.2),
            (Joint::slider(arm, POST, Vec3::Y).with_limits(-2.0, 1.0), -2.0),
            (
                Joint::distance(
                    Pose::IDENTITY,
                    Anchor::Level(WorldPose::at(v(1.0, 1.0, 0.0))),
                    0.0,
                    3.0,
                ),
                3.0,
            ),
        ] {
            let mut world =
                lone(cube().joint(joint), Motion::at(Vec3::X).with_velocity(Vec3::Y * -speed));
            let values = track(&mut world, 120);
            let beyond =
                values.iter().map(|it| (it - limit) * f32::signum(limit)).fold(f32::MIN, f32::max);
            assert!(beyond < 1e-3 && count_awake(&world) == 0, "{joint:?} at {speed}: {beyond}");
            assert_near(values[119], limit, 1e-3);
        }
    }
}

#[test]
fn a_rope_is_slack_until_it_is_taut() {
    let rope = Joint::distance(Pose::IDENTITY, POST, 0.0, 5.0);
    let start = Motion::at(-Vec3::Y).with_velocity(v(0.5, 6.0, 0.0));
    let (mut tied, mut free) = (lone(bob().joint(rope), start), lone(&bob(), start));
    for _ in 0..100 {
        [&mut tied, &mut free].into_iter().for_each(|world| world.step(&Level::empty()));
        assert_close(place_of(&tied, BALL), place_of(&free, BALL), 1e-4);
    }
}

#[test]
fn a_ball_joint_keeps_within_its_cone_and_its_twist() {
    let shoulder = Joint::ball(Pose::at(Vec3::Y * 0.4), POST, Vec3::Y)
        .with_swing_limit(0.7)
        .with_limits(-0.3, 0.5);
    let mut arm = BodyBuilder::new();
    let mut world = lone(arm.capsule(0.1, 0.3).joint(shoulder), Motion::at(Vec3::Y * -0.4));
    let (rng, mut furthest) = (&mut Rng::new(2), [0.0_f32; 3]);
    for tick in 0..900 {
        if tick % 15 == 0 {
            let mut body = world.body_mut(BALL).unwrap();
            body.apply_impulse(rng.direction() * 3.0)
                .and(body.add_spin(rng.direction() * 10.0))
                .unwrap();
        }
        world.step(&Level::empty());
        let body = world.body(BALL).unwrap();
        let (swing, twist) = (
            (body.pose().rotation * Vec3::Y).y.min(1.0).acos(),
            shoulder.coordinate(body.pose(), None),
        );
        furthest = [furthest[0].max(swing), furthest[1].min(twist), furthest[2].max(twist)];
        assert!(widest_gap(&world) < 1e-3);
    }
    assert_close(Vec3::from(furthest), v(0.7, -0.3, 0.5), 2e-3);
}

#[test]
fn two_welded_bodies_move_as_one_compound() {
    let (a, b) =
        (block(v(0.5, 0.2, 0.3)).mass(4.0).clone(), block(v(0.3, 0.6, 0.1)).mass(1.0).clone());
    let place = Pose::new(v(1.0, 0.5, 0.0), yaw(0.8));
    let mut world = world_of(weightless(), &a, &[Motion::default()]);
    add(
        &mut world,
        b.clone().joint(Joint::weld(Pose::IDENTITY, Anchor::Body(BALL, place))),
        Motion::at(place.position).with_rotation(place.rotation),
    );
    let part = |id, pose| {
        let part = world.parts(BodyId(id)).unwrap().next().unwrap();
        backspin::geometry::Part::new(part.shape, pose, part.mass)
    };
    let mut whole = world_of(
        weightless(),
        BodyBuilder::new().compound([part(0, Pose::IDENTITY), part(1, place)]),
        &[Motion::default()],
    );
    for world in [&mut world, &mut whole] {
        world
            .body_mut(BALL)
            .unwrap()
            .apply_impulse_at(v(1.0, 4.0, -2.0), v(-0.5, 0.1, 0.3))
            .unwrap();
        run(world, &Level::empty(), 120);
    }
    assert_close(motion(&world, 0).position, motion(&whole, 0).position, 0.01);
    // It tumbles at 4.8 rad/s.
    assert_close(motion(&world, 0).spin, motion(&whole, 0).spin, 0.2);
    assert!((0.95..=1.0).contains(&(energy(&world) / energy(&whole))));
    let relative = motion(&world, 0).rotation.inverse() * motion(&world, 1).rotation;
    assert!(relative.angle_between(place.rotation) < 1e-3 && widest_gap(&world) < 1e-4);
}

#[test]
fn a_bead_on_a_turning_rod_is_flung_out_as_a_cosh() {
    let mut world = World::new_with_parts(weightless(), 2, 64).unwrap();
    let slider = Joint::slider(Pose::IDENTITY, on(1, Vec3::ZERO), Vec3::X);
    add(
        &mut world,
        bob().joint(slider),
        Motion::at(Vec3::X * 0.2)
            .with_velocity(Vec3::Z * -0.2 * FRAC_PI_2)
            .with_spin(Vec3::Y * FRAC_PI_2),
    );
    add(
        &mut world,
        block(v(9.0, 0.02, 0.02)).mover(&Mover::turntable(Pose::IDENTITY, Vec3::Y, 240)),
        Motion::default(),
    );
    run(&mut world, &Level::empty(), 120);
    assert_close(place_of(&world, BALL), -Vec3::X * 0.2 * PI.cosh(), 0.02);
}

#[test]
fn a_joint_that_is_made_apart_closes_without_a_throw() {
    let far = Motion::at(v(3.0, 1.0, 0.0)).with_rotation(Quat::from_axis_angle(Vec3::Z, 2.0));
    for joint in [
        Joint::weld(Pose::IDENTITY, POST),
        Joint::hinge(Pose::at(Vec3::X), POST, Vec3::Y),
        Joint::distance(Pose::IDENTITY, POST, 0.0, 1.0),
    ] {
        let mut world = world_of(weightless(), cube().joint(joint), &[far]);
        for _ in 0..60 {
            world.step(&Level::empty());
            assert!(top_speed(world.body(BALL).unwrap()) < 1e-3, "{joint:?}");
        }
        let rope = if joint == Joint::distance(Pose::IDENTITY, POST, 0.0, 1.0) { 1.0 } else { 0.0 };
        assert_near(widest_gap(&world), rope, 1e-3);
    }
}

#[test]
fn numbers_that_make_no_sense_are_refused_by_name() {
    let (own, nan) = (Pose::IDENTITY, f32::NAN);
    let (hinge, ball) = (Joint::hinge(own, POST, Vec3::Y), Joint::ball(own, POST, Vec3::Y));
    let mut world = World::new_with_parts(WorldConfig::new(), 1, 512).unwrap();
    let mut name_of = |body: &BodyBuilder| match world.insert(BALL, body, Motion::default()) {
        Err(backspin::world::WorldError::Invalid(cause)) => cause.name(),
        other => panic!("{other:?}"),
    };
    for (joint, name) in [
        (Joint::hinge(own, POST, Vec3::ZERO), "a joint's axis"),
        (Joint::slider(own, POST, Vec3::X * nan), "a joint's axis"),
        (Joint::weld(Pose::at(Vec3::X * 2e4), POST), "a joint's position in a body"),
        (Joint::weld(own, on(1, Vec3::X * nan)), "a joint's position in a body"),
        (Joint::weld(own, Anchor::Level(WorldPose::at(Vec3::X * nan))), "a joint's position"),
        (
            Joint::weld(Pose::new(Vec3::ZERO, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), POST),
            "a joint's rotation",
        ),
        (Joint::weld(own, on(0, Vec3::ZERO)), "a joint's partner"),
        (Joint::weld(own, POST).with_limits(0.0, 1.0), "a joint with limits"),
        (ball.with_motor(1.0, 1.0), "a joint with a motor or a spring"),
        (hinge.with_swing_limit(1.0), "a joint with a swing limit"),
        (ball.with_swing_limit(4.0), "a joint's swing limit"),
        (hinge.with_limits(1.0, 0.5), "a joint's lower limit"),
        (hinge.with_limits(0.0, 7.0), "a joint's upper limit"),
        (Joint::distance(own, POST, -1.0, 1.0), "a joint's lower limit"),
        (Joint::distance(own, POST, 0.0, 0.0), "a distance joint's greatest length"),
        (hinge.with_motor(nan, 1.0), "a motor's speed"),
        (hinge.with_motor(1.0, -1.0), "a motor's most force"),
        (hinge.with_spring(0.0, -1.0, 0.0), "a spring's stiffness"),
        (hinge.with_spring(0.0, 1.0, nan), "a spring's damping"),
        (hinge.with_breaking(0.0, 1.0), "a joint's breaking force"),
    ] {
        assert_eq!(name_of(bob().joint(joint)), name);
    }
    assert_eq!(name_of(bob().joint(hinge).sensor()), "a joint's owner");
    let mut hub = bob();
    (0..20).for_each(|_| _ = hub.joint(hinge));
    assert_eq!(name_of(&hub), "the joints that one body owns");
    assert!(world.is_empty());
}

#[test]
fn a_world_gives_back_each_joints_sort_and_settings() {
    let own = Pose::IDENTITY;
    let door = Joint::hinge(own, POST, Vec3::Y).with_limits(-1.0, 2.0).with_motor(3.0, 4.0);
    let mut body = BodyBuilder::new();
    body.joint(door.with_spring(0.5, 6.0, 7.0).with_breaking(8.0, 9.0).with_collision(true))
        .joint(Joint::ball(own, POST, Vec3::X).with_swing_limit(0.25))
        .joint(Joint::distance(own, POST, 0.0, 5.0))
        .joint(Joint::slider(own, POST, Vec3::X))
        .joint(Joint::weld(own, POST));
    let joints: Vec<_> = lone(&body, Motion::default()).joints(BALL).unwrap().collect();

    use JointSort::*;
    assert!(joints.iter().map(Joint::sort).eq([Hinge, Ball, Distance, Slider, Weld]));
    let settings = |it: Joint| {
        (it.limits(), it.swing_limit(), it.motor(), it.spring(), it.breaking(), it.collides())
    };
    assert_eq!(
        settings(joints[0]),
        (Some((-1.0, 2.0)), None, Some((3.0, 4.0)), Some((0.5, 6.0, 7.0)), (8.0, 9.0), true)
    );
    let unbreakable = (f32::INFINITY, f32::INFINITY);
    assert_eq!(settings(joints[1]), (None, Some(0.25), None, None, unbreakable, false));
    assert_eq!(joints[2].limits(), Some((0.0, 5.0)));
}
