//! Replication of the host's own entities.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::net::*;
use serde::{Deserialize, Serialize};

use crate::yard::*;

use crate::yard::expect_fair;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Fields {
    /// Tells apart the entities that have had one id.
    life: u32,
    health: u32,
    gauges: [f32; 16],
    name: String,
}

struct Peer {
    replica: Replica<'static, Vec<u8>, Fields>,
    up: Link<'static>,
    down: Link<'static>,
    /// What its events have said that it knows.
    entered: BTreeSet<u32>,
    /// The bytes that it was sent before each tick.
    sent: Vec<usize>,
}

struct Town {
    replicator: Replicator<'static, Vec<u8>, Fields>,
    peers: Vec<Peer>,
    entities: BTreeMap<u32, (Motion, Fields)>,
    /// The entities before each tick.
    past: Vec<BTreeMap<u32, (Motion, Fields)>>,
    hidden: BTreeSet<u32>,
}

impl Town {
    fn new(config: ReplicationConfig, peers: usize, link: LinkConfig) -> Self {
        let mut replicator = Replicator::new(config, peers).unwrap();
        let link =
            |seed| Link::new(link.with_delay(Duration::from_millis(50)).with_seed(seed)).unwrap();
        let peer = |index: usize| {
            replicator.connect(index).unwrap();
            let (up, down) = (link(2 * index as u64), link(2 * index as u64 + 1));
            Peer {
                replica: Replica::new(config).unwrap(),
                up,
                down,
                entered: BTreeSet::new(),
                sent: Vec::new(),
            }
        };
        let peers = (0..peers).map(peer).collect();
        Self {
            replicator,
            peers,
            entities: BTreeMap::new(),
            past: Vec::new(),
            hidden: BTreeSet::new(),
        }
    }

    fn spawn(&mut self, id: u32, kind: &[u8], position: Vec3, life: u32) {
        let entity = (Motion::at(position), Fields { life, ..Fields::default() });
        self.replicator.spawn(id, kind.to_vec(), entity.0, &entity.1).unwrap();
        self.entities.insert(id, entity);
    }

    fn despawn(&mut self, id: u32) {
        assert!(self.replicator.despawn(id) && self.entities.remove(&id).is_some());
    }

    fn now(&self) -> Duration {
        Duration::from_secs(1) * self.past.len() as u32 / 60
    }

    /// Runs one tick, and checks that all that each peer has is what the server had at its tick.
    fn tick(&mut self, mut change: impl FnMut(u32, &mut Motion, &mut Fields)) {
        let (now, tick, mut buffer) = (self.now(), Tick(self.past.len() as u32), [0; MAX_DATAGRAM]);
        for (&id, (motion, fields)) in &mut self.entities {
            change(id, motion, fields);
            self.replicator.update(id, *motion, fields).unwrap();
        }
        self.past.push(self.entities.clone());
        for (index, peer) in self.peers.iter_mut().enumerate() {
            while let Some(datagram) = peer.up.receive(now) {
                expect_fair(self.replicator.handle_packet(now, index, datagram));
            }
            let visible = self.entities.keys().copied().filter(|id| !self.hidden.contains(id));
            let datagram = self.replicator.write_snapshot(
                now,
                tick,
                index,
                (Vec3::ZERO, visible),
                &mut buffer,
            );
            peer.sent.push(
                datagram.unwrap().inspect(|it| peer.down.send(now, it)).map_or(0, <[u8]>::len),
            );
            let mut has_news = false;
            while let Some(datagram) = peer.down.receive(now) {
                let report = |event| match event {
                    ReplicaEvent::Entered(id) => assert!(peer.entered.insert(id)),
                    ReplicaEvent::Left(id) => assert!(peer.entered.remove(&id)),
                    _ => unreachable!(),
                };
                has_news =
                    peer.replica.handle_packet(now, datagram, report).map(|()| true).unwrap();
            }
            peer.replica.poll_transmit(now, &mut buffer).inspect(|it| peer.up.send(now, it));
            for id in peer.replica.entities().filter(|_| has_news) {
                let (then, motion) = peer.replica.newest(id).unwrap();
                let (truth, fields) = &self.past[then.0 as usize][&id];
                assert!((motion.position - truth.position).abs().max_element() <= 1e-3);
                assert_eq!(peer.replica.fields(id), Some(fields));
            }
        }
    }

    fn rest(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick(|_, motion, _| motion.velocity = Vec3::ZERO));
    }

    fn assert_all_is_known(&self) {
        let visible = || self.entities.iter().filter(|(id, _)| !self.hidden.contains(id));
        for Peer { replica, entered, .. } in &self.peers {
            assert!(
                replica.entities().eq(visible().map(|it| *it.0))
                    && replica.entities().eq(entered.iter().copied())
            );
            for (&id, (motion, fields)) in visible() {
                assert_eq!(replica.fields(id), Some(fields));
                assert!(
                    replica.pose(id, self.now()).unwrap().position.distance(motion.position) < 2e-3
                );
            }
        }
    }

    /// The bytes that the first peer was sent in the last ticks.
    fn sent_lately(&self, ticks: usize) -> usize {
        self.peers[0].sent.iter().rev().take(ticks).sum()
    }
}

fn wander(dice: &mut Rng, motion: &mut Motion) {
    motion.velocity = (motion.velocity + dice.direction() * 0.3).clamp_length(5.0);
    motion.position += motion.velocity * DT;
}

fn bad_link() -> LinkConfig {
    let jittery = LinkConfig::new().with_jitter(Duration::from_millis(30));
    jittery.with_loss(0.2).with_reordering(0.1).with_duplication(0.05)
}

#[test]
fn a_hundred_peers_follow_changing_fields_spawns_and_despawns() {
    let config = ReplicationConfig::new().with_entities(24, 24).with_kinds(4);
    let (mut town, mut dice) =
        (Town::new(config, 100, LinkConfig::new().with_loss(0.05)), Rng::new(1));
    for life in 0..120 {
        let id = dice.below(24);
        if town.entities.contains_key(&id) {
            town.despawn(id);
        } else {
            town.spawn(id, &[id as u8 % 4; 20], dice.direction() * 30.0, life);
        }
        town.tick(|_, motion, fields| {
            wander(&mut dice, motion);
            match dice.below(40) {
                0 => fields.health = dice.next_u64() as u32 >> dice.below(32),
                1 => fields.gauges[dice.below(16) as usize] += 1.0,
                2 => fields.name = "x".repeat(dice.below(60) as usize),
                _ => {}
            }
        });
    }
    town.rest(60);
    town.assert_all_is_known();
}

#[test]
fn a_field_that_did_not_change_is_not_sent() {
    let cost = |change: fn(&mut Fields)| {
        let mut town = Town::new(ReplicationConfig::new(), 1, LinkConfig::new());
        town.spawn(0, &[], Vec3::X, 0);
        town.tick(|_, _, fields| (fields.gauges, fields.name) = ([1.5; 16], "n".repeat(100)));
        town.rest(60);
        (0..60).for_each(|_| town.tick(|_, _, fields| change(fields)));
        town.sent_lately(60) / 30
    };
    let idle = cost(|_| {});
    // The health takes another byte from time to time, which moves all that follows it.
    assert!(
        cost(|fields| fields.health = 1 << ((fields.health.max(1).ilog2() + 1) % 31)) <= idle + 25
    );
    assert!(cost(|fields| fields.gauges.iter_mut().for_each(|it| *it += 1.0)) >= idle + 64);
}

#[test]
fn a_crowd_keeps_to_the_budget_with_the_near_first_and_is_cheap_at_rest() {
    let (mut town, mut dice) =
        (Town::new(ReplicationConfig::new(), 1, LinkConfig::new()), Rng::new(2));
    (0..900).for_each(|id| town.spawn(id, &[], Vec3::X * (id as f32 / 3.0), 0));
    town.replicator.set_importance(899, 12.0).unwrap();
    let mut updates = vec![BTreeSet::new(); 900];
    for tick in 0..720 {
        town.tick(|_, motion, _| wander(&mut dice, motion));
        assert!(town.sent_lately(60) <= 32_000);
        for (id, ticks) in (0..).zip(&mut updates).filter(|_| tick >= 540) {
            ticks.insert(town.peers[0].replica.newest(id).unwrap().0.0);
        }
    }
    let counts: Vec<_> = updates.iter().map(BTreeSet::len).collect();
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
    assert!(counts[..30].iter().sum::<usize>() > 2 * counts[800..830].iter().sum::<usize>());
    assert!(counts[899] > 4 * counts[898]);
    town.rest(180);
    town.assert_all_is_known();
    assert!(town.sent_lately(60) * 8 < 20_000);
}

#[test]
fn a_kind_is_sent_once_however_long_it_is() {
    let (mut town, mut dice) = (Town::new(ReplicationConfig::new(), 1, bad_link()), Rng::new(3));
    let kinds = [(); 2].map(|()| (0..20_000).map(|_| dice.next_u64() as u8).collect::<Vec<_>>());
    (0..2).for_each(|id| town.spawn(id, &kinds[id as usize], Vec3::X, 0));
    for _ in 0..900 {
        town.tick(|_, motion, _| motion.position = (dice.direction() * 10.0).into());
    }
    assert!((0..2).all(|id| town.peers[0].replica.kind(id) == Some(&kinds[id as usize])));
    town.hidden.insert(0);
    town.rest(60);
    town.assert_all_is_known();
    town.hidden.clear();
    town.rest(60);
    town.assert_all_is_known();
    assert!(town.sent_lately(60) < 2000 && town.peers[0].replica.kind(0) == Some(&kinds[0]));
}

#[test]
fn long_fields_get_their_turn_in_short_datagrams_that_are_full_of_newcomers() {
    let mut town = Town::new(ReplicationConfig::new().with_max_datagram(512), 1, LinkConfig::new());
    let name = |letter: &str| letter.repeat(180);
    town.spawn(0, &[1], Vec3::X, 0);
    town.rest(30);
    for life in 1..120 {
        if life > 20 {
            town.despawn(life - 20);
        }
        town.spawn(life, &[1], Vec3::Z, life);
        town.tick(|id, _, fields| match id {
            0 if life < 60 => {}
            0 => fields.name = name("a"),
            _ => fields.name = name("b"),
        });
    }
    assert_eq!(town.peers[0].replica.fields(0).unwrap().name, name("a"));
}

#[test]
fn it_recovers_from_lost_snapshots_and_lost_acknowledgements() {
    let (mut town, mut dice) =
        (Town::new(ReplicationConfig::new(), 1, LinkConfig::new()), Rng::new(4));
    (0..20).for_each(|id| town.spawn(id, &[1], dice.direction() * 20.0, 0));
    for (ticks, down, up) in [(6, 1.0, 0.0), (180, 0.3, 0.0), (180, 0.0, 1.0), (60, 0.0, 0.0)] {
        let peer = &mut town.peers[0];
        peer.down.set_config(peer.down.config().with_loss(down)).unwrap();
        peer.up.set_config(peer.up.config().with_loss(up)).unwrap();
        for _ in 0..ticks {
            town.tick(|_, motion, fields| {
                wander(&mut dice, motion);
                fields.health += u32::from(dice.below(10) == 0);
            });
        }
    }
    town.rest(30);
    town.assert_all_is_known();
}

#[test]
fn an_id_that_is_used_again_never_mixes_the_old_entity_with_the_new() {
    let (mut town, mut dice) = (Town::new(ReplicationConfig::new(), 3, bad_link()), Rng::new(5));
    town.spawn(0, &[0], Vec3::ZERO, 0);
    for life in 1..=300 {
        town.despawn(0);
        town.spawn(0, &[life as u8], Vec3::X * 50.0 * life as f32, life);
        for _ in 0..=dice.below(12) {
            town.tick(|_, motion, fields| {
                (motion.position.y, fields.health) = (dice.range(0.0, 1.0).into(), dice.below(9))
            });
            for Peer { replica, .. } in &town.peers {
                let Some((fields, pose)) = replica.fields(0).zip(replica.pose(0, town.now()))
                else {
                    continue;
                };
                assert_eq!(
                    (replica.kind(0), pose.position.x),
                    (Some(&vec![fields.life as u8]), 50.0 * f64::from(fields.life))
                );
            }
        }
    }
    town.despawn(0);
    town.rest(90);
    town.assert_all_is_known();
}

#[test]
fn a_hidden_entity_changes_no_byte_and_a_full_peer_knows_the_nearest() {
    let sent = |has_spy: bool| {
        let mut town =
            Town::new(ReplicationConfig::new().with_entities(20, 4), 1, LinkConfig::new());
        town.hidden.insert(0);
        for id in (u32::from(!has_spy)..10).rev().cycle().take(9 + usize::from(has_spy)) {
            town.spawn(id, &[id as u8], Vec3::X * 10.0 * id as f32, 0);
        }
        (0..60).for_each(|_| town.tick(|_, _, fields| fields.health += 1));
        assert!(town.peers[0].replica.entities().eq(1..=4) && town.replicator.crowded_out(0) == 5);
        town.peers.remove(0).sent
    };
    assert_eq!(sent(true), sent(false));
}

#[test]
fn what_does_not_fit_or_match_is_refused_by_name() {
    let config = ReplicationConfig::new().with_entities(2, 2).with_kinds(1);
    let mut replicator = Replicator::<u8, String>::new(config, 1).unwrap();
    let mut spawn = |id, kind, len| replicator.spawn(id, kind, Motion::REST, &"x".repeat(len));
    assert!(matches!(spawn(0, 0, 255), Err(PartError::Invalid(it)) if it.name() == "fields"));
    assert_eq!([spawn(0, 0, 254), spawn(0, 0, 1)], [Ok(()), Err(PartError::DuplicateId(0))]);
    assert_eq!(spawn(1, 1, 1), Err(PartError::TooManyKinds));
    assert_eq!([spawn(1, 0, 1), spawn(2, 0, 1)], [Ok(()), Err(PartError::TooManyEntities)]);
    assert_eq!(replicator.update(2, Motion::REST, &String::new()), Err(PartError::NoSuchEntity(2)));
    assert!(replicator.update(1, Motion::at(Vec3::X * f32::NAN), &String::new()).is_err());

    let (now, mut buffer) = (Duration::ZERO, [0; MAX_DATAGRAM]);
    let unconnected = replicator.write_snapshot(now, Tick(0), 0, (Vec3::ZERO, [0]), &mut buffer);
    assert_eq!(unconnected, Err(PartError::NoSuchPeer(0)));
    replicator.connect(0).unwrap();
    let snapshot = replicator
        .write_snapshot(now, Tick(0), 0, (Vec3::ZERO, [0, 0, 9]), &mut buffer)
        .unwrap()
        .unwrap();
    assert_eq!(Route::of(snapshot), Some(Route::Entities));
    let mut smaller = Replica::<u8, String>::new(config.with_entities(2, 1)).unwrap();
    assert_eq!(smaller.handle_packet(now, snapshot, |_| {}), Err(PartError::OtherSettings));
    let mut other = Replica::<u8, bool>::new(config).unwrap();
    assert_eq!(other.handle_packet(now, snapshot, |_| {}), Err(PartError::Unreadable));
}

#[test]
fn a_replica_follows_a_new_connection_and_refuses_a_late_snapshot_of_the_old() {
    let config = ReplicationConfig::new();
    let mut town = Town::new(config, 1, LinkConfig::new());
    (0..5).for_each(|id| town.spawn(id, &[id as u8], Vec3::X * id as f32, 0));
    town.rest(60);
    let (tick, buffer) = (Tick(60), &mut [0; MAX_DATAGRAM]);
    let old = town.replicator.write_snapshot(town.now(), tick, 0, (Vec3::ZERO, 0..5), buffer);
    let old = old.unwrap().unwrap();

    town.replicator.connect(0).unwrap();
    town.despawn(2);
    town.spawn(7, &[9], Vec3::Z, 0);
    town.rest(60);
    let late = town.peers[0].replica.handle_packet(Duration::from_secs(2), old, |_| unreachable!());
    assert_eq!(late, Err(PacketError::WrongSession.into()));
    town.assert_all_is_known();

    let back = town.replicator.write_snapshot(town.now(), Tick(0), 0, (Vec3::ZERO, []), buffer);
    assert!(matches!(back, Err(PartError::Invalid(it)) if it.name() == "a snapshot's tick"));
}

#[test]
fn fields_that_cannot_be_read_do_not_stop_an_entity() {
    let (config, buffer) = (ReplicationConfig::new(), &mut [0; MAX_DATAGRAM]);
    let mut replicator = Replicator::<(), (u8, u8)>::new(config, 1).unwrap();
    let mut replica = Replica::<(), (bool, u8)>::new(config).unwrap();
    replicator.connect(0).and(replicator.spawn(0, (), Motion::REST, &(0, 0))).unwrap();
    for tick in (0..=20).step_by(2) {
        let (now, is_readable) = (Duration::from_secs(1) * tick / 60, tick != 10);
        let fields = (if is_readable { 1 } else { 2 }, u8::from(tick >= 10));
        replicator.update(0, Motion::at(Vec3::X * tick as f32), &fields).unwrap();
        let snapshot = replicator.write_snapshot(now, Tick(tick), 0, (Vec3::ZERO, [0]), buffer);
        assert_eq!(
            replica.handle_packet(now, snapshot.unwrap().unwrap(), |_| {}).is_ok(),
            is_readable
        );
        assert_eq!(replica.newest(0).unwrap().1.position.x, f64::from(tick));
        replicator.handle_packet(now, 0, replica.poll_transmit(now, buffer).unwrap()).unwrap();
    }
    assert_eq!(replica.fields(0), Some(&(true, 1)));
}
