//! Stealth, teams, always-relevant entities and the game's own rule.

use backspin::interest::*;

use crate::scene::*;

fn walled() -> Scene {
    Scene::new(InterestConfig::new(), &[floor(), wall(-200.0, 200.0)])
}

#[test]
fn stealth_is_seen_through_only_within_the_detection_range() {
    let mut scene = walled();
    scene.look(Observer::new(at(0.0, 0.0)).with_detection_range(20.0));
    // It is lost at 20 * 96 / 80 = 24 m.
    for (gap, event) in
        [(20.1, None), (19.9, Some(entered(1))), (23.9, None), (24.1, Some(left(1)))]
    {
        scene.put(person(1, at(-gap - 0.5, 0.0)).with_stealth(true));
        assert_eq!(scene.step(), Vec::from_iter(event), "at {gap} m");
    }
    assert_eq!(scene.interest.visibility(0, 1), Visibility::Stealthed);

    scene.put(person(1, at(15.0, 0.0)).with_stealth(true));
    assert_eq!(scene.step(), []);
    assert_eq!(scene.interest.visibility(0, 1), Visibility::Occluded);
}

#[test]
fn a_cloak_hides_at_once() {
    let mut scene = walled();
    for (is_stealthed, event) in [(false, entered(1)), (true, left(1)), (false, entered(1))] {
        scene.put(person(1, at(-5.0, 0.0)).with_stealth(is_stealthed));
        assert_eq!(scene.step(), [event]);
    }
}

#[test]
fn a_team_sees_its_own_through_walls_and_stealth_but_not_out_of_range() {
    let mut scene = walled();
    for (id, team) in [(0, Some(1)), (10, Some(2)), (20, None)] {
        scene.put(person(id, at(30.0, 0.0)).with_team(team));
        scene.put(person(id + 1, at(-30.0, 0.0)).with_team(team).with_stealth(true));
        scene.put(person(id + 2, at(-300.0, 0.0)).with_team(team));
    }
    for (team, seen) in [(Some(1), &[0, 1][..]), (Some(2), &[10, 11]), (None, &[])] {
        scene.look(Observer::new(at(0.0, 0.0)).with_team(team));
        scene.step();
        assert_eq!(scene.visible(), seen);
    }
}

#[test]
fn its_own_entity_and_the_always_relevant_are_seen_anywhere() {
    let mut scene = walled();
    scene.look(Observer::new(at(0.0, 0.0)).with_entity(Some(2)));
    for id in 1..4 {
        scene.put(person(id, at(5000.0, 0.0)).with_stealth(true).with_always_relevant(id == 3));
    }
    scene.step();
    assert_eq!(scene.visible(), [2, 3]);

    scene.look(Observer::new(at(0.0, 0.0)).with_all_seeing(true));
    assert_eq!((scene.step(), scene.stats.rays), (vec![entered(1)], 0));
}

#[test]
fn the_games_rule_overrides_all_but_range_and_ownership() {
    let mut scene = walled();
    scene.look(Observer::new(at(0.0, 0.0)).with_entity(Some(0)).with_team(Some(1)));
    scene.put(person(0, at(0.0, 0.0)));
    scene.put(person(1, at(-30.0, 0.0)));
    scene.put(person(2, at(30.0, 0.0)));
    scene.put(person(3, at(-30.0, 0.0)).with_stealth(true));
    scene.put(person(4, at(30.0, 0.0)).with_team(Some(1)));
    scene.put(person(5, at(500.0, 0.0)).with_always_relevant(true));
    scene.put(person(6, at(-90.0, 0.0)));
    for (ruling, seen) in [
        (Ruling::Show, &[0, 1, 2, 3, 4, 5][..]),
        (Ruling::Usual, &[0, 1, 4, 5]),
        (Ruling::Hide, &[0]),
    ] {
        let mut asked = Vec::new();
        scene.step_with(|observer, entity| {
            asked.push((observer, entity.id()));
            ruling
        });
        assert_eq!(scene.visible(), seen);
        assert_eq!(asked, [1, 2, 3, 4, 5].map(|id| (0, id)));
    }
    assert_eq!(scene.interest.visibility(0, 1), Visibility::Withheld);
}

#[test]
fn a_new_observer_in_an_old_place_starts_with_nothing() {
    let mut scene = walled();
    scene.put(person(1, at(-5.0, 0.0)));
    scene.step();
    assert!(scene.interest.remove_observer(0));
    assert_eq!((scene.visible(), scene.step()), (vec![], vec![]));
    scene.look(Observer::new(at(0.0, 0.0)));
    assert_eq!(scene.step(), [entered(1)]);
}
