//! The two-body impulse against the conservation laws, worked out in f64.

use backspin::dynamics::{
    Contact, Impulse, MassProperties, Material, Motion, resolve_contact, resolve_static_contact,
};
use backspin::math::{Mat3, Rng, Vec3};
use glam::{DMat3, DVec3};

use crate::math::{wide, wide_matrix, wide_quat};
use crate::scene::*;

#[derive(Clone, Copy)]
pub struct Rigid {
    pub motion: Motion,
    pub mass: MassProperties,
}

impl Rigid {
    fn random(rng: &mut Rng) -> Self {
        let half_extents = v(rng.range(0.2, 2.0), rng.range(0.2, 2.0), rng.range(0.2, 2.0));
        let block = MassProperties::cuboid(rng.range(0.5, 20.0), half_extents).unwrap();
        let inertia = block.inertia().rotated(rotation(rng));
        let motion = Motion::at(point_within(rng, 1.0))
            .with_rotation(rotation(rng))
            .with_velocity(point_within(rng, 10.0))
            .with_spin(point_within(rng, 10.0));
        Self {
            motion,
            mass: MassProperties::new(block.mass(), point_within(rng, 0.3), inertia).unwrap(),
        }
    }

    pub fn center(&self) -> DVec3 {
        wide(self.motion.position) + wide_quat(self.motion.rotation) * wide(self.mass.center())
    }

    fn inertia(&self) -> DMat3 {
        let frame = DMat3::from_quat(wide_quat(self.motion.rotation));
        frame * wide_matrix(self.mass.inertia()) * frame.transpose()
    }

    pub fn momentum(&self) -> DVec3 {
        wide(self.motion.velocity) * f64::from(self.mass.mass())
    }

    pub fn spin_momentum(&self) -> DVec3 {
        self.inertia() * wide(self.motion.spin)
    }

    pub fn energy(&self) -> f64 {
        0.5 * (self.momentum().dot(wide(self.motion.velocity))
            + self.spin_momentum().dot(wide(self.motion.spin)))
    }

    fn velocity_at(&self, point: Vec3) -> DVec3 {
        wide(self.motion.velocity) + wide(self.motion.spin).cross(wide(point) - self.center())
    }
}

struct Case {
    before: [Rigid; 2],
    point: Vec3,
    normal: Vec3,
    material: Material,
}

impl Case {
    fn resolved(&self, material: Material) -> ([Rigid; 2], Impulse) {
        let [mut a, mut b] = self.before;
        let contact = Contact::new(self.point, self.normal, material);
        let impulse =
            resolve_contact(&mut a.motion, &a.mass, &mut b.motion, &b.mass, &contact).unwrap();
        ([a, b], impulse)
    }

    fn relative(&self, [a, b]: &[Rigid; 2]) -> DVec3 {
        a.velocity_at(self.point) - b.velocity_at(self.point)
    }

    fn closing_speed(&self) -> f64 {
        -self.relative(&self.before).dot(wide(self.normal))
    }
}

fn cases() -> impl Iterator<Item = Case> {
    let mut rng = Rng::new(11);
    (0..5000).map(move |_| Case {
        before: [Rigid::random(&mut rng), Rigid::random(&mut rng)],
        point: point_within(&mut rng, 1.5),
        normal: rng.direction(),
        material: Material::new(rng.range(0.0, 1.3).min(1.0), rng.range(0.0, 1.5).powi(3)),
    })
}

fn closing_cases() -> impl Iterator<Item = Case> {
    cases().filter(|case| case.closing_speed() > 0.01)
}

#[test]
fn an_impact_keeps_linear_and_angular_momentum() {
    for case in closing_cases() {
        let (after, _) = case.resolved(case.material);
        let kept = |terms: &dyn Fn(&Rigid) -> Vec<DVec3>| {
            let [before, after] =
                [&case.before, &after].map(|pair| pair.iter().flat_map(terms).collect::<Vec<_>>());
            let scale: f64 = before.iter().chain(&after).map(|term| term.length()).sum();
            before.iter().sum::<DVec3>().distance(after.iter().sum()) <= 1e-5 * scale
        };
        assert!(kept(&|body| vec![body.momentum()]));
        assert!(kept(&|body| vec![body.spin_momentum(), body.center().cross(body.momentum())]));
    }
}

#[test]
fn an_impact_never_adds_energy() {
    for case in closing_cases() {
        let energy = |pair: &[Rigid; 2]| pair[0].energy() + pair[1].energy();
        assert!(energy(&case.resolved(case.material).0) <= energy(&case.before) * (1.0 + 1e-5));
    }
}

#[test]
fn contact_points_part_at_restitution_times_their_closing_speed_with_or_without_friction() {
    for case in closing_cases() {
        let restitution = case.material.restitution();
        for material in [Material::new(restitution, 0.0), case.material] {
            let parting = case.relative(&case.resolved(material).0).dot(wide(case.normal));
            assert!((parting - f64::from(restitution) * case.closing_speed()).abs() < 2e-4);
        }
    }
}

#[test]
fn swapping_the_bodies_mirrors_the_result() {
    for case in closing_cases() {
        let swapped =
            Case { before: [case.before[1], case.before[0]], normal: -case.normal, ..case };
        let (([a, b], impulse), ([d, c], mirrored)) =
            (case.resolved(case.material), swapped.resolved(case.material));
        assert_eq!((a.motion, b.motion), (c.motion, d.motion));
        assert_eq!((impulse.normal, impulse.friction), (mirrored.normal, -mirrored.friction));
    }
}

#[test]
fn parting_bodies_get_no_impulse() {
    for case in cases().filter(|case| case.closing_speed() < -1e-4) {
        let (after, impulse) = case.resolved(case.material);
        assert_eq!(impulse, Impulse::default());
        assert_eq!(after.map(|body| body.motion), case.before.map(|body| body.motion));
    }
}

#[test]
fn friction_opposes_the_slip_of_the_contact_points_and_stays_in_the_cone() {
    for case in closing_cases() {
        // Off centre, the normal impulse itself changes the slip. Halfway is at greatest compression.
        let slip = case.relative(&case.resolved(ICE).0).reject_from(wide(case.normal));
        let (_, impulse) = case.resolved(case.material);
        let friction = wide(impulse.friction);
        assert!(friction.dot(slip) <= -0.9999 * friction.length() * slip.length());
        assert!(impulse.friction.length() <= case.material.friction() * impulse.normal * 1.0001);
        assert!(friction.length() > 0.0 || case.material.friction() == 0.0);
    }
}

#[test]
fn the_static_world_acts_as_a_body_of_endless_mass() {
    let planet = MassProperties::new(1e9, Vec3::ZERO, Mat3::IDENTITY * 1e15).unwrap();
    for mut case in cases() {
        case.before[1] = Rigid { motion: Motion::default(), mass: planet };
        let Rigid { mut motion, mass } = case.before[0];
        resolve_static_contact(
            &mut motion,
            &mass,
            &Contact::new(case.point, case.normal, case.material),
        )
        .unwrap();
        let expected = case.resolved(case.material).0[0].motion;
        assert_close(motion.velocity, expected.velocity, 1e-3);
        assert_close(motion.spin, expected.spin, 1e-3);
    }
}

#[test]
fn a_spinning_ball_throws_a_still_one_sideways_by_each_ones_own_lever_arm() {
    let [big, small] =
        [(3.0, 1.0), (1.0, 0.25)].map(|(m, r)| MassProperties::sphere(m, r).unwrap());
    let mut spinning = Motion::at(-Vec3::X).with_velocity(Vec3::X * 5.0).with_spin(Vec3::Z * 2.0);
    let mut still = Motion::at(Vec3::X * 0.25);
    let contact = Contact::new(Vec3::ZERO, -Vec3::X, Material::new(0.0, 10.0));
    resolve_contact(&mut spinning, &big, &mut still, &small, &contact).unwrap();
    // Solid balls grip with an impulse of 2/7 of the reduced mass times the slip.
    let grip = 2.0 / 7.0 * 0.75 * 2.0;
    assert_near(still.velocity.y, grip, 1e-5);
    assert_near(still.spin.z, -grip * 0.25 / (0.4 * 0.25 * 0.25), 1e-4);
    assert_near(spinning.spin.z, 2.0 - grip / (0.4 * 3.0), 1e-5);
}

#[test]
fn materials_combine_the_same_in_either_order() {
    let (rubber, wood) = (Material::new(0.8, 0.9), Material::new(0.2, 0.4));
    assert_eq!(rubber.combine(wood), wood.combine(rubber));
    assert_eq!(rubber.combine(wood).restitution(), 0.8);
    assert_near(rubber.combine(wood).friction(), 0.6, 1e-6);
    assert_eq!(rubber.combine(rubber), rubber);
}

#[test]
fn friction_that_cancels_the_whole_push_never_makes_it_a_pull() {
    let (product, tiny) = (-1.9699335e-5, 3.0517578e-5);
    let inertia = Mat3::from_cols(
        v(0.00014862268, 0.0, 0.0),
        v(0.0, 1.3334076, product),
        v(0.0, product, 1.3334076),
    );
    let needle = MassProperties::new(1.0, Vec3::splat(-9.155274e-6), inertia).unwrap();
    let inertia = Mat3::from_diagonal(v(2_666_666_800.0, 2_666_667_000.0, 2_666_667_000.0));
    let block = MassProperties::new(1e9, Vec3::splat(-0.22500001), inertia).unwrap();
    let mut first = Motion::at(v(-tiny, -tiny, 0.015594482))
        .with_velocity(Vec3::Z * 9999.99)
        .with_spin(v(-1.2207019, -1.2207019, -9999.99));
    let mut second = Motion::at(v(-tiny, -tiny, tiny))
        .with_velocity(v(-19.569378, 9999.952, -19.569378))
        .with_spin(Vec3::splat(-5773.497));
    let (point, normal) = (Vec3::splat(-37_500.0), Vec3::splat(-0.57735026));
    let contact = Contact::new(point, normal, Material::new(1.0, 99.99));
    let impulse = resolve_contact(&mut first, &needle, &mut second, &block, &contact).unwrap();
    assert!(impulse.normal >= 0.0 && impulse.friction != Vec3::ZERO, "{impulse:?}");
}
