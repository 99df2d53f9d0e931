//! Which zones a body is in, and what they do to it.

use super::Step;
use super::sorted::insert_sorted;
use crate::geometry::{Convex, Region, Zone, ZoneEffect};
use crate::math::{Pose, Vec3, WorldPose, exp};
use crate::world::tolerance::MAX_ZONES;
use crate::world::{Body, EventKind};

type Zones = heapless::Vec<(u32, ZoneEffect), MAX_ZONES, u8>;

/// Enters the zones on a stretch of the body's path, which it is about to move along.
#[inline]
pub(super) fn cross(body: &mut Body, displacement: Vec3, step: &Step<'_>) {
    if step.level.has_zones() {
        for (piece, effect) in met(body, displacement, step) {
            enter(body, piece, effect);
        }
    }
}

/// Leaves the zones that the body is no longer in at the end of the tick, and applies the effects.
#[inline]
pub(super) fn conclude(body: &mut Body, step: &Step<'_>) {
    if step.level.has_zones() || !body.state.zones.is_empty() {
        conclude_in_full(body, step);
    }
}

fn conclude_in_full(body: &mut Body, step: &Step<'_>) {
    let inside = met(body, Vec3::ZERO, step);
    for piece in body.state.zones.clone() {
        if !inside.iter().any(|&(still, _)| still == piece) {
            body.state.zones.retain(|&other| other != piece);
            body.events.record(None, EventKind::Left(piece));
        } else if !body.events.holds(None, &EventKind::Entered(piece)) {
            body.events.record(None, EventKind::Stayed(piece));
        }
    }
    let mut kept = 1.0;
    for (piece, effect) in inside {
        enter(body, piece, effect);
        if let ZoneEffect::Mud(rate) = effect {
            kept *= exp(-rate * step.dt);
        }
    }
    let boost = body.state.pushes.impulse * body.definition.mass.inverse_mass();
    let motion = &mut body.state.motion;
    (motion.velocity, motion.spin) = ((motion.velocity + boost) * kept, motion.spin * kept);
}

/// A boost waits for the end of the tick in the queued impulse, which the step has by now used up.
fn enter(body: &mut Body, piece: u32, effect: ZoneEffect) {
    let zones = &mut body.state.zones;
    if let Err(place) = zones.binary_search(&piece)
        && zones.insert(place, piece).is_ok()
    {
        body.events.record(None, EventKind::Entered(piece));
        if let ZoneEffect::Boost(gain) = effect {
            let (mass, pushes) = (body.definition.mass.mass(), &mut body.state.pushes);
            pushes.impulse += gain * mass;
        }
    }
}

/// The zones that the body touches as it moves, without turning, by `displacement`.
fn met(body: &Body, displacement: Vec3, step: &Step<'_>) -> Zones {
    let WorldPose { position, rotation } = body.pose();
    let region = Region::along(position.to_vec3(), displacement, body.bounding_radius());
    let mut zones = Zones::new();
    step.level.zones_overlapping(
        &region,
        body.layers().collides_with,
        |&Zone { solid, effect, piece, .. }| {
            let zone = Convex::Solid(solid).seen_from(position);
            let mut solids = body.definition.solids(step.pool, Pose::new(Vec3::ZERO, rotation));
            if solids.any(|solid| zone.meet(&solid, displacement, 1.0).is_some()) {
                insert_sorted(&mut zones, (piece, effect), |a, b| a.0.cmp(&b.0));
            }
        },
    );
    zones
}
