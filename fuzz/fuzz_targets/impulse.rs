//! The two-body impulse against the conservation laws, worked out in `f64`.
//!
//! Rounding in `f32` is in proportion to the terms of a sum, and grows with the ratio of a body's
//! moments of inertia. The laws are checked where that ratio is at most 100, and the rest of the
//! allowed range for symmetry, the friction cone and finite results.

#![no_main]

use backspin::dynamics::{Contact, Impulse, MassProperties, Material, Motion, resolve_contact};
use backspin::math::Vec3;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::scene::material;
use backspin_fuzz::show;
use glam::{DMat3, DQuat, DVec3};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

const TOLERANCE: f64 = 1e-5;

fn check(draw: &mut Draw) {
    let is_extreme = draw.one_in(4);
    let size = draw.mostly(1.0, 0.1, 1e3);
    let pair = [(); 2].map(|()| Rigid::draw(draw, size, is_extreme));
    let [Some(first), Some(second)] = pair else { return };
    let point = draw.vector(if is_extreme { 5e4 } else { 1.5 * size });
    let case =
        Case { before: [first, second], point, normal: draw.direction(), material: material(draw) };
    show(&case);

    let (after, impulse) = case.resolved(case.material);
    assert!(
        after.iter().all(|body| body.motion.velocity.is_finite() && body.motion.spin.is_finite())
    );
    case.assert_mirrored(&after, impulse);
    case.assert_in_cone(impulse);
    // At the limits of speed and spin the results are held, which keeps nothing.
    if !is_extreme && after.iter().all(Rigid::is_within_limits) {
        case.assert_conserved(&after);
        case.assert_restitution(&after, impulse);
        case.assert_friction_opposes_slip(impulse);
    }
}

fn wide(vector: Vec3) -> DVec3 {
    DVec3::from(vector.to_array().map(f64::from))
}

#[derive(Clone, Copy, Debug)]
struct Rigid {
    motion: Motion,
    mass: MassProperties,
}

impl Rigid {
    /// A box whose axes and centre are not those of its frame, unless its inertia is refused.
    fn draw(draw: &mut Draw, size: f32, is_extreme: bool) -> Option<Self> {
        let (thinnest, fastest) = if is_extreme { (1e-3, 1e4) } else { (0.2, 100.0) };
        let half_extents = Vec3::from([(); 3].map(|()| size * draw.decades(thinnest, 2.0)));
        let block = MassProperties::cuboid(draw.mostly(1.0, 1e-4, 1e9), half_extents).ok()?;
        let inertia = block.inertia().rotated(draw.rotation());
        let motion = Motion::at(draw.vector(size))
            .with_rotation(draw.rotation())
            .with_velocity(draw.direction() * (draw.decades(0.01, fastest) - 0.01))
            .with_spin(draw.direction() * (draw.decades(0.01, fastest) - 0.01) * (1.0 / size));
        let mass = MassProperties::new(block.mass(), draw.vector(0.3 * size), inertia).ok()?;
        Some(Self { motion, mass })
    }

    fn is_within_limits(&self) -> bool {
        self.motion.velocity.length() < 9_999.0 && self.motion.spin.length() < 999_900.0
    }

    fn frame(&self) -> DMat3 {
        let rotation = DQuat::from_array(self.motion.rotation.to_array().map(f64::from));
        DMat3::from_quat(rotation.normalize())
    }

    fn center(&self) -> DVec3 {
        DVec3::from_array(self.motion.position.to_array()) + self.frame() * wide(self.mass.center())
    }

    fn momentum(&self) -> DVec3 {
        wide(self.motion.velocity) * f64::from(self.mass.mass())
    }

    fn spin_momentum(&self) -> DVec3 {
        let (frame, own) = (self.frame(), self.mass.inertia());
        let own = DMat3::from_cols(wide(own.x_axis), wide(own.y_axis), wide(own.z_axis));
        frame * own * frame.transpose() * wide(self.motion.spin)
    }

    fn energy(&self) -> f64 {
        let Motion { velocity, spin, .. } = self.motion;
        0.5 * (self.momentum().dot(wide(velocity)) + self.spin_momentum().dot(wide(spin)))
    }

    fn velocity_at(&self, point: Vec3) -> DVec3 {
        wide(self.motion.velocity) + wide(self.motion.spin).cross(wide(point) - self.center())
    }

    /// The size of the terms that make up the arm from the centre of mass to a point.
    fn reach(&self, point: Vec3) -> f64 {
        f64::from(
            point.length() + self.motion.position.to_vec3().length() + self.mass.center().length(),
        )
    }
}

#[derive(Debug)]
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
        let impulse = resolve_contact(&mut a.motion, &a.mass, &mut b.motion, &b.mass, &contact);
        ([a, b], impulse.expect("every value is in range"))
    }

    fn relative(&self, [a, b]: &[Rigid; 2]) -> DVec3 {
        a.velocity_at(self.point) - b.velocity_at(self.point)
    }

    /// The size of the terms that make up the relative velocity.
    fn speeds(&self, after: &[Rigid; 2]) -> f64 {
        let speed = |body: &Rigid| {
            let Motion { velocity, spin, .. } = body.motion;
            wide(velocity).length() + wide(spin).length() * body.reach(self.point)
        };
        self.before.iter().chain(after).map(speed).sum()
    }

    fn assert_mirrored(&self, [a, b]: &[Rigid; 2], impulse: Impulse) {
        let swapped =
            Self { before: [self.before[1], self.before[0]], normal: -self.normal, ..*self };
        let ([d, c], mirrored) = swapped.resolved(self.material);
        assert_eq!((a.motion, b.motion), (c.motion, d.motion));
        assert_eq!((impulse.normal, impulse.friction), (mirrored.normal, -mirrored.friction));
    }

    fn assert_in_cone(&self, impulse: Impulse) {
        let friction = wide(impulse.friction);
        // Friction off centre can cancel nearly all of the push that it would take without it.
        let (_, slick) = self.resolved(Material::new(self.material.restitution(), 0.0));
        let push = f64::from(impulse.normal) + 1e-6 * f64::from(slick.normal);
        let limit = f64::from(self.material.friction()) * push * (1.0 + TOLERANCE);
        assert!(impulse.normal >= 0.0 && friction.length() <= limit, "{impulse:?}");
    }

    fn assert_conserved(&self, after: &[Rigid; 2]) {
        let all = || self.before.iter().chain(after);
        let change = |term: &dyn Fn(&Rigid) -> DVec3| {
            after.iter().map(term).sum::<DVec3>().distance(self.before.iter().map(term).sum())
        };
        let terms: f64 = all().map(|body| body.momentum().length()).sum();
        assert!(change(&Rigid::momentum) <= TOLERANCE * terms, "linear momentum");

        let terms: f64 = all()
            .map(|body| {
                body.spin_momentum().length() + body.reach(self.point) * body.momentum().length()
            })
            .sum();
        let angular = change(&|body| body.spin_momentum() + body.center().cross(body.momentum()));
        assert!(angular <= TOLERANCE * terms, "angular momentum: {angular} of {terms}");

        let [before, after] = [&self.before, after].map(|[a, b]| a.energy() + b.energy());
        assert!(after <= before * (1.0 + TOLERANCE), "energy rose from {before} to {after}");
    }

    fn assert_restitution(&self, after: &[Rigid; 2], impulse: Impulse) {
        let [before, parting] =
            [&self.before, after].map(|pair| self.relative(pair).dot(wide(self.normal)));
        let rounding = TOLERANCE * self.speeds(after);
        if before > rounding {
            assert_eq!(impulse, Impulse::default());
            assert_eq!(after.map(|body| body.motion), self.before.map(|body| body.motion));
        } else {
            let expected = -before * f64::from(self.material.restitution());
            assert!(
                (parting - expected).abs() <= 2.0 * rounding,
                "parts at {parting}, not {expected}"
            );
        }
    }

    fn assert_friction_opposes_slip(&self, impulse: Impulse) {
        // Off centre, the normal impulse itself changes the slip. This is at greatest compression.
        let (stopped, _) = self.resolved(Material::new(0.0, 0.0));
        let slip = self.relative(&stopped).reject_from(wide(self.normal));
        let Some(direction) = wide(impulse.friction).try_normalize() else { return };
        let error = slip.distance(direction * -slip.length());
        assert!(error <= 2.0 * TOLERANCE * self.speeds(&stopped), "{impulse:?} against {slip}");
    }
}
