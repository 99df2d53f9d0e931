//! The parts for another engine, with datagrams that are lost, late or damaged, and a recording that is damaged.
//!
//! Unless a damaged datagram was accepted, a calm link brings the client to the server's state and entities.

#![no_main]

use std::collections::BTreeMap;
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Vec3, WorldPose};
use backspin::net::*;
use backspin::replay::{
    Ghost, RecorderConfig, Recording, StateLimits, StatePlayback, StateRecorder,
};
use backspin::world::BodyId;
use backspin_fuzz::damage::{damaged_datagram, damaged_file};
use backspin_fuzz::draw::Draw;
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

const IDS: u32 = 6;

type Kind = Vec<u8>;
type Fields = (u32, Vec<i16>, bool);

fn simulate(state: &mut i64, input: &i16) {
    *state = state.wrapping_add(i64::from(*input));
}

struct Match {
    now: Duration,
    state: i64,
    authority: MoveAuthority<'static, i16>,
    predictor: Predictor<'static, i16, i64>,
    entities: BTreeMap<u32, (Kind, Motion, Fields)>,
    replicator: Replicator<'static, Kind, Fields>,
    replica: Replica<'static, Kind, Fields>,
    /// What the replica's events add up to.
    entered: Vec<u32>,
    /// Each with whether it goes to the server.
    in_flight: Vec<(bool, Vec<u8>)>,
    recorder: StateRecorder<'static>,
    file: Vec<u8>,
}

impl Match {
    fn new(draw: &mut Draw) -> Self {
        let (rate, mtu) = (draw.pick(&[60, 20, 97]), draw.pick(&[MAX_DATAGRAM, 512]));
        let first = Tick(draw.pick(&[0, u32::MAX - 20]));
        let moves = PredictionConfig::new()
            .with_tick_rate(rate)
            .with_max_datagram(mtu)
            .with_first_tick(first);
        let entities = ReplicationConfig::new().with_tick_rate(rate).with_max_datagram(mtu);
        let entities = entities
            .with_entities(IDS as usize, IDS as usize)
            .with_kinds(IDS as usize)
            .with_budget(draw.pick(&[256, 64]));
        let mut recorder = StateRecorder::new(RecorderConfig::new(), StateLimits::new()).unwrap();
        let mut it = Self {
            now: Duration::ZERO,
            state: 0,
            authority: MoveAuthority::new(moves, 1).unwrap(),
            predictor: Predictor::new(moves).unwrap(),
            entities: BTreeMap::new(),
            replicator: Replicator::new(entities, 1).unwrap(),
            replica: Replica::new(entities).unwrap(),
            entered: Vec::new(),
            in_flight: Vec::new(),
            file: recorder.start(1, rate, first, &0_i64, []).unwrap().to_vec(),
            recorder,
        };
        it.authority.connect(0).and(it.replicator.connect(0)).unwrap();
        it
    }

    fn edit(&mut self, draw: &mut Draw) {
        let id = draw.below(IDS as usize) as u32;
        let motion = Motion::at(draw.vector(1.0) * draw.mostly(9.0, 1.0, 1e5))
            .with_rotation(draw.rotation());
        let fields = (draw.any(), draw.list(6, Draw::any), draw.any());
        match self.entities.get_mut(&id) {
            None => {
                let kind = vec![draw.any(); draw.pick(&[1, 1, 0, 700])];
                self.replicator.spawn(id, kind.clone(), motion, &fields).unwrap();
                self.entities.insert(id, (kind, motion, fields));
            }
            Some(_) if draw.one_in(3) => {
                assert!(self.replicator.despawn(id) && self.entities.remove(&id).is_some())
            }
            Some(entity) => {
                self.replicator.update(id, motion, &fields).unwrap();
                (entity.1, entity.2) = (motion, fields);
            }
        }
    }

    fn deliver(&mut self, is_up: bool, datagram: &[u8]) -> Result<(), PartError> {
        let (now, entered) = (self.now, &mut self.entered);
        match (is_up, Route::of(datagram) == Some(Route::Entities)) {
            (true, true) => self.replicator.handle_packet(now, 0, datagram),
            (true, false) => self.authority.handle_packet(now, 0, datagram),
            (false, false) => self.predictor.handle_packet(now, datagram),
            (false, true) => self.replica.handle_packet(now, datagram, |event| match event {
                ReplicaEvent::Entered(id) => entered.push(id),
                ReplicaEvent::Left(id) => {
                    entered.remove(entered.iter().position(|&it| it == id).unwrap());
                }
                _ => {}
            }),
        }
    }

    /// Runs both ends. The ids that `hidden` has a bit for are out of view.
    fn frame(&mut self, millis: u64, input: i16, hidden: u8) {
        self.now += Duration::from_millis(millis);
        let (now, mut buffer) = (self.now, [0; MAX_DATAGRAM]);
        while let Some(tick) = self.authority.next_tick(now) {
            let input = self.authority.input(0);
            simulate(&mut self.state, &input);
            let poses = self.entities.iter().map(|(&id, it)| (BodyId(id), it.1.pose(), 0));
            self.file.extend(self.recorder.record(tick, &input, &self.state, poses).unwrap());
        }
        let mut send = |is_up, datagram: Option<&[u8]>| {
            self.in_flight.extend(datagram.map(|it| (is_up, it.to_vec())))
        };
        send(false, self.authority.write_verdict(now, 0, &self.state, &mut buffer).unwrap());
        let view = (Vec3::ZERO, (0..IDS).filter(|id| hidden >> id & 1 == 0));
        send(
            false,
            self.replicator
                .write_snapshot(now, self.authority.tick(), 0, view, &mut buffer)
                .unwrap(),
        );
        let step = |state: &mut i64, input: &i16, _| {
            simulate(state, input);
            Ok::<_, PartError>(())
        };
        self.predictor.advance(now, |_| input, step).unwrap();
        while let Some(datagram) = self.predictor.poll_transmit(&mut buffer) {
            send(true, Some(datagram));
        }
        send(true, self.replica.poll_transmit(now, &mut buffer));

        self.entered.sort();
        assert!(self.replica.entities().eq(self.entered.iter().copied()));
        self.entered.iter().filter_map(|&id| self.replica.pose(id, now)).for_each(assert_drawable);
    }
}

/// Whether a true datagram may get this answer.
fn is_fair(result: Result<(), PartError>) -> bool {
    matches!(result, Ok(()) | Err(PartError::Packet(PacketError::WrongSession)))
}

fn assert_drawable(pose: WorldPose) {
    assert!(pose.position.is_finite() && (pose.rotation * Vec3::X).length() > 0.999, "{pose:?}");
}

fn check(draw: &mut Draw) {
    let (mut it, mut is_honest, is_forging) = (Match::new(draw), true, draw.one_in(2));
    for _ in 0..draw.below(120) {
        (0..draw.pick(&[0, 1, 0, 3])).for_each(|_| it.edit(draw));
        it.frame(
            draw.pick(&[17, 17, 34, 0, 34, 400]),
            draw.any(),
            draw.pick(&[0, 0, 0, 1, 6, 255]),
        );
        if draw.one_in(40) {
            it.authority.connect(0).and(it.replicator.connect(0)).unwrap();
        }
        for (is_up, datagram) in std::mem::take(&mut it.in_flight) {
            let fate = draw.below(8);
            if fate == 4 && is_forging {
                let damaged = damaged_datagram(draw, &datagram);
                let result = it.deliver(is_up, &damaged);
                show(&(is_up, &datagram, &damaged, result));
                is_honest &= result.is_err_and(|error| error != PartError::Unreadable);
            }
            if fate < 6 {
                let result = it.deliver(is_up, &datagram);
                assert!(is_fair(result) || !is_honest, "{result:?}");
            }
            if fate == 5 || fate == 6 {
                it.in_flight.push((is_up, datagram));
            }
        }
    }

    let is_settled = |it: &Match| {
        let is_known = |(&id, (kind, motion, fields)): (&u32, &(Kind, Motion, Fields))| {
            let is_in_place = it
                .replica
                .pose(id, it.now)
                .is_some_and(|pose| pose.position.distance(motion.position) < 0.01);
            is_in_place
                && (it.replica.kind(id), it.replica.fields(id)) == (Some(kind), Some(fields))
        };
        it.predictor.state() == Some(&it.state)
            && it.entered.len() == it.entities.len()
            && it.entities.iter().all(is_known)
    };
    for _ in 0..if is_honest { 600 } else { 20 } {
        it.frame(17, 0, 0);
        if is_settled(&it) {
            break;
        }
        for (is_up, datagram) in std::mem::take(&mut it.in_flight) {
            assert!(is_fair(it.deliver(is_up, &datagram)) || !is_honest);
        }
    }
    assert!(is_settled(&it) || !is_honest);

    it.file.extend(it.recorder.stop(&it.state).unwrap());
    assert_eq!(play(&it.file, draw), Some(it.state));
    play(&damaged_file(draw, &it.file), draw);
}

/// The last state, if the whole recording plays true.
fn play(file: &[u8], draw: &mut Draw) -> Option<i64> {
    let recording = || Recording::open(file).ok();
    let (mut playback, step) =
        (StatePlayback::new(recording()?, 1).ok()?, |state: &mut i64, input: &i16, _| {
            simulate(state, input)
        });
    let tick = playback.tick() + draw.below(256) as u32;
    if let Ok(mut ghost) = Ghost::new(recording()?, BodyId(0)) {
        ghost
            .pose(Duration::from_millis(draw.any::<u16>().into()))
            .into_iter()
            .for_each(assert_drawable);
    }
    _ = playback.seek(tick, step);
    while playback.step(step).ok()? {}
    Some(*playback.state())
}
