//! Keeps a walker from pressing into walls, and from being carried up slopes that are too steep for it.

use super::Walker;
use crate::control::ground::{Footing, LEAST_SUPPORT, Stance, Surface, Survey, TOUCH};
use crate::math::{Vec3, max};

/// A way along one wall is closed if it leads into another by more than this sine (1 degree).
const CLOSING_SINE: f32 = 0.017;

impl Walker<'_, '_, '_> {
    /// The surfaces of the level and of movers that are in its way, each with its level normal.
    fn walls<'v>(
        &self,
        survey: &'v Survey,
        stance: Stance,
    ) -> impl Iterator<Item = (&'v Surface, Vec3)> + Clone {
        let (up, is_stepping) = (self.up, matches!(stance, Stance::Stepping(_)));
        survey.steep.iter().filter_map(move |wall| {
            let is_kerb = is_stepping && wall.normal.dot(up) >= LEAST_SUPPORT;
            // The normal of an internal edge leans, and would make a corner of a flat wall.
            let is_seam =
                || survey.steep.iter().chain(&survey.floor).any(|other| other.covers(wall));
            let outward = wall.normal.reject_from(up);
            (wall.is_fixed && !is_kerb && outward.length() > LEAST_SUPPORT && !is_seam())
                .then_some((wall, outward))
        })
    }

    /// What is left of a level `wish` beside the walls that it touches. In a corner that is nothing.
    pub(super) fn along_walls(&self, survey: &Survey, footing: &Footing, wish: Vec3) -> Vec3 {
        if wish == Vec3::ZERO {
            return wish;
        }
        let touched = self.walls(survey, footing.stance).filter(|it| it.0.gap <= 0.1 * TOUCH);
        let touched = touched.map(|(_, outward)| outward.normalize_or(outward));
        let is_open =
            |way: &Vec3| touched.clone().all(|it| way.dot(it) >= -CLOSING_SINE * way.length());
        let slides =
            touched.clone().filter(|it| wish.dot(*it) < 0.0).map(|it| wish.reject_from(it));
        slides.chain([wish]).find(is_open).unwrap_or(Vec3::ZERO)
    }

    /// A `level` velocity, cut so that it stops short of any slope that would turn it upward.
    pub(super) fn short_of_slopes(
        &self,
        survey: &Survey,
        footing: &Footing,
        mut level: Vec3,
    ) -> Vec3 {
        for (wall, outward) in self
            .walls(survey, footing.stance)
            .filter(|it| it.0.normal.dot(self.up) >= LEAST_SUPPORT)
        {
            let theirs = self.motion_of(wall).0 - footing.velocity;
            let excess = (theirs - level).dot(outward) - max(wall.gap, 0.0) / self.dt;
            level += outward * (max(excess, 0.0) / outward.length_squared());
        }
        level
    }

    /// A level `push` in the air, without what would hold it up on a steep face.
    pub(super) fn off_slopes(&self, survey: &Survey, push: Vec3) -> Vec3 {
        let leans =
            |it: &Surface| it.is_face && it.gap <= TOUCH && it.normal.dot(self.up) >= LEAST_SUPPORT;
        self.walls(survey, Stance::Airborne).filter(|it| leans(it.0)).fold(
            push,
            |push, (_, outward)| {
                push + outward * (max(-push.dot(outward), 0.0) / outward.length_squared())
            },
        )
    }
}
