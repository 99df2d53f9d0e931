//! What the plot needs to remember of a match.

use std::time::Duration;

use anyhow::Result;
use backspin::Tick;
use backspin::geometry::Shape;
use backspin::math::{Pose, Position, Vec3};
use backspin::world::{Body, BodyId, World};

use crate::host::Observer;
use crate::{HullProp, Prop};

/// Only this many players are followed, as more colours cannot be told apart.
pub(super) const FOLLOWED: usize = 8;

/// Where a player's body was at a tick.
#[derive(Clone, Copy)]
pub(super) struct Fix {
    pub(super) tick: u32,
    pub(super) body: BodyId,
    pub(super) position: Vec3,
    /// How wide it looks from above, in metres from its middle.
    pub(super) radius: f32,
}

impl Fix {
    pub(super) fn of(body: &Body, tick: Tick, origin: Position) -> Self {
        let radius = match body.shape() {
            Some(Shape::Capsule { radius, .. }) => radius,
            _ => body.bounding_radius(),
        };
        Self { tick: tick.0, body: body.id(), position: body.position() - origin, radius }
    }
}

/// One player's match.
#[derive(Default)]
pub(super) struct Track {
    /// The server's positions, one for each tick from the first.
    pub(super) truth: Vec<Fix>,
    /// The player's own positions as its client first showed them, before any correction.
    pub(super) predicted: Vec<Fix>,
}

impl Track {
    /// How far a prediction was from the truth, if the server got that far with the same body.
    pub(super) fn error(&self, predicted: &Fix) -> Option<f32> {
        let truth =
            self.truth.get(predicted.tick.checked_sub(self.truth.first()?.tick)? as usize)?;
        (truth.body == predicted.body).then(|| truth.position.distance(predicted.position))
    }
}

/// When a client was corrected, and how far off it was.
pub(super) struct Correction {
    pub(super) player: usize,
    pub(super) seconds: f32,
    pub(super) metres: f32,
}

/// A part of one of the level's bodies.
#[derive(Clone)]
pub(super) enum Fixture {
    Shape(Prop),
    Hull(Box<HullProp>),
    /// The two ends of a joint. They are apart only in one such as a rope.
    Joint([Vec3; 2]),
}

#[derive(Default)]
pub(super) struct History {
    /// That of the match. Every place here is measured from it.
    origin: Position,
    pub(super) tracks: Vec<Track>,
    pub(super) corrections: Vec<Correction>,
    /// The server's positions of the first enemies.
    pub(super) enemies: Vec<Vec<Fix>>,
    /// How many enemies there are, followed or not.
    pub(super) enemy_count: usize,
    /// The parts of the level's movers, after the first tick.
    pub(super) movers: Vec<Fixture>,
    /// Likewise for its other bodies, which do not stay there.
    pub(super) crates: Vec<Fixture>,
}

impl History {
    pub(super) fn new(origin: Position) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Keeps the level's movers and crates as they are, unless a tick has already been noted.
    pub(super) fn note_fixtures(&mut self, world: &World, players: &[BodyId]) -> Result<()> {
        if self.tracks.is_empty() {
            // Fixtures are spawned before the players.
            for body in world.bodies().take_while(|body| !players.contains(&body.id())) {
                let parts = if body.is_mover() { &mut self.movers } else { &mut self.crates };
                parts.extend(parts_of(world, body, self.origin)?);
            }
        }
        Ok(())
    }

    /// Adds a tick to each player's path.
    pub(super) fn note_players(&mut self, players: impl Iterator<Item = Fix>) {
        for (player, fix) in players.take(FOLLOWED).enumerate() {
            self.tracks.resize_with(self.tracks.len().max(player + 1), Track::default);
            self.tracks[player].truth.push(fix);
        }
    }

    /// Adds a tick to each enemy's path.
    pub(super) fn note_enemies(&mut self, enemies: impl Iterator<Item = Fix>) {
        let enemies: Vec<_> = enemies.collect();
        self.enemy_count = enemies.len();
        self.enemies.resize_with(enemies.len().min(FOLLOWED), Vec::new);
        self.enemies.iter_mut().zip(enemies).for_each(|(path, fix)| path.push(fix));
    }
}

fn parts_of(world: &World, body: &Body, origin: Position) -> Result<Vec<Fixture>> {
    let (id, material) = (body.id(), body.material());
    let place = |pose: Pose| {
        let placed = body.pose() * pose;
        Pose::new(placed.position - origin, placed.rotation)
    };
    let shapes = world.parts(id)?.map(|part| Prop::solid(part.shape, place(part.pose), material));
    let hulls = world.hulls(id)?.map(|(hull, pose)| HullProp { hull, pose: place(pose), material });
    let joints = world.joints(id)?.filter_map(|joint| {
        let partner = joint.partner().map(|id| world.body(id)).transpose().ok()?;
        Some(Fixture::Joint(
            joint
                .frames(body.pose(), partner.map(|it| it.pose()))
                .map(|frame| frame.position - origin),
        ))
    });
    let solids = shapes.map(Fixture::Shape).chain(hulls.map(Box::new).map(Fixture::Hull));
    Ok(solids.chain(joints).collect())
}

fn fixes(world: &World, ids: &[BodyId], origin: Position) -> impl Iterator<Item = Fix> {
    ids.iter().filter_map(move |&id| Some(Fix::of(world.body(id).ok()?, world.tick(), origin)))
}

impl Observer for History {
    fn server_ticked(&mut self, world: &World, players: &[BodyId]) -> Result<()> {
        self.note_fixtures(world, players)?;
        self.note_players(fixes(world, players, self.origin));
        Ok(())
    }

    fn enemies_moved(&mut self, world: &World, enemies: &[BodyId]) {
        self.note_enemies(fixes(world, enemies, self.origin));
    }

    fn client_predicted(&mut self, player: usize, tick: Tick, body: &Body) {
        if let Some(track) = self.tracks.get_mut(player) {
            track.predicted.push(Fix::of(body, tick, self.origin));
        }
    }

    fn client_corrected(&mut self, player: usize, now: Duration, metres: f32) {
        if player < FOLLOWED {
            self.corrections.push(Correction { player, seconds: now.as_secs_f32(), metres });
        }
    }
}
