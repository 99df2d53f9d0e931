//! Quotas: what they allow, what they reserve, and how a spawn past a limit is refused.

use std::array::from_fn;

use backspin::dynamics::Motion;
use backspin::game::{Control, Game, Quota, SpawnError};
use backspin::geometry::{Level, Part, Piece, Shape};
use backspin::interest::InterestConfig;
use backspin::math::{Pose, Rng, Vec3};
use backspin::net::*;
use backspin::world::{BodyBuilder, WorldConfig, WorldError};

use crate::battle::*;
use crate::rig::{Rig, round_trip};

/// Itself, 10 shots, a shell with the 2 shots that outlive it, 3 mines and 2 pieces.
const FIGHTER_SLOTS: usize = 19;

#[test]
fn a_spawner_at_its_quota_is_refused_alike_on_every_side_whatever_their_capacities() {
    let outcome = |bodies, predicted| {
        let mut rig = space(Capacity::new().with_bodies(bodies));
        rig.client_capacity = Capacity::new().with_predicted(predicted).with_visible(predicted);
        let ship = rig.join(round_trip(300), fighter(), Motion::default());
        rig.run(2.0, at_ease);
        let mut presses = 0;
        while presses < 120 {
            rig.run_frame(|_, _| {
                presses += 1;
                Input { fire: true, shell: true, mine: true, ..Input::default() }
            });
        }
        let predicted = rig.client().state(ship).unwrap().clone();
        rig.run(1.0, at_ease);
        assert_eq!(rig.stats().corrections, 0);
        let played = assert_replays(&mut rig).state(ship).unwrap().clone();
        let [ours, theirs, played] =
            [&predicted, rig.state(ship), &played].map(|it| (it.spawned, it.over_quota));
        assert_eq!([theirs, played], [ours; 2]);
        ours
    };
    for (bodies, predicted) in [(256, 256), (FIGHTER_SLOTS, 256), (256, 1), (FIGHTER_SLOTS, 5)] {
        assert_eq!(
            outcome(bodies, predicted),
            (20 + 2 + MINES, 120 - MINES),
            "{bodies} {predicted}"
        );
    }
}

#[test]
fn the_hosts_spawn_is_refused_by_name_unless_the_quotas_fit_too() {
    let mut rig = space(Capacity::new().with_bodies(FIGHTER_SLOTS + 1));
    let spawn = |server: &mut Server<Battle>, kind| {
        server.spawn(kind, State::default(), Motion::at(Vec3::X * 50.0))
    };
    let full = |needed| Err(WorldError::QuotasFull { needed, capacity: FIGHTER_SLOTS + 1 }.into());
    let ship = rig.spawn(fighter(), Motion::default());
    assert_eq!(spawn(&mut rig.server, fighter()), full(2 * FIGHTER_SLOTS));
    let coin = spawn(&mut rig.server, Kind::Coin).unwrap();
    assert_eq!(spawn(&mut rig.server, Kind::Coin), full(FIGHTER_SLOTS + 2));

    // The mines that it leaves behind keep their slots.
    for _ in 0..2 {
        rig.server.set_input(ship, Input { mine: true, ..Input::default() }).unwrap();
        rig.server.step(rig.now, &rig.level);
    }
    [ship, coin].into_iter().for_each(|id| rig.server.despawn(id).unwrap());
    assert_eq!(spawn(&mut rig.server, fighter()), full(FIGHTER_SLOTS + 2));
    rig.server.despawn(all_of(&rig, &Kind::Mine)[0]).unwrap();
    spawn(&mut rig.server, fighter()).unwrap();

    // Its own 4 parts, and as many for each of its 2 pieces.
    let mut server = space(Capacity::new().with_parts(11)).server;
    assert_eq!(
        spawn(&mut server, fighter()),
        Err(WorldError::PartsFull { needed: 12, capacity: 11 }.into())
    );
}

#[test]
fn a_child_that_ends_leaves_its_own_children_to_the_first_reservation() {
    let mut rig = space(Capacity::new().with_bodies(FIGHTER_SLOTS + 1));
    let ship = rig.spawn(fighter(), Motion::default());
    rig.server.set_input(ship, Input { shell: true, ..Input::default() }).unwrap();
    (0..SHELL_LIFE + 2).for_each(|_| rig.server.step(rig.now, &rig.level));
    assert_eq!((all_of(&rig, &Kind::Shell).len(), all_of(&rig, &Kind::Shot).len()), (0, 2));
    let coin = rig.spawn(Kind::Coin, Motion::at(Vec3::X * 50.0));

    // They need slots of their own only once the ship has gone too.
    [ship, coin].into_iter().for_each(|id| rig.server.despawn(id).unwrap());
    let full = WorldError::QuotasFull { needed: FIGHTER_SLOTS + 2, capacity: FIGHTER_SLOTS + 1 };
    assert_eq!(rig.server.spawn(fighter(), State::default(), Motion::default()), Err(full.into()));
    assert_replays(&mut rig);
}

#[test]
fn the_room_that_a_piece_reserves_does_not_tell_when_its_hidden_spawner_has_gone() {
    let sent = |is_despawned| {
        let mut rig = space(Capacity::new().with_parts(100));
        rig.join(round_trip(100), fighter(), Motion::default());
        let cloaked = State { is_cloaked: true, ..State::default() };
        let spy = rig.server.spawn(fighter(), cloaked, Motion::at(Vec3::Y * 20.0)).unwrap();
        rig.server.set_input(spy, Input { jettison: 2, ..Input::default() }).unwrap();
        // Its piece drifts clear of it.
        rig.run(0.1, at_ease);
        rig.server.teleport(spy, Motion::at(Vec3::Y * 40.0)).unwrap();
        rig.run(1.0, at_ease);
        assert_eq!(rig.players[0].known_bodies().len(), 2);
        if is_despawned {
            rig.server.despawn(spy).unwrap();
        }
        rig.run(1.0, at_ease);
        rig.players.remove(0).sent
    };
    assert!(sent(false) == sent(true));
}

/// Bodies of the kinds from 0 to 9. A state is a radius in decimetres, and a
/// count of parts.
struct Breeders {
    /// By the kinds of parent and child.
    quotas: [[Quota; 10]; 10],
    attempt: fn(&mut Control<Self>, &mut (u8, u8)),
}

impl Game for Breeders {
    type Input = ();
    type State = (u8, u8);
    type Kind = u8;
    type Shared = ();

    fn body(&self, _: &u8, &(radius, parts): &(u8, u8), out: &mut BodyBuilder) {
        let shape = Shape::Sphere { radius: f32::from(radius) / 10.0 };
        out.shape(shape);
        if parts > 0 {
            out.compound((0..parts).map(|_| Part::new(shape, Pose::IDENTITY, 1.0)));
        }
    }

    fn max_parts(&self, _: &u8) -> Option<usize> {
        Some(2)
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = u8> {
        0..10
    }

    fn quota(&self, parent: &u8, child: &u8) -> Quota {
        self.quotas[usize::from(*parent)][usize::from(*child)]
    }

    fn control(&self, cx: &mut Control<Self>, _: &u8, state: &mut (u8, u8), (): ()) {
        (self.attempt)(cx, state);
    }
}

/// A server of so many `bodies`, with one of the first kind.
fn breeding(
    quota: &dyn Fn(u8, u8) -> Quota,
    attempt: fn(&mut Control<Breeders>, &mut (u8, u8)),
    bodies: usize,
) -> Result<Server<'static, Breeders>, ServerError> {
    let game = Breeders {
        quotas: from_fn(|parent| from_fn(|child| quota(parent as u8, child as u8))),
        attempt,
    };
    let config = ServerConfig::new().with_world(WorldConfig::new().with_gravity(Vec3::ZERO));
    let capacity = Capacity::new().with_bodies(bodies).with_peers(0).with_parts(2 * bodies);
    let mut server = Server::new(game, config, capacity)?;
    server.spawn(0, (1, 0), Motion::default())?;
    Ok(server)
}

#[test]
fn bodies_that_spawn_all_they_may_never_outgrow_their_reservation_and_can_fill_it() {
    let attempt = |cx: &mut Control<Breeders>, _: &mut (u8, u8)| {
        let mut dice = Rng::new(u64::from(cx.body().id().0) << 32 | u64::from(cx.tick().0));
        for kind in 0..3 {
            let left = cx.spawns_left(&kind);
            let outcomes =
                [(); 4].map(|()| cx.spawn(&kind, (1, 2), Motion::at(dice.direction() * 5e3)));
            let (allowed, refused) = outcomes.split_at(left as usize);
            assert!(
                allowed.iter().all(Result::is_ok)
                    && refused.iter().all(|it| *it == Err(SpawnError::OverQuota))
            );
        }
    };
    let most_alive = |quota: &dyn Fn(u8, u8) -> Quota| {
        let reserved = match breeding(quota, attempt, 1) {
            Err(ServerError::World(WorldError::QuotasFull { needed, .. })) => needed,
            other => other.map(|_| 1).unwrap(),
        };
        let mut server = breeding(quota, attempt, reserved + 50).unwrap();
        let mut most = 0;
        for _ in 0..60 {
            server.step(Default::default(), &Level::empty());
            most = most.max(server.world().len());
        }
        assert!(most <= reserved && server.undone_changes() == 0, "{most} in {reserved}");
        (most, reserved)
    };
    let only = |quota| move |_, child| if child == 0 { quota } else { Quota::NONE };
    assert_eq!(most_alive(&only(Quota::new(2).with_interval(6).with_lifetime(25))), (7, 7));
    assert_eq!(most_alive(&only(Quota::new(2).with_generations(3))), (15, 15));
    for seed in 0..30 {
        most_alive(&|parent, child| {
            let mut dice = Rng::new(seed << 16 | u64::from(parent) << 8 | u64::from(child));
            let quota = Quota::new(if child < 3 { dice.below(3) } else { 0 });
            let quota =
                quota.with_lifetime(1 + dice.below(12)).with_generations(1 + dice.below(3) as u8);
            if dice.chance(0.7) { quota.with_interval(3 + dice.below(9)) } else { quota }
        });
    }
}

#[test]
fn a_quota_that_makes_no_sense_is_named_when_the_host_spawns_its_body() {
    let fault =
        |quota: &dyn Fn(u8, u8) -> Quota| breeding(quota, |_, _| {}, 100).unwrap_err().to_string();
    let one = Quota::new(1);
    for (quota, name) in [
        (Quota::new(4097), "count"),
        (one.with_interval(0).with_lifetime(1), "interval"),
        (one.with_lifetime(0), "lifetime"),
        (one.with_lifetime(u32::MAX), "lifetime"),
        (one.with_interval(5), "lifetime"),
        (one.with_generations(0), "generations"),
        (one.with_generations(5), "generations"),
        (one, "at most 8 kinds"),
    ] {
        assert!(fault(&|_, _| quota).contains(name), "{}", fault(&|_, _| quota));
    }
    let cramped = Server::new(Battle, ServerConfig::new(), Capacity::new().with_kinds(3));
    assert!(cramped.unwrap_err().to_string().contains("child kinds"));
}

#[test]
fn a_spawn_that_makes_no_sense_is_named_to_the_rules_and_uses_no_quota() {
    let attempt = |cx: &mut Control<Breeders>, state: &mut (u8, u8)| {
        if cx.body().id().0 != 0 {
            // A child can lose parts, and never gain any.
            state.1 = if cx.tick().0 == 1 { 1 } else { 2 };
        } else if cx.tick().0 == 0 {
            let fine = Motion::at(Vec3::X);
            for (kind, state, motion, name) in [
                (10, (1, 0), fine, "child kinds"),
                (2, (1, 0), fine, "quota"),
                (1, (0, 0), fine, "radius"),
                (1, (1, 3), fine, "max_parts"),
                (1, (1, 0), Motion::at(Vec3::X * 2e4), "bounds"),
                (1, (1, 0), fine.with_velocity(Vec3::splat(f32::NAN)), "velocity"),
            ] {
                let fault = cx.spawn(&kind, state, motion).unwrap_err().to_string();
                assert!(fault.contains(name), "{fault}");
            }
            cx.spawn(&1, (1, 2), fine).unwrap();
        }
    };
    let quota = |_, child| Quota::new((child == 1).into());
    let mut server = breeding(&quota, attempt, 2).unwrap();
    (0..3).for_each(|_| server.step(Default::default(), &Level::empty()));
    let (child, cause) = server.last_undone_change().unwrap();
    assert!(
        cause.to_string().contains("no more than before") && server.state(child) == Some(&(1, 1))
    );
}

/// Empty space with room for so many `fighters`, and a snapshot a second.
fn slow_server(config: ServerConfig, fighters: usize) -> Rig<Battle> {
    let world = WorldConfig::new().with_gravity(Vec3::ZERO);
    let config = config.with_world(world).with_snapshot_rate(1);
    let mut rig = Rig::<Battle>::of(config, Capacity::new().with_bodies(fighters * FIGHTER_SLOTS));
    (rig.level, rig.client_config) = (Level::empty(), ClientConfig::new().with_world(world));
    rig
}

/// One fighter, on a server with room for two.
fn shooter_on_a_small_server() -> Rig<Battle> {
    let mut rig = slow_server(ServerConfig::new().with_interest(InterestConfig::new()), 2);
    rig.join(round_trip(100), fighter(), Motion::default());
    rig
}

#[test]
fn a_hidden_fight_on_a_full_server_does_not_change_what_a_shooter_is_sent() {
    let sent = |is_firing| {
        let mut rig = shooter_on_a_small_server();
        let far = Motion::at(Vec3::Y * 3e3);
        let far = rig.server.spawn(fighter(), State::default(), far).unwrap();
        for _ in 0..600 {
            rig.server.set_input(far, Input::firing(is_firing)).unwrap();
            rig.run_frame(|_, _| Input::firing(true));
        }
        rig.players.remove(0).sent
    };
    assert!(sent(false) == sent(true));
}

#[test]
fn hidden_events_that_fill_the_server_do_not_push_out_the_hits_of_a_shooters_shots() {
    let play = |mines| {
        let mut rig = shooter_on_a_small_server();
        rig.level = Level::new(&[Piece::plane(Vec3::Z * 20.0, -Vec3::Z)]).unwrap();
        rig.run(4.0, at_ease);
        let own = rig.client().body().unwrap();
        let throw =
            |it: u8| Motion::at(Vec3::new(it.into(), 3e3, 19.6)).with_velocity(Vec3::Z * 20.0);
        let mines: Vec<_> = (0..mines).map(|it| rig.spawn(Kind::Mine, throw(it))).collect();
        for _ in 0..240 {
            // After an edit the client steps neither the ship nor its shots.
            rig.server.set_motion(own, Motion::default()).unwrap();
            (0..).zip(&mines).for_each(|(it, &id)| rig.server.set_motion(id, throw(it)).unwrap());
            rig.run_frame(|_, _| Input::firing(true));
        }
        (rig.true_events.len(), rig.players.remove(0).sent)
    };
    let [(few, quiet), (many, busy)] = [0, 15].map(play);
    assert!(few > 20 && many > 3000, "{few} and {many}");
    assert!(quiet == busy);
}

#[test]
fn hidden_bodies_that_fill_the_server_do_not_change_what_a_shooter_is_sent() {
    let sent = |coins| {
        let mut rig = shooter_on_a_small_server();
        for place in 0..coins {
            let far = Motion::at(Vec3::new(10.0 * place as f32, 3e3, 0.0));
            rig.server.spawn(Kind::Coin, State::default(), far).unwrap();
        }
        let input = Input { fire: true, shell: true, mine: true, ..Input::default() };
        (0..600).for_each(|_| rig.run_frame(|_, _| input));
        rig.players.remove(0).sent
    };
    assert!(sent(0) == sent(FIGHTER_SLOTS));
}

#[test]
fn the_ends_that_only_another_player_sees_do_not_change_what_a_shooter_is_sent() {
    let sent = |is_firing| {
        let mut rig = shooter_on_a_small_server();
        let far = rig.join(round_trip(100), fighter(), Motion::at(Vec3::Y * 3e3));
        let mut ends = 0;
        for _ in 0..600 {
            let inputs = [Input { shell: true, ..Input::default() }, Input::firing(is_firing)];
            rig.run_frame(|player, _| inputs[player]);
            // The other's gun is reloaded in every tick, and each of its shots is gone at once.
            if let Some(shot) = rig.server.state(far).unwrap().last_child {
                rig.server.despawn(shot).unwrap();
                rig.server.set_kind(far, fighter(), State::default()).unwrap();
                ends += 1;
            }
        }
        assert!(!is_firing || ends > 10 * 2 * FIGHTER_SLOTS, "{ends}");
        rig.players.remove(0).sent
    };
    assert!(sent(false) == sent(true));
}

#[test]
fn a_client_follows_more_ends_in_one_frame_than_it_is_let_step() {
    let mut rig = slow_server(ServerConfig::new().with_budget(4000), 32);
    rig.client_capacity = Capacity::new().with_predicted(600).with_visible(600);
    let own = rig.join(round_trip(100), fighter(), Motion::default());
    let place = |it| Motion::at(Vec3::X * 8.0 * (it + 1) as f32);
    let bots: [_; 20] = from_fn(|it| rig.spawn(fighter(), place(it)));
    rig.run(8.0, at_ease);
    // Each fires ten shots in a frame, and they end in the next.
    let mut most_predicted = 0;
    for tick in 0..=240 {
        let input = Input { fire: true, scuttle: tick == 240, ..Input::default() };
        bots.iter().for_each(|&bot| rig.server.set_input(bot, input).unwrap());
        rig.run_frame(at_ease);
        most_predicted = most_predicted.max(rig.client().world().len());
    }
    assert!(most_predicted > 1 + bots.len() + 128, "{most_predicted}");
    rig.run(5.0, at_ease);
    assert_eq!(rig.players[0].known_bodies(), [own]);
}
