//! Which zones a body is in, and what they do to it.
//!
//! During a step, the zones that a body has entered follow its older ones in its state.

use super::context::Step;
use super::moves::{Flags, Move};
use crate::geometry::{Region, Zone, ZoneEffect};
use crate::math::{Pose, Vec3, exp};
use crate::world::Body;
use crate::world::event_log::{LogWriter, Topic};
use crate::world::tolerance::MAX_ZONES;

/// In the order of their pieces.
type Zones = heapless::Vec<(u32, ZoneEffect), MAX_ZONES>;

/// Enters the zones on the body's move up to `time`, which it is about to make.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn cross(body: &mut Body, planned: &mut Move, time: f32, step: &Step<'_>) {
    if step.level.has_zones() && time > planned.time {
        let displacement = planned.displacement_until(time).packed();
        for (piece, effect) in met(body, planned, displacement, step) {
            enter(body, planned, piece, effect);
        }
    }
}

/// Reports the zones of a body that has not moved.
#[inline]
pub(super) fn stay(body: &Body, log: &mut LogWriter<'_>) {
    body.zones().iter().for_each(|&piece| log.note(body.id, Topic::Stayed, piece));
}

/// Reports the zones of a body that has ended its move, and applies their effects.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn conclude(
    body: &mut Body,
    planned: &mut Move,
    log: &mut LogWriter<'_>,
    step: &Step<'_>,
) {
    if step.level.has_zones() || body.state.inside.has_zones() {
        conclude_in_full(body, planned, log, step);
    }
}

fn conclude_in_full(body: &mut Body, planned: &mut Move, log: &mut LogWriter<'_>, step: &Step<'_>) {
    let (inside, mut kept) = (met(body, planned, Vec3::ZERO, step), 1.0);
    for &(piece, effect) in &inside {
        enter(body, planned, piece, effect);
        if let ZoneEffect::Mud(rate) = effect {
            kept *= exp(-rate * step.dt);
        }
    }
    // A mover does not wait for a chunk, and stays in the zones of one that is missing.
    let is_inside = |piece: &u32| {
        inside.iter().any(|(other, _)| other == piece) || step.level.is_piece_missing(*piece)
    };
    let zones = body.zones();
    let older = zones.len() - usize::from(planned.counts.zones);
    for (place, piece) in zones.iter().enumerate() {
        let topic = match (place < older, is_inside(piece)) {
            (true, true) => Topic::Stayed,
            (true, false) => Topic::Left,
            (false, true) => Topic::Entered,
            (false, false) => Topic::Crossed,
        };
        log.note(body.id, topic, *piece);
    }
    body.state.inside.settle_zones(|piece| is_inside(&piece));

    if !body.is_mover() {
        let boost = body.state.pushes.impulse * body.definition.mass.inverse_mass();
        let motion = &mut body.state.motion;
        (motion.velocity, motion.spin) = ((motion.velocity + boost) * kept, motion.spin * kept);
        *motion = motion.tidied();
    }
}

/// A boost waits for the end of the tick in the queued impulse, which the step has by now used up.
fn enter(body: &mut Body, planned: &mut Move, piece: u32, effect: ZoneEffect) {
    if body.zones().contains(&piece) {
        return;
    }
    if body.state.inside.enter_zone(piece) {
        planned.counts.zones += 1;
        if let ZoneEffect::Boost(gain) = effect {
            body.state.pushes.impulse += gain * body.definition.mass.mass();
        }
    } else {
        planned.flags |= Flags::LOST_ZONE;
    }
}

/// The zones that the body touches as it moves, without turning, by `displacement`.
fn met(body: &Body, planned: &mut Move, displacement: Vec3, step: &Step<'_>) -> Zones {
    let (position, pose) = (body.position(), Pose::new(Vec3::ZERO, body.state.motion.rotation));
    let region = Region::along(Vec3::ZERO, displacement, body.bounding_radius());
    let mut zones = Zones::new();
    let visit = &mut |&Zone { convex: zone, effect, piece }: &Zone<'_>| {
        let mut is_met = false;
        body.definition.at(step.parts, pose).near(&zone, (displacement, 0.0), &mut |_, solid| {
            is_met = is_met || zone.meet(solid, displacement, 1.0).is_some();
        });
        if is_met && let Err(extra) = insert_in_order(&mut zones, (piece, effect)) {
            planned.flags |= Flags::LOST_ZONE;
            keep_first(&mut zones, extra, body.zones());
        }
    };
    step.level.zones_overlapping((position, &region), body.layers().collides_with, visit);
    zones
}

/// Gives `zone` back if there is no room.
fn insert_in_order(zones: &mut Zones, zone: (u32, ZoneEffect)) -> Result<(), (u32, ZoneEffect)> {
    zones.insert(zones.partition_point(|&(piece, _)| piece < zone.0), zone)
}

/// Leaves out the last of `zones` and `extra`. Those that the body has `entered` come first, so that
/// it never seems to leave one that it is still in. The rest go by their pieces.
#[cold]
fn keep_first(zones: &mut Zones, extra: (u32, ZoneEffect), entered: &[u32]) {
    let rank = |&(piece, _): &(u32, ZoneEffect)| (!entered.contains(&piece), piece);
    let last = (0..zones.len()).max_by_key(|&place| rank(&zones[place]));
    if let Some(last) = last.filter(|&last| rank(&extra) < rank(&zones[last])) {
        zones.remove(last);
        let _ = insert_in_order(zones, extra);
    }
}
