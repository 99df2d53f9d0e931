//! The closed forms for balls: their contacts, and a move along one surface.
//!
//! A ball's shape does not change as it turns, and a push along a normal passes through its centre.

use super::contacts::Contact;
use super::path::Twist;
use super::sorted::insert_sorted;
use super::{LEVEL, Step};
use crate::dynamics::{Compliance, Impulse, Material, contact_impulse};
use crate::geometry::{Proximity, Region, Surface};
use crate::math::{Vec3, Vec3A, min, sqrt};
use crate::world::tolerance::{
    EDGE_HANDICAP, MAX_LEVEL_CANDIDATES, MAX_SEARCHED_MOVE, NO_PUSH, PUSH_OUT_SPEED, SEARCH_MARGIN,
};
use crate::world::{Body, BodySlot};

/// A surface of the level that a ball touches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub(super) normal: Vec3,
    pub(super) gap: f32,
    pub(super) grip: f32,
}

impl Contact {
    #[inline]
    pub(super) const fn as_support(&self) -> Support {
        Support { normal: self.normal, gap: self.gap, grip: self.grip }
    }
}

/// The compliance of a ball's surface, along a normal and across it.
struct BallCompliance([f32; 2]);

impl Compliance for BallCompliance {
    #[inline]
    fn along_normal(&self, _normal: Vec3) -> (f32, Option<Vec3>) {
        (self.0[0], None)
    }

    #[inline]
    fn along_tangent(&self, _tangent: Vec3) -> f32 {
        self.0[1]
    }
}

impl Body {
    /// The arm of the contact whose `normal` points towards this ball.
    #[inline]
    pub(super) fn arm(&self, normal: Vec3) -> Vec3 {
        normal * -self.bounding_radius()
    }

    /// The impulse from a surface of the level on this ball moving with `twist`, which it changes.
    #[inline]
    pub(super) fn collide(&self, twist: &mut Twist, normal: Vec3, material: Material) -> Impulse {
        let (mass, radius, arm) =
            (self.mass_properties(), self.bounding_radius(), self.arm(normal));
        let (linear, angular) = (mass.inverse_mass(), mass.inverse_inertia().x_axis.x);
        let compliance = BallCompliance([linear, linear + angular * radius * radius]);
        let impulse =
            contact_impulse(&compliance, twist.at(arm.aligned()).packed(), normal, material);
        twist.velocity += impulse.along(normal).aligned() * linear;
        twist.spin += arm.cross(impulse.friction).aligned() * angular;
        impulse
    }

    /// [`Self::collide`] with no restitution, which for a rolling ball takes no root and waits for no
    /// division. Returns the push along the normal, in N s.
    #[inline(always)]
    fn press(&self, twist: &mut Twist, normal: Vec3A, grip: f32) -> f32 {
        let closing = -twist.velocity.dot(normal);
        if closing <= 0.0 {
            return 0.0;
        }
        let (mass, radius) = (self.mass_properties(), self.bounding_radius());
        // The change of spin for each m/s that friction takes, and the share of a slip that it takes.
        let leverage = mass.inverse_inertia().x_axis.x * mass.mass() * radius;
        let share = 1.0 / (1.0 + leverage * radius);

        let sliding = twist.velocity + normal * closing;
        let mut loss = ((sliding + normal.cross(twist.spin) * radius) * share).flushed();
        let (needed, most) = (loss.length_squared(), grip * closing);
        if needed > most * most {
            loss = loss * (most / sqrt(needed));
        }
        twist.velocity = sliding - loss;
        twist.spin += normal.cross(loss) * leverage;
        closing * mass.mass()
    }
}

impl BodySlot {
    /// Bends a ball's path so that it rests on, rolls along or lifts off one surface.
    ///
    /// A surface that presses steadily for a tick gives the same impulse as an inelastic impact at
    /// the end of it, with the same limit on friction. So this is exact for sliding and for rolling.
    #[inline(always)]
    pub(super) fn lean_on(&mut self, support: &Support, step: &Step<'_>) {
        let (scratch, normal) = (&mut self.scratch, support.normal.aligned());
        let path = &mut scratch.path;
        let is_pressed = self.body.press(&mut path.end, normal, support.grip) > NO_PUSH;
        let lift = path.start.velocity.dot(normal);
        if is_pressed || lift < 0.0 {
            path.start.velocity -= normal * lift;
        }
        path.average();

        // Closing the gap, or easing out of an overlap, moves the ball without giving it speed.
        let shortfall = min(-support.gap / step.dt, PUSH_OUT_SPEED) - path.travel.dot(normal);
        if is_pressed || shortfall > 0.0 {
            path.travel += normal * shortfall;
        }
        if is_pressed {
            scratch.support = Some(*support);
            scratch.pushed_along(support.normal, step.config.up);
        }
    }
}

/// The direction from one centre to another. Centres that coincide are parted sideways.
#[inline]
pub(super) fn normal_between(apart: Vec3, step: &Step<'_>) -> Vec3 {
    apart.try_normalize().unwrap_or_else(|| step.config.up.perpendiculars().0.normalize_or(Vec3::X))
}

/// An element of the level that a ball touches.
struct Candidate {
    /// The gap, with edges handicapped.
    rank: f32,
    near: Proximity,
    surface: Surface,
}

/// One search of the level finds a ball's contacts, and usually shows that it needs no sweep.
#[inline(always)]
pub(super) fn gather_level(slot: &mut BodySlot, step: &Step<'_>) {
    let ((center, rest), radius, slop) =
        (slot.body.position().split(), slot.body.bounding_radius(), slot.scratch.slop);
    let path = (slot.scratch.path.travel * step.dt).packed();
    let mut is_clear = path.is_within(MAX_SEARCHED_MOVE);
    let searched = if is_clear { path } else { Vec3::ZERO };
    let region = Region::along(center, searched, radius + slop + SEARCH_MARGIN);

    let handicap = EDGE_HANDICAP * slop;
    let mut candidates = heapless::Vec::<Candidate, MAX_LEVEL_CANDIDATES, u8>::new();
    step.level.overlapping(
        &region,
        slot.body.layers().collides_with,
        #[inline(always)]
        |collider| {
            let near = collider.convex.proximity(center, rest);
            let gap = near.distance - radius;
            if gap <= slop {
                let rank = if near.is_face { gap } else { gap + handicap };
                let key = |candidate: &Candidate| {
                    (candidate.near.normal.to_bits(), candidate.surface.key())
                };
                insert_sorted(
                    &mut candidates,
                    Candidate { rank, near, surface: collider.surface },
                    |a, b| a.rank.total_cmp(&b.rank).then_with(|| key(a).cmp(&key(b))),
                );
            } else {
                is_clear &= gap + near.normal.dot(path) > SEARCH_MARGIN;
            }
        },
    );
    slot.scratch.is_clear = is_clear;

    for (index, Candidate { near, surface, .. }) in candidates.iter().enumerate() {
        // The edges and corners of a floor's other triangles lie in the plane of the one that the
        // ball is on. Whatever does not stand out from a better contact's plane adds nothing to it.
        let covers = |better: &Candidate| {
            better.near.distance - near.distance * near.normal.dot(better.near.normal) <= handicap
        };
        if candidates[..index].iter().any(covers) {
            slot.scratch.is_clear = false;
        } else {
            let grip = slot.body.material().combine(surface.material).friction();
            let contact = Contact::new(
                LEVEL,
                near.normal,
                slot.body.arm(near.normal),
                near.distance - radius,
                grip,
            );
            slot.offer_level(contact, surface, -slot.body.velocity().dot(near.normal), step);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamics::Motion;
    use crate::math::Rng;
    use crate::world::{BodyBuilder, BodyId, World, WorldConfig};

    #[test]
    fn pressing_a_ball_is_an_inelastic_collision() {
        let mut rng = Rng::new(3);
        for _ in 0..2000 {
            let (radius, mass) = (rng.range(0.02, 5.0), rng.range(0.1, 50.0));
            let mut slots = [BodySlot::EMPTY];
            let mut world = World::new_in(WorldConfig::new(), &mut slots).unwrap();
            let mut builder = BodyBuilder::new();
            world.insert(BodyId(0), builder.sphere(radius).mass(mass), Motion::default()).unwrap();
            let ball = world.body(BodyId(0)).unwrap();

            let (normal, grip) = (rng.direction(), rng.range(0.0, 1.5));
            let mut pressed = Twist::new(rng.direction() * 3.0, rng.direction() * (2.0 / radius));
            let mut hit = pressed;
            let push = ball.press(&mut pressed, normal.aligned(), grip);
            let impulse = ball.collide(&mut hit, normal, Material::new(0.0, grip));
            assert!((push - impulse.normal).abs() < 1e-5 * mass);
            assert!((pressed.velocity - hit.velocity).packed().length() < 1e-5);
            assert!((pressed.spin - hit.spin).packed().length() * radius < 1e-5);
        }
    }
}
