//! Starting, stopping and keeping to the ground.

use super::{Stride, Walker, WalkerState};
use crate::control::ground::{CONTACT, Footing, Stance, Survey, TOUCH};
use crate::math::{Vec3, clamp, max};

/// A gap under it closes at its speed plus this, in m/s, so that a slow walker is not jerked down.
const SNAP_SPEED: f32 = 2.0;
/// A walker that comes down faster than this, in m/s, is left to the world to stop, and to report.
const LANDING_SPEED: f32 = 0.1;
/// Less than this, in m/s and in m/s², is rounding. Leaving it lets a walker at rest fall asleep.
const NEGLIGIBLE: f32 = 1e-4;
/// It goes back to its spot if it has slipped from there by between these distances, in metres.
const SLIP: [f32; 2] = [5e-4, 0.1];

impl Walker<'_, '_, '_> {
    /// `velocity` is the foot's, relative to the ground. It should get `rise` metres further from that.
    pub(super) fn walk(
        &self,
        (survey, footing): (&Survey, &Footing),
        velocity: Vec3,
        rise: f32,
        state: &mut WalkerState,
    ) -> Stride {
        let (normal, up, was_grounded) = (footing.slope, self.up, self.state.is_grounded());
        let parting = velocity.dot(normal);
        let is_loose = footing.loose_ground().is_some() && (-TOUCH..=CONTACT).contains(&rise);
        let is_landing = !was_grounded && parting < -LANDING_SPEED;
        let is_stepping = matches!(footing.stance, Stance::Stepping(_));
        // The contact sees to a body that can give way, as to a landing.
        let kept = if (is_loose && !is_stepping) || is_landing { parting } else { 0.0 };

        // Its level speed is what the stick asks for, whatever the slope.
        let on_ground = |level: Vec3| level - up * (level.dot(normal) / max(up.dot(normal), 0.05));
        let level = (velocity - normal * kept).reject_from(up);
        let wish = self.along_walls(survey, footing, self.wish);
        let is_slowing = wish.dot(level) < level.length_squared() || wish == Vec3::ZERO;
        let limit = if is_slowing { self.settings.braking } else { self.settings.acceleration };
        let change = (wish - level).clamp_length(limit * footing.traction() * self.dt);
        // A force pushes a crate smoothly, but only an impulse keeps up with ground that jerks.
        let (before, after) =
            (if wish == Vec3::ZERO { level + change } else { level }, level + change);
        let [before, after] =
            [before, after].map(|it| on_ground(self.short_of_slopes(survey, footing, it)));

        let rise = match footing.stance {
            Stance::Stepping(step) => Some(step + max(rise, 0.0)),
            _ if rise > CONTACT && state.crouch > 0 => Some(rise),
            _ if rise < -CONTACT && !is_loose && !is_landing => {
                Some(max(rise, -(after.length() + SNAP_SPEED) * self.dt))
            }
            _ => None,
        };
        // Off the ground its legs bear all its weight, and on it they stop it sliding.
        let borne =
            if rise.is_some() { self.gravity } else { self.gravity.reject_from(footing.normal) };
        let grip = self.settings.braking * footing.traction();
        let slip = if rise.is_some() { Vec3::ZERO } else { borne - borne.clamp_length(grip) };
        let noticed = |vector: Vec3| if vector.is_within(NEGLIGIBLE) { Vec3::ZERO } else { vector };
        let is_still = after.is_within(NEGLIGIBLE) && self.wish == Vec3::ZERO;
        Stride {
            velocity: velocity + noticed(before + normal * kept - velocity),
            acceleration: noticed((after - before) / self.dt - borne + slip),
            shift: normal * rise.unwrap_or(0.0) + self.back_to_spot(footing, is_still, state),
        }
    }

    /// A body that forces move changes its velocity after the walker has matched that, so the walker would slowly slip.
    /// This is the shift that undoes it.
    fn back_to_spot(&self, footing: &Footing, is_still: bool, state: &mut WalkerState) -> Vec3 {
        let ground =
            footing.loose_ground().filter(|_| is_still).and_then(|id| self.view.neighbour(id));
        let Some(ground) = ground else {
            state.set_spot(None);
            return Vec3::ZERO;
        };
        let (pose, foot) = (ground.pose(), self.body.position() + self.foot);
        match self.state.spot_on(ground.id()).map(|spot| pose.to_world(spot) - foot) {
            Some(way) if way.length() < SLIP[1] => {
                let way = way.reject_from(footing.normal);
                if way.length() > SLIP[0] { way } else { Vec3::ZERO }
            }
            _ => {
                state.set_spot(Some((ground.id(), pose.to_local(foot))));
                Vec3::ZERO
            }
        }
    }

    /// In the air it keeps its momentum, and the stick adds to that up to its top speed.
    pub(super) fn fly(&self, survey: &Survey, velocity: Vec3, state: &mut WalkerState) -> Stride {
        state.set_spot(None);
        let (level, direction) =
            (velocity.reject_from(self.up), self.wish.normalize_or(Vec3::ZERO));
        let limit = self.settings.air_acceleration * self.dt;
        let gain = direction * clamp(self.wish.length() - level.dot(direction), 0.0, limit);
        // Steering to and fro must not add up to more.
        let later = (level + gain).clamp_length(max(level.length(), self.wish.length()));
        let acceleration = if gain == Vec3::ZERO {
            gain
        } else {
            self.off_slopes(survey, (later - level) / self.dt)
        };
        Stride { velocity, acceleration, shift: Vec3::ZERO }
    }
}
