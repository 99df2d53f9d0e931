//! Two teams of two play football on a server, each player a predicted client with a round trip of
//! 100 ms. The match is recorded, and then replayed.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording};
use backspin::world::{Body, BodyBuilder};
use serde::{Deserialize, Serialize};
use std::time::Duration;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The way that each team attacks.
const ATTACK: [Vec3; 2] = [Vec3::X, Vec3::new(-1.0, 0.0, 0.0)];
const KICK_COOLDOWN_TICKS: u8 = 45;
const FULL_TIME: Duration = Duration::from_secs(15);

struct Football;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Ball,
    Player { team: u8 },
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    roll: BallInput,
    kick: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    roll: BallState,
    cooldown_ticks: u8,
}

impl Game for Football {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    /// Each team's goals.
    type Shared = [u32; 2];

    fn body(&self, kind: &Kind, _: &State, out: &mut BodyBuilder) {
        match kind {
            Kind::Ball => out.sphere(0.4).mass(1.0).damping(0.3, 0.3),
            Kind::Player { .. } => out.sphere(0.5).mass(8.0),
        };
    }

    fn reach(&self, kind: &Kind) -> f32 {
        if *kind == Kind::Ball { 0.0 } else { 0.5 }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        if *kind == Kind::Ball {
            return;
        }
        let legs = BallController::new().with_top_speed(6.0);
        legs.drive(&mut cx.body_mut(), &mut state.roll, input.roll).expect("valid settings");
        state.cooldown_ticks = state.cooldown_ticks.saturating_sub(1);
        let ball = cx.neighbours().find(|body| cx.neighbour_kind(body.id()) == Some(&Kind::Ball));
        if let Some(ball) = ball.filter(|_| input.kick && state.cooldown_ticks == 0) {
            let (ball, away) = (ball.id(), ball.position() - cx.body().position());
            let impulse = away.normalize_or(Vec3::Y) * 12.0 + Vec3::Y * 2.0;
            cx.push(ball, impulse).expect("the ball is in reach");
            state.cooldown_ticks = KICK_COOLDOWN_TICKS;
        }
    }
}

/// A walled pitch of 24 by 12 m. Teams 0 and 1 score in pieces 0 and 1, the two ends.
fn pitch() -> Result<Level<'static>> {
    let end = Shape::Cuboid { half_extents: Vec3::new(2.0, 9.0, 6.0) };
    let goals = ATTACK.map(|way| Piece::zone(end, Pose::at(way * 12.0), ZoneEffect::None));
    let walls = [(Vec3::X, 12.0), (-Vec3::X, 12.0), (Vec3::Z, 6.0), (-Vec3::Z, 6.0)]
        .map(|(side, distance)| Piece::plane(side * distance, -side));
    let grass = Piece::plane(Vec3::ZERO, Vec3::Y).with_material(Material::new(0.3, 2.0));
    Ok(Level::new(&[&goals[..], &walls, &[grass]].concat())?)
}

/// Stands in for a person: it runs round behind the ball, and kicks when that would go forward.
fn play(client: &Client<Football>) -> Option<Input> {
    let (me, world) = (client.body()?, client.world());
    let &Kind::Player { team } = client.kind(me)? else { return None };
    let is_ball = |body: &&Body| client.kind(body.id()) == Some(&Kind::Ball);
    let (me, ball) = (world.body(me).ok()?, world.bodies().find(is_ball)?.position());
    let aim = (ATTACK[usize::from(team)] * 12.0 - ball.to_vec3()).normalize_or(Vec3::X);
    let kick = (ball - me.position()).normalize_or(aim).dot(aim) > 0.8;
    let target = if kick { ball } else { ball - aim * 1.5 + aim.cross(Vec3::Y) * 0.7 };
    let steer = target - me.position() - me.velocity() * 0.3;
    Some(Input { roll: BallInput::tilted(steer.x, steer.z), kick })
}

/// One client, and the network between it and the server.
struct Seat {
    client: Client<'static, Football>,
    peer: PeerId,
    up: Link<'static>,
    down: Link<'static>,
}

fn main() -> Result {
    let (level, capacity) = (pitch()?, Capacity::new().with_bodies(5));
    let mut server = Server::new(Football, ServerConfig::new(), capacity)?;
    let centre_spot = Motion::at(Vec3::Y * 2.0);
    let ball = server.spawn(Kind::Ball, State::default(), centre_spot)?;
    let (mut line_up, mut seats) = (vec![(ball, centre_spot)], Vec::new());
    for (team, x, z) in [(0, -4.0, 1.0), (0, -8.0, -2.0), (1, 4.5, 2.0), (1, 7.0, -1.0)] {
        let start = Motion::at(Vec3::new(x, 0.5, z));
        let body = server.spawn(Kind::Player { team }, State::default(), start)?;
        line_up.push((body, start));
        let peer = server.add_peer()?;
        server.assign(peer, Some(body))?;
        let client = Client::new(Football, ClientConfig::new(), capacity)?;
        let link = LinkConfig::new().with_delay(Duration::from_millis(50));
        seats.push(Seat { client, peer, up: Link::new(link)?, down: Link::new(link)? });
    }

    server.start_recording(Recorder::new(RecorderConfig::new(), capacity)?, &level)?;
    let (mut file, mut buffer) = (Vec::new(), [0; MAX_DATAGRAM]);
    for now in (0..=FULL_TIME.as_millis() as u64).step_by(20).map(Duration::from_millis) {
        for Seat { client, peer, up, down } in &mut seats {
            while let Some(bytes) = down.receive(now) {
                client.handle_packet(now, bytes)?;
            }
            let input = play(client).unwrap_or_default();
            client.advance(now, &level, |_tick| input)?;
            while let Some(bytes) = client.poll_transmit(&mut buffer) {
                up.send(now, bytes);
            }
            while let Some(bytes) = up.receive(now) {
                server.handle_packet(now, *peer, bytes)?;
            }
        }

        // Only the server keeps the score and starts play again. Clients learn both from it.
        while server.step_if_due(now, &level) {
            let [team] = *server.world().body(ball)?.zones() else { continue };
            let mut score = *server.shared();
            score[team as usize] += 1;
            server.set_shared(score)?;
            line_up.iter().try_for_each(|&(body, start)| server.teleport(body, start))?;
            println!("{:4.1} s: goal, {}-{}", now.as_secs_f32(), score[0], score[1]);
        }
        while let Some((peer, bytes)) = server.poll_transmit(&mut buffer) {
            let seat = seats.iter_mut().find(|seat| seat.peer == peer).ok_or("no such peer")?;
            seat.down.send(now, bytes);
        }
        if now == FULL_TIME {
            server.stop_recording();
        }
        while let Some(chunks) = server.poll_recording()? {
            file.extend_from_slice(chunks);
        }
    }

    let mut replay = Playback::new(Football, Recording::open(&file)?, &level, capacity)?;
    replay.verify(&level, |difference| println!("{difference} differs"))?;
    assert_eq!(replay.digest(), server.digest());
    println!("full time: {:?}, and the replay of {} bytes agrees", replay.shared(), file.len());
    replay.seek_time(FULL_TIME / 2, &level);
    println!("at half time it was {:?}", replay.shared());
    Ok(())
}
