//! Whether one moving sphere may soon see any part of a moving capsule.
//!
//! Seen along the line between them, all the places where each may be within the look-ahead fit a
//! rectangle. If a straight edge leaves any line between the two rectangles open, it leaves open
//! one that joins like corners. So four rays get round walls and over crests. Further rays, level
//! with the centres, look for doorways that fall between the corners. Last, a finer grid over the
//! target as it now stands looks for windows and slits.

use super::course::Course;
use crate::geometry::{LevelHit, Scenery};
use crate::math::{Position, Vec3, ceil, clamp, max};

/// The rays that look for doorways are at most this far apart, in metres...
const NARROWEST_OPENING: f32 = 1.0;
/// ...unless that takes more than this many steps on each side.
const MAX_STEPS: u32 = 12;
/// The rays that look for slits are at most this far apart on the target, in metres, unless that takes more than
/// so many columns or rows.
const NARROWEST_SLIT: f32 = 0.28;
const MAX_GRID: [f32; 2] = [4.0, 8.0];
/// A centre that is under the ground by at most this share of its reach upward has sunk into it. One that is
/// further below a surface is under a ceiling.
const SUNK_SHARE: f32 = 0.25;
/// A surface whose normal is at least this much along up or down is ground, and has no windows.
const LEAST_GROUND_RISE: f32 = 0.5;
/// A point that is moved against the level stops this far short of it, in metres, so that the next
/// ray starts on the right side despite rounding.
const STANDOFF: f32 = 0.05;
/// A move, and its slide along what stopped it.
const RAYS_PER_MOVE: u32 = 2;
/// The centres and what the target's is in, two looks ahead, one wall, the ground, the centres and a look ahead
/// again, four corners with both ends moved, and the doorways. The search for slits takes any that are left.
pub(super) const MAX_RAYS_PER_TEST: u32 =
    2 + 2 * RAYS_PER_MOVE + 1 + 2 + RAYS_PER_MOVE + 4 * (1 + 2 * RAYS_PER_MOVE) + 2 * MAX_STEPS;

/// Cover that is no part of the level, and may move or go at any time.
pub(crate) trait Doors {
    /// The first hit on one that will still be in the way for `seconds`. As in a level, a ray of no length
    /// has a distance below zero inside one, and hits with the same piece and triangle are on one convex solid.
    fn cast_ray(&self, from: Position, to: Position, seconds: f32) -> Option<LevelHit>;
}

pub(super) struct Sight<'s> {
    pub(super) level: &'s Scenery<'s>,
    pub(super) doors: Option<&'s dyn Doors>,
    /// The present test's look-ahead in seconds, and whether a door has stopped one of its rays.
    pub(super) look_ahead: f32,
    pub(super) has_met_door: bool,
    pub(super) occluders: u32,
    pub(super) up: Vec3,
    pub(super) acceleration: f32,
    /// How many have been cast, and may be.
    pub(super) rays: u32,
    pub(super) ray_budget: u32,
    /// Where the eye may be within each of the last look-aheads. All its tests have the same eye.
    pub(super) eyes: heapless::Vec<(f32, SweptVolume), 2>,
}

/// The places within `margin` of the way from `now` to `ahead`, and `stature` above and below those.
#[derive(Clone, Copy)]
pub(super) struct SweptVolume {
    now: Position,
    ahead: Position,
    margin: f32,
    stature: Vec3,
}

impl SweptVolume {
    /// A point of the way, and the path from there to the corner that lies furthest along two unit vectors.
    fn corner(&self, side: Vec3, height: Vec3) -> (Position, Vec3) {
        let travel = self.ahead - self.now;
        let (base, rest) =
            if travel.dot(side) > 0.0 { (self.ahead, -travel) } else { (self.now, travel) };
        let rise = if self.stature.dot(height) < 0.0 { -self.stature } else { self.stature };
        (base, side * self.margin + height * (self.margin + max(rest.dot(height), 0.0)) + rise)
    }
}

#[derive(Clone, Copy)]
struct Line {
    eye: Position,
    target: Position,
}

impl Line {
    fn lerp(self, to: Self, fraction: f32) -> Self {
        Self { eye: self.eye.lerp(to.eye, fraction), target: self.target.lerp(to.target, fraction) }
    }
}

impl Sight<'_> {
    /// Whether `eye` may see `target` within `seconds`.
    pub(super) fn is_clear(&mut self, eye: &Course, target: &Course, seconds: f32) -> bool {
        (self.look_ahead, self.has_met_door) = (seconds, false);
        self.find_cover(eye, target, seconds).is_none()
    }

    /// `None` as soon as one ray gets through.
    fn find_cover(&mut self, eye: &Course, target: &Course, seconds: f32) -> Option<()> {
        let (mut centres, mut target) =
            (Line { eye: eye.position, target: target.position }, *target);
        let forward = (centres.target - centres.eye).try_normalize()?;
        let mut cover = self.cast(centres.eye, centres.target)?;
        if target.gap_from(cover.point) < 0.0 && self.is_inside(&target, &cover) {
            return None;
        }

        let right = forward.cross(self.up).normalize_or(forward.perpendiculars().0);
        let above = right.cross(forward);
        let mut ends = [self.foresee_eye(eye, seconds), self.foresee(&target, seconds)];
        if self.is_walled_off(&ends, right, above) {
            return Some(());
        }
        if let Some(surface) = self.ground_above(&target) {
            (target.position, centres.target) = (surface, surface);
            (cover, ends[1]) = (self.cast(centres.eye, surface)?, self.foresee(&target, seconds));
        }
        let mut has_wall = self.is_wall(&cover);
        // The upper lines are the likelier to get through.
        let mut top_on = |side| {
            let top = self.corner_line(&ends, side, above);
            Some((side, top, self.cast(top.eye, top.target)?))
        };
        let (tops, mut flanks) = ([top_on(right)?, top_on(-right)?], [None; 2]);
        for (flank, (side, top, top_cover)) in flanks.iter_mut().zip(tops) {
            let bottom = self.corner_line(&ends, side, -above);
            let bottom_cover = self.cast(bottom.eye, bottom.target)?;
            // One solid or triangle is convex, so it has no opening between the rays that it stops.
            if !(is_same_collider(&cover, &top_cover) && is_same_collider(&cover, &bottom_cover)) {
                *flank = Some(top.lerp(bottom, 0.5));
            }
            has_wall |= self.is_wall(&top_cover) || self.is_wall(&bottom_cover);
        }
        flanks
            .into_iter()
            .flatten()
            .try_for_each(|flank| self.find_cover_between(centres, flank))?;
        if has_wall && flanks.iter().any(Option::is_some) {
            self.find_cover_all_over(centres.eye, &target, [right, above])?;
        }
        Some(())
    }

    /// Whether the target's centre is inside the solid that a ray has hit, so that it sticks out of that.
    fn is_inside(&mut self, target: &Course, hit: &LevelHit) -> bool {
        let around = self.cast(target.position, target.position);
        hit.distance > 0.0
            && around.is_some_and(|it| it.distance < 0.0 && is_same_collider(&it, hit))
    }

    /// A point just above the ground, if the target's centre has sunk into that.
    fn ground_above(&mut self, target: &Course) -> Option<Position> {
        let above = target.position + self.up * (SUNK_SHARE * target.bounding_radius());
        let hit = (above != target.position).then(|| self.cast(above, target.position))??;
        (hit.distance > 0.0 && !self.is_wall(&hit)).then(|| stop_short(above, &hit))
    }

    fn is_wall(&self, hit: &LevelHit) -> bool {
        hit.normal.dot(self.up).abs() < LEAST_GROUND_RISE
    }

    /// Tries a grid over the target, from its top down, which two unit vectors span as `eye` sees it.
    fn find_cover_all_over(
        &mut self,
        eye: Position,
        target: &Course,
        [right, above]: [Vec3; 2],
    ) -> Option<()> {
        let [across, upward] =
            [right * target.radius, above * target.radius + self.up * target.half_height];
        let count = |half: Vec3, most| clamp(ceil(2.0 * half.length() / NARROWEST_SLIT), 1.0, most);
        let (columns, rows) = (count(across, MAX_GRID[0]), count(upward, MAX_GRID[1]));
        let shares =
            |count: f32| (0..count as u32).map(move |it| 1.0 - (2 * it + 1) as f32 / count);
        for (x, y) in shares(rows).flat_map(|y| shares(columns).map(move |x| (x, y))) {
            if self.ray_budget - self.rays < 2 {
                break;
            }
            // A point on the far side of a wall from the centre is no part of the target.
            let point = target.position + across * x + upward * y;
            self.cast(eye, point).or_else(|| self.cast(target.position, point))?;
        }
        Some(())
    }

    /// Whether one wall stops all four lines between the corners, even if nothing holds those back. It is
    /// the usual cover, and takes a tenth of the rays.
    fn is_walled_off(&mut self, ends: &[SweptVolume; 2], right: Vec3, above: Vec3) -> bool {
        let line = |(side, height)| {
            let corner = |(base, path): (Position, Vec3)| (base + path).limited();
            [corner(ends[0].corner(side, height)), corner(ends[1].corner(side, height))]
        };
        let lines = [(right, above), (-right, above), (right, -above), (-right, -above)].map(line);
        self.rays += 1;
        self.level.has_box_across(&lines, self.occluders)
    }

    fn find_cover_between(&mut self, centres: Line, flank: Line) -> Option<()> {
        let width = max(flank.eye.distance(centres.eye), flank.target.distance(centres.target));
        let steps = clamp(ceil(width / NARROWEST_OPENING), 1.0, MAX_STEPS as f32);
        (1..steps as u32).try_for_each(|step| {
            let line = centres.lerp(flank, step as f32 / steps);
            self.cast(line.eye, line.target).map(|_| ())
        })
    }

    fn foresee_eye(&mut self, eye: &Course, seconds: f32) -> SweptVolume {
        let known = self.eyes.iter().find(|it| it.0 == seconds).map(|it| it.1);
        known.unwrap_or_else(|| {
            let found = self.foresee(eye, seconds);
            let _ = self.eyes.push((seconds, found));
            found
        })
    }

    fn foresee(&mut self, course: &Course, seconds: f32) -> SweptVolume {
        let ahead = self.moved(course.position, course.velocity * seconds);
        let margin = course.radius + 0.5 * self.acceleration * seconds * seconds;
        SweptVolume { now: course.position, ahead, margin, stature: self.up * course.half_height }
    }

    /// The line between the corners of both `ends` that lie furthest along two unit vectors.
    fn corner_line(&mut self, ends: &[SweptVolume; 2], side: Vec3, height: Vec3) -> Line {
        let [eye, target] = ends.each_ref().map(|end| {
            let (base, path) = end.corner(side, height);
            self.moved(base, path)
        });
        Line { eye, target }
    }

    /// Where a point gets to that moves by `path` and slides along the first surface in its way.
    /// Without this, to run at a wall would be to see through it.
    fn moved(&mut self, from: Position, path: Vec3) -> Position {
        if path.length_squared() < STANDOFF * STANDOFF {
            return from;
        }
        let Some(hit) = self.cast(from, from + path) else { return from + path };
        let stop = stop_short(from, &hit);
        let slide = (from + path - stop).reject_from(hit.normal);
        self.cast(stop, stop + slide).map_or(stop + slide, |hit| stop_short(stop, &hit))
    }

    fn cast(&mut self, from: Position, to: Position) -> Option<LevelHit> {
        self.rays += 1;
        let [from, to] = [from, to].map(Position::limited);
        let wall = self.level.cast_ray(from, to, self.occluders);
        let Some(doors) = self.doors else { return wall };
        let door = doors.cast_ray(from, to, self.look_ahead);
        let door = door.filter(|door| wall.is_none_or(|wall| door.distance < wall.distance));
        self.has_met_door |= door.is_some();
        door.or(wall)
    }
}

/// A point just before `hit` on the way from `from`, or just off the surface if `from` is on it.
fn stop_short(from: Position, hit: &LevelHit) -> Position {
    if hit.distance > 0.0 {
        from.lerp(hit.point, max(1.0 - STANDOFF / hit.distance, 0.0))
    } else {
        hit.point + hit.normal * STANDOFF
    }
}

fn is_same_collider(a: &LevelHit, b: &LevelHit) -> bool {
    a.piece.is_some() && (a.piece, a.triangle) == (b.piece, b.triangle)
}
