//! The floor that a player can reach from one point, explored on a lattice.
//!
//! The lattice has no bounds and the search stops at a set number of spots, so the cost does not
//! depend on the level's size. A column can hold a spot on each storey.

use std::collections::{HashMap, VecDeque};

use backspin::geometry::{Layers, Level, LevelHit, Shape};
use backspin::math::{Pose, Vec3, cos, tan};

// Lengths are in player radii.
/// Just over a player's width, so that players on any two spots do not touch.
const PITCH: f32 = 2.2;
/// The gap under a player on a spot, which lets it stand on rough ground.
const HOVER: f32 = 0.3;
/// A slimmer sphere tests the way between spots, since a real one rolls over small bumps.
const PROBE_RADIUS: f32 = 0.8;
/// Where there is room, players start this many lattice steps apart.
const SPAWN_STRIDE: i32 = 3;
/// The search ends after this many spots, and some more for each player.
const BASE_SPOTS: usize = 600;
const SPOTS_PER_PLAYER: usize = 12;
/// A floor is steep if on average its normal rises by less than this: a slope of 30 degrees.
const STEEP_RISE: f32 = 0.866;

const STEPS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// A place where a player fits, just above the ground.
pub(super) struct Spot {
    pub(super) centre: Vec3,
    pub(super) ground: LevelHit,
    /// Lattice steps to the edge of the field: 0 on the edge.
    pub(super) clearance: u32,
    column: [i32; 2],
    neighbours: Vec<usize>,
}

/// Connected spots, in order of the distance travelled from the first.
pub(super) struct Field {
    pub(super) spots: Vec<Spot>,
    /// The share of the field's edge over which a player would fall.
    pub(super) ledge_share: f32,
}

pub(super) struct Surveyor<'a> {
    level: &'a Level<'a>,
    radius: f32,
    /// The least upward part of a floor's normal.
    min_rise: f32,
    /// The greatest change of height from one spot to the next, in metres.
    max_climb: f32,
    pub(super) max_spots: usize,
}

impl<'a> Surveyor<'a> {
    pub(super) fn new(level: &'a Level, radius: f32, slope_degrees: f32, players: usize) -> Self {
        let slope = slope_degrees.to_radians();
        let max_spots = BASE_SPOTS + SPOTS_PER_PLAYER * players;
        Self {
            level,
            radius,
            min_rise: cos(slope),
            max_climb: PITCH * radius * tan(slope),
            max_spots,
        }
    }

    pub(super) fn is_floor(&self, normal: Vec3) -> bool {
        normal.y.abs() >= self.min_rise
    }

    /// The field around a point of the ground, or `None` if no player fits there.
    pub(super) fn explore(&self, start: Vec3) -> Option<Field> {
        let pitch = PITCH * self.radius;
        let mut spots = vec![self.spot(start, self.radius, [0, 0])?];
        let mut columns = HashMap::from([([0, 0], vec![0])]);
        let (mut edges, mut ledges) = (0, 0);
        let mut next = 0;
        while let Some(&Spot { centre, ground, column, .. }) = spots.get(next) {
            for step in STEPS {
                let column = [column[0] + step[0], column[1] + step[1]];
                let [x, z] = column.map(|index| index as f32 * pitch);
                let near = Vec3::new(start.x + x, ground.point.to_vec3().y, start.z + z);
                let spot = self.spot(near, self.max_climb, column);
                let neighbour =
                    spot.filter(|to| self.is_open(centre, to.centre)).and_then(|spot| {
                        let storeys = columns.entry(column).or_default();
                        let is_same = |&i: &usize| spots[i].centre.distance(spot.centre) < pitch;
                        storeys.iter().copied().find(is_same).or_else(|| {
                            (spots.len() < self.max_spots).then(|| {
                                storeys.push(spots.len());
                                spots.push(spot);
                                spots.len() - 1
                            })
                        })
                    });
                spots[next].neighbours.extend(neighbour);
                if neighbour.is_none() {
                    edges += 1;
                    ledges += u32::from(self.is_ledge(centre, Vec3 { y: centre.y, ..near }));
                }
            }
            next += 1;
        }
        measure_clearance(&mut spots);
        Some(Field { spots, ledge_share: ledges as f32 / edges.max(1) as f32 })
    }

    /// The spot on the highest ground within `reach` above or below `near`.
    fn spot(&self, near: Vec3, reach: f32, column: [i32; 2]) -> Option<Spot> {
        let ground = self.ray(near + Vec3::Y * reach, near - Vec3::Y * reach)?;
        if !self.is_floor(ground.normal) {
            return None;
        }
        let centre =
            ground.point.to_vec3() + Vec3::Y * (self.radius * (1.0 + HOVER) / ground.normal.y);
        let fits = matches!(self.level.nearest(centre, self.radius, Layers::ALL), Ok(None));
        fits.then_some(Spot { centre, ground, clearance: 0, column, neighbours: Vec::new() })
    }

    fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        let radius = PROBE_RADIUS * self.radius;
        matches!(
            self.level.sweep(&Shape::Sphere { radius }, Pose::at(from), to, Layers::ALL),
            Ok(None)
        )
    }

    fn is_ledge(&self, from: Vec3, to: Vec3) -> bool {
        let below = to - Vec3::Y * (PITCH * self.radius + self.max_climb);
        self.ray(from, to).is_none() && self.ray(to, below).is_none()
    }

    pub(super) fn ray(&self, from: Vec3, to: Vec3) -> Option<LevelHit> {
        self.level.cast_ray(from, to, Layers::ALL).ok().flatten()
    }
}

fn measure_clearance(spots: &mut [Spot]) {
    let is_edge = |spot: &Spot| spot.neighbours.len() < STEPS.len();
    let mut is_measured: Vec<_> = spots.iter().map(is_edge).collect();
    let mut queue: VecDeque<_> = (0..spots.len()).filter(|&index| is_measured[index]).collect();
    while let Some(index) = queue.pop_front() {
        for neighbour in spots[index].neighbours.clone() {
            if !std::mem::replace(&mut is_measured[neighbour], true) {
                spots[neighbour].clearance = spots[index].clearance + 1;
                queue.push_back(neighbour);
            }
        }
    }
}

impl Field {
    /// The point of the ground that is furthest from the field's edge.
    pub(super) fn heart(&self) -> Option<Vec3> {
        self.spots
            .iter()
            .rev()
            .max_by_key(|spot| spot.clearance)
            .map(|spot| spot.ground.point.to_vec3())
    }

    pub(super) fn is_steep(&self) -> bool {
        let rise: f32 = self.spots.iter().map(|spot| spot.ground.normal.y).sum();
        rise < STEEP_RISE * self.spots.len() as f32
    }

    /// Every spot: first those that are well spaced and off the edge, and within each class the
    /// nearest to the start.
    pub(super) fn spawns(&self) -> Vec<Vec3> {
        let is_spaced = |spot: &Spot| spot.column.iter().all(|index| index % SPAWN_STRIDE == 0);
        let mut spots: Vec<_> = self.spots.iter().collect();
        spots.sort_by_key(|spot| (spot.clearance == 0, !is_spaced(spot)));
        spots.iter().map(|spot| spot.centre).collect()
    }
}
