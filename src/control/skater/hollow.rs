//! Ground that rises on both sides of the foot, such as a gutter.
//!
//! Squaring up to one side of a hollow swings the foot further up that side, where it is steeper
//! still, until the skater lies across it. So across a hollow the skater stands upright.

use super::rider::{CONTACT, Rider};
use super::survey::Surface;
use crate::geometry::Convex;
use crate::math::{Vec3, max, min, sqrt};

/// A face that slopes by less than this sine is level, and is no side of a hollow.
const LEAST_SLOPE: f32 = 1e-3;
/// Faces count if they are within this many radii of the foot.
const REACH_RADII: f32 = 0.5;
/// Ground that bends by this sine (17 degrees) each way within that reach has a radius of less than
/// the skater's height. It is a hollow even where its far side is out of reach.
const TIGHT_BEND: f32 = 0.29;
/// The foot rests on faces that are this near, in metres.
const RESTING_GAP: f32 = 2.0 * CONTACT;

/// How the faces around the foot slope, along the blades and across them.
pub(super) struct Hollow {
    up: Vec3,
    profiles: [Profile; 2],
}

/// The faces along one level axis. A face's slope is the part of its normal on that axis.
struct Profile {
    axis: Vec3,
    /// The least and the greatest slope of the faces within reach.
    near: [f32; 2],
    /// The same for those of them that are within the slope limit.
    ground: [f32; 2],
    /// The same for those that the foot rests on.
    resting: [f32; 2],
}

impl Hollow {
    #[inline]
    pub(super) fn new(rider: &Rider<'_, '_, '_>) -> Self {
        let (up, along, empty) = (rider.up, rider.blades(rider.up), [1.0, -1.0]);
        let profile = |axis| Profile { axis, near: empty, ground: empty, resting: empty };
        Self { up, profiles: [profile(along), profile(up.cross(along))] }
    }

    /// Takes in the face of `convex` that `surface` lies on.
    #[inline]
    pub(super) fn add(&mut self, rider: &Rider<'_, '_, '_>, convex: &Convex, surface: &Surface) {
        if surface.gap > REACH_RADII * rider.radius {
            return;
        }
        let Some(normal) = face_normal(convex, surface) else { return };
        // The far side of a crest slopes away too, but its plane cuts through the foot.
        let is_concave = surface.is_face || -surface.point.dot(normal) >= rider.radius - CONTACT;
        let is_ground = rider.can_stand_on(normal);
        if !is_concave || !(is_ground || (surface.is_fixed && normal.dot(self.up) > 0.0)) {
            return;
        }
        let is_rested_on = is_ground && surface.is_face && surface.gap <= RESTING_GAP;
        for profile in &mut self.profiles {
            let slope = normal.dot(profile.axis);
            let widened = |[least, most]: [f32; 2]| [min(least, slope), max(most, slope)];
            profile.near = widened(profile.near);
            if is_ground {
                profile.ground = widened(profile.ground);
            }
            if is_rested_on {
                profile.resting = widened(profile.resting);
            }
        }
    }

    /// The direction to stand in, on ground with this normal.
    pub(super) fn upright(&self, ground: Vec3) -> Vec3 {
        let is_hollow = |it: &&Profile| it.is_valley() || it.bends_tightly(ground.dot(it.axis));
        self.profiles.iter().filter(is_hollow).fold(ground, Profile::level)
    }

    /// The part of `gravity` that would slide the foot, on ground with this normal. At the bottom of
    /// a hollow, its two sides bear all that is across it.
    pub(super) fn pull(&self, gravity: Vec3, ground: Vec3) -> Vec3 {
        let bearing = self.profiles.iter().filter(|it| it.is_at_bottom());
        gravity.reject_from(bearing.fold(ground, Profile::level))
    }
}

impl Profile {
    /// `normal` without its lean along this axis.
    fn level(normal: Vec3, profile: &Self) -> Vec3 {
        normal.reject_from(profile.axis).normalize_or(normal)
    }

    /// Whether the foot rests on two faces, and is as low as it can get between them.
    fn is_at_bottom(&self) -> bool {
        let [least, most] = self.resting;
        most - least > LEAST_SLOPE && least < LEAST_SLOPE && most > -LEAST_SLOPE
    }

    /// Whether the ground rises both ways.
    fn is_valley(&self) -> bool {
        let [least, most] = self.ground;
        least < -LEAST_SLOPE && most > LEAST_SLOPE
    }

    /// Whether faces within reach turn well away from this slope, on both sides of it.
    fn bends_tightly(&self, slope: f32) -> bool {
        let [least, most] = self.near;
        let cosine = |sine: f32| sqrt(max(1.0 - sine * sine, 0.0));
        // The sine of the difference of two angles.
        let bend = |from: f32, to: f32| to * cosine(from) - from * cosine(to);
        most - least > TIGHT_BEND && min(bend(least, slope), bend(slope, most)) > TIGHT_BEND
    }
}

/// The normal of the face that a surface lies on, or at the edge of.
#[inline]
fn face_normal(convex: &Convex, surface: &Surface) -> Option<Vec3> {
    let facing = |normal: &Vec3| normal.dot(surface.normal);
    let normal = match convex {
        _ if surface.is_face => surface.normal,
        Convex::Triangle(triangle) if !triangle.is_sliver() => triangle.normal(),
        Convex::Solid(solid) if convex.rounding() == 0.0 => {
            let axes = [solid.axes.x_axis, solid.axes.y_axis, solid.axes.z_axis];
            axes.into_iter().max_by(|a, b| facing(a).abs().total_cmp(&facing(b).abs()))?
        }
        _ => return None,
    };
    Some(if facing(&normal) < 0.0 { -normal } else { normal })
}
