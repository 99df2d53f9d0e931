//! The parts for another engine take the memory that their docs say, and none once they are built.

use std::time::Duration;

use allocation_counter::measure;
use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::replay::{RecorderConfig, StateLimits, StateRecorder};
use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldConfig, WorldError};

/// The bytes that one more of something takes.
fn growth<T>(build: impl Fn(usize) -> T) -> u64 {
    let bytes = |count| measure(|| drop(build(count))).bytes_total;
    (bytes(200) - bytes(100)) / 100
}

#[test]
fn each_body_entity_and_peer_takes_what_the_docs_say() {
    let config = |all, known| ReplicationConfig::new().with_entities(all, known);
    let replicator = |config, peers| Replicator::<u8, u32>::new(config, peers).unwrap();
    let found = [
        growth(|bodies| Sweeper::new(WorldConfig::new(), bodies).unwrap()),
        growth(|entities| replicator(config(entities, 1), 1)),
        growth(|known| replicator(config(200, known), 1)),
        growth(|peers| replicator(config(1, 1), peers)),
        growth(|known| Replica::<u8, u32>::new(config(200, known)).unwrap()),
        measure(|| drop(Replica::<u8, u32>::new(config(1, 1)))).bytes_total,
    ];
    let stated = [25_000, 4_000, 80, 36_000, 1_200, 105_000];
    assert!(found.iter().zip(stated).all(|(&found, stated)| found <= stated), "{found:?}");
}

#[test]
fn a_match_of_parts_allocates_nothing() {
    let level = Level::floor(Material::DEFAULT).unwrap();
    let (moves, entities) = (PredictionConfig::new(), ReplicationConfig::new().with_entities(1, 1));
    let mut sweeper = Sweeper::new(WorldConfig::new(), 1).unwrap();
    let mut authority = MoveAuthority::<i8>::new(moves, 1).unwrap();
    let mut predictor = Predictor::<i8, SweptBody>::new(moves).unwrap();
    let mut replicator = Replicator::<u8, u32>::new(entities, 1).unwrap();
    let mut replica = Replica::<u8, u32>::new(entities).unwrap();
    let mut recorder = StateRecorder::new(RecorderConfig::new(), StateLimits::new()).unwrap();
    let mut ball = SweptBody::new(BodyId(0), &BodyBuilder::new(), Motion::at(Vec3::Y)).unwrap();
    let mut simulate = |ball: &mut SweptBody, push: i8| -> Result<(), WorldError> {
        let force = Vec3::X * f32::from(push);
        sweeper.advance(&level, &mut [ball], |_, view| view.body_mut().apply_force(force))
    };
    let allocations = measure(|| {
        authority.connect(0).and(replicator.connect(0)).unwrap();
        replicator.spawn(0, 0, ball.motion(), &0).unwrap();
        recorder.start(1, 60, Tick(0), &ball, []).unwrap();
        let buffer = &mut [0; MAX_DATAGRAM];
        for frame in 0..120 {
            let now = Duration::from_secs(1) * frame / 60;
            predictor.advance(now, |_| 5, |ball, push, _| simulate(ball, *push)).unwrap();
            while let Some(datagram) = predictor.poll_transmit(buffer) {
                authority.handle_packet(now, 0, datagram).unwrap();
            }
            while let Some(tick) = authority.next_tick(now) {
                simulate(&mut ball, authority.input(0)).unwrap();
                recorder
                    .record(tick, &authority.input(0), &ball, [(ball.id(), ball.pose(), 0)])
                    .unwrap();
            }
            if let Some(datagram) = authority.write_verdict(now, 0, &ball, buffer).unwrap() {
                predictor.handle_packet(now, datagram).unwrap();
            }
            replicator.update(0, ball.motion(), &frame).unwrap();
            let (tick, view) = (authority.tick(), (Vec3::ZERO, [0]));
            if let Some(datagram) = replicator.write_snapshot(now, tick, 0, view, buffer).unwrap() {
                replica.handle_packet(now, datagram, |_| {}).unwrap();
            }
            if let Some(datagram) = replica.poll_transmit(now, buffer) {
                replicator.handle_packet(now, 0, datagram).unwrap();
            }
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert!(predictor.state().unwrap().position().x > 1.0 && replica.fields(0) > Some(&110));
}
