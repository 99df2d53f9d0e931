//! Choosing where in an unknown mesh to play.
//!
//! Triangles are two-sided, so a room's floor, its roof and the inside of a pillar all hold a player
//! up alike. Fields are explored from points scattered over the mesh, and the one that looks most
//! like a place meant for play wins.

use std::collections::HashSet;

use backspin::geometry::{Level, LevelHit};
use backspin::math::{Rng, Vec3, powf};

use super::field::{Field, Spot, Surveyor};

/// The steepest floor, in degrees. A later limit is tried only if the earlier ones leave no room.
pub(super) const SLOPE_LIMITS: [f32; 3] = [30.0, 50.0, 70.0];
/// A field that is worth this much for each player leaves room enough.
const GOOD_ENOUGH: f32 = 2.0;
/// The search ends after this many starting points, or the work of this many whole fields.
const MAX_STARTS: usize = 2000;
const MAX_FIELDS: usize = 24;

// A spot is worth 1 at best, and each drawback multiplies that.
/// The back of a face is usually the top of a ceiling or the inside of a solid.
const BACK_OF_FLOOR: f32 = 0.2;
/// Likewise if what is overhead faces away, though that may be a storey drawn as one sheet.
const BACK_OF_CEILING: f32 = 0.5;
/// A ceiling lower than `HEADROOM` player radii above the centre makes a crawl space.
const LOW_CEILING: f32 = 0.04;
const HEADROOM: f32 = 2.5;
/// A field with a drop on every side, such as a roof.
const ALL_LEDGES: f32 = 0.3;
/// A spot is worth less the nearer it is to the edge, within this many lattice steps.
const ELBOW_ROOM: u32 = 3;
/// The cosine of the slope counts to this power, so that 30 degrees about halves the worth.
const FLATNESS_POWER: f32 = 5.0;
/// How far up to look for a ceiling, in metres.
const SKY: f32 = 100.0;

/// In a mesh that is wound inside out, the area facing down exceeds that facing up by this share of
/// both. Closed shapes have as much of each, so open ground decides.
const INSIDE_OUT_EXCESS: f32 = 0.1;
/// A mesh seems to have the wrong axis up if it shows this many times more area along z than y.
const TIPPED_OVER_RATIO: f32 = 2.0;

/// Twice the triangle's area, along the normal of its front.
fn area_vector(&[a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// The area seen along each axis, counting every layer, doubled.
fn area_along_axes(triangles: &[[Vec3; 3]]) -> Vec3 {
    triangles.iter().fold(Vec3::ZERO, |sum, triangle| sum + area_vector(triangle).abs())
}

pub(super) fn seems_tipped_over(triangles: &[[Vec3; 3]]) -> bool {
    let area = area_along_axes(triangles);
    area.z > TIPPED_OVER_RATIO * area.y && area.z > area.x
}

/// The best field with a spot for every player, in a level whose one piece is `triangles`.
pub(super) fn best_field(
    level: &Level,
    triangles: &[[Vec3; 3]],
    radius: f32,
    players: usize,
) -> Option<Field> {
    let net_up: f32 = triangles.iter().map(|triangle| area_vector(triangle).y).sum();
    let is_inside_out = net_up < -INSIDE_OUT_EXCESS * area_along_axes(triangles).y;
    let mut best: Option<(f32, Field)> = None;
    for slope in SLOPE_LIMITS {
        let surveyor = Surveyor::new(level, radius, slope, players);
        let scout = Scout { surveyor, triangles, radius, is_inside_out };
        if let Some((worth, field)) = scout.search(players) {
            best = best.filter(|(most, _)| *most >= worth).or(Some((worth, field)));
        }
        if best.as_ref().is_some_and(|(worth, _)| *worth >= GOOD_ENOUGH * players as f32) {
            break;
        }
    }
    best.map(|(_, field)| field)
}

struct Scout<'a> {
    surveyor: Surveyor<'a>,
    triangles: &'a [[Vec3; 3]],
    radius: f32,
    is_inside_out: bool,
}

impl Scout<'_> {
    /// The best field and its worth.
    fn search(&self, players: usize) -> Option<(f32, Field)> {
        // Blocks are wide but shallow, as the two sides of a slab are different floors.
        let key = |point: Vec3| {
            [point.x / 4.0, point.y, point.z / 4.0]
                .map(|value| (value / self.radius).floor() as i32)
        };
        let mut explored = HashSet::new();
        let mut spots_left = MAX_FIELDS * self.surveyor.max_spots;
        let mut best: Option<(f32, Field)> = None;
        for start in self.scatter() {
            if explored.contains(&key(start)) {
                continue;
            }
            let Some(field) = self.surveyor.explore(start) else { continue };
            spots_left = spots_left.saturating_sub(field.spots.len());
            // A narrow floor may yet hold everyone on a lattice that is placed differently.
            if field.spots.len() >= players {
                explored.extend(field.spots.iter().map(|spot| key(spot.ground.point.to_vec3())));
                let worth = self.worth(&field);
                best = best.filter(|(most, _)| *most >= worth).or(Some((worth, field)));
            }
            if spots_left == 0 {
                break;
            }
        }
        let (worth, field) = best?;
        let centred = field.heart().and_then(|heart| self.surveyor.explore(heart));
        Some((worth, centred.filter(|centred| centred.spots.len() >= players).unwrap_or(field)))
    }

    /// Points spread evenly over the floors, the same on every run.
    fn scatter(&self) -> impl Iterator<Item = Vec3> {
        let mut total = 0.0;
        let mut floors = Vec::new();
        for triangle in self.triangles {
            let area = area_vector(triangle);
            if area.try_normalize().is_some_and(|normal| self.surveyor.is_floor(normal)) {
                total += f64::from(area.y.abs());
                floors.push((total, triangle));
            }
        }
        let mut rng = Rng::new(0);
        (0..MAX_STARTS).map_while(move |_| {
            let pick = f64::from(rng.unit()) * total;
            let &(_, &[a, b, c]) = floors.get(floors.partition_point(|&(sum, _)| sum < pick))?;
            Some(a.lerp(b.lerp(c, rng.unit()), rng.unit().sqrt()))
        })
    }

    fn worth(&self, field: &Field) -> f32 {
        let spots: f32 = field.spots.iter().map(|spot| self.spot_worth(spot)).sum();
        spots * (1.0 - (1.0 - ALL_LEDGES) * field.ledge_share)
    }

    fn spot_worth(&self, spot: &Spot) -> f32 {
        let ceiling = self.surveyor.ray(spot.centre, spot.centre + Vec3::Y * SKY);
        let drawbacks = [
            (self.is_back(&spot.ground), BACK_OF_FLOOR),
            (ceiling.is_some_and(|hit| self.is_back(&hit)), BACK_OF_CEILING),
            (ceiling.is_some_and(|hit| hit.distance < HEADROOM * self.radius), LOW_CEILING),
        ];
        let kept: f32 =
            drawbacks.iter().filter(|(applies, _)| *applies).map(|(_, by)| by).product();
        let room = (1 + spot.clearance.min(ELBOW_ROOM)) as f32 / (1 + ELBOW_ROOM) as f32;
        let flatness = powf(spot.ground.normal.y, FLATNESS_POWER);
        kept * room * flatness
    }

    fn is_back(&self, hit: &LevelHit) -> bool {
        let front = area_vector(&self.triangles[hit.triangle as usize]);
        (front.dot(hit.normal) < 0.0) != self.is_inside_out
    }
}
