//! Damaged and senseless datagrams are refused by name, and change nothing.

use std::collections::BTreeSet;

use backspin::game::{Control, Game};
use backspin::math::Rng;
use backspin::net::*;
use backspin::world::BodyBuilder;
use crc::{CRC_32_ISCSI, Crc};

use crate::marbles::{Kind, Marbles};
use crate::rig::*;

/// `datagram` with its first four bytes made the checksum of the rest.
pub fn resealed(mut datagram: Vec<u8>) -> Vec<u8> {
    const CHECKSUM: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
    if let Some((checksum, rest)) = datagram.split_first_chunk_mut() {
        *checksum = CHECKSUM.checksum(rest).to_le_bytes();
    }
    datagram
}

/// One player among more balls than it predicts, on a link with no delay.
fn busy_match() -> Rig {
    let mut rig = Rig { client_capacity: Capacity::new().with_predicted(12), ..Rig::new() };
    rig.join(round_trip(0), Kind::bouncy(), on_floor(0.0, 0.0));
    for step in 1..28 {
        rig.spawn(
            Kind { reach: step as f32 / 100.0, ..Kind::bouncy() },
            on_floor(step as f32, 2.0 * (step % 3) as f32),
        );
    }
    rig
}

/// Runs a frame of the first player's match. Each datagram goes through `tamper`, whose results are
/// handed in before it. Returns the answers to those.
fn tampered_frame(
    rig: &mut Rig,
    mut tamper: impl FnMut(&[u8]) -> Vec<Vec<u8>>,
) -> Vec<Result<(), PacketError>> {
    let mut answers = Vec::new();
    rig.run_server();
    let (now, time, player) = (rig.now, rig.client_time(), &mut rig.players[0]);
    while let Some(bytes) = player.down.receive(now) {
        answers.extend(tamper(bytes).iter().map(|bad| player.client.handle_packet(time, bad)));
        // Once nonsense has been accepted, the real datagrams may no longer make sense.
        let _ = player.client.handle_packet(time, bytes);
    }
    // A frame may span datagrams, so nonsense in one is named by the advance that applies it.
    if let Err(ClientError::BadMessage(field)) =
        player.client.advance(time, &rig.level, |tick| restless(0, tick))
    {
        answers.push(Err(PacketError::Malformed(field)));
    }
    while let Some(bytes) = player.client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
        let mut hand_in = |bytes: &[u8]| rig.server.handle_packet(now, player.peer, bytes);
        answers.extend(tamper(bytes).iter().map(|bad| hand_in(bad)));
        let _ = hand_in(bytes);
    }
    answers
}

/// Changes, drops or adds a few bytes, and puts the checksum right.
fn mutated(datagram: &[u8], dice: &mut Rng) -> Vec<u8> {
    let mut bytes = datagram.to_vec();
    for _ in 0..=dice.below(3) {
        // Half of the changes fall on the headers.
        let span = if dice.chance(0.5) { bytes.len().min(40) } else { bytes.len() };
        let place = dice.below(span as u32) as usize;
        match dice.below(8) {
            0 => bytes.truncate(place + 1),
            1 => bytes.insert(place, dice.next_u64() as u8),
            2 => bytes[place..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            3 | 4 => bytes[place] ^= 1 << dice.below(8),
            _ => bytes[place] = dice.next_u64() as u8,
        }
    }
    resealed(bytes)
}

#[test]
fn refused_datagrams_leave_the_match_byte_for_byte_the_same() {
    let play = |is_tampered: bool| {
        let (mut rig, mut dice, mut real) = (busy_match(), Rng::new(1), Vec::new());
        let mut causes = BTreeSet::new();
        for _ in 0..30 {
            let answers = tampered_frame(&mut rig, |bytes| {
                real.push(bytes.to_vec());
                let place = dice.below(bytes.len() as u32) as usize;
                let edit = |place: usize, change: u8| {
                    let mut bytes = bytes.to_vec();
                    bytes[place] ^= change;
                    bytes
                };
                let bad = vec![
                    bytes[..place].to_vec(),
                    bytes[..place % 4].to_vec(),
                    edit(place, 1 << dice.below(8)),
                    (0..place).map(|_| dice.next_u64() as u8).collect(),
                    resealed([bytes, &[0; MAX_DATAGRAM]].concat()),
                    resealed(edit(4, 8)),
                    resealed(edit(5, 8)),
                    resealed(bytes[..9].to_vec()),
                    // All is well up to the last byte.
                    resealed([&bytes[..bytes.len().min(MAX_DATAGRAM - 1)], &[0xff]].concat()),
                ];
                if is_tampered { bad } else { Vec::new() }
            });
            causes.extend(answers.into_iter().map(|answer| format!("{:?}", answer.unwrap_err())));
        }
        ((real, rig.server.digest(), rig.stats(), rig.peer_stats()), causes)
    };
    let ((clean, _), (tampered, causes)) = (play(false), play(true));
    assert!(clean == tampered && clean.2.approvals > 10);
    for cause in ["TooLong", "Truncated", "Checksum", "Protocol(11)", "Malformed(\"type\")"] {
        assert!(causes.contains(cause), "{cause} is not in {causes:?}");
    }
}

fn play_with_nonsense(seeds: std::ops::Range<u64>) -> BTreeSet<String> {
    let mut causes = BTreeSet::new();
    for seed in seeds {
        let (mut rig, mut dice) = (busy_match(), Rng::new(seed));
        for frame in 0..16 {
            let count = if frame >= seed % 10 { 8 } else { 0 };
            let tamper = |bytes: &[u8]| (0..count).map(|_| mutated(bytes, &mut dice)).collect();
            let refusals = tampered_frame(&mut rig, tamper).into_iter().filter_map(Result::err);
            causes.extend(refusals.map(|cause| cause.to_string()));
        }
        let poses = rig.client().poses(rig.client_time()).map(|(_, pose)| pose);
        let mut poses = poses.chain(rig.server.world().bodies().map(|body| body.pose()));
        assert!(poses.all(|pose| pose.position.is_finite()), "seed {seed}");
        assert_eq!(rig.server.tick().0, 15);
    }
    causes
}

#[test]
fn nonsense_with_a_good_checksum_is_survived() {
    let causes = play_with_nonsense(0..40);
    for field in ["body state", "spawn", "connection", "input", "game state", "stream ack"] {
        assert!(causes.iter().any(|cause| cause.contains(field)), "{field} is not in {causes:?}");
    }
}

#[test]
#[ignore = "slow: run in release"]
fn much_nonsense_with_a_good_checksum_is_survived() {
    assert!(play_with_nonsense(40..500).len() > 20);
}

#[test]
fn nonsense_from_one_peer_does_not_disturb_another() {
    let mut rig = busy_match();
    rig.join(round_trip(100), Kind::bouncy(), on_floor(-25.0, -25.0));
    // Without a body, whatever is accepted from the first peer moves nothing.
    rig.server.assign(rig.players[0].peer, None).unwrap();
    let mut dice = Rng::new(2);
    for _ in 0..90 {
        tampered_frame(&mut rig, |bytes| (0..4).map(|_| mutated(bytes, &mut dice)).collect());
        let player = &mut rig.players[1];
        player.receive(rig.now);
        player.client.advance(player.time(rig.now), &rig.level, |at| restless(1, at)).unwrap();
        player.transmit(rig.now);
    }
    let stats = rig.players[1].client.stats();
    assert!(stats.approvals > 35 && stats.corrections == 0, "{stats:?}");
}

/// [`Marbles`] with another type of kind, and inputs that can be too long.
struct Stranger;

impl Game for Stranger {
    type Input = [u64; 4];
    type State = <Marbles as Game>::State;
    type Kind = bool;
    type Shared = i8;

    fn body(&self, _: &bool, _: &Self::State, _: &mut BodyBuilder) {}

    fn control(&self, _: &mut Control<Self>, _: &bool, _: &mut Self::State, _: [u64; 4]) {}
}

#[test]
fn a_kind_from_another_game_and_an_overlong_input_are_reported() {
    let mut rig = Rig::new();
    rig.join(round_trip(0), Kind::bouncy(), on_floor(0.0, 0.0));
    let mut client = Client::new(Stranger, ClientConfig::new(), Capacity::new()).unwrap();
    let (peer, mut buffer) = (rig.players[0].peer, [0; MAX_DATAGRAM]);
    client.advance(ms(0), &rig.level, |_| [0; 4]).unwrap();
    rig.server.step(ms(0), &rig.level);
    rig.server.handle_packet(ms(0), peer, client.poll_transmit(&mut buffer).unwrap()).unwrap();
    rig.server.step(ms(0), &rig.level);
    client.handle_packet(ms(0), rig.server.poll_transmit(&mut buffer).unwrap().1).unwrap();

    let bad_kind = Err(ClientError::BadMessage("kind"));
    assert_eq!(client.advance(ms(0), &rig.level, |_| [0; 4]), bad_kind);
    let tick = client.tick();
    let refusal = client.advance(ms(17), &rig.level, |_| [u64::MAX; 4]).unwrap_err();
    assert_eq!(refusal.to_string(), "input must be at most 32 bytes in postcard");
    assert_eq!((client.tick(), client.body()), (tick, None));
    assert_eq!(client.advance(ms(17), &rig.level, |_| [0; 4]), Ok(1));
}
