//! Finds the host's surfaces around a body that stands still, with rays and sweeps alone.
//!
//! Engines say little that can be trusted about a sweep that starts in contact. So every sweep here is of a shape
//! that is smaller than the body, and starts clear of what the body rests on.

use core::cell::RefCell;

use super::stand_in;
use super::surfaces::{FoundSurface, SAME_FACE, SurfaceForm, Surfaces};
use crate::dynamics::Motion;
use crate::geometry::{Convex, Scenery, Shape, Solid, SurfaceHit, fan};
use crate::math::{Pose, Position, Vec3, WorldPose, max, min};
use crate::world::definition::BodyClass;
use crate::world::{Body, BodyId, SLOP, Source};

/// A feeling shape is this much smaller than the body on each side, in metres, and at most by the first share of
/// its inner radius. If that starts inside something, it is smaller by the second share.
const INSET: f32 = 0.02;
pub(super) const INSET_SHARES: [f32; 2] = [0.25, 0.75];
/// A surface whose normal has less than this against a sweep is beside the body, not ahead of it.
const GLANCING: f32 = 0.75;
/// A surface is kept track of while it is within this share of the inner radius.
const NEARBY: f32 = 0.4;
/// A ray that tells a face from an edge starts this far above the hit, in metres.
const RAY_HEIGHT: f32 = 0.01;
/// A side of the body lies along a surface if it leans by less than this sine (11 degrees).
const FLUSH: f32 = 0.2;
/// The step is given a face that is this near, in metres. An edge must be within the slop.
const FACE_GAP: f32 = 4.0 * SLOP;
/// A surface holds a body up if its normal has this much along up.
const LEAST_GROUND_RISE: f32 = 0.5;

type Visit<'v> = dyn FnMut(&Convex<'_>, Source) + 'v;

impl Body {
    /// The one shape of a swept body.
    pub(super) fn only_shape(&self) -> Shape {
        self.shape().unwrap_or(Shape::Sphere { radius: self.bounding_radius() })
    }

    /// That shape as it is now turned, about the origin.
    pub(super) fn solid(&self) -> Solid<'static> {
        Solid::new(&self.only_shape(), &Pose::new(Vec3::ZERO, self.pose().rotation))
    }
}

pub(crate) struct SurfaceProbe<'f> {
    pub(super) scenery: &'f Scenery<'f>,
    /// Controllers find more through a shared view.
    pub(super) found: &'f RefCell<Surfaces>,
    pub(super) shape: Shape,
    pub(super) pose: WorldPose,
    /// Its shape about the origin.
    pub(super) solid: Solid<'static>,
    pub(super) mask: u32,
    id: BodyId,
    /// Whether it matters where on a flat side a surface pushes.
    can_tip: bool,
}

impl<'f> SurfaceProbe<'f> {
    pub(super) fn new(scenery: &'f Scenery<'f>, found: &'f RefCell<Surfaces>, body: &Body) -> Self {
        Self {
            scenery,
            found,
            shape: body.only_shape(),
            pose: body.pose(),
            solid: body.solid(),
            mask: body.layers().collides_with,
            id: body.id(),
            can_tip: !matches!(body.definition.class, BodyClass::Ball | BodyClass::Steered),
        }
    }

    /// This, for the same shape at another pose.
    pub(super) fn at(&self, pose: WorldPose) -> Self {
        Self {
            pose,
            solid: Solid::new(&self.shape, &Pose::new(Vec3::ZERO, pose.rotation)),
            ..*self
        }
    }

    /// Finds the ground, and again the surfaces that had these `normals`. The body has come `travel` from those.
    pub(super) fn feel_around(&self, normals: impl Iterator<Item = Vec3>, travel: Vec3, up: Vec3) {
        for normal in normals {
            let reach = NEARBY * self.solid.inner_radius() + max(travel.dot(normal), 0.0);
            if !self.find_face(normal, reach) {
                self.feel(-normal, reach);
            }
        }
        if !self.found.borrow().in_the_way().any(|it| it.hit.normal.dot(up) >= LEAST_GROUND_RISE) {
            self.feel(-up, FACE_GAP);
        }
    }

    /// Returns whether a face with this normal is within `reach`. A ray is quicker than a sweep, and no other
    /// surface beside this one can hide it.
    fn find_face(&self, normal: Vec3, reach: f32) -> bool {
        let from = self.pose.position + self.lowest_of_core(normal) * 0.99;
        let depth = (from - self.pose.position).dot(normal) - self.solid.lowest(normal);
        let hit = self.scenery.ask_ray(from, normal * -(depth + reach), self.mask);
        let face = hit.filter(|hit| !hit.is_overlap() && hit.normal.dot(normal) >= SAME_FACE);
        face.inspect(|&hit| _ = self.keep(hit, SurfaceForm::Face, false)).is_some()
    }

    /// The point of the shape's core that lies furthest against `normal`: the middle of any side that is level.
    fn lowest_of_core(&self, normal: Vec3) -> Vec3 {
        if let Shape::Cylinder { radius, .. } = self.shape {
            let half = self.half_axes()[1];
            let (axis, lean) = (half.normalize_or(normal), half.normalize_or(normal).dot(normal));
            let (along, across) = (half * -lean.signum(), normal.reject_from(axis));
            let along = if lean.abs() < FLUSH { Vec3::ZERO } else { along };
            return if across.length() < FLUSH {
                along
            } else {
                along - across.normalize_or(across) * radius
            };
        }
        let towards = |half: Vec3| match half.normalize_or(normal).dot(normal) {
            lean if lean.abs() < FLUSH => Vec3::ZERO,
            lean => half * -1.0_f32.copysign(lean),
        };
        self.half_axes().into_iter().fold(Vec3::ZERO, |sum, half| sum + towards(half))
    }

    pub(super) fn half_axes(&self) -> [Vec3; 3] {
        self.solid.region(Vec3::ZERO, 0.0).half_axes
    }

    /// Finds the first surface in `direction`, if it is within about `reach` metres of the body. Returns its normal.
    fn feel(&self, direction: Vec3, reach: f32) -> Option<Vec3> {
        let [slight, deep] = INSET_SHARES.map(|share| share * self.solid.inner_radius());
        self.feel_inset(direction, reach, &[min(INSET, slight), deep])
    }

    /// The same, with the body made smaller by the first of these `insets` that leaves it clear.
    fn feel_inset(&self, direction: Vec3, reach: f32, insets: &[f32]) -> Option<Vec3> {
        for &inset in insets {
            let (shape, path) = (self.shape.shrunk(inset), direction * (2.0 * inset + reach));
            match self.scenery.ask_sweep(&shape, self.pose, path, self.mask) {
                Some(hit) if hit.is_overlap() => {}
                Some(hit) => {
                    let (hit, form) = self.examine(hit);
                    self.keep(self.as_seen_from_here(hit, form), form, false);
                    return Some(hit.normal);
                }
                None => break,
            }
        }
        None
    }

    /// Looks all round for what the body overlaps. Returns whether it found something new.
    pub(super) fn grope(&self) -> bool {
        let (radius, [x, y, z]) = (0.5 * self.solid.inner_radius(), self.half_axes());
        let mut has_found = false;
        for way in fan() {
            let rim = self.pose.rotation * way.normalize_or(way) * self.solid.rounding();
            let path = x * way.x + y * way.y + z * way.z + rim;
            let sweep = |radius| {
                self.scenery.ask_sweep(&Shape::Sphere { radius }, self.pose, path, self.mask)
            };
            let mut hits = [radius, 0.1 * radius].into_iter().map_while(sweep);
            let Some((hit, form)) = hits.find(|it| !it.is_overlap()).map(|it| self.examine(it))
            else {
                continue;
            };
            let near = self.solid.proximity(hit.point - self.pose.position, Vec3::ZERO);
            if near.distance <= if form == SurfaceForm::Face { radius } else { 0.0 } {
                has_found |= self.keep(self.as_seen_from_here(hit, form), form, false);
            }
        }
        has_found
    }

    /// Tells a face from an edge. A face gets the plane that a ray finds, which is more exact than a sweep's.
    pub(super) fn examine(&self, hit: SurfaceHit) -> (SurfaceHit, SurfaceForm) {
        // Some engines give a ray that meets an edge exactly its own direction for a normal.
        let (along, across) = hit.normal.perpendiculars();
        let aside = (along * 0.8 + across * 0.6) * (0.3 * SLOP);
        let from = hit.point + aside + hit.normal * RAY_HEIGHT;
        let path = hit.normal * (-2.0 * RAY_HEIGHT);
        match self.scenery.ask_ray(from, path, self.mask) {
            Some(face) if !face.is_overlap() && face.normal.dot(hit.normal) >= SAME_FACE => {
                (face, SurfaceForm::Face)
            }
            _ => (hit, SurfaceForm::Edge),
        }
    }

    /// The normal of an edge depends on where a round shape is.
    fn as_seen_from_here(&self, hit: SurfaceHit, form: SurfaceForm) -> SurfaceHit {
        if form == SurfaceForm::Face || self.solid.rounding() == 0.0 {
            return hit;
        }
        let near = self.solid.proximity(hit.point - self.pose.position, Vec3::ZERO);
        SurfaceHit { normal: -near.normal, ..hit }
    }

    /// Notes a surface. Returns whether the step now has one that it lacked.
    pub(super) fn keep(&self, hit: SurfaceHit, form: SurfaceForm, has_run_into_it: bool) -> bool {
        let mut felt = FoundSurface { hit, form, is_in_the_way: true };
        let gap = felt.gap(&self.solid, self.pose.position);
        felt.is_in_the_way =
            has_run_into_it || gap <= if form == SurfaceForm::Face { FACE_GAP } else { SLOP };
        let is_known = self.found.borrow().in_the_way().any(|old| felt.is_same_as(old));
        if self.can_tip && felt.is_in_the_way && !is_known && !self.bears_all_over(&felt) {
            return self.keep_spots(&felt);
        }
        self.found.borrow_mut().add(felt)
    }

    /// The centres of the pieces into which the body is halved, along each axis that lies along a surface.
    fn pieces(&self, normal: Vec3) -> (Shape, heapless::Vec<Vec3, 4>) {
        let mut centers = heapless::Vec::<Vec3, 4>::from_iter([Vec3::ZERO]);
        let (mut scales, mut halves) = ([1.0; 3], self.half_axes());
        if matches!(self.shape, Shape::Cylinder { .. }) {
            // Its end holds a square, and its side only a line.
            let is_on_end = normal.reject_from(halves[1].normalize_or(normal)).length() < FLUSH;
            let share = if is_on_end { core::f32::consts::FRAC_1_SQRT_2 } else { 0.0 };
            (halves[0], halves[2]) = (halves[0] * share, halves[2] * share);
        }
        for (half, scale) in halves.into_iter().zip(&mut scales) {
            if half.normalize_or(normal).dot(normal).abs() < FLUSH {
                let halves = centers.iter().flat_map(|&it| [it - half * 0.5, it + half * 0.5]);
                (centers, *scale) = (halves.take(4).collect(), 0.5);
            }
        }
        (self.shape.with_core_scaled(scales.into()), centers)
    }

    /// Whether the surface's plane is really there under each corner of the side that faces it.
    fn bears_all_over(&self, felt: &FoundSurface) -> bool {
        let (normal, corners) = (felt.hit.normal, self.pieces(felt.hit.normal).1);
        let is_borne = |&center: &Vec3| {
            let corner = self.pose.position + self.lowest_of_core(normal) + center * 1.9;
            let height = (corner - felt.hit.point).dot(normal);
            let from = corner + normal * (RAY_HEIGHT - height);
            let hit = self.scenery.ask_ray(from, normal * (-2.0 * RAY_HEIGHT), self.mask);
            hit.is_some_and(|hit| {
                !hit.is_overlap() && FoundSurface { hit, ..*felt }.is_same_as(felt)
            })
        };
        corners.len() == 1 || corners.iter().all(is_borne)
    }

    /// Finds a point under each piece of the body, so that it tips where it overhangs and lies still across a gap.
    fn keep_spots(&self, felt: &FoundSurface) -> bool {
        let normal = felt.hit.normal;
        let (piece, centers) = self.pieces(normal);
        let inset =
            min(INSET, INSET_SHARES[0] * Solid::new(&piece, &Pose::IDENTITY).inner_radius());
        let depth = max(-felt.gap(&self.solid, self.pose.position), 0.0);
        let (piece, mut has_found) = (piece.shrunk(inset), false);
        let under = |center: Vec3| {
            let position = self.pose.position + center + normal * depth;
            let path = normal * -(depth + 2.0 * inset + FACE_GAP);
            let hit = self.scenery.ask_sweep(
                &piece,
                WorldPose { position, ..self.pose },
                path,
                self.mask,
            );
            hit.filter(|hit| !hit.is_overlap())
        };
        for hit in centers.into_iter().filter_map(under).chain([felt.hit]) {
            has_found |=
                self.found.borrow_mut().add(FoundSurface { hit, form: SurfaceForm::Spot, ..*felt });
        }
        has_found
    }

    /// Looks for the ground within `reach` along `down`, and visits all that has been found, as seen from `origin`.
    pub(crate) fn survey(
        &self,
        origin: Position,
        (down, reach): (Vec3, f32),
        visit: &mut Visit<'_>,
    ) {
        let has_face = self.find_face(-down, reach);
        // On the way down stairs, the edge behind hides the one below.
        if self.feel(down, reach).is_some_and(|normal| -normal.dot(down) < GLANCING) && !has_face {
            self.feel_inset(down, reach, &[0.5 * self.solid.inner_radius()]);
        }
        let mut ids = stand_in::ids(self.id);
        for felt in &self.found.borrow().0 {
            let stand_in = felt.hit.motion.and_then(|_| ids.next());
            visit(&felt.convex(origin), Source::fixed(stand_in, felt.hit.material));
        }
    }

    /// Visits a speck of the face that is first on the `path` from `origin`, as seen from there, if it stands still.
    pub(crate) fn glimpse(&self, origin: Position, path: Vec3, visit: &mut Visit<'_>) {
        let hit = self.scenery.ask_ray(origin, path, self.mask);
        if let Some(hit) = hit.filter(|hit| !hit.is_overlap() && hit.motion.is_none())
            && let Some(speck) = Convex::speck(hit.point - origin, hit.normal)
        {
            visit(&speck, Source::fixed(None, hit.material));
        }
    }

    /// Visits what a sphere first meets as it goes from `start` along `path`, as seen from `start`.
    /// The body feels for it again once it is near.
    pub(crate) fn look_ahead(
        &self,
        radius: f32,
        (start, path): (Position, Vec3),
        visit: &mut Visit<'_>,
    ) {
        let sphere = Shape::Sphere { radius };
        let hit = self.scenery.ask_sweep(&sphere, WorldPose::at(start), path, self.mask);
        if let Some((hit, form)) = hit.filter(|hit| !hit.is_overlap()).map(|hit| self.examine(hit))
        {
            self.keep(self.as_seen_from_here(hit, form), form, false);
            visit(
                &FoundSurface { hit, form, is_in_the_way: false }.convex(start),
                Source::fixed(None, hit.material),
            );
        }
    }

    /// The motion of the surface that has this stand-in.
    pub(crate) fn motion_of(&self, id: BodyId) -> Option<Motion> {
        let found = self.found.borrow();
        found.moving().zip(stand_in::ids(self.id)).find(|it| it.1 == id)?.0.hit.motion
    }

    pub(crate) const fn scenery(&self) -> &Scenery<'f> {
        self.scenery
    }
}
