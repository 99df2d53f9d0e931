//! A level in chunks is the level that they add up to, and nothing falls or sees through one that is missing.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{
    ChunkEntry, ChunkedLevel, HeightField, Layers, Level, LevelError, LevelSlot, Piece, Shape,
    ZoneEffect,
};
use backspin::math::{Pose, Position, Rng, Vec3, WorldPose};
use backspin::world::{Anchor, BodyId, Event, EventKind, Filter, Joint, Mover, Target, World};

use crate::far_levels::{PLACES, boundless};
use crate::scene::*;

const SIDE: f32 = 16.0;

/// A strip of flat ground along x from `origin`. Each chunk has a field, a post off to the side, and a zone over it.
fn strip_chunk(origin: Position, index: usize) -> Level<'static> {
    let field =
        HeightField::new(&[0.0; 9], 3, [SIDE / 2.0; 2]).with_corner(v(0.0, 0.0, -SIDE / 2.0));
    let zone =
        Piece::zone(Shape::Sphere { radius: 1.0 }, Pose::at(v(8.0, 0.5, 0.0)), ZoneEffect::None);
    let post = cuboid(v(8.0, 1.0, 6.0), v(0.5, 1.0, 0.5)).with_conveyor(Vec3::X * index as f32);
    let level = Level::new(&[Piece::height_field(&field), post, zone]).unwrap();
    level.with_origin(origin + Vec3::X * SIDE * index as f32).unwrap()
}

fn strip(origin: Position, loaded: &[usize]) -> ChunkedLevel<'static> {
    let manifest: Vec<_> =
        (0..6).map(|index| ChunkEntry::of(&strip_chunk(origin, index))).collect();
    let mut chunks = ChunkedLevel::new(&manifest).unwrap();
    loaded.iter().for_each(|&index| chunks.load(index, strip_chunk(origin, index)).unwrap());
    chunks
}

#[test]
fn queries_of_chunks_agree_with_those_of_one_level_that_has_all_their_pieces() {
    let mut rng = Rng::new(4);
    let height = |x: f32, z: f32| (0.3 * x).sin() + (0.2 * z).cos();
    let corners: Vec<_> =
        (0..9).map(|it| v((it % 3) as f32, 0.0, (it / 3) as f32) * 16.0).collect();
    let grounds: Vec<_> =
        corners.iter().map(|at| Mesh::grid(8, |x, z| height(at.x + x, at.z + z))).collect();
    let pieces_at = |ground, offset: Vec3| {
        [Mesh::piece(ground), cuboid(offset + v(2.0, 2.0, 1.0), Vec3::splat(1.0))]
    };
    let moved: Vec<_> =
        grounds.iter().zip(&corners).map(|(it, &at)| it.clone().moved(Pose::at(at))).collect();
    let all: Vec<_> = moved.iter().zip(&corners).flat_map(|(it, &at)| pieces_at(it, at)).collect();
    for place in [Position::ORIGIN, PLACES[1]] {
        let whole = Level::new(&all).unwrap().with_origin(place).unwrap();
        let build = |it: usize| {
            Level::new(&pieces_at(&grounds[it], Vec3::ZERO))
                .unwrap()
                .with_origin(place + corners[it])
                .unwrap()
        };
        let mut chunks =
            ChunkedLevel::new(&Vec::from_iter((0..9).map(|it| ChunkEntry::of(&build(it)))))
                .unwrap();
        (0..9).rev().for_each(|index| chunks.load(index, build(index)).unwrap());
        let (world, shape) =
            (World::new(boundless(), 1).unwrap(), Shape::Capsule { radius: 0.4, half_height: 1.0 });
        for _ in 0..500 {
            let [from, to] =
                [6.0, -3.0].map(|y| place + v(rng.range(-7.0, 39.0), y, rng.range(-7.0, 39.0)));
            let ask = |level: &Level<'_>| {
                let overlaps = world
                    .overlaps(level, &shape, WorldPose::at(to + Vec3::Y * 4.0), Filter::ALL)
                    .unwrap();
                let piece =
                    |target| if let Target::Level { piece, .. } = target { piece } else { None };
                let hits = [
                    level.cast_ray(from, to, Layers::ALL),
                    level.sweep(&shape, WorldPose::at(from), to, Layers::ALL),
                    level.nearest(from, 9.0, Layers::ALL),
                ];
                (
                    hits.map(|hit| hit.unwrap().unwrap()),
                    Vec::from_iter(overlaps.map(|hit| piece(hit.target))),
                )
            };
            let ((ours, our_pieces), (theirs, their_pieces)) = (ask(&chunks.level()), ask(&whole));
            ours.iter().zip(&theirs).for_each(|(a, b)| assert_near(a.distance, b.distance, 1e-3));
            assert_eq!((ours[0].piece, ours[0].triangle), (theirs[0].piece, theirs[0].triangle));
            assert_eq!(our_pieces, their_pieces);
        }
    }
}

#[test]
fn a_ball_glides_over_the_joins_and_enters_each_chunks_zone() {
    for place in [Position::ORIGIN, PLACES[2]] {
        let chunks = strip(place, &[0, 1, 2, 3, 4, 5]);
        let start = Motion::at(place + v(1.0, 0.5, 0.1)).with_velocity(Vec3::X * 20.0);
        let mut world = world_of(boundless(), &ball(0.5, Material::new(0.9, 0.0)), &[start]);
        let entered = collect(&mut world, &chunks.level(), 270).into_iter().filter_map(|event| {
            match event.kind {
                EventKind::Entered(zone) => chunks.chunk_of(zone),
                _ => None,
            }
        });
        assert_eq!(Vec::from_iter(entered), Vec::from_iter((0..6).map(|chunk| (chunk, 2))));
        assert_close(motion(&world, 0).position, start.position + Vec3::X * 90.0, 2e-3);
    }
}

#[test]
fn a_conveyor_in_a_chunk_carries_a_box() {
    let chunks = strip(Position::ORIGIN, &[1]);
    let mut world = lone(&block(Vec3::splat(0.1)), Motion::at(v(23.6, 2.1, 6.0)));
    run(&mut world, &chunks.level(), 30);
    assert_close(motion(&world, 0).velocity, Vec3::X, 1e-3);
}

#[test]
fn a_body_waits_before_a_missing_chunk_and_then_goes_on_as_if_it_had_not() {
    let (origin, start) =
        (Position::ORIGIN, Motion::at(v(4.0, 0.5, 3.0)).with_velocity(Vec3::X * 9.0));
    let [mut delayed, mut free] = [(); 2].map(|()| lone(&ball(0.5, Material::DEFAULT), start));
    let (mut chunks, mut moving) = (strip(origin, &[0]), 0);
    for _ in 0..300 {
        moving += u32::from(delayed.awaited_chunks(&chunks.level()).next().is_none());
        delayed.step(&chunks.level());
    }
    assert_eq!(Vec::from_iter(delayed.awaited_chunks(&chunks.level())), [(BALL, 1)]);
    assert_close(motion(&delayed, 0).position, v(14.45, 0.5, 3.0), 0.12);
    let seen =
        delayed.cast_ray(&chunks.level(), v(14.45, 5.0, 3.0), v(14.45, 0.0, 3.0), Filter::ALL);
    assert_eq!(seen.unwrap().unwrap().body(), Some(BALL));

    chunks.load(1, strip_chunk(origin, 1)).unwrap();
    run(&mut delayed, &chunks.level(), 60);
    run(&mut free, &chunks.level(), moving + 60);
    assert_eq!(motion(&delayed, 0), motion(&free, 0));
}

#[test]
fn no_speed_carries_a_body_into_a_missing_chunk() {
    let chunks = strip(Position::ORIGIN, &[0]);
    for speed in [30.0, 300.0, 3000.0] {
        // The light ball is at rest until the heavy one strikes it.
        let mut world = lone(&ball(0.2, ELASTIC), Motion::at(v(14.0, 0.2, 3.0)));
        let striker = Motion::at(v(-40.0, 0.2, 3.0)).with_velocity(Vec3::X * speed);
        let id = add(&mut world, ball(0.2, ELASTIC).mass(100.0).gravity_scale(0.0), striker);
        run(&mut world, &chunks.level(), 150);
        for body in [BALL, id].map(|id| place_of(&world, id)) {
            assert!(body.x < 16.0 && body.y > 0.19, "{speed}: {body:?}");
        }
    }
}

#[test]
fn dropping_and_loading_a_chunk_wakes_nothing_and_a_shove_is_kept() {
    let mut chunks = strip(Position::ORIGIN, &[0, 1, 2]);
    let stack = [0.5, 1.5, 2.5].map(|y| Motion::at(v(20.0, y, -3.0)));
    let mut world = world_of(boundless(), cube().mass(2.0), &stack);
    run_to_sleep(&mut world, &chunks.level(), 120, "the stack");
    let (rest, digest) = (motion(&world, 2), chunks.level().digest());

    let chunk = chunks.unload(1).unwrap();
    assert!(collect(&mut world, &chunks.level(), 60).is_empty());
    assert_eq!((count_awake(&world), chunks.level().digest()), (0, digest));
    world.body_mut(BodyId(2)).unwrap().apply_impulse(Vec3::Y * 6.0).unwrap();
    run(&mut world, &chunks.level(), 60);
    assert_eq!(
        (motion(&world, 2).position, motion(&world, 2).velocity),
        (rest.position, Vec3::Y * 3.0)
    );

    chunks.load(1, chunk).unwrap();
    run(&mut world, &chunks.level(), 12);
    assert_near(motion(&world, 2).position.y - rest.position.y, 0.6 - 0.02 * G, 2e-3);
}

#[test]
fn what_touches_a_waiting_body_or_is_joined_to_it_waits_too() {
    let chunks = strip(Position::ORIGIN, &[0]);
    let mut world = World::new_with_parts(awake(), 4, 64).unwrap();
    let plank = add(&mut world, &block(v(5.0, 0.1, 0.5)), Motion::at(v(11.0, 1.0, -3.0)));
    let rider = add(&mut world, &cube(), Motion::at(v(6.6, 1.6, -3.0)));
    let rod = Joint::weld(Pose::at(Vec3::X * 4.0), Anchor::Body(rider, Pose::IDENTITY));
    let joined = add(&mut world, cube().joint(rod), Motion::at(v(2.6, 1.6, -3.0)));
    let free = add(&mut world, &cube(), Motion::at(v(4.0, 1.6, 3.0)));
    run(&mut world, &chunks.level(), 60);
    assert_eq!(Vec::from_iter(world.awaited_chunks(&chunks.level())), [(plank, 1)]);
    assert_eq!([rider, joined].map(|id| place_of(&world, id).y), [1.6; 2]);
    assert_near(place_of(&world, free).y, 0.5, 0.01);
}

#[test]
fn a_shot_waits_before_a_waiting_body_and_then_hits_it() {
    let mut chunks = strip(Position::ORIGIN, &[0]);
    let mut world =
        world_of(weightless(), &block(v(5.0, 0.5, 0.1)), &[Motion::at(v(11.0, 1.0, 0.0))]);
    let fired = Motion::at(v(6.5, 1.0, -7.0)).with_velocity(Vec3::Z * 240.0);
    let shot = add(&mut world, ball(0.05, ICE).mass(0.001), fired);
    run(&mut world, &chunks.level(), 10);
    assert_close(place_of(&world, shot), v(6.5, 1.0, -3.0), 1e-4);
    chunks.load(1, strip_chunk(Position::ORIGIN, 1)).unwrap();
    let is_hit =
        |event: &Event| matches!(event.kind, EventKind::Hit { .. }) && event.other.is_some();
    assert!(collect(&mut world, &chunks.level(), 1).iter().any(is_hit));
}

#[test]
fn a_row_of_sleepers_that_runs_into_a_missing_chunk_is_not_moved_by_a_touch_at_its_near_end() {
    let mut chunks = strip(Position::ORIGIN, &[0, 1]);
    let row = Vec::from_iter((0..10).map(|it| Motion::at(v(10.5 + it as f32, 0.5, -3.0))));
    let mut world = world_of(boundless(), &cube(), &row);
    run_to_sleep(&mut world, &chunks.level(), 120, "the row");
    let before = Vec::from_iter(world.bodies().map(|body| body.motion()));
    chunks.unload(1);
    let thrown =
        add(&mut world, &cube(), Motion::at(v(8.0, 0.5, -3.0)).with_velocity(Vec3::X * 9.0));
    run(&mut world, &chunks.level(), 60);
    assert_eq!(Vec::from_iter(world.bodies().take(10).map(|body| body.motion())), before);
    assert!(place_of(&world, thrown).x <= 9.5 && motion(&world, thrown.0).velocity.x > 5.0);
    assert!(world.awaited_chunks(&chunks.level()).all(|(_, chunk)| chunk == 1));
    assert_eq!(world.awaited_chunks(&chunks.level()).count(), 6);
}

#[test]
fn a_mover_stays_in_the_zone_of_a_chunk_that_is_dropped() {
    let (mut chunks, place) = (strip(Position::ORIGIN, &[0]), Pose::at(v(8.0, 1.0, 0.0)));
    let mut world =
        lone(cube().mover(&Mover::lift(place, Vec3::Y * 0.1, 30, 0)), Motion::at(place.position));
    run(&mut world, &chunks.level(), 5);
    chunks.unload(0);
    run(&mut world, &chunks.level(), 5);
    assert_eq!(world.body(BALL).unwrap().zones(), [2]);
}

#[test]
fn a_missing_chunk_stops_rays_and_one_with_a_plane_is_everywhere() {
    let chunks = strip(PLACES[1], &[0, 2]);
    let (from, to) = (PLACES[1] + v(1.0, 1.0, 0.0), PLACES[1] + v(40.0, 1.0, 0.0));
    let hit = chunks.level().cast_ray(from, to, Layers::ALL).unwrap().unwrap();
    assert_eq!((hit.distance, hit.piece), (15.0, None));
    let above = [from, to].map(|it| it + Vec3::Y * 1.1);
    assert_eq!(chunks.level().cast_ray(above[0], above[1], Layers::ALL), Ok(None));

    let mut sea = ChunkedLevel::new(&[ChunkEntry::of(&floor())]).unwrap();
    let mut world = world_of(boundless(), &cube(), &[Motion::at(v(9e4, 30.0, 0.0))]);
    assert_eq!(sea.nearest_missing(PLACES[2], 0.0), Some(0));
    run(&mut world, &sea.level(), 10);
    assert_eq!(motion(&world, 0).position.y, 30.0);
    sea.load(0, floor()).unwrap();
    run_to_sleep(&mut world, &sea.level(), 600, "the box");
    assert_near(motion(&world, 0).position.y, 0.5, 2e-3);
}

#[test]
fn the_nearest_missing_chunks_come_first() {
    let (mut chunks, mut order) = (strip(PLACES[1], &[2]), Vec::new());
    while let Some(index) = chunks.nearest_missing(PLACES[1] + v(45.0, 1.0, 0.0), 30.0) {
        chunks.load(index, strip_chunk(PLACES[1], index)).unwrap();
        order.push(index);
    }
    assert_eq!(order, [3, 1, 4, 0]);
    assert_eq!(chunks.nearest_missing(Vec3::splat(f32::NAN), f32::NAN), None);
}

#[test]
fn a_wrong_chunk_or_manifest_is_refused_and_lent_memory_comes_back() {
    let (origin, mut slots) = (Position::ORIGIN, [LevelSlot::EMPTY; 9]);
    let mut chunks = strip(origin, &[0]);
    for (index, chunk) in
        [(0, strip_chunk(origin, 1)), (1, strip_chunk(PLACES[0], 1)), (6, strip_chunk(origin, 6))]
    {
        assert_eq!(chunks.load(index, chunk), Err(LevelError::WrongChunk { index }));
    }
    assert_eq!(Vec::from_iter(chunks.loaded()), [0]);

    let entry = *chunks.entry(0).unwrap();
    assert!(matches!(ChunkedLevel::new(&vec![entry; 65_537]), Err(LevelError::Invalid(_))));
    let mut forged = serde_json::to_value(entry).unwrap();
    forged["extent"]["max"]["x"] = (-5.0).into();
    assert!(matches!(
        ChunkedLevel::new(&[serde_json::from_value(forged).unwrap()]),
        Err(LevelError::Invalid(_))
    ));

    let lent = Level::new_in(&[cuboid(Vec3::ZERO, Vec3::splat(1.0))], &mut slots).unwrap();
    let mut lone = ChunkedLevel::new(&[ChunkEntry::of(&lent)]).unwrap();
    lone.load(0, lent).unwrap();
    assert_eq!(lone.unload(0).and_then(Level::into_slots).map(|slots| slots.len()), Some(9));
}
