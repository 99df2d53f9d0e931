//! The closed form for a ball that touches one surface of the level, which most balls do.
//!
//! A ball's shape does not change as it turns, and a push along a normal passes through its centre.

use super::context::Step;
use super::moves::{Flags, Move, Plan, Support};
use super::narrow_phase::{Candidates, ContactPoint, PairSurface};
use super::twist::Twist;
use crate::dynamics::{Compliance, Impulse, Material, contact_impulse};
use crate::geometry::{Level, LevelCache, Region};
use crate::math::{Mat3, Vec3, Vec3A, max, min, sqrt};
use crate::world::Body;
use crate::world::tolerance::{
    CLOSED_GAP, CORE_FRACTION, MAX_SEARCHED_MOVE, NO_PUSH, PUSH_OUT_SPEED, SEARCH_MARGIN, SLOP,
};

/// A ball that could reach more colliders than this in a tick is swept.
const MAX_PLANES: usize = 4;
/// No sweep lets a ball into a surface by more than this, in metres, so one that is deeper was placed so.
const DEEPEST_UNSEEN: f32 = 3.0 * SLOP;
/// A surface that slopes by less than this sine is level.
const LEAST_SLOPE: f32 = 1e-3;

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

/// One search of the level finds what a ball touches, and usually shows that it needs no sweep.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn meet_level(
    ball: &Body,
    planned: &mut Move,
    (level, cache): (&Level<'_>, &mut LevelCache),
    step: &Step<'_>,
) {
    let radius = ball.bounding_radius();
    let path = planned.displacement_until(step.dt);
    let is_searched = path.is_within(MAX_SEARCHED_MOVE);
    let searched = if is_searched { path.packed() } else { Vec3::ZERO };
    let region = Region::along(Vec3::ZERO, searched, radius + SLOP + SEARCH_MARGIN);

    // Every collider is convex, so it lies behind its tangent plane. These are the normals and gaps
    // of the planes that the ball could reach.
    let (mut planes, mut reachable) = ([(Vec3A::ZERO, 0.0); MAX_PLANES], 0);
    let (mut first, mut several) = (None, None);
    level.overlapping_cached(
        cache,
        (ball.position(), &region),
        ball.layers().collides_with,
        #[cfg_attr(not(target_os = "none"), inline(always))]
        |collider| {
            let near = collider.proximity();
            let gap = near.distance - radius;
            if gap + near.normal.aligned().dot(path) <= SEARCH_MARGIN {
                planes[reachable % MAX_PLANES] = (near.normal.aligned(), gap);
                reachable += 1;
            }
            if gap <= SLOP {
                let surface = PairSurface::of_level(ball, &collider.surface);
                let point = ContactPoint::new(near.normal * -near.distance, gap, &near, surface);
                match first {
                    None => first = Some(point),
                    Some(first) => add_to_several(&mut several, first, point),
                }
            }
        },
    );

    if let Some(several) = &mut several {
        first = several.single_normal(radius).copied();
    }
    match first {
        Some(point) if is_resting(ball, &point, step) => {
            let support =
                Support { normal: point.normal, gap: point.gap, friction: point.surface.friction };
            planned.lean_on(ball, &support, step);
            planned.flags |= Flags::TOUCHES_LEVEL;
            planned.penetration = max(-point.gap, 0.0);
        }
        None if several.is_none() => {}
        _ => planned.flags |= Flags::NEAR_LEVEL | Flags::SWEEPS_LEVEL | Flags::BUSY,
    }
    // The support has bent the path. A sweep would let the ball in by the slop, and by its known
    // depth as far as its core.
    let depth = min(planned.penetration, (1.0 - CORE_FRACTION) * radius);
    let (bent, least_gap) = (planned.displacement_until(step.dt), -0.9 * SLOP - depth);
    let stays_clear = |&(normal, gap): &(Vec3A, f32)| gap + normal.dot(bent) >= least_gap;
    let is_clear = is_searched
        && (bent - path).length_squared() <= SEARCH_MARGIN * SEARCH_MARGIN
        && planes.get(..reachable).is_some_and(|planes| planes.iter().all(stays_clear));
    planned.flags |= (Flags::SWEEPS_LEVEL | Flags::BUSY).when(!is_clear);
}

#[inline(never)]
fn add_to_several(several: &mut Option<Candidates>, first: ContactPoint, point: ContactPoint) {
    let several = several.get_or_insert_with(|| Candidates::new(Mat3::IDENTITY));
    if several.is_empty() {
        several.push(first);
    }
    several.push(point);
}

/// Whether the closed form covers a ball that touches at `point`. If not, the narrow phase decides.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn is_resting(ball: &Body, point: &ContactPoint, step: &Step<'_>) -> bool {
    -ball.velocity().dot(point.normal) <= step.bounce_speed
        && ball.state.pushes.shift.is_zero()
        && point.surface.kick == 0.0
        && step.level.belt_of(point.surface.piece).is_zero()
}

impl Move {
    /// Bends a ball's free move so that it rests on, rolls along or lifts off one surface.
    ///
    /// A surface that presses steadily for a tick gives the same impulse as an inelastic impact at
    /// the end of it, with the same limit on friction. So this is exact for sliding and for rolling.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn lean_on(&mut self, ball: &Body, support: &Support, step: &Step<'_>) {
        let (mut start, normal) = (ball.twist(), support.normal.aligned());
        let is_pressed = ball.press(&mut self.end, normal, support.friction) > NO_PUSH;
        let lift = start.velocity.dot(normal);
        if is_pressed || lift < 0.0 {
            start.velocity -= normal * lift;
        }
        self.mean = (start + self.end) * 0.5;

        // Closing the gap, or easing out of an overlap, moves the ball without giving it speed.
        let needed = min(-support.gap * f32::from(step.config.tick_rate), PUSH_OUT_SPEED);
        let shortfall = needed - self.mean.velocity.dot(normal);
        if is_pressed || shortfall > 0.0 {
            self.mean.velocity += normal * shortfall;
        }
        if is_pressed && (-DEEPEST_UNSEEN..-CLOSED_GAP).contains(&support.gap) {
            self.pay_for_climb(ball, support, step);
        }
        if is_pressed {
            self.plan = Plan::Supported(*support);
            self.flags |= Flags::ANCHORED;
            self.pushed_along(ball, support.normal, step);
        }
    }

    /// A ball that has rolled a little into a slope unseen is lifted out. That height comes out of its uphill speed,
    /// or it would gain some at each crossing of a groove, and rock there for ever.
    #[cold]
    fn pay_for_climb(&mut self, ball: &Body, support: &Support, step: &Step<'_>) {
        let (gravity, normal) = (ball.gravity_in(step.config), support.normal);
        let Some(uphill) = (-gravity).reject_from(normal).try_normalize() else { return };
        let speed = self.end.velocity.dot(uphill.aligned());
        let work = max(support.gap * gravity.dot(normal), 0.0);
        if speed > 0.0 && gravity.dot(uphill) < -LEAST_SLOPE * gravity.length() {
            let loss = speed - sqrt(max(speed * speed - 2.0 * work, 0.0));
            self.end.velocity -= uphill.aligned() * loss;
        }
    }
}

impl Body {
    /// The lever arm of the contact whose `normal` points towards this ball.
    #[inline]
    pub(super) fn ball_lever_arm(&self, normal: Vec3) -> Vec3 {
        normal * -self.bounding_radius()
    }

    /// The impulse from a surface of the level on this ball moving with `twist`, which it changes.
    #[inline]
    pub(super) fn collide(&self, twist: &mut Twist, normal: Vec3, material: Material) -> Impulse {
        let (mass, radius) = (self.mass_properties(), self.bounding_radius());
        let lever_arm = self.ball_lever_arm(normal);
        let (linear, angular) = (mass.inverse_mass(), mass.inverse_inertia().x_axis.x);
        let compliance = BallCompliance([linear, linear + angular * radius * radius]);
        let velocity = twist.at(lever_arm.aligned()).packed();
        let impulse = contact_impulse(&compliance, velocity, normal, material);
        twist.velocity += impulse.along(normal).aligned() * linear;
        twist.spin += lever_arm.cross(impulse.friction).aligned() * angular;
        impulse
    }

    /// [`Self::collide`] with no restitution, which for a rolling ball takes no root and waits for no
    /// division. Returns the normal impulse, in N s.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn press(&self, twist: &mut Twist, normal: Vec3A, friction: f32) -> f32 {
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
        let (needed, most) = (loss.length_squared(), friction * closing);
        if needed > most * most {
            loss = loss * (most / sqrt(needed));
        }
        twist.velocity = sliding - loss;
        twist.spin += normal.cross(loss) * leverage;
        closing * mass.mass()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamics::Motion;
    use crate::math::Rng;
    use crate::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

    #[test]
    fn pressing_a_ball_is_an_inelastic_collision() {
        let mut rng = Rng::new(3);
        for _ in 0..2000 {
            let (radius, mass) = (rng.range(0.02, 5.0), rng.range(0.1, 50.0));
            let mut memory = WorldMemory::<1>::new();
            let mut world = World::new_in(WorldConfig::new(), &mut memory).unwrap();
            let mut builder = BodyBuilder::new();
            world.insert(BodyId(0), builder.sphere(radius).mass(mass), Motion::default()).unwrap();
            let ball = world.body(BodyId(0)).unwrap();

            let (normal, friction) = (rng.direction(), rng.range(0.0, 1.5));
            let [velocity, spin] = [3.0, 2.0 / radius].map(|it| (rng.direction() * it).aligned());
            let (mut pressed, mut hit) = (Twist { velocity, spin }, Twist { velocity, spin });
            let push = ball.press(&mut pressed, normal.aligned(), friction);
            let impulse = ball.collide(&mut hit, normal, Material::new(0.0, friction));
            assert!((push - impulse.normal).abs() < 1e-5 * mass);
            assert!((pressed.velocity - hit.velocity).length() < 1e-5);
            assert!((pressed.spin - hit.spin).length() * radius < 1e-5);
        }
    }
}
