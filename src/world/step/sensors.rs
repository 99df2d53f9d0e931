//! Which bodies enter and leave which sensors.
//!
//! A sensor and a visitor are swept against each other over every stretch in which neither changes course:
//! up to each impact of either, and then to the end of the tick. Nothing here changes a move.
//!
//! A visitor depends on a sensor in every tick that it is inside, since its state lists that. The sensor
//! depends on the visitor only in the ticks that it comes or goes.

use super::context::Step;
use super::island::Cause;
use super::moves::{Flags, Move};
use super::scene::Scene;
use crate::geometry::{Convex, Region, Solid, Sweep, TimeOfImpact};
use crate::math::{Pose, Vec3, Vec3A, max, min};
use crate::world::Body;
use crate::world::broad_phase::Bounds;
use crate::world::event_log::{LogWriter, Topic};
use crate::world::tolerance::SLOP;

/// Gives the broad phase the sensors, and forgets any that the world no longer has.
#[cold]
pub(super) fn begin(scene: &mut Scene<'_, '_>, step: &Step<'_>) {
    scene.has_sensors = scene.bodies.iter().any(Body::has_to_do_with_sensors);
    for slot in 0..scene.bodies.len() {
        let (inside, order) = (&mut scene.bodies[slot].state.inside, scene.order);
        if inside.has_sensors() {
            inside.settle_sensors(|sensor, _| order.slot_of(sensor).is_some());
        }
        cover(scene, slot, step);
    }
}

/// Makes a body's box in the broad phase hold its sensor parts too, for the rest of its move.
pub(super) fn cover(scene: &mut Scene<'_, '_>, slot: usize, step: &Step<'_>) {
    let (body, planned) = (&scene.bodies[slot], &scene.moves[slot]);
    if body.definition.span.sensors() > 0 && !body.is_out_of_bounds() {
        // The origin swings about the centre of mass.
        let angle = min(planned.mean.spin.length() * (step.dt - planned.time), 2.0);
        let reach = sensing_radius(body, step) + angle * body.definition.mass.center().length();
        let path = planned.displacement_until(step.dt);
        let bounds = Bounds::of_move(body.position(), path, Vec3A::splat(reach + SLOP));
        scene.broad_phase.extend(slot, &bounds);
    }
}

/// Sweeps a body's move up to `time`, which it is about to make, both as a sensor and as a visitor.
#[cold]
pub(super) fn cross(scene: &mut Scene<'_, '_>, slot: usize, time: f32, step: &Step<'_>) {
    let Scene { bodies, moves, broad_phase, links, .. } = scene;
    broad_phase.overlapping(&broad_phase.get(slot), |other| {
        for [sensor, visitor] in [[slot, other], [other, slot]] {
            let id = bodies[sensor].id;
            if can_sense(&bodies[sensor], &bodies[visitor])
                && !bodies[visitor].state.inside.sensors().contains(&id.0)
                && meet([sensor, visitor].map(|it| (&bodies[it], &moves[it])), time, step)
            {
                links.note_effect(&bodies[visitor], Cause::Body(id));
                let has_room = bodies[visitor].state.inside.enter_sensor(id);
                moves[visitor].flags |= Flags::LOST_SENSOR.when(!has_room);
            }
        }
    });
}

/// Sweeps what is left of every move.
#[cold]
pub(super) fn cross_all(scene: &mut Scene<'_, '_>, step: &Step<'_>) {
    for slot in 0..scene.bodies.len() {
        if scene.bodies[slot].senses() {
            cross(scene, slot, step.dt, step);
        }
    }
}

/// Reports who has come and gone, once the moves have ended.
#[cold]
pub(super) fn conclude(scene: &mut Scene<'_, '_>, log: &mut LogWriter<'_>, step: &Step<'_>) {
    let Scene { bodies, order, links, .. } = scene;
    for slot in 0..bodies.len() {
        let visitor = &bodies[slot];
        if !visitor.state.inside.has_sensors() {
            continue;
        }
        let mut inside = visitor.state.inside;
        inside.settle_sensors(|id, is_new| {
            let Some(sensor) = order.slot_of(id).map(|it| &bodies[it]) else { return false };
            let stays = sensor.is_waiting()
                || visitor.is_waiting()
                || (can_sense(sensor, visitor) && is_within(sensor, visitor, step));
            let topic = match (is_new, stays) {
                (true, true) => Topic::BodyEntered,
                (true, false) => Topic::BodyCrossed,
                (false, false) => Topic::BodyLeft,
                (false, true) => {
                    links.note_effect(visitor, Cause::Body(id));
                    return true;
                }
            };
            links.note(sensor, visitor);
            log.note(id, topic, visitor.id.0);
            stays
        });
        bodies[slot].state.inside = inside;
    }
}

/// A mover enters no sensor, since nothing may affect its state.
fn can_sense(sensor: &Body, visitor: &Body) -> bool {
    sensor.senses()
        && sensor.id != visitor.id
        && !(visitor.is_sensor() || visitor.is_mover())
        && !(sensor.is_out_of_bounds() || visitor.is_out_of_bounds())
        && sensor.layers().interacts_with(visitor.layers())
}

/// How far a body and its sensor parts reach from its origin.
fn sensing_radius(body: &Body, step: &Step<'_>) -> f32 {
    let parts = body.definition.sensor_parts(step.parts, Pose::IDENTITY);
    parts.fold(body.bounding_radius(), |most, it| {
        max(it.center().length() + it.outer_radius(), most)
    })
}

/// Whether a sensor meets a visitor between the later of their clocks and `time`.
fn meet(sides: [(&Body, &Move); 2], time: f32, step: &Step<'_>) -> bool {
    let [(sensor, our_move), (visitor, their_move)] = sides;
    let start = max(our_move.time, their_move.time);
    if start > time {
        return false;
    }
    let moment = (start, visitor.position());
    let poses = sides.map(|(body, planned)| planned.pose_at(body, moment));
    let [ours, theirs] = sides.map(|(body, planned)| planned.sweep_from(body, moment, step).1);
    let (ours, theirs) =
        (Sweep { path: ours.path - theirs.path, ..ours }, Sweep { path: Vec3A::ZERO, ..theirs });
    let swing = |sweep: &Sweep, pose: &Pose, radius: f32| {
        sweep.turn.length() * (radius + (sweep.pivot - pose.position.aligned()).length())
    };
    let spread = swing(&ours, &poses[0], sensing_radius(sensor, step))
        + swing(&theirs, &poses[1], visitor.bounding_radius());
    let limit = if time < step.dt { (time - start) / (step.dt - start) } else { 1.0 };

    let near = (ours.path.packed(), spread + SLOP);
    any_pair([(sensor, poses[0]), (visitor, poses[1])], near, step, |shape, part| {
        let query =
            TimeOfImpact { solid: (shape, &ours), obstacle: (&Convex::Solid(*part), &theirs) };
        // The query also gives a fraction where it could not decide.
        let is_true = |at: f32| gap(&ours.carry(shape, at), &theirs.carry(part, at)) <= SLOP;
        gap(shape, part) <= 0.0
            || query
                .first_hit(limit, (0.0, 0.0), |_| (-0.5 * SLOP, 0.5 * SLOP))
                .is_some_and(is_true)
    })
}

/// A body enters when it touches, and leaves only when it is the slop away. So one that rests on the
/// boundary does not come and go with rounding.
fn is_within(sensor: &Body, visitor: &Body, step: &Step<'_>) -> bool {
    let sides = [sensor, visitor].map(|body| (body, body.pose().relative_to(visitor.position())));
    any_pair(sides, (Vec3::ZERO, SLOP), step, |shape, part| gap(shape, part) <= SLOP)
}

/// Whether `holds` for some shape of a sensor and some part of a visitor. It is only asked of those that may
/// come within `margin`, as the sensor moves by `path`.
fn any_pair(
    [(sensor, our_pose), (visitor, their_pose)]: [(&Body, Pose); 2],
    (path, margin): (Vec3, f32),
    step: &Step<'_>,
    holds: impl Fn(&Solid<'_>, &Solid<'_>) -> bool,
) -> bool {
    let (parts, mut is_found) = (visitor.definition.at(step.parts, their_pose), false);
    let mut try_shape = |shape: &Solid<'_>| {
        if !is_found {
            let swept = Region::along(shape.center(), path, shape.outer_radius() + margin);
            parts.along(&swept, |_, part| is_found = is_found || holds(shape, part));
        }
    };
    if sensor.is_sensor() {
        sensor.definition.at(step.parts, our_pose).near_body(
            &parts,
            (path, margin),
            &mut try_shape,
        );
    }
    sensor.definition.sensor_parts(step.parts, our_pose).for_each(|shape| try_shape(&shape));
    is_found
}

fn gap(shape: &Solid<'_>, part: &Solid<'_>) -> f32 {
    Convex::Solid(*part).separation(shape, 0.0).near.distance
}
