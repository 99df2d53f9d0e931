//! No bit of a body's result depends on bodies that it never touches, or on the room in its world.

use backspin::dynamics::{Material, Motion};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Easing, EventKind, Mover, World, WorldConfig};

use crate::scene::*;
use crate::towers::Structure;

type Group = Vec<(BodyBuilder, Motion)>;

/// The ids of the bodies that are watched leave room for three others between each two.
fn watched_id(index: usize) -> BodyId {
    BodyId(4 * index as u32 + 1)
}

fn world_with(group: &Group, capacity: usize, parts: usize) -> World<'static> {
    let mut world = World::new_with_parts(WorldConfig::new(), capacity, parts).unwrap();
    for (index, (body, start)) in group.iter().enumerate() {
        world.insert(watched_id(index), body, *start).unwrap();
    }
    world
}

/// All that can be seen of the first `count` watched bodies. The text of a float has all its bits.
fn observe(world: &World<'_>, count: usize) -> Vec<String> {
    let describe = |id| {
        let (body, events) = (world.body(id).unwrap(), world.events_of(id).collect::<Vec<_>>());
        format!("{id:?} {:?}", (body.motion(), body.ground(), body.is_asleep(), events))
    };
    (0..count).map(watched_id).map(describe).collect()
}

/// Steps, and compares the watched bodies with what was seen of them in another world.
fn assert_step_matches(world: &mut World<'_>, expected: &[String], case: &str) {
    world.step(&floor());
    for (actual, expected) in observe(world, expected.len()).iter().zip(expected) {
        assert_eq!(actual, expected, "{case}, {:?}", world.tick());
    }
}

/// The tick on which a neighbour that moves is level with the watched bodies, at x = 0.
const MEETING: u32 = 50;

/// Starts on the floor, so as to be at x = 0 for the meeting if nothing slows it.
fn arriving(speed: f32, z: f32) -> Motion {
    Motion::at(v(-speed * MEETING as f32 * DT, 0.5, z)).with_velocity(Vec3::X * speed)
}

/// Bodies that keep to a lane of 1 m along the x axis.
fn subjects() -> Vec<(&'static str, Group)> {
    let resting = |height| Motion::at(Vec3::Y * height);
    let flying = |body: &mut BodyBuilder| {
        vec![(
            body.gravity_scale(0.0).clone(),
            Motion::at(v(25.0, 0.7, 0.0)).with_velocity(Vec3::X * -30.0),
        )]
    };
    let slick = cube().material(Material::new(0.0, 0.02)).clone();
    let landing = vec![(cube(), resting(0.5)), (cube(), resting(1.6)), (cube(), resting(4.0))];
    vec![
        ("a flying ball", flying(&mut BodyBuilder::new())),
        ("a flying cube", flying(&mut cube())),
        ("a ball that falls asleep", vec![(BodyBuilder::new(), resting(0.5))]),
        ("a cube that falls asleep", vec![(cube(), resting(0.5))]),
        ("a bouncing ball", vec![(ball(0.5, Material::new(0.6, 0.5)), resting(1.0))]),
        ("a sliding ball", vec![(ball(0.5, Material::new(0.0, 0.02)), arriving(-4.0, 0.0))]),
        ("a sliding cube", vec![(slick, arriving(-4.0, 0.0))]),
        ("a pile that falls asleep", vec![(cube(), resting(0.5)), (cube(), resting(1.5))]),
        ("a pile on which a cube lands", landing),
    ]
}

/// Bodies that keep to a lane of 1 m whose middle is at this z.
fn neighbours(z: f32) -> Vec<(&'static str, BodyBuilder, Motion)> {
    let (start, end) = (Pose::at(v(-5.0, 0.5, z)), Pose::at(v(5.0, 0.5, z)));
    let shuttle =
        Mover::path(start).to(end, 2 * MEETING, Easing::Steady).to(start, 60, Easing::Steady);
    vec![
        ("a cube at rest", cube(), arriving(0.0, z)),
        ("a spinning ball", ball(0.5, ICE), arriving(0.0, z).with_spin(Vec3::Y * 20.0)),
        ("a fast ball", ball(0.5, ICE), arriving(40.0, z)),
        ("a sliding cube", cube().material(ICE).clone(), arriving(6.0, z)),
        ("a mover", cube().mover(&shuttle).clone(), Motion::default()),
    ]
}

fn assert_neighbours_change_nothing(gap: f32, ids: &[u32], ticks: u32) {
    let mut ids = ids.iter().cycle();
    for (name, group) in subjects() {
        let (mut alone, mut edge) = (world_with(&group, group.len(), 0), 0.0_f32);
        let step = |_| {
            alone.step(&floor());
            let edges = alone.bodies().map(|body| place(body).z + extent(body, Vec3::Z));
            edge = edges.fold(edge, f32::max);
            observe(&alone, group.len())
        };
        let history: Vec<_> = (0..ticks).map(step).collect();

        for (other, body, start) in neighbours(edge + gap + 0.5) {
            let id = BodyId(*ids.next().unwrap());
            let case = format!("{name}, {gap} m from {other} as {id:?}");
            let mut world = world_with(&group, group.len() + 1, 4);
            world.insert(id, &body, start).unwrap();
            for expected in &history {
                assert_step_matches(&mut world, expected, &case);
            }
        }
    }
}

#[test]
fn a_body_that_is_narrowly_missed_does_just_what_it_does_alone() {
    assert_neighbours_change_nothing(0.01, &[0, 99], MEETING + 10);
}

#[test]
#[ignore = "slow: run in release"]
fn no_near_miss_from_five_millimetres_upward_changes_a_bit() {
    for gap in [0.005, 0.01, 0.02, 0.05, 0.1, 0.3, 1.0] {
        for id in [0, 2, 99] {
            assert_neighbours_change_nothing(gap, &[id], 240);
        }
    }
}

/// Piles with many contacts for their number of bodies, and the part slots that each needs.
fn piles(size: u32, site: Vec3, seed: u64) -> Vec<(&'static str, Group, usize)> {
    let mut rng = Rng::new(seed);
    let built = |structure: Structure| -> Group {
        let boxes = structure.boxes().into_iter();
        boxes.map(|(half_extents, at)| (block(half_extents), Motion::at(site + at))).collect()
    };
    // Each layer lies in the hollows of the one below, so an inner ball touches twelve.
    let mut packed = Group::new();
    for layer in 0..=size {
        let (side, rise) = (size + 1 - layer, v(0.5, 0.5_f32.sqrt(), 0.5) * layer as f32);
        let at = |i: u32| site + rise + v((i % side) as f32, 0.5, (i / side) as f32);
        packed.extend((0..side * side).map(|i| (BodyBuilder::new(), Motion::at(at(i)))));
    }
    let kinds =
        [hammer(), cube(), BodyBuilder::new(), BodyBuilder::new().capsule(0.2, 0.4).clone()];
    let tumbling = |i: u32| {
        let at = site + point_within(&mut rng, 0.3) + Vec3::Y * (1.0 + 1.2 * i as f32);
        let start = Motion::at(at).with_rotation(rotation(&mut rng));
        (kinds[i as usize % 4].clone(), start.with_velocity(Vec3::Y * -8.0))
    };
    let jumble = (0..4 * size).map(tumbling).collect();
    let spawned = vec![(BodyBuilder::new(), Motion::at(site + Vec3::Y)); 8 * size as usize];
    vec![
        ("a column", built(Structure::Column { cubes: 2 * size, side: 1.0 }), 0),
        ("a flush block", built(Structure::Flush { each_way: size }), 0),
        ("packed balls", packed, 0),
        ("a jumble", jumble, 3 * size as usize),
        ("balls at one point", spawned, 0),
    ]
}

fn assert_piles_ignore_capacity(size: u32, ticks: u32) {
    for (name, pile, parts) in piles(size, Vec3::ZERO, size.into()) {
        let case = format!("{name} of {} in a full world", pile.len());
        let mut full = world_with(&pile, pile.len(), parts);
        let mut roomy = world_with(&pile, 10 * pile.len(), 10 * parts);
        for _ in 0..ticks {
            roomy.step(&floor());
            assert_step_matches(&mut full, &observe(&roomy, pile.len()), &case);
            assert_eq!(full.digest(), roomy.digest(), "{case}, {:?}", full.tick());
        }
    }
}

/// Each pile has `company` others far from it, whose ids lie among its own, in a world that is full.
fn assert_piles_ignore_each_other(size: u32, company: usize, ticks: u32) {
    for (kind, (name, pile, parts)) in piles(size, Vec3::ZERO, size.into()).into_iter().enumerate()
    {
        let other = |i: usize| {
            let site = yaw(2.0 * i as f32) * Vec3::X * 200.0;
            let mut all = piles(size, site, i as u64);
            all.swap_remove((kind + i + 1) % all.len())
        };
        let others: Vec<_> = (0..company).map(other).collect();
        let names: Vec<_> = others.iter().map(|other| other.0).collect();
        let case = format!("{name} of {} beside {names:?}", pile.len());
        let capacity = pile.len() + others.iter().map(|other| other.1.len()).sum::<usize>();
        let all_parts = parts + others.iter().map(|other| other.2).sum::<usize>();
        let mut shared = world_with(&pile, capacity, all_parts);
        for ((_, group, _), first_id) in others.iter().zip([0, 2, 3]) {
            for ((body, start), i) in group.iter().zip(0..) {
                shared.insert(BodyId(first_id + 4 * i), body, *start).unwrap();
            }
        }

        let mut alone = world_with(&pile, pile.len(), parts);
        for _ in 0..ticks {
            alone.step(&floor());
            assert_step_matches(&mut shared, &observe(&alone, pile.len()), &case);
        }
    }
}

#[test]
fn a_pile_gives_the_same_bits_in_a_full_world_as_in_one_with_ten_times_the_room() {
    assert_piles_ignore_capacity(2, 45);
    assert_piles_ignore_capacity(3, 10);
}

#[test]
fn a_pile_gives_the_same_bits_beside_another_as_alone() {
    assert_piles_ignore_each_other(2, 1, 45);
}

#[test]
#[ignore = "slow: run in release"]
fn large_piles_depend_neither_on_the_room_in_their_world_nor_on_other_piles() {
    for size in 2..=6 {
        assert_piles_ignore_capacity(size, 300);
        assert_piles_ignore_each_other(size, 3, 300);
    }
}

#[test]
fn a_box_that_becomes_a_mover_has_the_same_state_whatever_comes_near_it() {
    let level = floor();
    let [alone, visited] = [50.0, 0.0].map(|aside| {
        let mut world = World::new_with_parts(awake(), 2, 8).unwrap();
        let lift = add(&mut world, &cube(), Motion::at(Vec3::Y * 0.5));
        run(&mut world, &level, 10);
        world.redefine(lift, cube().mover(&Mover::path(Pose::at(Vec3::Y * 0.5)).wait(1))).unwrap();
        let visitor = add(&mut world, &cube(), Motion::at(v(aside, 1.5, 0.0)));
        let events = collect(&mut world, &level, 10);
        let of_level = events.iter().filter(|it| it.body == lift && it.other.is_none());
        assert!(of_level.map(|it| it.kind).eq([EventKind::Parted]));
        assert_eq!(world.body(lift).unwrap().ground(), None);
        world.remove(visitor).unwrap();
        run(&mut world, &level, 10);
        world.digest()
    });
    assert_eq!(alone, visited);
}
