//! The sample games, played by their bots on a server with no clients.

use core::array;
use core::time::Duration;

use arena::ships::{Ships, State};
use arena::skate::Skate;
use arena::{Bot, Sample, View};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, LevelSlot, Piece};
use backspin::math::{Digest, Rng, Vec3, sin_cos};
use backspin::net::{Server, ServerMemory};
use backspin::world::{BodyId, EventKind};

use super::{Outcome, require};

const PLAYERS: usize = 4;

pub const LEVEL_SLOTS: usize = 128;

/// Skaters barge each other about the park.
pub fn skaters(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let is_hit = |server: &Server<'_, Skate>, id| {
        let mut events = server.world().events_of(id);
        events.any(|event| event.other.is_some() && matches!(event.kind, EventKind::Hit { .. }))
    };
    require(play(Skate::CENTRED, 3.0, is_hit, rng, digest)?, "no skater was hit")
}

/// Ships shoot at each other among rocks, and lose modules.
pub fn ships(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let has_shed = |server: &Server<'_, Ships>, ship| {
        let mut children = server.world().bodies().map(|body| body.id());
        children.any(|id| {
            server.spawner_of(id) == Some(ship)
                && matches!(server.state(id), Some(State::Debris(_)))
        })
    };
    require(play(Ships::FIGHTERS, 9.0, has_shed, rng, digest)?, "no ship lost a module")
}

/// Plays ten seconds, and says whether `is_notable` ever held for a player.
fn play<G: Sample>(
    game: G,
    spread: f32,
    is_notable: impl Fn(&Server<'_, G>, BodyId) -> bool,
    rng: &mut Rng,
    digest: &mut Digest,
) -> Outcome<bool> {
    let (mut slots, mut memory) =
        ([LevelSlot::EMPTY; LEVEL_SLOTS], ServerMemory::<G, 68, 1, 12, 12, 672>::new());
    let level = level_of(&game, &mut slots)?;
    let mut server = Server::new_in(game.clone(), game.server_config(), &mut memory)?;
    let players: [_; PLAYERS] = populate(&mut server, spread, rng)?;
    let mut bots: [_; PLAYERS] = array::from_fn(|_| G::Bot::new(rng.next_u64()));

    let mut was_notable = false;
    for tick in 0..600 {
        for (bot, id) in bots.iter_mut().zip(players) {
            let world = server.world();
            let view = View {
                level: &level,
                world,
                me: world.body(id)?,
                origin: level.origin(),
                home: Vec3::ZERO,
            };
            server.set_input(id, bot.play(&view))?;
        }
        server.step(Duration::from_secs(tick) / 60, &level);
        digest.write_u64(server.digest());
        was_notable |= players.iter().any(|&id| is_notable(&server, id));
    }
    Ok(was_notable)
}

/// A game's built-in level.
pub fn level_of<'a>(game: &impl Sample, slots: &'a mut [LevelSlot]) -> Outcome<Level<'a>> {
    let pieces: heapless::Vec<Piece<'_>, 64> = game.props().map(|prop| prop.piece()).collect();
    Ok(Level::new_in(&pieces, slots)?)
}

/// Spawns a game's fixtures, and then its players in a ring of radius `spread` metres.
pub fn populate<G: Sample, const N: usize>(
    server: &mut Server<'_, G>,
    spread: f32,
    rng: &mut Rng,
) -> Outcome<[BodyId; N]> {
    let game = server.game().clone();
    for (kind, state, motion) in game.fixtures() {
        server.spawn(kind, state, motion)?;
    }
    let mut players = [BodyId(0); N];
    for (place, id) in players.iter_mut().enumerate() {
        let (x, z) = sin_cos(core::f32::consts::TAU * place as f32 / N as f32);
        let (kind, state) = game.new_player(rng);
        let start = Motion::at(Vec3::new(x * spread, game.player_radius(), z * spread));
        *id = server.spawn(kind, state, start)?;
    }
    Ok(players)
}
