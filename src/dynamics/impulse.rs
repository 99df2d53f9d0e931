//! The impulse at one contact, with restitution and Coulomb friction.
//!
//! ```text
//! n   the unit normal, towards the first body
//! v   the velocity of the first body's contact point relative to the second's
//! K   the compliance: an impulse P changes v by K P. It is symmetric and positive.
//! ```
//!
//! The impulse `p n`, with `p = -(n.v) / (n.K n)`, just stops the approach. What remains of `v` at
//! that moment of greatest compression is the slip, `s t`, with `t` a unit vector.
//!
//! Off centre, friction along `-t` would also change the normal velocity. So friction acts along
//! `d = c n - t`, with `c = (n.K t) / (n.K n)`, for which `n.K d = 0`. The whole impulse is
//!
//! ```text
//! P = (1 + e) p n + f d
//! ```
//!
//! and the two terms do not interact. The first gives Newton's restitution exactly, and cannot add
//! energy. The second removes energy for any `f` up to `s / (d.K d)`, which stops the slip along
//! `t`. Coulomb's law, `f <= mu P.n`, limits `f` to `mu (1 + e) p / (1 - mu c)`.

use super::{MassProperties, Material, Motion};
use crate::InvalidValue;
use crate::math::{Position, Vec3, max, sqrt};

/// A slip slower than this, in m/s, has no reliable direction and is left alone.
const LEAST_SLIP: f32 = 1e-9;
/// No point of any body is this far from its centre of mass on an axis, in metres.
const MAX_ARM: f32 = 1e5;

/// Where two surfaces meet, as found by any collision query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    point: Position,
    normal: Vec3,
    material: Material,
}

impl Contact {
    /// A contact at `point` in the world. `normal` points towards the first body, and may have any
    /// length but zero. `material` is the pair's, from [`Material::combine`].
    pub fn new(point: impl Into<Position>, normal: Vec3, material: Material) -> Self {
        Self { point: point.into(), normal, material }
    }
}

/// The impulse that a contact gave the first body, in N s. The second body got the opposite.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Impulse {
    /// The push along the normal. It is never negative.
    pub normal: f32,
    /// The friction, which is perpendicular to the normal, in the world frame.
    pub friction: Vec3,
}

impl Impulse {
    /// The whole impulse, for a contact with the unit normal `normal`.
    #[inline]
    pub(crate) fn along(&self, normal: Vec3) -> Vec3 {
        normal * self.normal + self.friction
    }
}

/// Bounces two bodies off each other, changing their velocities and spins.
///
/// The contact points part at the restitution times their closing speed. Friction opposes their
/// slip at the moment of greatest compression, and is at most the friction coefficient times the
/// normal impulse. Momentum is kept, and energy never rises. Nothing happens if they are parting.
///
/// # Errors
/// If a value is not finite or out of range, or the normal is zero. Neither body is then changed.
///
/// ```
/// use backspin::dynamics::{Contact, MassProperties, Material, Motion, resolve_contact};
/// use backspin::math::Vec3;
///
/// let ball = MassProperties::sphere(1.0, 0.5)?;
/// let mut cue = Motion::at(Vec3::ZERO).with_velocity(Vec3::X * 2.0);
/// let mut red = Motion::at(Vec3::X);
/// let contact = Contact::new(Vec3::X * 0.5, -Vec3::X, Material::new(1.0, 0.0));
/// resolve_contact(&mut cue, &ball, &mut red, &ball, &contact)?;
/// assert_eq!((cue.velocity.x, red.velocity.x), (0.0, 2.0));
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
pub fn resolve_contact(
    first: &mut Motion,
    first_mass: &MassProperties,
    second: &mut Motion,
    second_mass: &MassProperties,
    contact: &Contact,
) -> Result<Impulse, InvalidValue> {
    let normal = checked_normal(contact)?;
    let a = Lever::checked(first, first_mass, contact.point)?;
    let b = Lever::checked(second, second_mass, contact.point)?;
    let velocity = a.velocity() - b.velocity();
    let impulse = contact_impulse(
        &|push| a.response(push) + b.response(push),
        velocity,
        normal,
        contact.material,
    );
    *first = a.pushed(impulse.along(normal));
    *second = b.pushed(-impulse.along(normal));
    Ok(impulse)
}

/// Bounces a body off something that does not move, as [`resolve_contact`] does. The contact's
/// normal points towards the body.
///
/// # Errors
/// As for [`resolve_contact`].
///
/// ```
/// use backspin::dynamics::{Contact, MassProperties, Material, Motion, resolve_static_contact};
/// use backspin::math::Vec3;
///
/// let ball = MassProperties::sphere(1.0, 0.5)?;
/// let mut falling = Motion::at(Vec3::Y * 0.5).with_velocity(Vec3::Y * -4.0);
/// let floor = Contact::new(Vec3::ZERO, Vec3::Y, Material::new(0.5, 0.3));
/// resolve_static_contact(&mut falling, &ball, &floor)?;
/// assert_eq!(falling.velocity.y, 2.0);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
pub fn resolve_static_contact(
    body: &mut Motion,
    mass: &MassProperties,
    contact: &Contact,
) -> Result<Impulse, InvalidValue> {
    let normal = checked_normal(contact)?;
    let lever = Lever::checked(body, mass, contact.point)?;
    let impulse =
        contact_impulse(&|push| lever.response(push), lever.velocity(), normal, contact.material);
    *body = lever.pushed(impulse.along(normal));
    Ok(impulse)
}

fn checked_normal(contact: &Contact) -> Result<Vec3, InvalidValue> {
    contact.point.check("contact point")?;
    contact.material.check()?;
    contact.normal.checked_direction("contact normal")
}

/// How a contact point's velocity answers an impulse there: the parts of the matrix `K` that matter.
pub(crate) trait Compliance {
    /// `n.K n`, and the part of `K n` that is perpendicular to `n`, unless it is known to be zero.
    fn along_normal(&self, normal: Vec3) -> (f32, Option<Vec3>);

    /// `t.K t`, for a unit vector in the contact plane.
    fn along_tangent(&self, tangent: Vec3) -> f32;
}

/// Any function that gives `K P` from `P`.
impl<K: Fn(Vec3) -> Vec3> Compliance for K {
    #[inline]
    fn along_normal(&self, normal: Vec3) -> (f32, Option<Vec3>) {
        let response = self(normal);
        (response.dot(normal), Some(response.reject_from(normal)))
    }

    #[inline]
    fn along_tangent(&self, tangent: Vec3) -> f32 {
        self(tangent).dot(tangent)
    }
}

/// The impulse that the module's comment derives.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn contact_impulse(
    compliance: &impl Compliance,
    velocity: Vec3,
    normal: Vec3,
    material: Material,
) -> Impulse {
    let closing_speed = -velocity.dot(normal);
    if closing_speed <= 0.0 {
        return Impulse::default();
    }
    let (normal_compliance, coupling) = compliance.along_normal(normal);
    let stop = closing_speed / normal_compliance;
    let bounce = (1.0 + material.restitution()) * stop;

    let slip = velocity + normal * closing_speed;
    let slip = coupling.map_or(slip, |coupling| slip + coupling * stop);
    let slip_squared = slip.length_squared();
    if slip_squared <= LEAST_SLIP * LEAST_SLIP {
        return Impulse { normal: bounce, friction: Vec3::ZERO };
    }
    let slip_speed = sqrt(slip_squared);
    let tangent = slip * (1.0 / slip_speed);
    let cross_compliance = coupling.map_or(0.0, |coupling| coupling.dot(tangent));
    let lean = coupling.map_or(0.0, |_| cross_compliance / normal_compliance);
    let slip_compliance = compliance.along_tangent(tangent) - lean * cross_compliance;

    // The lesser of two quotients, chosen without dividing by a divisor that may be zero.
    let (grip, grip_divisor) = (material.friction() * bounce, 1.0 - material.friction() * lean);
    let friction = if grip_divisor > 0.0 && grip * slip_compliance < slip_speed * grip_divisor {
        grip / grip_divisor
    } else if slip_compliance > 0.0 {
        slip_speed / slip_compliance
    } else {
        0.0
    };
    // Friction that leans back can cancel the whole push, and rounding can overdo that.
    Impulse { normal: max(bounce + friction * lean, 0.0), friction: tangent * -friction }
}

/// A body as seen from a contact point.
#[derive(Clone, Copy)]
struct Lever<'a> {
    motion: Motion,
    mass: &'a MassProperties,
    /// From the centre of mass to the point.
    arm: Vec3,
}

impl<'a> Lever<'a> {
    fn checked(
        motion: &Motion,
        mass: &'a MassProperties,
        point: Position,
    ) -> Result<Self, InvalidValue> {
        motion.check()?;
        let arm = mass.lever_arm(&motion.pose(), point);
        InvalidValue::require(arm.is_within(MAX_ARM), "contact point", "within 1e5 m of the body")?;
        Ok(Self { motion: *motion, mass, arm })
    }

    fn velocity(&self) -> Vec3 {
        self.motion.velocity + self.motion.spin.cross(self.arm)
    }

    fn spin_change(&self, impulse: Vec3) -> Vec3 {
        self.mass.spin_change(self.motion.rotation, self.arm.cross(impulse))
    }

    /// How an impulse changes the point's velocity.
    fn response(&self, impulse: Vec3) -> Vec3 {
        impulse * self.mass.inverse_mass() + self.spin_change(impulse).cross(self.arm)
    }

    fn pushed(&self, impulse: Vec3) -> Motion {
        let velocity = self.motion.velocity + impulse * self.mass.inverse_mass();
        let spin = self.motion.spin + self.spin_change(impulse);
        Motion {
            velocity: velocity.clamp_length(super::MAX_SPEED),
            spin: spin.clamp_length(super::MAX_SPIN),
            ..self.motion
        }
    }
}
