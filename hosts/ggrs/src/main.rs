//! A ggrs sync test rewinds and replays four colliding players on every frame, and ends on the same
//! bits as a plain loop.

mod rollback;

use backspin::control::BallInput;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
use ggrs::{GgrsRequest, SessionBuilder};

use rollback::{Config, Match, PLAYERS, Result};

const FRAMES: u64 = 600;
const REWIND: usize = 7;

fn kick_off() -> Result<Match> {
    let mut world = World::new(WorldConfig::new(), PLAYERS)?;
    for (id, side) in (0..).zip([Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z]) {
        let start = Motion::at(side * 3.0 + Vec3::Y * 0.5);
        world.insert(BodyId(id), BodyBuilder::new().sphere(0.5), start)?;
    }
    Ok(Match { level: Level::floor(Material::new(0.2, 2.0))?, world, balls: Default::default() })
}

/// Stands in for the gamepads: each player makes for the middle, and now and then jumps.
fn read_inputs(game: &Match, frame: u64) -> Vec<BallInput> {
    let mut rng = Rng::new(frame / 20);
    let input = |position: Vec3| BallInput {
        jump: rng.below(6) == 0,
        ..BallInput::tilted(-position.x, -position.z)
    };
    game.world.bodies().map(|body| body.position().to_vec3()).map(input).collect()
}

/// ggrs compares each replayed frame's checksum with its first, and fails if they differ.
fn sync_test(handle: impl Fn(&mut Match, GgrsRequest<Config>) -> Result) -> Result<Match> {
    let builder = SessionBuilder::<Config>::new().with_num_players(PLAYERS)?;
    let mut session = builder.with_check_distance(REWIND).start_synctest_session()?;
    let mut game = kick_off()?;
    for frame in 0..FRAMES {
        for (player, input) in read_inputs(&game, frame).into_iter().enumerate() {
            session.add_local_input(player, input)?;
        }
        for request in session.advance_frame()? {
            handle(&mut game, request)?;
        }
    }
    Ok(game)
}

fn main() -> Result {
    let (mut plain, mut hits) = (kick_off()?, 0);
    for frame in 0..FRAMES {
        plain.step(read_inputs(&plain, frame))?;
        hits += plain.world.events().filter(|event| event.other.is_some()).count();
    }
    assert!(hits > 0, "the players should collide");
    let digest = sync_test(Match::handle)?.digest()?;
    assert_eq!(digest, plain.digest()?, "ggrs should match the plain loop");
    println!("ggrs and a plain loop agree at tick {}: {digest:016x}", plain.world.tick());
    Ok(())
}

#[cfg(test)]
mod tests {
    use ggrs::GgrsError;

    use super::*;

    /// Runs the sync test with each load spoilt, as if the save had left something out.
    fn assert_caught(load: impl Fn(&mut Match, GgrsRequest<Config>) -> Result) {
        let outcome = sync_test(|game, request| match request {
            GgrsRequest::LoadGameState { .. } => load(game, request),
            _ => game.handle(request),
        });
        let error = outcome.err().expect("the sync test should fail");
        let cause = error.downcast_ref();
        assert!(matches!(cause, Some(GgrsError::MismatchedChecksum { .. })), "{error}");
    }

    #[test]
    fn controllers_left_out_of_the_save_are_caught() {
        assert_caught(|game, request| {
            let not_rewound = game.balls;
            game.handle(request)?;
            game.balls = not_rewound;
            Ok(())
        });
    }

    #[test]
    fn spin_left_out_of_the_save_is_caught() {
        assert_caught(|game, request| {
            let not_rewound = game.world.body(BodyId(0))?.spin();
            game.handle(request)?;
            let motion = game.world.body(BodyId(0))?.motion();
            Ok(game.world.set_motion(BodyId(0), motion.with_spin(not_rewound))?)
        });
    }
}
