//! A level that is saved and loaded is the same level, and a bad file is refused.

use backspin::FormatError;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{
    HeightField, Hull, Layers, Level, LevelError, LevelSlot, Piece, Shape, ZoneEffect,
};
use backspin::math::{Pose, Position, Quat, Rng, Vec3};
use backspin::world::{World, WorldConfig};

use crate::scene::*;

const ORIGIN: Position = Position::new(1000.25, -20.0, 3.0);
const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/level-v1.bin");

fn saved(level: &Level<'_>) -> Vec<u8> {
    let mut file = vec![0; level.saved_len()];
    assert_eq!(level.save(&mut file), Ok(file.len()));
    file
}

/// One piece of each sort, 10 m apart along x. The top of each solid one is at y = 1.
fn museum() -> Level<'static> {
    let at = |x: f32| Pose::at(Vec3::X * x);
    let mut ground = Mesh::grid(2, |_, _| 1.0);
    ground.triangle([Vec3::ZERO; 3]);
    ground.triangle([v(-2.0, 1.0, 3.0), v(2.0, 1.0, 3.0), v(0.0, 1.0, 3.000_01)]);
    let (cells, palette) = ([0, 1, HeightField::HOLE, 0], [ICE, ELASTIC]);
    let field = HeightField::new(&[0.5; 9], 3, [1.0; 2])
        .with_corner(v(8.5, 0.5, -0.5))
        .with_cells(&cells, &palette);
    let hull = Hull::new(&box_corners(Vec3::splat(1.0))).unwrap();
    let pieces = [
        ground.piece().with_material(Material::new(0.25, 0.75)),
        Piece::height_field(&field),
        Piece::solid(Shape::Sphere { radius: 1.0 }, at(20.0)).with_kick(3.0),
        Piece::solid(Shape::Capsule { radius: 0.5, half_height: 0.5 }, at(30.0)).with_layers(6),
        Piece::solid(
            Shape::Cuboid { half_extents: v(3.0, 1.0, 3.0) },
            Pose::new(Vec3::X * 40.0, yaw(0.5)),
        )
        .with_conveyor(Vec3::Z),
        Piece::solid(Shape::Cylinder { radius: 2.0, half_height: 1.0 }, at(50.0)),
        Piece::hull(&hull, at(60.0)),
        Piece::mesh(&[], &[]),
        Piece::plane(Vec3::Y * -5.0, Vec3::Y),
        Piece::zone(Shape::Sphere { radius: 2.0 }, at(70.0), ZoneEffect::Boost(Vec3::Y * 9.0)),
        Piece::zone(Shape::Sphere { radius: 2.0 }, at(80.0), ZoneEffect::Mud(2.0)),
    ];
    Level::new(&pieces).unwrap().with_origin(ORIGIN).unwrap()
}

#[test]
fn the_file_of_version_1_opens_whole() {
    if std::env::var_os("BACKSPIN_REWRITE").is_some() {
        std::fs::write(FIXTURE, saved(&museum())).unwrap();
    }
    let level = Level::load(&std::fs::read(FIXTURE).unwrap()).unwrap();
    assert_eq!((level.origin(), level.digest()), (ORIGIN, museum().digest()));
    let under = |x: f32, z: f32, mask| {
        let hit =
            level.cast_ray(ORIGIN + v(x, 4.0, z), ORIGIN + v(x, -9.0, z), mask).unwrap().unwrap();
        (hit.piece.unwrap(), (hit.distance * 1e3).round() / 1e3, hit.material)
    };
    for piece in 2..7 {
        assert_eq!(under(10.0 * piece as f32, 0.0, Layers::ALL), (piece, 3.0, Material::DEFAULT));
    }
    assert_eq!(under(0.3, 0.1, Layers::ALL), (0, 3.0, Material::new(0.25, 0.75)));
    assert_eq!([9.0, 10.0].map(|x| under(x, 0.1, Layers::ALL)), [(1, 3.0, ICE), (1, 3.0, ELASTIC)]);
    assert_eq!(
        [under(9.0, 1.0, Layers::ALL), under(30.0, 0.0, 1)],
        [(8, 9.0, Material::DEFAULT); 2]
    );

    // On the bumper, on the conveyor, in the boost and in the mud.
    let after = |start: Vec3, ticks| {
        let mut world = lone(&block(Vec3::splat(0.1)), Motion::at(ORIGIN + start));
        run(&mut world, &level, ticks);
        motion(&world, 0).velocity
    };
    assert!(after(v(20.0, 1.11, 0.0), 5).y > 2.0);
    assert_close(after(v(40.0, 1.1, 0.0), 40), Vec3::Z, 1e-3);
    assert_near(after(Vec3::X * 70.0, 1).y, 9.0 - G * DT, 1e-4);
    assert_near(after(Vec3::X * 80.0, 1).y, -G * DT * (-2.0 * DT).exp(), 1e-4);
}

#[test]
fn a_loaded_level_gives_the_same_bits_and_the_same_file() {
    let mut rng = Rng::new(8);
    for count in [0, 1, 2, 7, 300] {
        let hills = Mesh::grid(12, |x, z| (0.4 * x).sin() * (0.3 * z).sin());
        let shards: Vec<_> = (0..count)
            .map(|_| Mesh::fan(3, 0.4).moved(Pose::at(point_within(&mut rng, 9.0))))
            .collect();
        let rocks: Vec<_> = (0..count.min(20)).map(|_| rock(&mut rng, 12, 1.0)).collect();
        let mut pieces = Vec::from_iter(shards.iter().map(Mesh::piece).chain([hills.piece()]));
        for rock in &rocks {
            let mut pose = || Pose::new(point_within(&mut rng, 9.0), rotation(&mut rng));
            pieces.extend([
                Piece::hull(rock, pose()),
                Piece::zone(Shape::Sphere { radius: 2.0 }, pose(), ZoneEffect::Mud(1.0)),
            ]);
        }
        let built = Level::new(&pieces).unwrap();
        let file = saved(&built);
        let mut slots = vec![LevelSlot::EMPTY; Level::slots_to_load(&file).unwrap()];
        Level::load_in(&saved(&museum()), &mut slots).ok();
        let loaded = Level::load_in(&file, &mut slots).unwrap();
        assert_eq!(
            (loaded.digest(), loaded.bounds(), saved(&loaded)),
            (built.digest(), built.bounds(), file)
        );

        let drops = Vec::from_iter(
            (0..12).map(|_| Motion::at(point_within(&mut rng, 8.0) + Vec3::Y * 10.0)),
        );
        let mut worlds = [(); 2].map(|()| world_of(WorldConfig::new(), &cube(), &drops));
        for tick in 0..150 {
            worlds[0].step(&built);
            worlds[1].step(if tick % 7 == 0 { &built } else { &loaded });
            let [from, to] = [(); 2].map(|()| point_within(&mut rng, 12.0));
            assert_eq!(
                loaded.cast_ray(from, to, Layers::ALL),
                built.cast_ray(from, to, Layers::ALL)
            );
        }
        assert_eq!(worlds[0].digest(), worlds[1].digest());
    }
    assert_eq!(Level::load(&saved(&Level::empty())).unwrap().digest(), Level::empty().digest());
}

#[test]
fn a_file_that_is_cut_damaged_foreign_or_later_is_refused_by_name() {
    let file = saved(&museum());
    let refusal = |bytes: &[u8]| match Level::load(bytes) {
        Err(LevelError::Format(cause)) => cause,
        other => panic!("{other:?}"),
    };
    for len in 0..file.len() {
        assert!(matches!(refusal(&file[..len]), FormatError::Truncated { .. }), "{len}");
        let mut damaged = file.clone();
        damaged[len] ^= 1 << (len % 8);
        refusal(&damaged);
    }
    assert!(matches!(refusal(&[&file[..], &[0]].concat()), FormatError::Malformed { .. }));
    assert_eq!(refusal(&[b"BSLV\x02\0", &file[6..]].concat()), FormatError::UnknownVersion(2));
    let world = World::new(WorldConfig::new(), 1).unwrap();
    let mut other = vec![0; world.saved_len()];
    world.save(&mut other).unwrap();
    assert_eq!(refusal(&other), FormatError::WrongMagic);
}

/// A file with good checksums, and no triangles or heights.
fn forged(pieces: u32, leaves: u32, list: &[u8]) -> Vec<u8> {
    forged_with_trees(pieces, leaves, list, &[])
}

fn forged_with_trees(pieces: u32, leaves: u32, list: &[u8], trees: &[u8]) -> Vec<u8> {
    let head = postcard::to_slice(&([0.0_f64; 3], [0_u8; 8], pieces, leaves), &mut [0; 64])
        .unwrap()
        .to_vec();
    let chunk = |tag: &[u8], payload: &[u8]| {
        let covered = [tag, &(payload.len() as u32).to_le_bytes(), payload].concat();
        let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(&covered);
        [covered, checksum.to_le_bytes().to_vec()].concat()
    };
    let checksum = xxhash_rust::xxh64::xxh64(&[], 0).to_le_bytes();
    [
        b"BSLV\x01\0".to_vec(),
        chunk(b"HEAD", &head),
        chunk(b"PIEC", list),
        chunk(b"TREE", trees),
        checksum.to_vec(),
    ]
    .concat()
}

#[test]
fn a_file_that_declares_huge_sizes_is_refused_before_any_memory_is_taken() {
    assert!(Level::load(&forged(1, 0, &[0])).is_ok());
    let field = |side: u32| {
        let piece = (
            2_u8,
            (0.0_f32, 0.5_f32, 0.0_f32, 1_u32, false),
            ([0.0_f32; 3], [1.0_f32; 2], [side; 2], 0_u8),
            0_u8,
            false,
        );
        forged(1, 0, postcard::to_slice(&piece, &mut [0; 99]).unwrap())
    };
    let cut =
        |file: &Vec<u8>| LevelError::Format(FormatError::Truncated { offset: file.len() - 8 });
    let [leaves, wide] = [forged(0, 1 << 22, &[]), field(10_000)];
    let cases = [
        (cut(&leaves), leaves),
        (cut(&wide), wide),
        (LevelError::TooLarge, forged(0, u32::MAX, &[])),
        (LevelError::TooLarge, field(u32::MAX)),
        (
            LevelError::Format(FormatError::Malformed { offset: 72 }),
            forged_with_trees(0, 0, &[], &[0x20; 9000]),
        ),
        (LevelError::Format(FormatError::Malformed { offset: 65 }), forged(u32::MAX, 0, &[0])),
    ];
    for (expected, file) in cases {
        let mut refusal = None;
        assert_eq!(
            allocation_counter::measure(|| refusal = Level::load(&file).err()).bytes_total,
            0
        );
        assert_eq!(refusal, Some(expected));
    }
}

#[test]
fn too_little_memory_or_a_view_is_refused_by_name() {
    let (level, mut slots) = (museum(), [LevelSlot::EMPTY; 3]);
    let file = saved(&level);
    let needed = Level::slots_to_load(&file).unwrap();
    assert_eq!(Level::load_in(&file, &mut slots).err(), Some(LevelError::NoRoom { needed }));
    assert_eq!(level.save(&mut [0; 100]), Err(LevelError::BufferTooShort { needed: file.len() }));
    let chunks = backspin::geometry::ChunkedLevel::new(&[]).unwrap();
    assert!(matches!(chunks.level().save(&mut [0; 100]), Err(LevelError::Invalid(_))));
    let turned = Pose::new(Vec3::splat(1e6), Quat::from_axis_angle(Vec3::X, 1.0));
    let hull = Hull::new(&box_corners(Vec3::splat(1.0)).map(|it| it + Vec3::splat(9e3))).unwrap();
    assert!(Level::load(&saved(&Level::new(&[Piece::hull(&hull, turned)]).unwrap())).is_ok());
}
