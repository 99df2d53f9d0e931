//! The loop of moves and verdicts, over bad links.

use std::time::Duration;

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::math::{Rng, Vec3};
use backspin::net::*;
use backspin::world::{EventKind, Sweeper, SweptBody, WorldConfig, WorldError};
use backspin::{InvalidValue, Tick};

use crate::yard::*;

const FRAME: Duration = Duration::from_millis(10);

/// 68 bytes, of which the first number is a stride.
type Input = [f32; 17];
/// How far the player has come, and in how many moves that had a stride.
type State = (f32, u32);

fn walk(state: &mut State, input: &Input) {
    *state = (state.0 + input[0], state.1 + u32::from(input[0] > 0.0));
}

fn link(rtt: u64, loss: f32, seed: u64) -> Link<'static> {
    let config = LinkConfig::new().with_delay(Duration::from_millis(rtt / 2));
    Link::new(config.with_loss(loss).with_seed(seed)).unwrap()
}

struct Walk {
    authority: MoveAuthority<'static, Input>,
    predictor: Predictor<'static, Input, State>,
    truth: State,
    links: [Link<'static>; 2],
    frame: u32,
    /// How much faster the client's clock runs, and how many frames the server takes for one.
    client_rate: f32,
    server_period: u32,
    is_downlink_out: bool,
    is_walking: bool,
    dice: Rng,
    longest: usize,
    corrections: u32,
    replays: u32,
    /// The last tick that was simulated as new.
    newest: Option<Tick>,
}

impl Walk {
    fn new(config: PredictionConfig, loss: f32) -> Self {
        let mut authority = MoveAuthority::new(config, 1).unwrap();
        authority.connect(0).unwrap();
        Self {
            authority,
            predictor: Predictor::new(config).unwrap(),
            truth: (0.0, 0),
            links: [link(300, loss, 1), link(300, loss, 2)],
            frame: 0,
            client_rate: 1.0,
            server_period: 1,
            is_downlink_out: false,
            is_walking: true,
            dice: Rng::new(1),
            longest: 0,
            corrections: 0,
            replays: 0,
            newest: None,
        }
    }

    fn run(&mut self, frames: u32) {
        let ([up, down], mut buffer) = (&mut self.links, [0; MAX_DATAGRAM]);
        for _ in 0..frames {
            self.frame += 1;
            let (now, local) = (FRAME * self.frame, (FRAME * self.frame).mul_f32(self.client_rate));
            if self.frame.is_multiple_of(self.server_period) {
                while let Some(datagram) = up.receive(now) {
                    expect_fair(self.authority.handle_packet(now, 0, datagram));
                }
                while self.authority.next_tick(now).is_some() {
                    walk(&mut self.truth, &self.authority.input(0));
                }
                let verdict =
                    self.authority.write_verdict(now, 0, &self.truth, &mut buffer).unwrap();
                verdict.filter(|_| !self.is_downlink_out).inspect(|it| down.send(now, it));
            }
            while let Some(datagram) = down.receive(now) {
                expect_fair(self.predictor.handle_packet(local, datagram));
            }
            let input =
                |_| [(); 17].map(|()| self.dice.range(0.5, 1.0) * f32::from(self.is_walking));
            let simulate = |state: &mut State, input: &Input, pass: Pass| {
                self.replays += u32::from(pass.is_replay);
                if !pass.is_replay {
                    assert!(self.newest.replace(pass.tick).is_none_or(|it| pass.tick.is_after(it)));
                }
                walk(state, input);
                Ok::<_, InvalidValue>(())
            };
            self.predictor.advance(local, input, simulate).unwrap();
            self.corrections += u32::from(self.predictor.correction().is_some());
            while let Some(datagram) = self.predictor.poll_transmit(&mut buffer) {
                self.longest = self.longest.max(datagram.len());
                up.send(now, datagram);
            }
        }
    }

    /// Runs on for a while, and returns the share of the server's ticks that had a stride, and the corrections.
    fn measure(&mut self, frames: u32) -> (f32, u32) {
        let (tick, moves, corrections) = (self.authority.tick(), self.truth.1, self.corrections);
        self.run(frames);
        let ticks = self.authority.tick().since(tick);
        ((self.truth.1 - moves) as f32 / ticks as f32, self.corrections - corrections)
    }

    fn assert_converges(&mut self) {
        self.is_walking = false;
        self.run(200);
        assert_eq!(self.predictor.state(), Some(&self.truth));
    }
}

#[test]
fn long_moves_on_a_clean_link_are_never_corrected_and_fit_any_datagram() {
    for limit in [512, MAX_DATAGRAM] {
        let config =
            PredictionConfig::new().with_max_datagram(limit).with_first_tick(Tick(u32::MAX - 300));
        let mut walk = Walk::new(config, 0.0);
        walk.run(100);
        assert_eq!(walk.measure(1000), (1.0, 0));
        assert!(
            walk.longest <= limit && walk.predictor.clock().ping().as_millis().abs_diff(300) < 20
        );
        walk.assert_converges();
    }
}

#[test]
fn a_fifth_of_the_datagrams_may_be_lost() {
    let mut walk = Walk::new(PredictionConfig::new(), 0.2);
    walk.run(500);
    let (share, corrections) = walk.measure(3000);
    assert!(share == 1.0 && corrections <= 18, "{share}, {corrections}");
    walk.assert_converges();
}

#[test]
fn play_goes_on_through_a_short_outage_and_after_a_long_one() {
    let mut walk = Walk::new(PredictionConfig::new(), 0.0);
    walk.run(100);
    walk.is_downlink_out = true;
    assert_eq!(walk.measure(125), (1.0, 0));
    walk.is_downlink_out = false;
    assert_eq!(walk.measure(100), (1.0, 0));

    walk.is_downlink_out = true;
    walk.run(1500);
    assert!(walk.predictor.is_waiting());
    walk.is_downlink_out = false;
    walk.run(100);
    assert_eq!(walk.measure(500), (1.0, 0));
    walk.assert_converges();
}

#[test]
fn a_client_whose_clock_runs_fast_gains_nothing() {
    let mut walk = Walk { client_rate: 1.1, ..Walk::new(PredictionConfig::new(), 0.0) };
    walk.run(6000);
    assert_eq!(walk.authority.tick(), Tick(3599));
    assert!((3500..=3599).contains(&walk.truth.1) && walk.truth.0 <= 3599.0, "{:?}", walk.truth);
    walk.assert_converges();
}

#[test]
fn a_server_may_run_ten_frames_a_second_or_stall() {
    let mut walk = Walk { server_period: 10, ..Walk::new(PredictionConfig::new(), 0.0) };
    walk.run(300);
    assert_eq!(walk.measure(1000), (1.0, 0));
    walk.server_period = 150;
    walk.run(200);
    walk.server_period = 1;
    walk.run(400);
    assert_eq!(walk.measure(500), (1.0, 0));
    walk.assert_converges();
}

#[test]
fn an_edit_is_one_correction_and_a_replay_can_be_asked_for() {
    let mut walk = Walk::new(PredictionConfig::new(), 0.0);
    walk.run(200);
    walk.truth.0 += 100.0;
    assert_eq!(walk.measure(100).1, 1);

    walk.is_downlink_out = true;
    walk.run(20);
    let pending = walk.predictor.tick().unwrap().since(walk.predictor.verdict().unwrap().0) as u32;
    walk.replays = 0;
    walk.predictor.replay();
    walk.run(5);
    assert!(pending > 18 && walk.replays == pending);
}

#[test]
fn what_is_too_long_or_from_elsewhere_is_refused_by_name() {
    let mut walk = Walk::new(PredictionConfig::new(), 0.0);
    walk.run(100);
    let (now, mut buffer) = (FRAME * 110, [0; MAX_DATAGRAM]);
    while walk.authority.next_tick(now).is_some() {}
    let long = walk.authority.write_verdict(now, 0, &vec![0_u8; 1160], &mut buffer);
    assert!(matches!(long, Err(PartError::Invalid(it)) if it.name() == "a predicted state"));
    let verdict =
        walk.authority.write_verdict(now, 0, &vec![0_u8; 1158], &mut buffer).unwrap().unwrap();
    assert_eq!(Route::of(verdict), Some(Route::Moves));
    assert_eq!(walk.predictor.handle_packet(now, verdict), Err(PartError::Unreadable));
    assert_eq!(
        walk.authority.handle_packet(now, 0, verdict),
        Err(PacketError::Malformed("type").into())
    );
    assert_eq!(walk.authority.handle_packet(now, 1, verdict), Err(PartError::NoSuchPeer(1)));
    let mut other =
        Predictor::<Input, Vec<u8>>::new(PredictionConfig::new().with_tick_rate(30)).unwrap();
    assert_eq!(other.handle_packet(now, verdict), Err(PartError::OtherSettings));

    let mut wordy = Predictor::<[f64; 17], Vec<u8>>::new(PredictionConfig::new()).unwrap();
    wordy.handle_packet(now, verdict).unwrap();
    let advanced = wordy.advance::<InvalidValue>(now, |_| [1.0; 17], |_, _, _| Ok(()));
    assert_eq!(advanced.unwrap_err().name(), "a move's input");
}

#[test]
fn a_predictor_follows_a_new_server_or_connection_past_the_old_datagrams() {
    for (is_new_server, is_new_client) in
        [(true, false), (true, true), (false, false), (false, true)]
    {
        let config = PredictionConfig::new();
        let mut walk = Walk::new(config.with_first_tick(Tick(1_000_000)), 0.0);
        walk.run(300);
        if is_new_server {
            walk.authority = MoveAuthority::new(config, 1).unwrap();
        }
        if is_new_client {
            walk.predictor = Predictor::new(config).unwrap();
        }
        walk.authority.connect(0).unwrap();
        // The links still hold 150 ms of the old connection, whose ticks may be later than the new one's.
        for _ in 0..200 {
            walk.newest = None;
            walk.run(1);
        }
        assert_eq!(walk.measure(300), (1.0, 0));
        walk.assert_converges();
    }
}

#[test]
fn a_horizon_must_span_two_verdicts() {
    let config = PredictionConfig::new().with_verdict_rate(1);
    let new =
        |millis| MoveAuthority::<u8>::new(config.with_horizon(Duration::from_millis(millis)), 1);
    assert!(new(2000).is_ok());
    assert!(matches!(new(1999), Err(PartError::Invalid(it)) if it.name() == "horizon"));
}

type Duel = ([SweptBody; 2], [BallState; 2], [BallInput; 2]);

#[test]
fn two_players_who_predict_each_other_collide_with_small_corrections() {
    let colliders = Colliders(vec![floor(1, 100.0, Material::DEFAULT)]);
    let mut sweeper = Sweeper::new(WorldConfig::new(), 2).unwrap();
    // Returns whether they have hit each other.
    let mut tick = |(balls, states, inputs): &mut Duel| {
        sweeper.advance(&colliders, balls, |ball, view| {
            BallController::new().drive(&mut view.body_mut(), &mut states[ball], inputs[ball])
        })?;
        let mut events = sweeper.events();
        Ok::<_, WorldError>(
            events.any(|it| it.other.is_some() && matches!(it.kind, EventKind::Hit { .. })),
        )
    };
    let ball = |id, x, z| body(id, BALL, Material::new(0.8, 0.5), Motion::at(v(x, 0.5, z)));
    let mut truth: Duel =
        ([ball(0, -4.0, 0.2), ball(1, 4.0, 0.0)], Default::default(), Default::default());
    let mut authority = MoveAuthority::new(PredictionConfig::new(), 2).unwrap();
    let mut clients = [0, 1].map(|peer| {
        authority.connect(peer).unwrap();
        let predictor = Predictor::<BallInput, Duel>::new(PredictionConfig::new()).unwrap();
        (predictor, link(200, 0.0, 1), link(200, 0.0, 2), Vec3::ZERO)
    });
    let (mut buffer, mut hits, mut largest) = ([0; MAX_DATAGRAM], 0, 0.0_f32);
    for now in (0..700).map(|frame| FRAME * frame) {
        while authority.next_tick(now).is_some() {
            truth.2 = [0, 1].map(|peer| authority.input(peer));
            hits += u32::from(tick(&mut truth).unwrap());
        }
        for (peer, (predictor, up, down, stick)) in clients.iter_mut().enumerate() {
            while let Some(datagram) = up.receive(now) {
                authority.handle_packet(now, peer, datagram).unwrap();
            }
            authority
                .write_verdict(now, peer, &truth, &mut buffer)
                .unwrap()
                .inspect(|it| down.send(now, it));
            while let Some(datagram) = down.receive(now) {
                predictor.handle_packet(now, datagram).unwrap();
            }
            let apart = predictor
                .state()
                .map(|(balls, ..)| balls[1 - peer].position() - balls[peer].position());
            // A thumb takes half a second to push the stick over.
            let input = |_| {
                *stick += (apart.unwrap_or_default().normalize_or(Vec3::ZERO) - *stick)
                    .clamp_length(DT / 0.5);
                BallInput::tilted(stick.x, stick.z)
            };
            let simulate = |duel: &mut Duel, own: &BallInput, _| {
                duel.2[peer] = *own;
                tick(duel).map(drop)
            };
            predictor.advance(now, input, simulate).unwrap();
            for (before, after) in
                predictor.correction().into_iter().flat_map(|(a, b)| a.0.iter().zip(&b.0))
            {
                largest = largest.max(before.position().distance(after.position()));
            }
            while let Some(datagram) = predictor.poll_transmit(&mut buffer) {
                up.send(now, datagram);
            }
        }
    }
    assert!(hits >= 2 && largest > 0.0 && largest < 0.1, "{hits} hits, {largest} m");
}
