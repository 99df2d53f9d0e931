//! A level and its bodies 500 km and 100,000 km out behave as they do at the origin.

use backspin::control::SkaterInput;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Aabb, Collision, Layers, Level, Piece, Shape, SurfaceHit, ZoneEffect};
use backspin::math::{Pose, Position, Quat, Rng, Vec3, WorldPose};
use backspin::world::{BodyId, Filter, Sweeper, SweptBody, World, WorldConfig};

use crate::scene::*;

pub const PLACES: [Position; 3] = [
    Position::new(500_000.01, -300_000.02, 400_000.04),
    Position::new(0.3, 1e8 + 1.7, -3e7 - 0.9),
    Position::new(-3.9e8 + 5.1, 3.9e8 + 9.2, 1e8 + 3.3),
];

pub fn boundless() -> WorldConfig {
    WorldConfig::new().with_bounds(Aabb::around(Vec3::ZERO, 3.99e8))
}

/// Rolling ground with a pillar and a zone, and its origin at `origin`.
fn park(origin: Position) -> Level<'static> {
    let ground = Mesh::grid(40, |x, z| 0.2 * (0.2 * x).sin() * (0.15 * z).cos());
    let mud = Piece::zone(
        Shape::Sphere { radius: 2.0 },
        Pose::at(v(9.0, 0.0, 0.0)),
        ZoneEffect::Mud(1.0),
    );
    let pieces = [ground.piece(), cuboid(v(20.0, 0.0, 20.0), v(1.0, 4.0, 1.0)), mud];
    Level::new(&pieces).unwrap().with_origin(origin).unwrap()
}

#[test]
fn a_slow_body_moves_at_its_speed() {
    for place in PLACES {
        let start = Motion::at(place).with_velocity(v(0.06, 0.08, 0.0));
        let mut world = world_of(boundless().with_gravity(Vec3::ZERO), &cube(), &[start]);
        run(&mut world, &Level::empty(), 600);
        assert_close(motion(&world, 0).position, place + v(0.6, 0.8, 0.0), 1e-4);
    }
}

#[test]
fn a_stack_sleeps_where_it_was_built() {
    for place in PLACES {
        let level = Mesh::flat(1.0, 4.0).level(Material::DEFAULT).with_origin(place).unwrap();
        let stack: Vec<_> =
            (0..6).map(|it| Motion::at(place + Vec3::Y * (it as f32 + 0.5))).collect();
        let mut world = world_of(boundless(), &cube(), &stack);
        run_to_sleep(&mut world, &level, 120, "the stack");
        for (body, built) in world.bodies().zip(&stack) {
            assert_close(body.position(), built.position, 5e-3);
        }
    }
}

#[test]
fn thirty_seconds_of_skating_end_within_a_millimetre_of_the_same_at_the_origin() {
    let skate = |origin: Position| {
        let level =
            Mesh::grid(40, |_, _| 0.0).level(Material::DEFAULT).with_origin(origin).unwrap();
        let mut world = World::new(boundless(), 1).unwrap();
        let mut skater = Skater::add(&mut world, 0.0, 0.0, 0.0);
        world.teleport(skater.id, Motion::at(origin + v(0.0, 0.9, -12.0))).unwrap();
        for tick in 0..1800 {
            let heading = tick as f32 * 0.008;
            skater.drive(&mut world, &level, SkaterInput::tilted(heading.cos(), heading.sin()));
            world.step(&level);
        }
        assert!(motion(&world, 0).velocity.length() > 3.0);
        motion(&world, 0).position - origin
    };
    let expected = skate(Position::ORIGIN);
    PLACES.into_iter().for_each(|place| assert_close(skate(place), expected, 1e-3));
}

#[test]
fn a_ball_rolls_through_a_zone_as_it_does_at_the_origin() {
    let roll = |origin: Position| {
        let start = Motion::at(origin + Vec3::Y).with_velocity(Vec3::X * 8.0);
        let mut world = world_of(boundless(), &ball(0.5, Material::DEFAULT), &[start]);
        let events = collect(&mut world, &park(origin), 180).len();
        (motion(&world, 0).position - origin, events)
    };
    let (expected, events) = roll(Position::ORIGIN);
    for (end, count) in PLACES.map(roll) {
        assert_close(end, expected, 1e-3);
        assert_eq!(count, events);
    }
}

#[test]
fn queries_find_what_they_do_at_the_origin() {
    let near = park(Position::ORIGIN);
    let shape = Shape::Capsule { radius: 0.3, half_height: 0.4 };
    for place in PLACES {
        let (far, mut rng) = (park(place), Rng::new(3));
        let world = world_of(
            boundless(),
            &ball(0.02, Material::DEFAULT),
            &[Motion::at(place + Vec3::Y * 9.0)],
        );
        for _ in 0..200 {
            let from = point_within(&mut rng, 25.0) * v(1.0, 0.0, 1.0) + Vec3::Y * 5.0;
            let to = point_within(&mut rng, 25.0) * v(1.0, 0.0, 1.0) - Vec3::Y;
            let ask = |level: &Level<'_>| {
                let [from, to] = [from, to].map(|it| level.origin() + it);
                [
                    level.cast_ray(from, to, Layers::ALL),
                    level.sweep(&shape, WorldPose::at(from), to, Layers::ALL),
                    level.nearest(to, 3.0, Layers::ALL),
                ]
                .map(|hit| hit.unwrap().unwrap())
            };
            for (ours, theirs) in ask(&far).into_iter().zip(ask(&near)) {
                assert_near(ours.distance, theirs.distance, 1e-4);
                assert_eq!(ours.piece, theirs.piece);
            }
            let eye = place + Vec3::Y * 9.0 + rng.direction();
            let hit = world.cast_ray(&far, eye, place + Vec3::Y * 9.0, Filter::ALL).unwrap();
            assert_near(hit.unwrap().distance, 0.98, 1e-4);
        }
    }
}

#[test]
fn a_tilted_plane_is_exact_however_far_from_its_point() {
    let level = Level::new(&[Piece::plane(Vec3::ZERO, v(0.6, 0.8, 0.0))]).unwrap();
    let normal = level.nearest(Vec3::Y, 2.0, Layers::ALL).unwrap().unwrap().normal;
    let [x, y] = [normal.x, normal.y].map(f64::from);
    let above = Position::new(1e8 * y, -1e8 * x, 7e7) + normal * 0.25;
    assert_near(level.nearest(above, 1.0, Layers::ALL).unwrap().unwrap().distance, 0.25, 1e-5);
}

/// A level that the sweeper cannot tell from a host's own collision.
struct Opaque(Level<'static>);

impl Collision for Opaque {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::cast_ray(&self.0, from, to, mask)
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::sweep(&self.0, shape, from, to, mask)
    }
}

#[test]
fn a_swept_box_comes_to_rest_on_a_hosts_own_slope() {
    let tilt = Quat::from_axis_angle(Vec3::Z, 0.1);
    for place in PLACES {
        let slope =
            Mesh::flat(2.0, 6.0).moved(Pose::new(Vec3::ZERO, tilt)).level(Material::DEFAULT);
        let (ground, mut sweeper) =
            (Opaque(slope.with_origin(place).unwrap()), Sweeper::new(boundless(), 1).unwrap());
        let start = Motion::at(place + Vec3::Y).with_rotation(tilt);
        let mut body = SweptBody::new(BodyId(0), &cube(), start).unwrap();
        (0..120).for_each(|_| sweeper.advance(&ground, &mut [&mut body], |_, _| Ok(())).unwrap());
        assert_near((body.position() - place).dot(tilt * Vec3::Y), 0.5, 3e-3);
    }
}

#[test]
fn a_place_past_the_limit_is_refused_by_name() {
    let beyond = Position::new(0.0, 4.1e8, 0.0);
    let refusal = Level::empty().with_origin(beyond).unwrap_err().to_string();
    assert_eq!(refusal, "a level's origin must be finite and within 4e8 m");
    assert_ne!(park(PLACES[0]).digest(), park(PLACES[1]).digest());
    assert_eq!(
        park(PLACES[0]).with_origin(Vec3::ZERO).unwrap().digest(),
        park(Position::ORIGIN).digest()
    );
}
