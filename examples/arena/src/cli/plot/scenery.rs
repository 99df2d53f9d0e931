//! The level under a map, shaded by height and slope, with roofs taken off.

use std::f32::consts::TAU;

use anyhow::Result;
use backspin::geometry::{Aabb, Layers, Level, Shape, ZoneEffect};
use backspin::math::Vec3;
use plotters::prelude::*;

use super::projection::Map;
use crate::cli::history::Fixture;
use crate::host::Streamer;
use crate::host::stage::Stage;
use crate::{HullProp, Prop, Role};

/// A mesh with more triangles in view is drawn from samples of its height, to bound the file's size.
const MAX_FACETS: usize = 6000;
const SAMPLES_ACROSS: u16 = 80;
const CIRCLE_SIDES: u16 = 32;
/// A face is a wall, drawn as a line, if its normal rises by less than this.
const WALL_RISE: f32 = 0.2;
/// The shade runs from floor to wall over twice the height of the action, and at least this many
/// metres.
const SHADE_HEIGHT: f32 = 5.0;

const FLOOR: [f32; 3] = [242.0, 244.0, 247.0];
const WALL: [f32; 3] = [140.0, 150.0, 166.0];
const FIXTURE: RGBColor = RGBColor(0x47, 0x55, 0x69);
const BUMPER: RGBColor = RGBColor(0xf2, 0xb8, 0xb5);
const BOOST: RGBColor = RGBColor(0xfd, 0xe6, 0x8a);
const CONVEYOR: RGBColor = RGBColor(0xbf, 0xe3, 0xd0);
const MUD: RGBColor = RGBColor(0xd9, 0xc3, 0xa5);

/// A flat, convex piece of the level.
struct Facet {
    outline: Vec<Vec3>,
    /// Never pointing down.
    normal: Vec3,
}

impl Facet {
    fn new(outline: Vec<Vec3>) -> Self {
        let normal = (outline[1] - outline[0]).cross(outline[2] - outline[0]).normalize_or(Vec3::Y);
        Self { outline, normal: if normal.y < 0.0 { -normal } else { normal } }
    }

    fn centre(&self) -> Vec3 {
        self.outline.iter().fold(Vec3::ZERO, |sum, &point| sum + point) / self.outline.len() as f32
    }

    fn is_wall(&self) -> bool {
        self.normal.y < WALL_RISE
    }

    /// The part that is in view. A wall also counts only at the heights of the action.
    fn within(mut self, view: &Aabb) -> Option<Self> {
        let axes = [Vec3::X, Vec3::Z, Vec3::Y];
        for &axis in &axes[..if self.is_wall() { 3 } else { 2 }] {
            self.outline = clipped(&self.outline, |point| (view.max - point).dot(axis));
            self.outline = clipped(&self.outline, |point| (point - view.min).dot(axis));
        }
        (self.outline.len() >= 3).then_some(self)
    }

    fn colour(&self, view: &Aabb) -> RGBColor {
        let range = (2.0 * (view.max.y - view.min.y)).max(SHADE_HEIGHT);
        let height = ((self.centre().y - view.min.y) / range).abs().min(1.0);
        let turned_from_light =
            (self.normal.x + self.normal.z) * 0.25 + (1.0 - self.normal.y) * 0.3;
        let shade = 0.7 * height + turned_from_light;
        let [r, g, b] =
            [0, 1, 2].map(|i| FLOOR[i] + (WALL[i] - FLOOR[i]) * shade.clamp(-0.05, 1.0));
        RGBColor(r as u8, g as u8, b as u8)
    }
}

/// The part of a convex outline where `margin` is not negative.
fn clipped(outline: &[Vec3], margin: impl Fn(Vec3) -> f32) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (start, end) = (margin(from), margin(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

pub(super) fn draw(map: &Map, stage: &Stage, fixtures: &[Fixture]) -> Result<()> {
    let streamer = Streamer::whole(stage)?;
    let level = &streamer.level(stage);
    let mut view = map.view;
    if let Some(hills) = stage.bounds().filter(|_| stage.is_streamed()) {
        // Open country has no roofs to take off, and valleys far below the action.
        (view.min.y, view.max.y) = (hills.min.y, hills.max.y);
    }
    let view = &view;
    let is_roof = |facet: &Facet| {
        let under = facet.centre() - Vec3::Y * stage.player_radius();
        under.y > view.min.y && ground_below(stage, level, under, view).is_some()
    };
    let triangles = stage.triangles.iter().map(|corners| Facet::new(corners.to_vec()));
    let in_view = triangles.filter_map(|facet| facet.within(view));
    let mut facets: Vec<_> = in_view.filter(|facet| facet.is_wall() || !is_roof(facet)).collect();
    if facets.len() > MAX_FACETS || stage.is_streamed() {
        facets = sampled(stage, level, view);
    }
    let seen = |prop: &Prop| tops(prop).into_iter().filter_map(|facet| facet.within(view));
    facets.extend(stage.props.iter().filter(|prop| tint(prop).is_none()).flat_map(seen));
    let seen_of_hull =
        |hull: &HullProp| hull_tops(hull).into_iter().filter_map(|facet| facet.within(view));
    facets.extend(stage.hulls.iter().flat_map(seen_of_hull));

    let order = |facet: &Facet| if facet.is_wall() { f32::MAX } else { facet.centre().y };
    facets.sort_by(|a, b| order(a).total_cmp(&order(b)));
    for facet in facets {
        let points: Vec<_> = facet.outline.iter().map(|&point| map.pixel(point)).collect();
        if facet.is_wall() {
            let [r, g, b] = WALL.map(|channel| channel as u8);
            let ends = [points.iter().min(), points.iter().max()];
            let ends: Vec<_> = ends.into_iter().flatten().copied().collect();
            map.area.draw(&PathElement::new(ends, RGBColor(r, g, b).stroke_width(3)))?;
        } else {
            map.area.draw(&Polygon::new(points, facet.colour(view).filled()))?;
        }
    }

    // A kerb is too low for its shade to show.
    let has_edges = |prop: &&Prop| {
        matches!(prop.shape, Shape::Cuboid { .. } | Shape::Cylinder { .. }) && tint(prop).is_none()
    };
    let edged = stage.props.iter().filter(has_edges).flat_map(seen);
    for facet in edged.chain(stage.hulls.iter().flat_map(seen_of_hull)) {
        let corners = facet.outline.iter().chain(facet.outline.first());
        let points: Vec<_> = corners.map(|&point| map.pixel(point)).collect();
        map.area.draw(&PathElement::new(points, FIXTURE.mix(0.25).stroke_width(1)))?;
    }

    let fill = |facet: Facet, colour: RGBAColor| {
        let points: Vec<_> = facet.outline.iter().map(|&point| map.pixel(point)).collect();
        map.area.draw(&Polygon::new(points, colour.filled()))
    };
    for (prop, colour) in stage.props.iter().filter_map(|prop| Some((prop, tint(prop)?.mix(1.0)))) {
        seen(prop).try_for_each(|facet| fill(facet, colour))?;
    }
    let dark = FIXTURE.mix(0.7);
    let is_in_view = |end: &Vec3| {
        (view.min.x..=view.max.x).contains(&end.x) && (view.min.z..=view.max.z).contains(&end.z)
    };
    for fixture in fixtures {
        match fixture {
            Fixture::Shape(prop) => seen(prop).try_for_each(|facet| fill(facet, dark))?,
            Fixture::Hull(hull) => seen_of_hull(hull).try_for_each(|facet| fill(facet, dark))?,
            Fixture::Joint(ends) if ends.iter().all(is_in_view) => {
                map.area.draw(&PathElement::new(
                    ends.map(|end| map.pixel(end)),
                    dark.stroke_width(2),
                ))?;
            }
            Fixture::Joint(_) => {}
        }
    }
    Ok(())
}

/// The colour of a prop that does more than stand in the way.
fn tint(prop: &Prop) -> Option<RGBColor> {
    match prop.role {
        Role::Solid(_) => None,
        Role::Bumper(..) => Some(BUMPER),
        Role::Conveyor(..) => Some(CONVEYOR),
        Role::Zone(ZoneEffect::Mud(_)) => Some(MUD),
        Role::Zone(_) => Some(BOOST),
    }
}

/// The point and normal of the first surface under `from`, if it is not far below the action.
fn ground_below(stage: &Stage, level: &Level, from: Vec3, view: &Aabb) -> Option<(Vec3, Vec3)> {
    let to = Vec3 { y: view.min.y - SHADE_HEIGHT, ..from };
    let hit = level.cast_ray(stage.origin() + from, stage.origin() + to, Layers::ALL).ok()??;
    Some((hit.point - stage.origin(), hit.normal))
}

/// Square tiles on the ground under the action, or else on the hills above it.
fn sampled(stage: &Stage, level: &Level, view: &Aabb) -> Vec<Facet> {
    let sky = stage.bounds().map_or(view.max.y, |level| level.max.y + 1.0);
    let size = view.max - view.min;
    let side = size.x / f32::from(SAMPLES_ACROSS);
    let tile = |column: u16, row: u16| {
        let middle =
            view.min + Vec3::new(f32::from(column) + 0.5, 0.0, f32::from(row) + 0.5) * side;
        let from_height = |y| ground_below(stage, level, Vec3 { y, ..middle }, view);
        let (point, normal) = from_height(view.max.y).or_else(|| from_height(sky))?;
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        let outline = corners.map(|(x, z)| point + Vec3::new(x, 0.0, z) * side).to_vec();
        Facet { outline, normal: Vec3 { y: normal.y.max(WALL_RISE), ..normal } }.within(view)
    };
    let rows = 0..(size.z / side).ceil() as u16;
    rows.flat_map(|row| (0..SAMPLES_ACROSS).filter_map(move |column| tile(column, row))).collect()
}

/// What is seen of a solid from above.
fn tops(prop: &Prop) -> Vec<Facet> {
    let (radius, half_height) = match prop.shape {
        Shape::Cuboid { half_extents } => return upper_faces(prop, half_extents),
        Shape::Capsule { radius, half_height } | Shape::Cylinder { radius, half_height } => {
            (radius, half_height)
        }
        Shape::Sphere { radius } => (radius, 0.0),
        _ => return Vec::new(),
    };
    let axis = prop.pose.rotation * Vec3::Y;
    // The point that lies furthest along a direction.
    let furthest = |direction: Vec3| {
        let round = match prop.shape {
            Shape::Cylinder { .. } => {
                // Along the axis the whole end is furthest, and rounding must not pick its rim.
                let across = direction.reject_from(axis);
                across / across.length().max(1e-3)
            }
            _ => direction,
        };
        prop.pose.position + axis * half_height * axis.dot(direction).signum() + round * radius
    };
    let rim = |side: u16| {
        let (x, z) = (TAU * f32::from(side) / f32::from(CIRCLE_SIDES)).sin_cos();
        Vec3 { y: furthest(Vec3::Y).y, ..furthest(Vec3::new(x, 0.0, z)) }
    };
    vec![Facet::new((0..CIRCLE_SIDES).map(rim).collect())]
}

/// What is seen of a hull from above.
fn hull_tops(HullProp { hull, pose, .. }: &HullProp) -> Vec<Facet> {
    let corners: Vec<_> = hull.corners().map(|corner| pose.to_world(corner)).collect();
    let outlines =
        hull.triangles().map(|triangle| triangle.map(|it| corners[usize::from(it)]).to_vec());
    let faces_up = |it: &Vec<Vec3>| (it[1] - it[0]).cross(it[2] - it[0]).y > 0.0;
    outlines.filter(faces_up).map(Facet::new).filter(|face| !face.is_wall()).collect()
}

fn upper_faces(prop: &Prop, half_extents: Vec3) -> Vec<Facet> {
    let Vec3 { x, y, z } = half_extents;
    let [x, y, z] = [Vec3::X * x, Vec3::Y * y, Vec3::Z * z].map(|half| prop.pose.rotation * half);
    let face = |(out, u, v): (Vec3, Vec3, Vec3)| {
        let middle = prop.pose.position + out * out.y.signum();
        Facet::new(vec![middle - u - v, middle + u - v, middle + u + v, middle - u + v])
    };
    [(x, y, z), (y, z, x), (z, x, y)].map(face).into_iter().filter(|face| !face.is_wall()).collect()
}
