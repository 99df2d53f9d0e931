//! The cache, the ray budget, and room that runs out.

use backspin::interest::*;

use crate::scene::*;

/// Eight observers, with entities 0 to 19 behind a wall and 20 to 39 in the open.
fn courtyard(interest: &mut Interest<'_>) {
    for id in 0..40 {
        let x = if id < 20 { 30.0 } else { -30.0 };
        interest.set_entity(person(id, at(x, id as f32 - 20.0))).unwrap();
    }
    for index in 0..8 {
        interest.set_observer(index, Observer::new(at(0.0, index as f32))).unwrap();
    }
}

fn courtyard_scene(config: InterestConfig) -> Scene {
    let mut scene = Scene::new(config, &[floor(), wall(-200.0, 200.0)]);
    courtyard(&mut scene.interest);
    scene
}

#[test]
fn verdicts_are_cached_and_do_not_all_run_out_at_once() {
    let mut scene = courtyard_scene(InterestConfig::new().with_refresh(STEP * 6));
    scene.step();
    assert_eq!((scene.stats.tests, scene.stats.nearby, scene.stats.visible), (320, 320, 160));
    let mut tests = 0;
    for _ in 0..72 {
        scene.step();
        tests += scene.stats.tests;
        assert!(scene.stats.tests <= 120);
    }
    // Twelve refresh times: each covered pair is tested in every one, and each clear in every third.
    assert_eq!(tests, 12 * 160 + 4 * 160);
}

#[test]
fn a_starved_budget_reveals_nothing_hidden_and_gets_to_every_pair() {
    // With no cache every pair is always due, so none may keep the budget to itself.
    let config = InterestConfig::new().with_ray_budget(64).with_refresh(ms(0));
    let mut scene = courtyard_scene(config);
    let mut entries = 0;
    for _ in 0..320 {
        for event in scene.step() {
            assert!(matches!(event, InterestEvent::Entered { entity: 20.., .. }), "{event:?}");
            entries += 1;
        }
        let InterestStats { rays, tests, deferred, .. } = scene.stats;
        assert!(rays <= 64 && tests > 0 && tests + deferred == 320);
    }
    assert_eq!(entries, 160);
}

#[test]
fn an_observer_out_of_room_keeps_its_own_the_always_relevant_and_the_nearest() {
    let mut scene = Scene::around(Interest::new(InterestConfig::new(), 20, 1, 5).unwrap(), &[]);
    scene.look(Observer::new(at(0.0, 0.0)).with_entity(Some(0)));
    for id in 0..20 {
        let entity = person(id, at(60.0 - 3.0 * id as f32, 0.0));
        scene.put(entity.with_always_relevant(id == 1));
    }
    scene.step();
    assert_eq!((scene.visible(), scene.stats.crowded_out), (vec![0, 1, 17, 18, 19], 15));
    assert_eq!(scene.interest.visibility(0, 16), Visibility::Withheld);

    // Entity 17 is at 9 m. To be only a little nearer is not enough to take its room.
    scene.put(person(2, at(8.5, 0.0)));
    assert_eq!(scene.step(), []);
    scene.put(person(2, at(5.0, 0.0)));
    assert_eq!(scene.step(), [left(17), entered(2)]);
}

#[test]
fn borrowed_memory_gives_the_same_views_and_nothing_allocates() {
    let mut scene = courtyard_scene(InterestConfig::new());
    let mut memory = InterestMemory::<40, 8, 40>::new();
    let allocations = allocation_counter::measure(|| {
        // The second time round, the memory is dirty.
        for _ in 0..2 {
            let mut borrowed = Interest::new_in(InterestConfig::new(), &mut memory).unwrap();
            assert_eq!(borrowed.visible(7).count(), 0);
            courtyard(&mut borrowed);
            borrowed.update(ms(0), &scene.level, |_| {});
            scene.interest.update(ms(0), &scene.level, |_| {});
            assert!(borrowed.visible(7).eq(20..40) && scene.interest.visible(7).eq(20..40));
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn an_observers_memory_follows_what_is_near_and_not_the_world() {
    let bytes = |entities, observers| {
        let build = || drop(Interest::new(InterestConfig::new(), entities, observers, 50).unwrap());
        allocation_counter::measure(build).bytes_total
    };
    let per_observer = |entities| (bytes(entities, 110) - bytes(entities, 10)) / 100;
    assert_eq!(per_observer(100), per_observer(100_000));
    let sizes = [per_observer(100) - 50 * 24, bytes(1000, 0) / 1000];
    assert!(sizes[0] <= 210 && sizes[1] <= 300, "{sizes:?}");
}
