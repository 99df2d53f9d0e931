//! Damaged datagrams, both ways, into a live match. One that is refused changes nothing, and after
//! one that is accepted both sides still run and draw.
//!
//! A twin of the match is given only those that were accepted, and must stay the same byte for byte.

#![no_main]

use backspin::net::{LinkConfig, PacketError};
use backspin::world::WorldConfig;
use backspin_fuzz::damage::damaged_datagram;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::rig::{Edit, MOST_BODIES, Rig, Setup, Side, ms};
use backspin_fuzz::script::{assert_valid, roomy_world};
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

fn check(draw: &mut Draw) {
    let setup = Setup::draw(draw);
    show(&setup);
    let mut twins = Twins { rigs: [(); 2].map(|()| Rig::new(&setup)), sent: Vec::new() };
    // With a delay, a damaged copy arrives before its original, and is not taken for a repeat.
    let link = LinkConfig::new().with_delay(ms(1));
    (0..2).for_each(|player| twins.apply(&Edit::Links(player, link, link)));
    (0..draw.pick(&[8, 1, 3, 20])).for_each(|_| twins.run_frame());

    for _ in 0..draw.below(40) {
        match draw.below(8) {
            0 | 1 => twins.run_frame(),
            2 => twins.apply(&Edit::draw(draw)),
            _ => twins.tamper(draw),
        }
    }
    (0..draw.pick(&[4, 4, 4, 30])).for_each(|_| twins.run_frame());

    let ([rig, _], spare) = (&twins.rigs, &mut roomy_world(WorldConfig::new(), MOST_BODIES));
    assert_valid(rig.server.world(), spare);
    rig.players.iter().for_each(|player| assert_valid(player.client.world(), spare));
}

struct Twins {
    rigs: [Rig; 2],
    /// Every real datagram so far.
    sent: Vec<(usize, Side, Vec<u8>)>,
}

impl Twins {
    fn apply(&mut self, edit: &Edit) {
        show(edit);
        self.rigs.iter_mut().for_each(|rig| _ = rig.apply(edit));
    }

    fn tamper(&mut self, draw: &mut Draw) {
        let age = if draw.one_in(8) { draw.below(self.sent.len()) } else { draw.below(4) };
        let Some((player, side, real)) = self.sent.iter().nth_back(age) else { return };
        let bytes = damaged_datagram(draw, real);
        let [rig, twin] = &mut self.rigs;
        let result = rig.deliver(*player, *side, &bytes);
        show(&(side, real, &bytes, result));
        // A client that differs from the server is refused, but is also told why.
        let is_foreign = matches!(result, Err(PacketError::Mismatch(_) | PacketError::Protocol(_)));
        // So is one that reports to a peer which no client has used yet, since its own peer is gone.
        let is_unused = rig.server.peer_stats(rig.players[*player].peer).unwrap().inputs_used == 0;
        let is_orphan =
            is_unused && (*side, result) == (Side::Server, Err(PacketError::WrongSession));
        if result.is_ok() || is_foreign || is_orphan {
            assert_eq!(twin.deliver(*player, *side, &bytes), result);
            (rig.is_honest, twin.is_honest) = (false, false);
        }
    }

    fn run_frame(&mut self) {
        show(&"frame");
        let [sent, twin_sent] = self.rigs.each_mut().map(|rig| rig.run_frame(|_| {}));
        assert_eq!(sent, twin_sent);
        self.sent.extend(sent);

        let [rig, twin] = &self.rigs;
        assert_eq!(rig.server.digest(), twin.server.digest());
        for (player, double) in rig.players.iter().zip(&twin.players) {
            assert_eq!(rig.server.peer_stats(player.peer), twin.server.peer_stats(double.peer));
            assert_eq!(player.client.stats(), double.client.stats());
            assert_eq!(player.poses(rig.now), double.poses(twin.now));
        }
    }
}
