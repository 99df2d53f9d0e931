//! What a solid that is a cylinder or a hull has in place of a box's closed forms.

use core::f32::consts::FRAC_1_SQRT_2;

use super::feature::Feature;
use super::proximity::seam_width;
use super::separating_axis::Preference;
use super::solid::Form;
use super::triangle::Triangle;
use super::{Convex, Polytope, Proximity, Separation, Shape, Solid, gjk};
use crate::math::{Lanes, Pose, Vec3, Vec3A, Vec3x4, max, set_bits, sqrt};

/// A cylinder whose rim rises by less than this, in metres, lies flat on its end.
const LEAST_RIM_RISE: f32 = 1e-4;

impl Solid<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) const fn is_rounded_box(&self) -> bool {
        matches!(self.form, Form::RoundedBox)
    }

    /// The radius of a cylinder, and the vector from its centre to one end.
    #[inline]
    pub(super) fn as_cylinder(&self) -> Option<(f32, Vec3A)> {
        matches!(self.form, Form::Cylinder).then(|| (self.half_extents().x, self.half_axes()[1]))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn in_own_frame(&self, vector: Vec3A) -> Vec3A {
        Vec3A::from_lanes(self.rows().dot(&Vec3x4::spread(vector.lanes())))
    }

    /// A point of its core that is furthest in `direction`, from its centre.
    #[inline]
    pub(crate) fn furthest(&self, direction: Vec3A) -> Vec3A {
        self.frame * self.support(direction)
    }

    /// That point in its own frame.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn support(&self, direction: Vec3A) -> Vec3A {
        let (local, sizes) = (self.in_own_frame(direction), self.sizes.lanes());
        let corner = || Vec3A::from_lanes(local.lanes().lt(Lanes::ZERO).select(-sizes, sizes));
        match self.form {
            Form::RoundedBox => corner(),
            Form::Cylinder => {
                let rim = Vec3 { y: 0.0, ..local.packed() }.normalize_or(Vec3::X);
                Vec3 { y: corner().packed().y, ..rim * self.half_extents().x }.aligned()
            }
            Form::Hull(hull) => hull.corner(hull.furthest(local).1).aligned() - hull.center(),
        }
    }

    /// The greatest `direction . x` over its core, from its centre. `direction` may have any length.
    #[inline(never)]
    pub(super) fn extent(&self, direction: Vec3A) -> f32 {
        let local = self.in_own_frame(direction);
        let (Vec3 { x, y, z }, sizes) = (local.packed().abs(), self.half_extents());
        match self.form {
            Form::RoundedBox => x * sizes.x + y * sizes.y + z * sizes.z,
            Form::Cylinder => y * sizes.y + sqrt(x * x + z * z) * sizes.x,
            Form::Hull(hull) => hull.furthest(local).0 - local.dot(hull.center()),
        }
    }

    /// Its extents against four directions, and along them.
    #[inline(never)]
    pub(super) fn extents(&self, directions: Vec3x4) -> [[f32; 4]; 2] {
        [-directions, directions].map(|it| it.scatter().map(|it| self.extent(it)))
    }

    /// The normal of the flat face that points most nearly in `direction`, if it has any.
    pub(super) fn face_towards(&self, direction: Vec3) -> Option<Vec3> {
        let normal = match self.form {
            Form::RoundedBox if self.is_round() => return None,
            Form::RoundedBox => self.feature(direction).normal,
            Form::Cylinder => self.axes().y_axis * self.axes().y_axis.dot(direction).signum(),
            Form::Hull(hull) => {
                let face = hull.face_towards(self.in_own_frame(direction.aligned()));
                (self.frame * hull.normal(face).aligned()).packed()
            }
        };
        Some(normal)
    }

    /// A direction in which to look for a gap from this to a `point`. It is cheaper than the nearest.
    pub(super) fn outward_to(&self, point: Vec3A) -> Vec3A {
        let Form::Hull(hull) = self.form else {
            return self.proximity(point.packed(), Vec3::ZERO).normal.aligned();
        };
        self.frame * hull.normal(hull.highest(self.in_own_frame(point - self.middle)).1).aligned()
    }

    /// [`Self::proximity`] of a point that is given in its own frame.
    #[cold]
    pub(super) fn proximity_by_form(&self, local: Vec3) -> Proximity {
        let near = match self.form {
            Form::Hull(hull) => hull_proximity(hull, local),
            _ => cylinder_proximity(self.half_extents(), local),
        };
        Proximity { normal: self.axes() * near.normal, ..near }
    }

    /// Where a `point` of it would touch a plane with this `normal`. Rolling brings each point of a cylinder's side
    /// down to the lowest line, and no further.
    #[inline]
    pub(crate) fn rolled_down(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let axis = self.axes().y_axis;
        match self.as_cylinder() {
            Some((radius, _)) if axis.dot(normal).abs() < FRAC_1_SQRT_2 => {
                let down = -normal.reject_from(axis).normalize_or(normal);
                self.center() + axis * (point - self.center()).dot(axis) + down * radius
            }
            _ => point,
        }
    }

    /// Visits the side that it turns in `direction`, in pieces of up to four corners. The end of a cylinder is an
    /// octagon with a corner at its furthest point, or else towards `focus`.
    pub(super) fn for_each_feature(
        &self,
        (direction, focus): (Vec3, Vec3),
        visit: &mut dyn FnMut(&Feature),
    ) {
        match self.form {
            Form::RoundedBox => visit(&self.feature(direction)),
            Form::Cylinder => self.cylinder_features(direction, focus, visit),
            Form::Hull(hull) => {
                let (face, others) = hull.touching_face(self.in_own_frame(direction.aligned()));
                let (outline, normal) =
                    (hull.outline(face), self.frame * hull.normal(face).aligned());
                let corner = |index: usize| {
                    self.middle + self.frame * (hull.corner(index).aligned() - hull.center())
                };
                in_strips(
                    outline.len(),
                    |place| corner(outline[place].into()),
                    normal.packed(),
                    visit,
                );
                // A rock that tips onto the next face must not land on it unseen.
                for corners in set_bits(others).map(|index| Vec3x4::spread(corner(index).lanes())) {
                    visit(&Feature { corners, len: 1, normal: Vec3::ZERO, radius: 0.0 });
                }
            }
        }
    }

    /// Moves a point of contact to where a push along `normal` goes through a lying cylinder's axis. Anywhere else, it
    /// would trip a cylinder that rolls.
    pub(super) fn abreast(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let across = self.axes().y_axis.cross(normal);
        match self.form {
            Form::Cylinder if across.length() >= FRAC_1_SQRT_2 => {
                point - across * ((point - self.center()).dot(across) / across.dot(across))
            }
            _ => point,
        }
    }

    fn cylinder_features(&self, direction: Vec3, focus: Vec3, visit: &mut dyn FnMut(&Feature)) {
        let (axis, Vec3 { x: radius, y: half_height, .. }) =
            (self.axes().y_axis, self.half_extents());
        let (lean, sideways) = (axis.dot(direction), direction.reject_from(axis));
        if lean.abs() < FRAC_1_SQRT_2 {
            let [a, b] = self.ends().map(|end| end + sideways.normalize_or(direction) * radius);
            let corners = Vec3x4::new([a, b, a, b]);
            return visit(&Feature { corners, len: 2, normal: Vec3::ZERO, radius: 0.0 });
        }
        let is_tilted = sideways.length() * radius > LEAST_RIM_RISE;
        let first = if is_tilted { sideways } else { focus - self.center() }.reject_from(axis);
        let normal = if lean < 0.0 { -axis } else { axis };
        let u = first.normalize_or(self.axes().x_axis).reject_from(axis) * radius;
        let (v, middle) = (normal.cross(u), self.center() + normal * half_height);
        let half = [u, (u + v) * FRAC_1_SQRT_2, v, (v - u) * FRAC_1_SQRT_2];
        let corner = |place: usize| middle + if place < 4 { half[place] } else { -half[place - 4] };
        in_strips(8, |place| corner(place).aligned(), normal, visit);
    }
}

/// Cuts a convex polygon of `len` corners across, into quadrilaterals and at most one triangle.
fn in_strips(
    len: usize,
    corner: impl Fn(usize) -> Vec3A,
    normal: Vec3,
    visit: &mut dyn FnMut(&Feature),
) {
    for first in 0..(len - 1) / 2 {
        let last = len - 1 - first;
        let [a, b, d] = [first, first + 1, last].map(&corner);
        let (corners, len) = if last > first + 2 {
            (Vec3x4::gather([a, b, corner(last - 1), d]), 4)
        } else {
            let [a, b, c] = Triangle::ordered([a, b, d].map(Vec3A::packed));
            (Vec3x4::new([a, b, c, a]), 3)
        };
        visit(&Feature { corners, len, normal, radius: 0.0 });
    }
}

fn cylinder_proximity(sizes: Vec3, local: Vec3) -> Proximity {
    let (across, end) = (Vec3 { y: 0.0, ..local }, if local.y < 0.0 { -Vec3::Y } else { Vec3::Y });
    let (side, radial, axial) =
        (across.normalize_or(Vec3::X), across.length() - sizes.x, local.y.abs() - sizes.y);
    if axial >= radial && radial <= max(seam_width(axial), 0.0) {
        return Proximity { distance: axial, normal: end, is_face: true };
    }
    let from_rim = side * radial + end * max(axial, 0.0);
    let normal = if axial > 0.0 { from_rim.normalize_or(side) } else { side };
    Proximity { distance: from_rim.dot(normal), normal, is_face: false }
}

/// `local` is from the hull's centre.
fn hull_proximity(hull: Polytope<'_>, local: Vec3) -> Proximity {
    let (height, face) = hull.highest(local.aligned());
    let face = Proximity { distance: height, normal: hull.normal(face), is_face: true };
    let overhang = || hull.highest((local - face.normal * height).aligned()).0;
    if height <= 0.0 || overhang() <= 1e-6 * hull.outer_radius() {
        return face;
    }
    let point = Solid::new(&Shape::Sphere { radius: 0.0 }, &Pose::at(local));
    let hull = Convex::Solid(Solid::of_hull(hull, &Pose::at(-hull.center().packed())));
    let preference = Preference { face_bias: 0.0, margin: f32::INFINITY };
    let Some(Separation { near, point: Some(nearest) }) =
        gjk::separation(&hull, &point, preference)
    else {
        return face;
    };
    // From afar, the gap along a face's normal is all but the distance, well beyond that face's edges.
    let (apart, seam) = (local - nearest, seam_width(near.distance));
    match near.distance > 0.01 && apart.reject_from(near.normal).length() > seam {
        true => Proximity { normal: apart.normalize_or(near.normal), is_face: false, ..near },
        false => near,
    }
}
