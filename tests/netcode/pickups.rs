//! Bodies that others take.

use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::net::*;

use crate::battle::*;
use crate::rig::round_trip;

#[test]
fn a_pickup_that_two_players_reach_on_one_tick_is_credited_once_on_every_side() {
    let mut rig = space(Capacity::new());
    // They pass above and below the coins, and both brush each on the same tick.
    let passing = |y| Motion::at(Vec3::Y * y).with_velocity(Vec3::Z * 30.0);
    let ships = [0.7, -0.7].map(|y| rig.join(round_trip(300), fighter(), passing(y)));
    let coins = [90.0, 100.0, 110.0].map(|z| rig.spawn(Kind::Coin, Motion::at(Vec3::Z * z)));
    rig.run(2.0, at_ease);
    for _ in 0..150 {
        rig.run_frame(at_ease);
        for player in &rig.players {
            let [first, second] = ships.map(|id| player.client.state(id).unwrap().coins);
            let left = coins.iter().filter(|id| player.known_bodies().contains(id)).count() as u32;
            // A coin is still there on the tick in which it is taken.
            assert!(second == 0 && (3..=4).contains(&(first + left)), "{first} {second} {left}");
        }
    }
    let entries = rig.true_events.iter().map(|event| event.tick).collect::<Vec<_>>();
    assert!(entries.len() == 6 && entries.chunks(2).all(|pair| pair[0] == pair[1]), "{entries:?}");
    assert_eq!((ships.map(|id| rig.state(id).coins), rig.server.world().len()), ([3, 0], 2));
    assert!(rig.players.iter().all(|player| player.client.stats().corrections == 0));
    assert_replays(&mut rig);
}

#[test]
fn a_pickup_that_a_hidden_player_reached_first_is_taken_back() {
    let mut rig = space(Capacity::new());
    let passing = |y| Motion::at(Vec3::Y * y).with_velocity(Vec3::Z * 30.0);
    let cloaked = State { is_cloaked: true, ..State::default() };
    let thief = rig.server.spawn(fighter(), cloaked, passing(0.7)).unwrap();
    let ship = rig.join(round_trip(300), fighter(), passing(-0.7));
    rig.spawn(Kind::Coin, Motion::at(Vec3::Z * 90.0));
    let mut most = 0;
    for _ in 0..240 {
        rig.run_frame(at_ease);
        most = most.max(rig.client().state(ship).map_or(0, |state| state.coins));
    }
    assert_eq!((most, rig.client().state(ship).unwrap().coins, rig.state(thief).coins), (1, 0, 1));
    assert_eq!(rig.players[0].known_bodies(), [ship]);
}
