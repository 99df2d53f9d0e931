//! Whatever an event begins, another ends, and none is lost in a crowd.

use std::collections::BTreeSet;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Easing, Event, EventKind, Mover, World, WorldConfig};

use crate::scene::*;

/// What a game knows of one body, if it follows that body's events.
struct Listener {
    id: BodyId,
    touching: BTreeSet<Option<BodyId>>,
    inside: BTreeSet<u32>,
    entered: Vec<u32>,
}

impl Listener {
    fn new(id: BodyId) -> Self {
        Self { id, touching: BTreeSet::new(), inside: BTreeSet::new(), entered: Vec::new() }
    }

    /// Takes in the last step's events, each of which must follow from those before it.
    fn listen(&mut self, world: &World<'_>, case: &str) {
        for event in world.events_of(self.id) {
            let follows = match event.kind {
                EventKind::Touched => self.touching.insert(event.other),
                EventKind::Parted => self.touching.remove(&event.other),
                EventKind::Entered(zone) => {
                    self.entered.push(zone);
                    self.inside.insert(zone)
                }
                EventKind::Stayed(zone) => self.inside.contains(&zone),
                EventKind::Left(zone) => self.inside.remove(&zone),
                _ => true,
            };
            assert!(follows, "{case}: {event:?} is out of turn");
        }
        let zones: BTreeSet<_> = world.body(self.id).unwrap().zones().iter().copied().collect();
        assert_eq!(self.inside, zones, "{case}: the zones by its events, and by its state");
    }

    fn follow(&mut self, world: &mut World<'_>, level: &Level<'_>, ticks: u32, case: &str) {
        for _ in 0..ticks {
            world.step(level);
            self.listen(world, case);
        }
    }
}

/// Teleports a body among the floor, a table and the air, after waits that may let it fall asleep.
fn assert_touches_alternate(body: &BodyBuilder, teleports: u32, seed: u64) {
    let (mut rng, level) = (Rng::new(seed), floor());
    let (id, table) = [(BodyId(0), BodyId(1)), (BodyId(1), BodyId(0))][seed as usize % 2];
    let mut world = World::new(WorldConfig::new(), 2).unwrap();
    world.insert(id, body, Motion::at(Vec3::Y * 0.5)).unwrap();
    world.insert(table, block(v(2.0, 0.5, 2.0)).mass(9.0), Motion::at(v(9.0, 0.5, 0.0))).unwrap();
    let spots = [
        (Vec3::Y * 0.5, Some(None)),
        (v(-5.0, 0.5, 0.0), Some(None)),
        (v(9.0, 1.5, 0.0), Some(Some(table))),
        (v(8.0, 1.5, 1.0), Some(Some(table))),
        (Vec3::Y * 50.0, None),
    ];

    let mut listeners = [id, table].map(Listener::new);
    let (mut at, mut support) = spots[0];
    for teleport in 0..teleports {
        let ticks = [1, 5, 50][rng.below(3) as usize];
        let shape = world.body(id).unwrap().shape().unwrap();
        let case = format!("{shape:?}, seed {seed}, teleport {teleport}, {ticks} ticks at {at:?}");
        for _ in 0..ticks {
            world.step(&level);
            listeners.iter_mut().for_each(|listener| listener.listen(&world, &case));
        }
        if ticks > 1 {
            let [of_body, of_table] = listeners.each_ref().map(|listener| &listener.touching);
            assert_eq!(*of_body, support.into_iter().collect(), "{case}: what it touches");
            let is_on_table = support == Some(Some(table));
            assert_eq!(of_table.contains(&Some(id)), is_on_table, "{case}: the table's side");
        }
        (at, support) = spots[rng.below(spots.len() as u32) as usize];
        world.teleport(id, Motion::at(at)).unwrap();
    }
}

#[test]
fn touched_and_parted_alternate_however_a_body_is_teleported() {
    for seed in 0..2 {
        assert_touches_alternate(&BodyBuilder::new(), 20, seed);
        assert_touches_alternate(&cube(), 20, seed + 2);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn touched_and_parted_alternate_over_thousands_of_teleports() {
    let upright = BodyBuilder::new().capsule(0.3, 0.2).lock_rotation([true; 3]).clone();
    for body in [BodyBuilder::new(), cube(), upright] {
        (0..10).for_each(|seed| assert_touches_alternate(&body, 200, seed));
    }
}

/// Zones that are 2 cm thick, across the x axis from x = 10 onwards.
fn gates(count: u32, spacing: f32) -> Vec<Piece<'static>> {
    let shape = Shape::Cuboid { half_extents: v(0.01, 3.0, 3.0) };
    let at = |i: u32| Pose::at(Vec3::X * (10.0 + spacing * i as f32));
    (0..count).map(|i| Piece::zone(shape, at(i), ZoneEffect::None)).collect()
}

/// The body must have entered the first `count` zones once each, and be in none.
fn assert_crossed(listener: &Listener, count: u32, case: &str) {
    let mut entered = listener.entered.clone();
    entered.sort_unstable();
    assert_eq!(entered, (0..count).collect::<Vec<_>>(), "{case}: the zones entered");
    assert!(listener.inside.is_empty(), "{case}: it never left {:?}", listener.inside);
}

#[test]
fn a_body_enters_and_leaves_each_of_four_thin_zones_in_one_tick() {
    let mut rng = Rng::new(7);
    for (name, body) in [("a ball", ball(0.1, ICE)), ("a cube", cube()), ("a hammer", hammer())] {
        for (count, speed) in (1..=4).flat_map(|n| [20.0, 100.0, 300.0, 900.0].map(|s| (n, s))) {
            let x = rng.range(7.0, 9.0);
            let case = format!("{name} from x = {x} at {speed} m/s, {count} zones");
            let level = Level::new(&gates(count, 0.4)).unwrap();
            let start = Motion::at(Vec3::X * x).with_velocity(Vec3::X * speed);
            let mut listener = Listener::new(BALL);
            listener.follow(&mut world_of(weightless(), &body, &[start]), &level, 20, &case);
            assert_crossed(&listener, count, &case);
        }
    }
}

#[test]
fn a_body_leaves_each_zone_that_it_enters_however_many_there_are() {
    let mut rng = Rng::new(8);
    for (count, spacing) in [(5, 0.05), (5, 0.5), (12, 0.05), (12, 0.5), (40, 0.2)] {
        // The wall sends it back through the zones, with a hit among their events.
        let wall = Piece::plane(Vec3::X * (11.0 + spacing * count as f32), -Vec3::X);
        let level = Level::new(&[gates(count, spacing), vec![wall]].concat()).unwrap();
        for speed in [45.0, 150.0, 400.0] {
            let case = format!("{count} zones {spacing} m apart at {speed} m/s");
            let start = Motion::at(Vec3::X * rng.range(7.0, 9.0)).with_velocity(Vec3::X * speed);
            let mut world = world_of(weightless(), &ball(0.2, ELASTIC), &[start]);
            let mut listener = Listener::new(BALL);
            listener.follow(&mut world, &level, 40, &case);
            assert!(listener.entered.len() >= 4, "{case}: it entered {:?}", listener.entered);
            assert!(listener.inside.is_empty(), "{case}: it never left {:?}", listener.inside);
        }
    }
}

#[test]
fn a_mover_enters_and_leaves_the_zones_that_it_crosses() {
    let (start, end) = (Pose::at(Vec3::X * 7.0), Pose::at(Vec3::X * 14.0));
    for (name, mut body) in [("a ball", ball(0.1, ICE)), ("a cube", cube()), ("a hammer", hammer())]
    {
        for (count, ticks) in [(1, 60), (1, 1), (4, 60), (4, 5), (4, 1)] {
            let case = format!("{name} that crosses {count} zones in {ticks} ticks");
            let there = Mover::path(start).wait(2).to(end, ticks, Easing::Steady).wait(10);
            let path = there.to(start, ticks, Easing::Steady);
            let mut world = lone(body.mover(&path), Motion::default());
            let mut listener = Listener::new(BALL);
            listener.follow(&mut world, &Level::new(&gates(count, 0.4)).unwrap(), ticks + 6, &case);
            assert_crossed(&listener, count, &case);
        }
    }
}

#[test]
fn forty_balls_that_hit_one_body_in_one_tick_are_all_among_its_events() {
    const SPEED: f32 = 12.0;
    let slab = block(v(5.0, 5.0, 5.0)).mass(1e4).clone();
    let mover = slab.clone().mover(&Mover::path(Pose::IDENTITY).wait(60)).clone();
    let globe = ball(5.0, Material::DEFAULT).mass(1e4).clone();
    for (name, large) in [("box", &slab), ("mover", &mover), ("ball", &globe)] {
        for target in [BodyId(0), BodyId(50)] {
            let case = format!("a large {name} as {target:?}");
            let mut rng = Rng::new(target.0.into());
            let mut world = World::new_with_parts(weightless(), 41, 4).unwrap();
            world.insert(target, large, Motion::default()).unwrap();
            for i in 0..40 {
                let on_top = v((i % 8) as f32 - 3.5, 5.0, (i / 8) as f32 - 2.0);
                let outward = if name == "ball" { on_top.normalize_or(Vec3::Y) } else { Vec3::Y };
                let surface = if name == "ball" { outward * 5.0 } else { on_top };
                let gap = rng.range(0.1, 0.9) * SPEED * DT;
                let start = Motion::at(surface + outward * (0.1 + gap));
                let start = start.with_velocity(outward * -SPEED);
                world.insert(BodyId(i + 1), &ball(0.1, Material::new(0.5, 0.5)), start).unwrap();
            }
            world.step(&Level::empty());

            let is_hit = |event: &Event| matches!(event.kind, EventKind::Hit { .. });
            let hits = world.events_of(target).filter(is_hit);
            let mut hitters: Vec<_> = hits.map(|event| event.other.unwrap().0).collect();
            hitters.sort_unstable();
            assert_eq!(hitters, (1..=40).collect::<Vec<_>>(), "{case}: the balls that hit it");
            assert_eq!(world.events().filter(is_hit).count(), 40, "{case}: the world's hits");
        }
    }
}
