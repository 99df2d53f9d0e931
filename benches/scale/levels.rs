//! What a level costs to load from its file, and to use as a height field and in chunks.

use std::hint::black_box;
use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::geometry::{ChunkEntry, ChunkedLevel, HeightField, Layers, Level, LevelSlot, Piece};
use backspin::math::{Rng, Vec3, sin};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::timing::{print_row, race, time};

/// The cells along each side of a chunk.
const CHUNK: u32 = 64;
const BALLS: u32 = 256;
const TICKS: u32 = 60;
const RAYS: u32 = 10_000;

/// Hills with cells of 1 m, from the column and row `first` on.
fn heights(first: [u32; 2], cells: u32) -> Vec<f32> {
    let height = |x: u32, z: u32| 3.0 * sin(0.1 * x as f32) * sin(0.07 * z as f32);
    let row = cells + 1;
    (0..row * row).map(|it| height(first[0] + it % row, first[1] + it / row)).collect()
}

fn field(heights: &[f32]) -> HeightField<'_> {
    HeightField::new(heights, heights.len().isqrt(), [1.0; 2])
}

/// The vertices and indices of the same hills.
fn mesh(cells: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let row = cells + 1;
    let vertex = |(it, y): (u32, f32)| Vec3::new((it % row) as f32, y, (it / row) as f32);
    let halves = |cell| {
        let near = cell + cell / cells;
        [[near, near + row, near + row + 1], [near, near + row + 1, near + 1]]
    };
    (
        (0..).zip(heights([0; 2], cells)).map(vertex).collect(),
        (0..cells * cells).flat_map(halves).collect(),
    )
}

pub fn print_rows() {
    for cells in [224, 708] {
        print_loading(cells);
    }
    print_searching(512);
}

fn print_loading(cells: u32) {
    let (vertices, triangles) = mesh(cells);
    let pieces = [Piece::mesh(&vertices, &triangles)];
    let built = Level::new(&pieces).unwrap();
    let mut file = vec![0; built.saved_len()];
    built.save(&mut file).unwrap();
    let name = |memory| {
        format!(
            "Load of {} triangles, {:.1} MB, {memory}",
            triangles.len(),
            file.len() as f64 / 1e6
        )
    };

    let load = || drop(black_box(Level::load(&file).unwrap()));
    let peak = allocation_counter::measure(load).bytes_max as f64 / 1e6;
    let build = || time(|| drop(black_box(Level::new(&pieces).unwrap())));
    print_row(
        &name(format!("onto {peak:.1} MB of heap")),
        race(|| time(load), build),
        "of a build",
    );

    let mut slots = [(); 2].map(|()| vec![LevelSlot::EMPTY; Level::slots_needed(&pieces)]);
    let [ours, theirs] = &mut slots;
    let load = || time(|| drop(black_box(Level::load_in(&file, ours).unwrap())));
    let build = || time(|| drop(black_box(Level::new_in(&pieces, theirs).unwrap())));
    print_row(&name("into slots".into()), race(load, build), "of a build");
}

fn print_searching(cells: u32) {
    let (vertices, triangles) = mesh(cells);
    let as_mesh = Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap();
    let as_field = Level::new(&[Piece::height_field(&field(&heights([0; 2], cells)))]).unwrap();
    let across = cells / CHUNK;
    let chunk = |index: u32| {
        let first = [index % across * CHUNK, index / across * CHUNK];
        let level = Level::new(&[Piece::height_field(&field(&heights(first, CHUNK)))]).unwrap();
        level.with_origin(Vec3::new(first[0] as f32, 0.0, first[1] as f32)).unwrap()
    };
    let manifest: Vec<_> = (0..across * across).map(|it| ChunkEntry::of(&chunk(it))).collect();
    let mut chunks = ChunkedLevel::new(&manifest).unwrap();
    (0..across * across).for_each(|index| chunks.load(index as usize, chunk(index)).unwrap());

    for (name, level) in [("a height field", &as_field), ("chunks of that", &chunks.level())] {
        let moves = race(|| ball_move(level, cells), || ball_move(&as_mesh, cells));
        print_row(&format!("A ball's move on {name}"), moves, "on a mesh");
        let rays = race(|| ray(level, cells), || ray(&as_mesh, cells));
        print_row(&format!("A ray of 50 m over {name}"), rays, "on a mesh");
    }
}

fn somewhere(cells: u32, rng: &mut Rng) -> Vec3 {
    let mut inside = || rng.range(60.0, cells as f32 - 60.0);
    Vec3::new(inside(), 3.6, inside())
}

fn ball_move(level: &Level<'_>, cells: u32) -> Duration {
    let config = WorldConfig::new().with_sleeping(false);
    let (mut world, mut rng) = (World::new(config, BALLS as usize).unwrap(), Rng::new(1));
    for id in (0..BALLS).map(BodyId) {
        world.insert(id, &BodyBuilder::new(), Motion::at(somewhere(cells, &mut rng))).unwrap();
    }
    (0..3 * TICKS).for_each(|_| world.step(level));
    time(|| (0..TICKS).for_each(|_| world.step(level))) / (TICKS * BALLS)
}

fn ray(level: &Level<'_>, cells: u32) -> Duration {
    let mut rng = Rng::new(2);
    let mut draw = |_| (somewhere(cells, &mut rng), rng.direction() * Vec3::new(50.0, 8.0, 50.0));
    let rays: Vec<_> = (0..RAYS).map(&mut draw).collect();
    let cast = |&(from, path): &(Vec3, Vec3)| {
        _ = black_box(level.cast_ray(from, from + path, Layers::ALL))
    };
    time(|| rays.iter().for_each(cast)) / RAYS
}
