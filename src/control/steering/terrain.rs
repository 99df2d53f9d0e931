//! The behaviours that keep an agent off a level's walls and on its ground.
//!
//! A query that would leave the range of coordinates finds nothing.

use super::{ContextMap, Steering};
use crate::InvalidValue;
use crate::geometry::{Collision, LevelHit, Scenery};
use crate::math::{Position, Vec3, ceil, clamp, cos, max, tan};

/// A probe is kept off a surface by this share of its radius, so that it can move along it.
const SKIN: f32 = 0.05;
/// A probe is pushed out of this many surfaces, which is enough for the corner of a room.
const MAX_PUSHES: usize = 4;
/// An agent goes into its margin for at most this many times the width of that.
const MOST_MARGINS: f32 = 3.0;
/// A probe follows this many changes of slope. Past them, the way counts as clear.
const MAX_SLOPES: usize = 6;
/// The ground is sampled a radius apart, or further if that would take more samples than this.
const MAX_STRIDES: f32 = 16.0;
/// An edge is then placed to an eighth of a stride.
const EDGE_BISECTIONS: usize = 3;

impl ContextMap {
    /// Keeps clear of the level, by sweeping the agent's sphere in each direction. On a ring, the
    /// sweep rides up slopes that count as ground. `level` may be the host's own collision, whose
    /// [`fault`](Self::fault) blocks the direction that met it.
    pub fn avoid_obstacles(&mut self, level: &impl Collision) -> &mut Self {
        self.terrain_probe(level, Self::block_obstacles)
    }

    fn block_obstacles(&mut self, terrain_probe: &TerrainProbe<'_>) {
        let Steering { radius, margin, .. } = self.steering;
        // An agent that is already in a tight place does without its margin.
        let mut probes = [radius + margin, radius, 0.5 * radius].into_iter();
        let fitted =
            probes.find_map(|probe| Some((probe, terrain_probe.room_for(probe, self.position)?)));
        if let Some((probe, start)) = fitted {
            for bearing in &mut self.bearings {
                if let Some((distance, hit)) =
                    terrain_probe.obstacle(probe, start, bearing.direction)
                {
                    // The agent's own sphere goes on to the obstacle's tangent plane.
                    let gap = (self.position - hit.point).dot(hit.normal) - radius;
                    let tight = gap / max(-bearing.direction.dot(hit.normal), f32::EPSILON);
                    let mut tight = clamp(tight, distance, distance + MOST_MARGINS * margin);
                    // Something else may stand between the probe and that plane.
                    if tight > distance
                        && let Some((other, _)) = terrain_probe.obstacle(
                            radius * (1.0 - SKIN),
                            self.position,
                            bearing.direction,
                        )
                    {
                        tight = clamp(other, distance, tight);
                    }
                    bearing.block_softly(distance, tight);
                }
            }
        }
    }

    /// Keeps the agent's radius away from drops, and from ground that falls away too steeply. It
    /// does nothing on a sphere, or with no ground within the horizon below the agent.
    ///
    /// The ground is sampled a radius apart, or a sixteenth of the horizon if that is more, so a
    /// narrower gap may be missed.
    pub fn avoid_ledges(&mut self, level: &impl Collision) -> &mut Self {
        self.terrain_probe(level, Self::block_ledges)
    }

    fn block_ledges(&mut self, terrain_probe: &TerrainProbe<'_>) {
        let Some(up) = self.steering.compass.up else { return };
        let below = self.position - up * (self.steering.radius + self.horizon);
        let Some(footing) = terrain_probe.ray(self.position, below) else { return };
        for slot in 0..self.bearings.len() {
            let direction = self.bearings[slot].direction;
            // As a sphere, the edge also blocks the directions that would only skirt it.
            if let Some(distance) = terrain_probe.ledge(footing.point, direction, up) {
                self.block_sphere(direction * distance, Vec3::ZERO, self.steering.radius);
            }
        }
    }

    /// What was wrong with the first hit of the host's collision that made no sense. A level gives none.
    pub fn fault(&self) -> Option<InvalidValue> {
        self.fault
    }

    fn terrain_probe(
        &mut self,
        level: &dyn Collision,
        look: fn(&mut Self, &TerrainProbe<'_>),
    ) -> &mut Self {
        let terrain_probe = TerrainProbe {
            level: Scenery::of(level),
            steering: self.steering,
            horizon: self.horizon,
        };
        look(self, &terrain_probe);
        self.fault = self.fault.or(terrain_probe.level.fault());
        self
    }
}

struct TerrainProbe<'a> {
    level: Scenery<'a>,
    steering: Steering,
    horizon: f32,
}

impl TerrainProbe<'_> {
    /// A place near `position`, and on its side of every wall, where a probe touches nothing.
    fn room_for(&self, probe: f32, position: Position) -> Option<Position> {
        let mut centre = position;
        for _ in 0..=MAX_PUSHES {
            let within = probe * (1.0 + 0.5 * SKIN);
            match self.level.nearest(centre, within, self.steering.layers) {
                Some(near) => centre += near.normal * (probe * (1.0 + SKIN) - near.distance),
                None => return self.ray(position, centre).is_none().then_some(centre),
            }
        }
        None
    }

    /// How far a probe gets along `direction` before something other than ground stops it, and what that is.
    fn obstacle(
        &self,
        probe: f32,
        mut centre: Position,
        direction: Vec3,
    ) -> Option<(f32, LevelHit)> {
        let (mut path, mut travelled) = (direction, 0.0);
        for _ in 0..MAX_SLOPES {
            let end = centre + path * (self.horizon - travelled);
            let hit = self.level.sweep_sphere(probe, centre, end, self.steering.layers)?;
            travelled += hit.distance;
            let Some(up) = self.steering.compass.up else { return Some((travelled, hit)) };
            let rise = hit.normal.dot(up);
            centre += path * hit.distance + hit.normal * (SKIN * probe);
            if self.is_ground(&hit, up) {
                // Along the slope, without turning aside.
                path = (direction * rise - up * direction.dot(hit.normal)).normalize_or(direction);
            } else if path != direction && rise < 0.0 {
                // It has flown off the top of a slope into the ceiling, as the agent would not.
                path = direction;
            } else {
                return Some((travelled, hit));
            }
        }
        None
    }

    /// How far along `direction` the ground that is at `footing` ends.
    fn ledge(&self, mut footing: Position, direction: Vec3, up: Vec3) -> Option<f32> {
        let reach = self.horizon + self.steering.radius;
        let strides = clamp(ceil(reach / self.steering.radius), 1.0, MAX_STRIDES);
        let stride = reach / strides;
        let climb = max(stride * tan(self.steering.max_slope), self.steering.radius);
        let step = |from: Position, length: f32| {
            let ahead = from + direction * length;
            let hit =
                self.ray(ahead + up * climb, ahead - up * (climb + self.steering.max_drop))?;
            // A steep face that rises is an obstacle, and no ledge.
            (self.is_ground(&hit, up) || (hit.point - from).dot(up) >= 0.0).then_some(hit)
        };
        for taken in 0..strides as u8 {
            match step(footing, stride) {
                Some(inside_wall) if inside_wall.distance == 0.0 => return None,
                Some(hit) => footing = hit.point,
                None => {
                    let (mut firm, mut void) = (0.0, stride);
                    for _ in 0..EDGE_BISECTIONS {
                        let middle = 0.5 * (firm + void);
                        *if step(footing, middle).is_some() { &mut firm } else { &mut void } =
                            middle;
                    }
                    return Some(f32::from(taken) * stride + void);
                }
            }
        }
        None
    }

    fn is_ground(&self, hit: &LevelHit, up: Vec3) -> bool {
        hit.normal.dot(up) >= cos(self.steering.max_slope)
    }

    fn ray(&self, from: Position, to: Position) -> Option<LevelHit> {
        self.level.cast_ray(from, to, self.steering.layers)
    }
}
