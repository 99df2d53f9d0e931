//! A host whose hits make no sense, and calls that cannot be carried out.

use std::time::Duration;

use backspin::control::Steering;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Collision, Level, Part, Shape, SurfaceHit};
use backspin::interest::{Entity, Interest, InterestConfig, Observer};
use backspin::math::{Pose, Position, Vec3, WorldPose};
use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldConfig, WorldError};

use crate::yard::*;

type Spoil = fn(&mut SurfaceHit);

struct Faulty(Colliders, Spoil);

impl Faulty {
    fn spoilt(&self, mut hit: Option<SurfaceHit>) -> Option<SurfaceHit> {
        hit.iter_mut().for_each(self.1);
        hit
    }
}

impl Collision for Faulty {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        self.spoilt(self.0.cast_ray(from, to, mask))
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        self.spoilt(self.0.sweep(shape, from, to, mask))
    }
}

fn faults() -> impl Iterator<Item = (Faulty, &'static str)> {
    let faults: [(Spoil, _); 11] = [
        (|hit| hit.distance = f32::NAN, "a hit's distance"),
        (|hit| hit.distance += 1e3, "a hit's distance"),
        (|hit| hit.point.x = f64::INFINITY, "a hit's point"),
        (|hit| hit.point.x += 100.0, "a hit's point"),
        (|hit| hit.normal = Vec3::ZERO, "a hit's normal"),
        (|hit| hit.normal = -hit.normal, "a hit's normal"),
        (|hit| hit.material = Material::new(f32::NAN, 0.5), "a hit's material"),
        (|hit| hit.kick = -1.0, "a hit's kick"),
        (
            |hit| hit.motion = Some(Motion::REST.with_velocity(Vec3::X * f32::NAN)),
            "a hit's velocity",
        ),
        (|hit| hit.motion = Some(Motion::REST.with_spin(Vec3::X * 1e3)), "a hit's spin"),
        (
            |hit| hit.motion = Some(Motion::at(Vec3::X * 1e5).with_spin(Vec3::X)),
            "a hit's centre of turning",
        ),
    ];
    faults.into_iter().map(|(spoil, name)| {
        let wall = block(v(3.0, 0.0, 0.0), v(0.5, 9.0, 9.0), Material::DEFAULT);
        (Faulty(Colliders(vec![floor(4, 2.0, Material::DEFAULT), wall]), spoil), name)
    })
}

#[test]
fn a_bad_hit_is_named_and_leaves_every_body_as_it_was() {
    let mut sweeper = Sweeper::new(WorldConfig::new(), 2).unwrap();
    let at = |id, y| body(id, BALL, Material::DEFAULT, Motion::at(Vec3::Y * y));
    for (collision, name) in faults() {
        let mut bodies = [at(0, 9.0), at(1, 0.5)];
        let moved =
            sweeper.advance(&collision, &mut bodies, |_, it| it.body_mut().apply_force(Vec3::X));
        assert!(matches!(moved, Err(WorldError::Invalid(it)) if it.name() == name), "{moved:?}");
        assert_eq!((bodies, sweeper.events().count()), ([at(0, 9.0), at(1, 0.5)], 0));
    }
}

#[test]
fn steering_and_sight_name_a_bad_hit_and_do_not_go_through_it() {
    for (collision, name) in faults() {
        let mut map = Steering::ring(Vec3::Y).map(Vec3::Y * 2.0, Vec3::ZERO).unwrap();
        assert_eq!(map.avoid_obstacles(&collision).fault().map(|it| it.name()), Some(name));
        assert!(map.bearings().iter().all(|it| it.direction().x < 0.99 || it.clearance() < 2.5));

        let mut interest = Interest::new(InterestConfig::new(), 1, 1, 1).unwrap();
        interest.set_observer(0, Observer::new(Vec3::Y * 2.0)).unwrap();
        interest.set_entity(Entity::new(0, v(20.0, 2.0, 0.0))).unwrap();
        let stats = interest.update(Duration::ZERO, &collision, |_| {});
        assert_eq!((stats.fault.map(|it| it.name()), stats.visible), (Some(name), 0));
    }
}

#[test]
fn only_the_distance_of_a_hit_at_the_start_is_read() {
    let blank: Spoil = |hit| {
        if hit.distance <= 0.0 {
            *hit = SurfaceHit::new(0.0, Vec3::splat(f32::NAN), Vec3::ZERO);
        }
    };
    let collision = Faulty(Colliders(vec![floor(4, 2.0, Material::DEFAULT)]), blank);
    let mut sweeper = Sweeper::new(WorldConfig::new(), 1).unwrap();
    let mut sunk = [body(0, BALL, Material::DEFAULT, Motion::at(Vec3::Y * 0.2))];
    (0..30).for_each(|_| sweeper.advance(&collision, &mut sunk, |_, _| Ok(())).unwrap());
    assert_near(sunk[0].position().y as f32, 0.5, 1e-3);
}

#[test]
fn a_body_whose_centre_is_in_a_solid_stays_there_and_is_jammed() {
    let rock = block(Vec3::ZERO, Vec3::splat(5.0), Material::DEFAULT);
    let mut yard = Yard::new([rock], BALL, Motion::REST.with_velocity(Vec3::X));
    yard.run(5);
    assert!(yard.body.is_jammed() && yard.position() == Vec3::ZERO);
}

#[test]
fn bodies_that_cannot_be_swept_are_refused() {
    let refusal =
        |id, builder: &BodyBuilder| SweptBody::new(BodyId(id), builder, Motion::REST).unwrap_err();
    assert_eq!(refusal(1 << 28, &BodyBuilder::new()).name(), "a swept body's id");
    let part = Part::new(BALL, Pose::IDENTITY, 1.0);
    for builder in [BodyBuilder::new().sensor(), BodyBuilder::new().compound([part])] {
        assert_eq!(refusal(0, builder).name(), "a swept body");
    }
    let mut sweeper = Sweeper::new(WorldConfig::new(), 2).unwrap();
    let mut advance = |ids: &[u32]| {
        let mut bodies: Vec<_> =
            ids.iter().map(|&id| body(id, BALL, Material::DEFAULT, Motion::REST)).collect();
        sweeper.advance(&Level::empty(), &mut bodies, |_, _| Ok(()))
    };
    assert_eq!(advance(&[3, 3]), Err(WorldError::DuplicateId(BodyId(3))));
    assert_eq!(advance(&[1, 2, 3]), Err(WorldError::Full { capacity: 2 }));
}

#[test]
fn a_platform_under_a_body_of_any_size_is_no_fault() {
    struct Rising(Level<'static>);

    impl Collision for Rising {
        fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
            Collision::cast_ray(&self.0, from, to, mask).map(rise)
        }

        fn sweep(
            &self,
            shape: &Shape,
            from: WorldPose,
            to: Position,
            mask: u32,
        ) -> Option<SurfaceHit> {
            Collision::sweep(&self.0, shape, from, to, mask).map(rise)
        }
    }

    fn rise(hit: SurfaceHit) -> SurfaceHit {
        hit.with_motion(
            Motion::at(v(4e3, 0.0, 0.0)).with_velocity(Vec3::Y).with_spin(Vec3::Y * 1e-6),
        )
    }

    let start = Motion::at(v(0.0, 9.9e3, 0.0));
    let mut globe = [SweptBody::new(BodyId(0), BodyBuilder::new().sphere(9.9e3), start).unwrap()];
    let platform = Rising(Level::floor(Material::new(0.0, 0.5)).unwrap());
    Sweeper::new(WorldConfig::new(), 1)
        .unwrap()
        .advance(&platform, &mut globe, |_, _| Ok(()))
        .unwrap();
    assert!((globe[0].velocity().y - 1.0).abs() < 0.2, "{globe:?}");
}
