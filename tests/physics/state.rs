//! The state is the whole truth, and a body depends only on what it touches.

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Rng, Vec3, sin};
use backspin::world::{BodyBuilder, BodyId, Mover, World, WorldConfig, WorldMemory};

use crate::scene::*;

/// A bumpy bowl, in which bodies bounce, roll and pile up.
pub fn bowl() -> Level<'static> {
    let ground = Mesh::grid(8, |x, z| 0.06 * (x * x + z * z) + 0.1 * sin(2.0 * x));
    let walls =
        [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|normal| Piece::plane(normal * -7.0, normal));
    let patch =
        |x, effect| Piece::zone(Shape::Sphere { radius: 1.0 }, Pose::at(v(x, 0.5, 1.0)), effect);
    let furniture = [
        ground.piece(),
        cuboid(v(2.0, 0.0, 0.0), v(0.5, 1.0, 2.0)).with_kick(2.0),
        patch(-2.0, ZoneEffect::Mud(3.0)),
        patch(0.5, ZoneEffect::Boost(Vec3::Z)),
    ];
    Level::new(&[&walls[..], &furniture].concat()).unwrap()
}

/// Everything about a body follows from its id. The first two are movers.
fn spawn(world: &mut World<'_>, id: u32) {
    let mut rng = Rng::new(id.into());
    let mut body = match id % 7 {
        _ if id == 0 => block(v(1.5, 0.2, 0.3))
            .mover(&Mover::turntable(Pose::at(v(-3.0, 1.6, -3.0)), Vec3::Y, 90))
            .clone(),
        _ if id == 1 => cube()
            .mover(&Mover::crusher(Pose::at(v(0.0, 2.5, -1.0)), Vec3::Y * -2.1, 12, 15, 20))
            .clone(),
        0 => hammer(),
        1 => block(v(0.3, 0.2, 0.5)),
        2 => BodyBuilder::new()
            .capsule(0.2, 0.4)
            .lock_rotation([id.is_multiple_of(2), false, id.is_multiple_of(2)])
            .clone(),
        _ => ball([0.3, 0.5, 0.8][id as usize % 3], Material::DEFAULT),
    };
    body.material(Material::new([0.0, 0.7][id as usize % 2], 0.5)).damping(0.2, 0.5);
    let start = Motion::at(point_within(&mut rng, 3.5) + Vec3::Y * 5.5)
        .with_velocity(point_within(&mut rng, 5.0));
    world.insert(BodyId(id), &body, start).unwrap();
}

/// Pushes that follow from the tick and each body's id.
fn push_all(world: &mut World<'_>) {
    let tick = u64::from(world.tick().0);
    for id in world.bodies().map(|body| body.id()).collect::<Vec<_>>() {
        let mut rng = Rng::new(((tick / 20) << 32) | u64::from(id.0));
        let mut body = world.body_mut(id).unwrap();
        // The others are left to fall asleep.
        if id.0 % 3 == 1 && rng.chance(0.7) {
            body.apply_force(point_within(&mut rng, 6.0)).unwrap();
            body.apply_torque(point_within(&mut rng, 0.3)).unwrap();
            body.trigger();
        }
    }
}

/// A step, and then the spawns, despawns and pushes for the next.
fn play(world: &mut World<'_>, level: &Level<'_>) {
    world.step(level);
    let tick = world.tick().0;
    if tick.is_multiple_of(10) {
        let victim = world.bodies().nth(18 + tick as usize % 6).unwrap().id();
        world.remove(victim).unwrap();
        spawn(world, 10_000 - tick);
    }
    push_all(world);
}

pub fn busy<'a>(mut world: World<'a>, ids: impl IntoIterator<Item = u32>) -> World<'a> {
    ids.into_iter().for_each(|id| spawn(&mut world, id));
    world
}

pub fn fresh(capacity: usize) -> World<'static> {
    World::new_with_parts(WorldConfig::new(), capacity, 4 * capacity).unwrap()
}

pub fn saved(world: &World<'_>) -> Vec<u8> {
    let mut bytes = vec![0; world.saved_len()];
    assert_eq!(world.save(&mut bytes), Ok(bytes.len()));
    bytes
}

pub fn digests(world: &mut World<'_>, level: &Level<'_>, ticks: usize) -> Vec<u64> {
    let tick = |_| {
        play(world, level);
        world.digest()
    };
    (0..ticks).map(tick).collect()
}

fn assert_restores_on_every_tick(ticks: usize, horizon: usize) {
    let level = bowl();
    let unbroken = digests(&mut busy(fresh(24), 0..24), &level, ticks);
    let mut world = busy(fresh(24), 0..24);
    for tick in 0..ticks {
        let mut restored = World::new_with_parts(weightless().with_tick_rate(30), 40, 99).unwrap();
        restored.restore(&saved(&world)).unwrap();
        let later = &unbroken[tick..ticks.min(tick + horizon)];
        assert_eq!(digests(&mut restored, &level, later.len()), later, "saved on tick {tick}");
        play(&mut world, &level);
    }
}

#[test]
fn a_world_restored_on_any_tick_goes_on_as_the_unbroken_one() {
    assert_restores_on_every_tick(120, 2);
}

#[test]
#[ignore = "slow: run in release"]
fn a_world_restored_on_any_tick_matches_every_later_digest() {
    // The scene is chaotic, so it is played until it has had all three.
    let (level, mut world) = (bowl(), busy(fresh(24), 0..24));
    let mut seen = [false; 3];
    while seen != [true; 3] {
        assert!(world.tick().0 < 2000, "the scene should have sleep, crushes and zones: {seen:?}");
        play(&mut world, &level);
        for body in world.bodies().filter(|body| !body.is_mover()) {
            let now = [body.is_asleep(), body.is_crushed(), !body.zones().is_empty()];
            seen = [0, 1, 2].map(|i| seen[i] || now[i]);
        }
    }
    assert_restores_on_every_tick(world.tick().0 as usize + 240, 240);
}

#[test]
fn rewinding_a_world_in_place_repeats_it() {
    let (level, mut world) = (bowl(), busy(fresh(24), 0..24));
    for _ in 0..5 {
        let start = saved(&world);
        let first = digests(&mut world, &level, 23);
        let last = world.bodies().last().unwrap().id();
        world.remove(last).unwrap();
        world.restore(&start).unwrap();
        assert_eq!(digests(&mut world, &level, 23), first);
    }
}

#[test]
fn insertion_order_capacity_and_memory_make_no_difference() {
    let level = bowl();
    let expected = digests(&mut busy(fresh(24), 0..24), &level, 70);
    let mut reused_memory = WorldMemory::<31, 60>::new();
    let mut rng = Rng::new(51);
    for round in 0..10 {
        let mut ids: Vec<u32> = (0..24).collect();
        ids.sort_by_cached_key(|_| rng.next_u64());
        let world = match round % 2 {
            0 => fresh(24 + 10 * round),
            _ => World::new_in(WorldConfig::new(), &mut reused_memory).unwrap(),
        };
        assert_eq!(digests(&mut busy(world, ids), &level, 70), expected);
    }
}

#[test]
fn a_world_of_some_islands_matches_the_whole_until_they_meet_an_absent_body() {
    let (level, mut whole) = (bowl(), busy(fresh(24), 0..24));
    let (mut compared, mut in_company) = (0, 0);
    for round in 0..30 {
        let mut part = fresh(24);
        part.restore(&saved(&whole)).unwrap();
        let mut rng = Rng::new(round);
        let mut unknown: Vec<BodyId> =
            whole.bodies().map(|body| body.id()).filter(|_| rng.chance(0.3)).collect();
        unknown.iter().for_each(|&id| part.remove(id).unwrap());

        for _ in 0..8 {
            // Bodies may have met if they came within a move of each other, in either world.
            let mut links = Vec::new();
            for world in [&mut whole, &mut part] {
                let before: Vec<_> =
                    world.bodies().map(|b| (b.id(), b.position(), b.bounding_radius())).collect();
                push_all(world);
                world.step(&level);
                links.extend(world.events().filter_map(|event| Some((event.body, event.other?))));
                for (a, b) in before
                    .iter()
                    .flat_map(|a| before.iter().map(move |b| (a, b)))
                    .filter(|(a, b)| a.0 < b.0)
                {
                    let after = world
                        .body(a.0)
                        .unwrap()
                        .position()
                        .distance(world.body(b.0).unwrap().position());
                    if after.min(a.1.distance(b.1)) < a.2 + b.2 + 0.01 {
                        links.push((a.0, b.0));
                    }
                }
            }
            while let Some(&(a, b)) =
                links.iter().find(|(a, b)| unknown.contains(a) != unknown.contains(b))
            {
                unknown.extend([a, b]);
            }
            for body in part.bodies().filter(|body| !unknown.contains(&body.id())) {
                assert_eq!(body.motion(), whole.body(body.id()).unwrap().motion());
                compared += 1;
                in_company += links.iter().filter(|link| link.0 == body.id()).count();
            }
        }
    }
    assert!(
        compared > 500 && in_company > 50,
        "{compared} moves compared, {in_company} with others"
    );
}

#[test]
fn a_rolling_ball_is_saved_in_under_100_bytes() {
    let grid: Vec<_> =
        (0..64).map(|i| Motion::at(v(i as f32 * 2.0, 0.6, 0.0)).with_velocity(Vec3::Z)).collect();
    let mut world = world_of(WorldConfig::new(), &BodyBuilder::new(), &grid);
    run(&mut world, &Level::floor(Material::DEFAULT).unwrap(), 60);
    assert!(world.saved_len() < 64 * 100);
}

#[test]
fn the_tick_wraps_and_a_teleport_is_counted() {
    let mut world = lone(&BodyBuilder::new(), Motion::at(Vec3::Y));
    world.set_tick(Tick(u32::MAX));
    world.body_mut(BALL).unwrap().apply_impulse(Vec3::X).unwrap();
    world.teleport(BALL, Motion::at(Vec3::Z)).unwrap();
    world.step(&Level::empty());
    assert_eq!(
        (world.tick(), world.body(BALL).unwrap().teleports(), motion(&world, 0).velocity.x),
        (Tick(0), 1, 0.0)
    );
}

#[test]
fn an_owned_world_and_level_can_be_shared_between_threads() {
    let (level, mut world) = (bowl(), busy(fresh(24), 0..24));
    let mut twin = busy(fresh(24), 0..24);
    let elsewhere =
        std::thread::scope(|scope| scope.spawn(|| digests(&mut twin, &level, 10)).join().unwrap());
    assert_eq!(digests(&mut world, &level, 10), elsewhere);
}
