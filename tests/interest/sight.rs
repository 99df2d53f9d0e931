//! Line of sight: nothing is late, and what is well covered is not given away.

use backspin::geometry::{Layers, Piece};
use backspin::interest::*;
use backspin::math::{Rng, Vec3, sin_cos};

use crate::scene::*;

/// Whether the line between two points misses the slab x = 10 to 10.2 where z is below zero.
fn is_past_the_corner(eye: Vec3, target: Vec3) -> bool {
    [10.0, 10.2].iter().all(|x| eye.lerp(target, (x - eye.x) / (target.x - eye.x)).z > 0.0)
}

/// A position and a velocity at each time in seconds.
type Path<'p> = &'p dyn Fn(f32) -> (Vec3, Vec3);

/// The time, in seconds, of the update that first shows the target.
fn reveal_time(pieces: &[Piece<'_>], latency: u64, eye: Path<'_>, target: Path<'_>) -> f32 {
    let mut scene = Scene::new(InterestConfig::new(), pieces);
    for _ in 0..300 {
        let time = (scene.now + STEP).as_secs_f32();
        let (eye, target) = (eye(time), target(time));
        scene.look(Observer::new(eye.0).with_velocity(eye.1).with_latency(ms(latency)));
        scene.put(person(1, target.0).with_velocity(target.1));
        if scene.step() == [entered(1)] {
            return time;
        }
    }
    f32::INFINITY
}

fn first_time(holds: impl Fn(f32) -> bool) -> f32 {
    (0..10_000).map(|ms| ms as f32 / 1e3).find(|&time| holds(time)).unwrap()
}

fn steady(start: Vec3, velocity: Vec3) -> impl Fn(f32) -> (Vec3, Vec3) {
    move |time| (start + velocity * time, velocity)
}

#[test]
fn a_peek_round_a_corner_is_foreseen_by_the_latency_whoever_moves() {
    let mut rng = Rng::new(1);
    for case in 0..120 {
        let latency = [20, 50, 100, 200][case % 4];
        // From straight along the wall to 30 degrees away from it.
        let (away, along) = sin_cos(rng.range(0.0, 0.5));
        let (eye_moves, target_moves) = [(1.0, 0.0), (0.0, 1.0), (1.0, 1.0)][case % 3];
        let eye_start = at(rng.range(-15.0, 9.0), rng.range(-20.0, -12.0) * eye_moves - 1.0);
        let target_start = at(rng.range(11.0, 25.0), rng.range(-20.0, -12.0) * target_moves - 2.0);
        let (eye_start, target_start) = match case % 3 {
            // Whoever waits does so where the other's run ends within the view distance.
            0 => (eye_start, Vec3 { x: target_start.x + 6.0, ..target_start }),
            1 => (Vec3 { x: eye_start.x - 6.0, z: -2.0, ..eye_start }, target_start),
            _ => (eye_start, target_start),
        };
        let eye = steady(eye_start, Vec3::new(-away, 0.0, along) * 7.0 * eye_moves);
        let target = steady(target_start, Vec3::new(away, 0.0, along) * 7.0 * target_moves);

        let in_sight = first_time(|t| is_past_the_corner(eye(t).0, target(t).0 + Vec3::Z * 0.5));
        let revealed = reveal_time(&[floor(), wall(-200.0, 0.0)], latency, &eye, &target);
        assert!(revealed + latency as f32 / 1e3 <= in_sight, "case {case}: {revealed} {in_sight}");
        assert!(revealed > 0.1, "case {case}: it was never hidden");
    }
}

#[test]
fn a_standing_start_at_the_configured_acceleration_is_foreseen() {
    for (latency, depth) in [(20, 1.0), (100, 1.5), (200, 2.0), (400, 4.0)] {
        let eye = steady(at(0.0, 0.0), Vec3::ZERO);
        let target = |time: f32| {
            let run = if time > 1.0 { time - 1.0 } else { 0.0 };
            (at(12.0, 5.0 * run * run - depth), Vec3::Z * 10.0 * run)
        };
        let in_sight = first_time(|t| target(t).0.z + 0.5 > 0.0);
        let revealed = reveal_time(&[floor(), wall(-200.0, 0.0)], latency, &eye, &target);
        assert!(revealed + latency as f32 / 1e3 <= in_sight, "{latency}: {revealed} {in_sight}");
    }
}

#[test]
fn a_run_past_a_doorway_is_foreseen() {
    let pieces = [floor(), wall(-200.0, -0.55), wall(0.55, 200.0)];
    for (latency, start) in [(20, -20.0), (100, -20.3), (200, -20.6), (400, -20.9)] {
        let (eye, target) =
            (steady(at(-20.0, 0.0), Vec3::ZERO), steady(at(11.0, start), Vec3::Z * 7.0));
        let in_sight = (-start - 0.55 * 31.0 / 30.2 - 0.5) / 7.0;
        assert!(reveal_time(&pieces, latency, &eye, &target) + latency as f32 / 1e3 <= in_sight);
    }
}

#[test]
fn a_doorway_that_every_corner_ray_misses_is_found() {
    let mut scene =
        Scene::new(InterestConfig::new(), &[floor(), wall(-99.0, 1.0), wall(2.1, 99.0)]);
    scene.put(Entity::new(1, at(15.0, 0.0)).with_radius(4.5));
    assert_eq!(scene.step(), [entered(1)]);
}

#[test]
fn a_head_above_a_crest_is_seen_and_one_well_below_it_is_not() {
    let ridge = [[10.0, 3.0, -99.0], [10.0, 3.0, 99.0], [5.0, 0.0, 0.0], [15.0, 0.0, 0.0]];
    let ridge = ridge.map(Vec3::from);
    let pieces = [floor(), Piece::mesh(&ridge, &[[0, 1, 2], [0, 1, 3]])];
    // The eye's line over the crest is at y = 5 above the target.
    for (height, is_seen) in [(4.55, true), (3.0, false), (0.5, false)] {
        let mut scene = Scene::new(InterestConfig::new(), &pieces);
        scene.put(person(1, Vec3::new(20.0, height, 0.0)));
        scene.step();
        assert_eq!(
            scene.interest.visibility(0, 1) == Visibility::Visible,
            is_seen,
            "at {height} m"
        );
    }
}

#[test]
fn running_at_a_thin_wall_does_not_see_through_it() {
    let mut scene = Scene::new(InterestConfig::new(), &[floor(), wall(-200.0, 200.0)]);
    let mut rng = Rng::new(2);
    for _ in 0..300 {
        let eye = Observer::new(at(rng.range(8.0, 9.9), rng.range(-9.0, 9.0))).with_radius(2.0);
        scene.look(eye.with_velocity(rng.direction() * 30.0).with_latency(ms(400)));
        let target = person(1, at(rng.range(10.7, 30.0), rng.range(-9.0, 9.0)));
        scene.put(target.with_velocity(rng.direction() * 30.0));
        assert_eq!(scene.step(), []);
    }
    assert_eq!(scene.interest.visibility(0, 1), Visibility::Occluded);
}

#[test]
fn a_faked_latency_sees_no_further_than_the_longest() {
    let (eye, target) = (steady(at(0.0, 0.0), Vec3::ZERO), steady(at(20.0, -40.0), Vec3::Z * 7.0));
    let time = |latency| reveal_time(&[floor(), wall(-200.0, 0.0)], latency, &eye, &target);
    assert_eq!(time(u64::MAX), time(500));
    assert!(time(500) > 3.0 && time(500) < time(100));
}

#[test]
fn an_entity_whose_centre_is_sunk_in_the_level_is_seen() {
    let mut scene = Scene::new(InterestConfig::new(), &[floor(), wall(-50.0, 50.0)]);
    scene.put(person(1, at(10.1, 0.0)));
    scene.put(person(2, Vec3::new(-40.0, 0.0, 0.0)));
    scene.put(person(3, Vec3::new(-40.0, -0.2, 0.0)));
    scene.step();
    assert_eq!(scene.visible(), [1, 2, 3]);
}

#[test]
fn only_the_occluding_layers_block_sight() {
    const GLASS: u32 = 2;
    let pieces = [wall(-50.0, 50.0).with_layers(GLASS)];
    for (occluders, is_seen) in [(Layers::ALL, false), (!GLASS, true)] {
        let mut scene = Scene::new(InterestConfig::new().with_occluders(occluders), &pieces);
        scene.put(person(1, at(30.0, 0.0)));
        scene.step();
        assert_eq!(scene.interest.visibility(0, 1) == Visibility::Visible, is_seen);
    }
}

#[test]
fn an_entity_that_takes_cover_lingers_for_the_configured_time() {
    let leaves_after = |linger| {
        let config = InterestConfig::new().with_linger(ms(linger));
        let mut scene = Scene::new(config, &[floor(), wall(-200.0, 0.0)]);
        let path = steady(at(20.0, 5.0), Vec3::Z * -7.0);
        let is_gone = |_: &u32| {
            let (position, velocity) = path(scene.now.as_secs_f32());
            scene.put(person(1, position).with_velocity(velocity));
            scene.step() == [left(1)]
        };
        (0..200).find(is_gone).unwrap()
    };
    // 490 ms is between 14 and 15 updates.
    assert_eq!(leaves_after(490) - leaves_after(0), 15);
}

#[test]
fn a_teleport_neither_waits_for_the_cache_nor_lingers() {
    let config = InterestConfig::new().with_refresh(ms(500)).with_linger(ms(5000));
    let mut scene = Scene::new(config, &[floor(), wall(-200.0, 200.0)]);
    for _ in 0..10 {
        scene.put(person(1, at(-30.0, 0.0)));
        assert_eq!(scene.step(), [entered(1)]);
        scene.put(person(1, at(30.0, 0.0)));
        assert_eq!(scene.step(), [left(1)]);
    }
}

#[test]
fn a_sudden_dash_does_not_wait_for_the_cache() {
    let config = InterestConfig::new().with_refresh(ms(1000)).with_acceleration(0.0);
    let mut scene = Scene::new(config, &[floor(), wall(-200.0, 0.0)]);
    scene.put(person(1, at(20.0, -5.0)));
    assert_eq!(scene.step(), []);
    scene.put(person(1, at(20.0, -5.0)).with_velocity(Vec3::Z * 7.0));
    assert_eq!(scene.step(), [entered(1)]);
}
