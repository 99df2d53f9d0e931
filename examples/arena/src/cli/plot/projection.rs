//! A view from above, with x to the right and z downward.

use anyhow::Result;
use backspin::geometry::Aabb;
use backspin::math::Vec3;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::style::{Area, INK, RULE, text};
use crate::cli::history::Fix;
use crate::host::stage::Stage;

/// The room left around the paths, in metres.
pub(super) const OVERVIEW_BORDER: f32 = 5.0;

/// One in this many of the highest and lowest positions are leaps and falls, and do not count
/// toward the heights of the action.
pub(super) const HEIGHT_OUTLIER_ODDS: usize = 20;
/// A path keeps a point about this often, in pixels.
const PATH_STEP: i32 = 7;

/// A rectangle of the ground, fitted to an area of the picture.
pub(super) struct Map<'a> {
    pub(super) area: Area<'a>,
    /// Its heights are those of the action.
    pub(super) view: Aabb,
    pixels_per_metre: f32,
}

impl<'a> Map<'a> {
    pub(super) fn showing(area: Area<'a>, bounds: Aabb) -> Self {
        let (width, height) = area.dim_in_pixel();
        let size = bounds.max - bounds.min;
        let pixels_per_metre = (width as f32 / size.x).min(height as f32 / size.z);
        let half = Vec3::new(width as f32, size.y * pixels_per_metre, height as f32)
            / (2.0 * pixels_per_metre);
        let view = Aabb::new(bounds.center() - half, bounds.center() + half);
        Self { area, view, pixels_per_metre }
    }

    pub(super) fn pixel(&self, point: Vec3) -> (i32, i32) {
        let offset = (point - self.view.min) * self.pixels_per_metre;
        (offset.x.round() as i32, offset.z.round() as i32)
    }

    pub(super) fn shows(&self, point: Vec3) -> bool {
        self.view.contains(Vec3 { y: self.view.center().y, ..point })
    }

    /// Draws a line that breaks where the player respawns or leaves the map.
    pub(super) fn draw_path(&self, fixes: &[Fix], style: ShapeStyle) -> Result<()> {
        let is_joined =
            |a: &Fix, b: &Fix| a.body == b.body && self.shows(a.position) && self.shows(b.position);
        for run in fixes.chunk_by(is_joined).filter(|run| run.len() > 1) {
            let mut points: Vec<_> = run.iter().map(|fix| self.pixel(fix.position)).collect();
            let last = points[points.len() - 1];
            points.dedup_by(|a, b| is_within(PATH_STEP, *a, *b));
            points.push(last);
            self.area.draw(&PathElement::new(points, style))?;
        }
        Ok(())
    }

    pub(super) fn draw_dots(
        &self,
        fixes: impl Iterator<Item = Fix>,
        radius: i32,
        style: ShapeStyle,
    ) -> Result<()> {
        let shown = fixes.filter(|fix| self.shows(fix.position));
        let mut dots: Vec<_> = shown.map(|fix| self.pixel(fix.position)).collect();
        dots.dedup_by(|a, b| is_within(2 * radius, *a, *b));
        Ok(dots.iter().try_for_each(|&dot| self.area.draw(&Circle::new(dot, radius, style)))?)
    }

    /// Draws a player at its true size, or large enough to see.
    pub(super) fn draw_player(&self, fix: &Fix, colour: RGBColor) -> Result<()> {
        let radius = ((fix.radius * self.pixels_per_metre) as i32).max(7);
        self.draw_dots([*fix].into_iter(), radius, colour.mix(0.35).filled())?;
        self.draw_dots([*fix].into_iter(), radius, colour.stroke_width(3))
    }

    /// Draws the border, and a scale bar of a round length.
    pub(super) fn draw_frame(&self) -> Result<()> {
        let (width, height) = self.area.dim_in_pixel();
        let (right, bottom) = (width as i32, height as i32);
        self.area.draw(&Rectangle::new([(0, 0), (right, bottom)], RULE.stroke_width(2)))?;
        let most = 160.0 / self.pixels_per_metre;
        let decade = 10_f32.powf(most.log10().floor());
        let metres =
            [5.0, 2.0].map(|n| n * decade).into_iter().find(|&m| m <= most).unwrap_or(decade);
        let (start, y) = (right - 24 - (metres * self.pixels_per_metre) as i32, bottom - 24);
        self.area.draw(&PathElement::new([(start, y), (right - 24, y)], INK.stroke_width(4)))?;
        let label = format!("{metres} m");
        Ok(self.area.draw_text(&label, &text(&INK, HPos::Right), (right - 24, y - 24))?)
    }
}

fn is_within(pixels: i32, a: (i32, i32), b: (i32, i32)) -> bool {
    (a.0 - b.0).pow(2) + (a.1 - b.1).pow(2) < pixels * pixels
}

/// The box around the fixes, grown sideways by `border`.
pub(super) fn bounds<'a>(fixes: impl Iterator<Item = &'a Fix>, border: f32, stage: &Stage) -> Aabb {
    // Whoever has fallen out would drag the view far from the level.
    let level = stage.bounds().map(|level| level.grown(OVERVIEW_BORDER));
    let is_inside = |at: &Vec3| level.is_none_or(|level| level.contains(*at));
    let mut points: Vec<_> = fixes.map(|fix| fix.position).filter(is_inside).collect();
    if points.is_empty() {
        points.push(stage.home());
    }
    points.sort_by(|a, b| a.y.total_cmp(&b.y));
    let outliers = points.len() / HEIGHT_OUTLIER_ODDS;
    let (low, high) = (points[outliers].y, points[points.len() - 1 - outliers].y);
    let corner = |pick: fn(Vec3, Vec3) -> Vec3| points.iter().copied().fold(points[0], pick);
    // A little less than the radius keeps the floor's own edges from counting as walls.
    let reach = Vec3::new(border, 0.9 * stage.player_radius(), border);
    let (min, max) = (Vec3 { y: low, ..corner(Vec3::min) }, Vec3 { y: high, ..corner(Vec3::max) });
    Aabb::new(min - reach, max + reach)
}
