//! The balls of the pinball table and the crates of the pen, shoved about the rolling ground.

use backspin::dynamics::Material;
use backspin::math::Vec3;

use super::boxes;
use super::pinball::Table;
use super::shoved::{Layout, on_grid, pen};
use super::terrain::{self, AMPLITUDE};

/// Inside the walls, in m².
const AREA: f32 = 2000.0;
/// Without a bounce the balls stay on the ground, where a mesh costs most.
const BALL_MATERIAL: Material = Material::new(0.0, 0.5);
/// Either kind of body starts clear of the highest hill.
const START_HEIGHT: f32 = AMPLITUDE + 0.6;
/// The walls start this far down, below the deepest valley.
const WALL_DEPTH: f32 = AMPLITUDE + 0.5;

pub fn balls(balls: u32) -> Layout {
    on_terrain(Layout { material: BALL_MATERIAL, ..Table { balls }.layout() })
}

pub fn crates(crates: u32) -> Layout {
    on_terrain(boxes::layout(crates))
}

/// The same bodies in another place.
fn on_terrain(flat: Layout) -> Layout {
    let (side, bodies) = (AREA.sqrt(), flat.bodies());
    let walls = pen(side).into_iter().skip(1);
    Layout {
        side,
        solids: walls.map(|(wall, centre)| (wall, centre - Vec3::Y * WALL_DEPTH)).collect(),
        mesh: Some(terrain::mesh()),
        starts: (0..bodies).map(|cell| on_grid(side, cell, bodies, START_HEIGHT)).collect(),
        ..flat
    }
}
