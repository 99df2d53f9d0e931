//! Sweeps the move that the step has made, to find the host's surfaces that the step did not know.

use super::SurfaceProbe;
use super::surface_probe::INSET_SHARES;
use super::surfaces::{FoundSurface, SurfaceForm};
use crate::geometry::Shape;
use crate::math::{Position, Vec3, WorldPose, max, min};
use crate::world::SLOP;

/// The swept shape is this much smaller than the body on each side, in metres, so that it slides freely along what
/// the step rests the body on. A surface that the body goes into by less is found in the next move.
const SKIN: f32 = 2.0 * SLOP;
/// While the shape starts inside something, it is made smaller by this factor more.
const INSET_GROWTH: f32 = 3.0;

/// How far one body's move has been shown to be clear.
#[derive(Clone, Copy)]
pub(super) struct MoveCheck {
    /// Where the body met the last surface that was found, or else its start. Each is in a clear line from the one
    /// before, so whatever the step does, the body never ends up beyond a wall.
    pub(super) waypoint: Position,
    has_groped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    /// The move stands.
    Clear,
    /// The step must run again, with a surface that it lacked.
    Surface,
    /// The way is blocked, and there is no more to learn.
    Stuck,
}

impl MoveCheck {
    pub(super) const fn new(start: Position) -> Self {
        Self { waypoint: start, has_groped: false }
    }

    /// Checks the move of a tick of `dt` seconds from the pose of `start` to `end`.
    pub(super) fn check(&mut self, start: &SurfaceProbe<'_>, end: WorldPose, dt: f32) -> Finding {
        let mut end = start.at(end);
        let mut depth = 0.0;
        // The host's platforms stand where the tick found them, so one that sinks would seem to be in the way.
        for felt in start.found.borrow().in_the_way() {
            end.pose.position += felt.hit.normal * max(-felt.rise(dt), 0.0);
            let gaps = [start, &end].map(|it| felt.gap(&it.solid, it.pose.position));
            depth = max(
                depth,
                if felt.form == SurfaceForm::Spot { 0.0 } else { -min(gaps[0], gaps[1]) },
            );
        }
        let halves = start.half_axes().into_iter().zip(end.half_axes());
        let swing: f32 = halves.map(|(before, after)| before.distance(after)).sum();
        let finding = self.follow(start, &end, SKIN + depth, swing);
        if finding != Finding::Clear || swing <= 0.5 * SKIN {
            return finding;
        }
        // A sweep does not turn, so it misses what only the turn has run into.
        let shape = end.shape.shrunk(min(SKIN + depth, deepest_inset(start)));
        let hit = end.scenery.ask_sweep(&shape, end.pose, Vec3::ZERO, end.mask);
        if hit.is_some_and(|hit| hit.is_overlap()) && end.grope() {
            Finding::Surface
        } else {
            finding
        }
    }

    /// Sweeps a shape that is inside the body at both ends of its move, by `skin` at least.
    fn follow(
        &mut self,
        start: &SurfaceProbe<'_>,
        end: &SurfaceProbe<'_>,
        skin: f32,
        swing: f32,
    ) -> Finding {
        let (from, path) =
            (WorldPose { position: self.waypoint, ..end.pose }, end.pose.position - self.waypoint);
        let (deepest, inner_radius) = (deepest_inset(start), start.solid.inner_radius());
        let mut inset = min(skin, deepest);
        loop {
            let shape = match inset + swing <= deepest {
                true => start.shape.shrunk(inset + swing),
                false => Shape::Sphere { radius: inner_radius - inset },
            };
            let Some(hit) = start.scenery.ask_sweep(&shape, from, path, start.mask) else {
                return Finding::Clear;
            };
            if hit.is_overlap() {
                if !core::mem::replace(&mut self.has_groped, true) && start.grope() {
                    return Finding::Surface;
                }
            } else if self.run_into(start, &end.at(from), path, hit) {
                return Finding::Surface;
            }
            if inset >= deepest {
                return Finding::Stuck;
            }
            inset = min(inset * INSET_GROWTH, deepest);
        }
    }

    /// Notes a surface on the `path` from the waypoint. Returns whether the step lacked it.
    fn run_into(
        &mut self,
        start: &SurfaceProbe<'_>,
        from: &SurfaceProbe<'_>,
        path: Vec3,
        hit: crate::geometry::SurfaceHit,
    ) -> bool {
        let (direction, travelled) = (path.normalize_or(Vec3::Y), hit.distance);
        let (hit, form) = start.examine(hit);
        let felt = FoundSurface { hit, form, is_in_the_way: true };
        // Where the whole body touches, a little before the smaller shape did.
        let (gap, closing) = (felt.gap(&from.solid, self.waypoint), -direction.dot(hit.normal));
        let travel = if gap > 0.0 && closing > 0.0 { min(gap / closing, travelled) } else { 0.0 };
        let touching =
            from.at(WorldPose { position: self.waypoint + direction * travel, ..from.pose });

        // A plane that was met after a bounce may cut across the way that led there.
        let cuts_start = self.waypoint != start.pose.position
            && felt.gap(&start.solid, start.pose.position) < min(gap, 0.0) - SKIN;
        let is_new = match cuts_start {
            true => start.found.borrow_mut().add(FoundSurface { form: SurfaceForm::Spot, ..felt }),
            false => touching.keep(hit, form, true),
        };
        if is_new {
            self.waypoint = touching.pose.position;
        }
        is_new
    }
}

fn deepest_inset(surface_probe: &SurfaceProbe<'_>) -> f32 {
    INSET_SHARES[1] * surface_probe.solid.inner_radius()
}
