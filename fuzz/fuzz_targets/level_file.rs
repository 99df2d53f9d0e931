//! A level's file gives the same level, and so does that as a chunk. A damaged file is refused, or gives a level that
//! can be used.

#![no_main]

use backspin::dynamics::Material;
use backspin::geometry::{
    ChunkEntry, ChunkedLevel, HeightField, Level, LevelHit, LevelSlot, Piece, Shape,
};
use backspin::math::{Pose, Position, Vec3, WorldPose};
use backspin_fuzz::damage::{damage, damaged_file};
use backspin_fuzz::draw::Draw;
use backspin_fuzz::scene::{Stage, material};
use backspin_fuzz::script::{Operation, assert_valid, cast, roomy_world};
use backspin_fuzz::show;
use xxhash_rust::xxh64::xxh64;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

fn check(draw: &mut Draw) {
    let stage = Stage::draw(draw);
    let (mesh, hull, terrain) =
        (stage.mesh(draw, 40), stage.hull(draw, 2), Terrain::draw(draw, &stage));
    let field = terrain.field();
    let mut pieces = draw.list(5, |draw| stage.piece(draw, hull.as_ref()));
    pieces.extend([Piece::mesh(&mesh.vertices, &mesh.triangles), Piece::height_field(&field)]);
    show(&pieces);
    let Ok(built) = Level::new(&pieces) else { return };
    let mut file = vec![0; built.saved_len()];
    built.save(&mut file).unwrap();

    let loaded = Level::load(&file).expect("what was saved loads");
    assert_eq!((loaded.digest(), loaded.bounds()), (built.digest(), built.bounds()));
    let origin = Position::new(0.0, draw.pick(&[0.0, 65_536.0, 134_217_728.0]), -1024.0);
    let far = loaded.borrowed().with_origin(origin).unwrap();
    let mut chunks = ChunkedLevel::new(&[ChunkEntry::of(&far)]).unwrap();
    chunks.load(0, far.borrowed()).unwrap();

    let (corners, indices): (Vec<_>, Vec<_>) = field
        .triangles()
        .zip(0..)
        .map(|((_, it), at)| (it, [3 * at, 3 * at + 1, 3 * at + 2]))
        .unzip();
    let twins = [Piece::height_field(&field), Piece::mesh(corners.as_flattened(), &indices)];
    let twins = twins.map(|piece| Level::new(&[piece]));
    for _ in 0..4 {
        let query = Query::draw(draw, &stage);
        assert_eq!(query.ask(&loaded, Position::ORIGIN), query.ask(&built, Position::ORIGIN));
        assert_eq!(query.ask(&chunks.level(), origin), query.ask(&far, origin));
        if let [Ok(field), Ok(mesh)] = &twins {
            // Triangles may tie, and a sweep's supports go by their numbers.
            let [ours, theirs] = [field, mesh].map(|it| query.ask(it, Position::ORIGIN));
            for form in [0, 2] {
                assert_eq!(ours[form].map(|it| it.distance), theirs[form].map(|it| it.distance));
            }
        }
    }

    let file = damaged(draw, &file);
    let loaded = Level::load(&file);
    let mut slots = vec![LevelSlot::EMPTY; Level::slots_to_load(&file).unwrap_or(0)];
    assert!(size_of_val(&slots[..]) <= 1024 + 24 * file.len());
    assert_eq!(Level::load_in(&file, &mut slots).err(), loaded.as_ref().err().copied());
    if let Ok(level) = loaded {
        use_level(draw, &stage, &level);
    }
}

fn use_level(draw: &mut Draw, stage: &Stage, level: &Level<'_>) {
    let mut again = vec![0; level.saved_len()];
    level.save(&mut again).unwrap();
    assert_eq!(Level::load(&again).map(|it| it.digest()), Ok(level.digest()));
    Query::draw(draw, stage).ask(level, Position::ORIGIN);

    // Half the time its one chunk is missing.
    let mut chunks = ChunkedLevel::new(&[ChunkEntry::of(level)]).unwrap();
    if draw.one_in(2) {
        chunks.load(0, level.borrowed()).unwrap();
    }
    Query::draw(draw, stage).ask(&chunks.level(), Position::ORIGIN);
    let config = stage.config(draw);
    let (mut world, mut spare) = (roomy_world(config, 0), roomy_world(config, 0));
    for operation in cast(draw, stage).iter().take(3).chain([&Operation::Step; 3]) {
        show(operation);
        operation.apply(&mut world, &chunks.level());
        assert_valid(&world, &mut spare);
    }
}

/// Damage to the three chunks or to the bulk after them, with the checksums put right.
fn damaged(draw: &mut Draw, file: &[u8]) -> Vec<u8> {
    let len_at = |at: usize| u32::from_le_bytes(file[at + 4..at + 8].try_into().unwrap()) as usize;
    let (chunks, bulk) =
        file[..file.len() - 8].split_at((0..3).fold(6, |at, _| at + 12 + len_at(at)));
    let (mut chunks, mut bulk) = (chunks.to_vec(), bulk.to_vec());
    if draw.one_in(2) {
        chunks = damaged_file(draw, &chunks);
    } else {
        damage(draw, &mut bulk);
    }
    [&chunks, &bulk, &xxh64(&bulk, 0).to_le_bytes()[..]].concat()
}

struct Terrain {
    heights: Vec<f32>,
    columns: usize,
    spacing: [f32; 2],
    corner: Vec3,
    cells: Vec<u8>,
    palette: Vec<Material>,
    flags: [bool; 2],
}

impl Terrain {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let [columns, rows] = [(); 2].map(|()| draw.pick(&[2, 3, 5, 18]));
        let (tallest, bumps) =
            (draw.mostly(stage.scale, 1e-3, 1e5), [(); 7].map(|()| draw.signed()));
        let materials = [(); 5].map(|()| draw.pick(&[0, 1, HeightField::HOLE]));
        let has_cells = draw.one_in(2);
        let cells = (0..(columns - 1) * (rows - 1)).map(|it| materials[it % 5]);
        Self {
            heights: (0..columns * rows).map(|it| tallest * bumps[it % 7]).collect(),
            columns,
            spacing: [(); 2].map(|()| draw.mostly(stage.scale / 4.0, 0.01, 1e4)),
            corner: stage.point(draw),
            cells: cells.filter(|_| has_cells).collect(),
            palette: [material(draw), material(draw)].into_iter().filter(|_| has_cells).collect(),
            flags: draw.any(),
        }
    }

    fn field(&self) -> HeightField<'_> {
        let field = HeightField::new(&self.heights, self.columns, self.spacing);
        let field = field.with_corner(self.corner).with_cells(&self.cells, &self.palette);
        let field = if self.flags[0] { field.with_z_up() } else { field };
        if self.flags[1] { field.with_other_diagonal() } else { field }
    }
}

#[derive(Debug)]
struct Query {
    shape: Shape,
    from: Pose,
    to: Vec3,
    within: f32,
}

impl Query {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let to = if draw.one_in(8) { draw.vector(1e6) } else { stage.point(draw) };
        let query =
            Self { shape: stage.shape(draw), from: stage.pose(draw), to, within: stage.scale };
        show(&query);
        query
    }

    /// A ray, a sweep and a distance, about `origin`.
    fn ask(&self, level: &Level<'_>, origin: Position) -> [Option<LevelHit>; 3] {
        let (from, to) = (origin + self.from.position, origin + self.to);
        let hits = [
            level.cast_ray(from, to, u32::MAX),
            level.sweep(&self.shape, WorldPose::new(from, self.from.rotation), to, u32::MAX),
            level.nearest(from, self.within, u32::MAX),
        ];
        hits.map(|hit| {
            hit.expect("the query is in range").inspect(|hit| {
                assert!(hit.distance.is_finite() && hit.point.is_finite(), "{hit:?}");
                assert!((hit.normal.length() - 1.0).abs() < 1e-3, "{hit:?}");
            })
        })
    }
}
