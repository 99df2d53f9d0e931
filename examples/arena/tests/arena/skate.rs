//! Each feature of the park, met by a lone skater whose client must foresee it.

use std::f32::consts::{FRAC_PI_2, PI};

use arena::Sample;
use arena::skate::{Poise, Skate, Thing};
use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::math::{Quat, Vec3};
use backspin::world::{BodyId, EventKind};

use crate::duo::Duo;

/// The height of a skater's middle above the ground.
const MIDDLE: f32 = 0.9;

/// Starts at `x` and `z`, and pushes along a `heading` from +z towards +x. Returns each tick's motion.
fn run([x, z]: [f32; 2], heading: f32, ticks: u32) -> (Duo<Skate>, BodyId, Vec<Motion>) {
    let mut duo = Duo::new(Skate::CENTRED, Skate::CENTRED.props());
    let facing = Quat::from_axis_angle(Vec3::Y, heading);
    let start = Motion::at(Vec3::new(x, MIDDLE, z)).with_rotation(facing);
    let skater = duo.server.spawn(Thing::Skater, Poise::default(), start).unwrap();
    let path = (1..=ticks).map(|tick| {
        duo.play(skater, tick, SkaterInput::tilted(heading.sin(), heading.cos()));
        duo.server.world().body(skater).unwrap().motion()
    });
    let path = path.collect();
    assert_eq!(duo.client.stats().corrections, 0);
    (duo, skater, path)
}

fn highest(path: &[Motion]) -> f32 {
    path.iter().map(|motion| motion.position.to_vec3().y - MIDDLE).fold(0.0, f32::max)
}

#[test]
fn a_skater_rides_up_both_sides_of_the_half_pipe() {
    for (z, heading) in [(-2.0, 0.0), (2.0, PI)] {
        let (_, _, path) = run([16.0, z], heading, 240);
        assert!(highest(&path) > 1.0, "{}", highest(&path));
    }
}

#[test]
fn a_skater_steps_onto_a_kerb() {
    let (_, _, path) = run([-1.0, -7.0], PI, 180);
    let on_top = path.iter().find(|motion| motion.position.z < -11.0).unwrap();
    assert!((on_top.position.to_vec3().y - MIDDLE - 0.15).abs() < 0.02, "{on_top:?}");
}

#[test]
fn the_boost_tile_throws_a_skater_and_mud_holds_one_back() {
    let (duo, _, path) = run([5.0, 0.0], FRAC_PI_2, 150);
    duo.assert_foresaw(|event| matches!(event.kind, EventKind::Entered(_)));
    assert!(path.windows(2).any(|pair| pair[1].velocity.x - pair[0].velocity.x > 2.9));

    let (duo, _, path) = run([0.0, -7.0], -FRAC_PI_2, 240);
    duo.assert_foresaw(|event| matches!(event.kind, EventKind::Entered(_)));
    let speed_at =
        |x: f32| path.iter().find(|at| at.position.x < f64::from(x)).unwrap().velocity.length();
    assert!(speed_at(-11.0) < 0.7 * speed_at(-7.0));
}

#[test]
fn the_lift_takes_a_skater_up_to_the_deck() {
    let (_, _, path) = run([-10.0, 0.0], -FRAC_PI_2, 360);
    let end = path[path.len() - 1].position;
    assert!(end.x < -17.0 && (end.to_vec3().y - MIDDLE - 2.0).abs() < 0.02, "{end:?}");
}

#[test]
fn the_crusher_dazes_a_skater_and_pushes_nobody_through_the_floor() {
    let (duo, skater, path) = run([0.0, 6.0], 0.0, 130);
    duo.assert_foresaw(|event| event.kind == EventKind::Crushed);
    assert!(duo.server.state(skater).unwrap().dazed_ticks > 0);
    assert!(path.iter().all(|motion| motion.position.y > f64::from(MIDDLE - 0.05)));
}

#[test]
fn a_skater_shoves_a_crate() {
    let (duo, skater, _) = run([0.0, -4.0], FRAC_PI_2, 180);
    duo.assert_foresaw(|event| event.other == Some(skater));
    assert!(duo.server.world().body(BodyId(2)).unwrap().position().x > 4.0);
}
