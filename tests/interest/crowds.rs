//! Cells and view distance, against a reference that looks at every pair.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use backspin::geometry::Level;
use backspin::interest::*;
use backspin::math::{Rng, Vec3, min, sin};

use crate::scene::*;

const ENTER: f32 = 20.0;
const LEAVE: f32 = 24.0;
const CELL: f32 = 25.0;
const OBSERVERS: usize = 12;
const IDS: u32 = 90;

/// Half of all coordinates are on a cell's border, or one float to either side of it.
fn place(rng: &mut Rng, centre: f32) -> Vec3 {
    let coordinate = |_| {
        let border = centre + CELL * (rng.below(4) as f32 - 2.0);
        let anywhere = centre + rng.range(-45.0, 45.0);
        [border, border.next_up(), border.next_down(), anywhere, anywhere, anywhere]
            [rng.below(6) as usize]
    };
    [(); 3].map(coordinate).into()
}

fn cell_of(position: Vec3) -> Cell {
    let number = |metres: f32| {
        let near = (metres / CELL) as i32;
        (near - 2..=near + 1).rfind(|&n| n as f32 * CELL <= metres).unwrap()
    };
    let [x, y, z] = position.to_array().map(number);
    Cell { x, y, z }
}

fn random_entity(rng: &mut Rng, id: u32, position: Vec3) -> Entity {
    // The largest reach well beyond their neighbourhood.
    let radius = [0.0, 0.5, 0.99, 1.0, 3.0, 40.0][rng.below(6) as usize];
    let entity = Entity::new(id, position).with_radius(radius).with_stealth(rng.chance(0.2));
    let entity = entity.with_view_scale([0.5, 1.0, 1.0, 2.0, 32.0, 1e6][rng.below(6) as usize]);
    entity.with_team([None, Some(0), Some(1)][id as usize % 3]).with_always_relevant(id == 7)
}

/// In each round a share of the entities, its `bustle`, may change.
fn check_crowd(seed: u64, centre: f32, bustle: f32) {
    let config = InterestConfig::new().with_view_distance(ENTER, LEAVE).with_cell_size(CELL);
    let mut interest = Interest::new(config, IDS as usize, OBSERVERS, IDS as usize).unwrap();
    let mut rng = Rng::new(seed);
    let mut entities = BTreeMap::<u32, Entity>::new();
    let (mut views, mut cells) = (BTreeSet::new(), BTreeSet::new());
    let mut changes = 0;
    for round in 0..25 {
        for id in 0..IDS {
            if round > 0 && !rng.chance(bustle) {
                continue;
            }
            let nudged = entities.get(&id).map(|old| old.position() + rng.direction() * 3.0);
            if rng.chance(0.1) {
                assert_eq!(interest.remove_entity(id), entities.remove(&id).is_some());
            } else if rng.chance(0.7) {
                let position = nudged.filter(|_| rng.chance(0.7));
                let position = position.unwrap_or_else(|| place(&mut rng, centre).into());
                entities.insert(id, random_entity(&mut rng, id, position.to_vec3()));
                interest.set_entity(entities[&id]).unwrap();
            }
        }

        let mut new_views = BTreeSet::new();
        for (index, own) in (0..OBSERVERS).zip(0..) {
            let eye =
                entities.get(&own).map_or_else(|| place(&mut rng, centre).into(), Entity::position);
            let team = (own % 2 == 0).then_some(0);
            let observer = Observer::new(eye).with_entity(Some(own)).with_team(team);
            interest.set_observer(index, observer.with_detection_range(ENTER / 2.0)).unwrap();
            for (&id, entity) in &entities {
                let range = if views.contains(&(index, id)) { LEAVE } else { ENTER };
                let is_cloaked = entity.is_stealthed() && (team.is_none() || entity.team() != team);
                let scale =
                    if is_cloaked { min(entity.view_scale(), 0.5) } else { entity.view_scale() };
                let gap = entity.position().distance(eye) - entity.radius();
                if gap <= range * scale || id == own || entity.is_always_relevant() {
                    new_views.insert((index, id));
                }
            }
        }
        let new_cells: BTreeSet<_> = entities
            .values()
            .map(|entity| (entity.id(), cell_of(entity.position().to_vec3())))
            .collect();

        use InterestEvent::*;
        let mut expected = HashSet::new();
        let mut expect = |event: InterestEvent| _ = expected.insert(format!("{event:?}"));
        (&new_views - &views)
            .into_iter()
            .for_each(|(observer, entity)| expect(Entered { observer, entity }));
        (&views - &new_views)
            .into_iter()
            .for_each(|(observer, entity)| expect(Left { observer, entity }));
        (&new_cells - &cells)
            .into_iter()
            .for_each(|(entity, cell)| expect(EnteredCell { entity, cell }));
        (&cells - &new_cells)
            .into_iter()
            .for_each(|(entity, cell)| expect(LeftCell { entity, cell }));
        changes += expected.len();
        let stats = interest.update(STEP * round, &Level::empty(), |event| {
            assert!(expected.remove(&format!("{event:?}")), "seed {seed}: unexpected {event:?}");
        });
        assert!(expected.is_empty(), "seed {seed}: missed {expected:?}");
        (views, cells) = (new_views, new_cells);

        let seen = (0..OBSERVERS).flat_map(|o| interest.visible(o).map(move |id| (o, id)));
        assert!(seen.eq(views.iter().copied()), "seed {seed}");
        assert_eq!(stats.visible as usize, views.len());
        check_cell(&interest, cell_of(place(&mut rng, centre)), &cells);
    }
    assert!(changes > 500);
}

fn check_cell(interest: &Interest<'_>, cell: Cell, cells: &BTreeSet<(u32, Cell)>) {
    let within = |steps: i32| {
        let is_near = move |other: &Cell| {
            [other.x - cell.x, other.y - cell.y, other.z - cell.z].iter().all(|d| d.abs() <= steps)
        };
        cells.iter().filter(move |(_, other)| is_near(other)).map(|&(id, _)| id)
    };
    assert!(interest.members(cell).eq(within(0)));
    let mut neighbours: Vec<_> = interest.neighbourhood(cell).collect();
    neighbours.sort_unstable();
    assert!(neighbours.into_iter().eq(within(1)));
}

#[test]
fn views_cells_and_events_equal_a_look_at_every_pair() {
    for seed in 0..18 {
        check_crowd(
            seed,
            [0.0, -1000.0, 999_000.0][seed as usize % 3],
            [1.0, 0.1][seed as usize % 2],
        );
    }
}

#[test]
fn a_target_that_sways_about_the_view_distance_enters_once() {
    let mut scene = Scene::new(InterestConfig::new().with_view_distance(80.0, 96.0), &[floor()]);
    let mut events = Vec::new();
    for step in 0..600 {
        scene.put(Entity::new(1, at(80.1 + 12.0 * sin(step as f32 / 20.0), 0.0)));
        events.extend(scene.step());
    }
    assert_eq!(events, [entered(1)]);
}

#[test]
fn the_view_distances_are_measured_to_the_bounding_sphere() {
    let mut scene = Scene::new(InterestConfig::new(), &[floor()]);
    let path = [(82.1, None), (82.0, Some(entered(1))), (98.0, None), (98.1, Some(left(1)))];
    for (x, event) in path.into_iter().chain([(90.0, None)]) {
        scene.put(Entity::new(1, at(x, 0.0)).with_radius(2.0));
        assert_eq!(scene.step(), Vec::from_iter(event), "at {x} m");
    }
    assert_eq!(scene.interest.visibility(0, 1), Visibility::OutOfRange);
}

#[test]
fn with_no_limit_the_far_side_of_the_world_is_seen_through_walls() {
    let config = InterestConfig::new().with_view_distance(2e9, 2e9).with_occluders(0);
    let mut scene = Scene::new(config, &[wall(-50.0, 50.0)]);
    scene.look(Observer::new(Vec3::splat(-1e6)));
    scene.put(person(1, Vec3::splat(1e6)));
    assert_eq!((scene.step(), scene.stats.rays), (vec![entered(1)], 0));
}
