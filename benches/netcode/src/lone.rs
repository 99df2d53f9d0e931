//! A hundred rolling balls at 400 ms, of which none, one or all are mispredicted in every snapshot.

use arena::crowd::{Crowd, Role};
use backspin::control::{BallInput, BallState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::{Rng, Vec3};
use backspin::net::{Capacity, Server, ServerConfig};

use crate::session::Session;
use crate::{mean, print_row, race};

const BALLS: usize = 100;
const WARM_UP_FRAMES: u32 = 180;
const TIMED_FRAMES: u32 = 240;

pub fn print_rows() {
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y)]).unwrap();
    let sessions = [0, 1, BALLS - 1].map(|erratic| play(erratic, &level));
    let [none, one, all] = sessions.each_ref().map(|it| move || it.replay(0, WARM_UP_FRAMES));
    let [none, one, all] = race([&none, &one, &all]).map(|frames| mean(&frames));
    // A snapshot comes in every other frame.
    let replays = [one, all].map(|frame| 2 * frame.saturating_sub(none));
    print_row("The replay for one mispredicted ball of 100", replays, "for all");
    print_row("The mean frame with it", [one, all], "with all");
}

/// The server drives all but the first ball, and `erratic` of them unpredictably.
fn play<'l>(erratic: usize, level: &'l Level<'l>) -> Session<'l, Crowd> {
    let mut server = Server::new(Crowd, ServerConfig::new(), Capacity::new()).unwrap();
    let spawn = |index| {
        let place = Vec3::new((index / 10) as f32 * 8.0, 0.5, (index % 10) as f32 * 8.0);
        let role = Role { team: 0, is_stealthed: false };
        server.spawn(role, BallState::default(), Motion::at(place)).unwrap()
    };
    let balls: Vec<_> = (0..BALLS).map(spawn).collect();
    let (mut session, mut dice) = (Session::new(server, &balls[..1], level), Rng::new(1));
    let ahead = |sideways| BallInput { stick: [60, sideways], ..BallInput::default() };
    for _ in 0..WARM_UP_FRAMES + TIMED_FRAMES {
        for (index, &id) in balls[1..].iter().enumerate() {
            let sideways = if index < erratic { dice.below(5) as i8 - 2 } else { 0 };
            session.server.set_input(id, ahead(sideways)).unwrap();
        }
        session.run_frame(|_, _| ahead(0), |_, _, _| {});
    }
    assert_eq!(session.seats[0].client.world().len(), BALLS);
    session
}
