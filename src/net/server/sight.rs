//! Who may know of which body: the game's rules, put to the area of interest.

use core::time::Duration;

use super::batch::Seat;
use super::doors::Movers;
use super::known_body::KnownBody;
use super::moment::{LONGEST, Moment, length, sight_of};
use super::ruling::Viewer;
use super::touched::{Touch, Touched};
use super::{PeerId, Server, ServerError};
use crate::game::Game;
use crate::geometry::{Scenery, Shape};
use crate::interest::{Doors, Entity, Interest, InterestStats, Observer, Ruling, Scan};
use crate::math::{Position, Vec3};
use crate::net::Relevance;
use crate::world::{Body, BodyId};

/// A body stays revealed for this long after a touch, so that a glancing hit can be seen.
const REVEALED_FOR: Duration = Duration::from_secs(1);
/// A peer saves up at most this many snapshots' share of the rays, or that many rays if it is more.
const SAVED_SHARES: u32 = 4;
const LEAST_SAVED_RAYS: u32 = 128;
/// Besides its round trip, a peer's picture lags its own body by about this many snapshots: one to
/// be sent, two of interpolation and one or two of input buffer.
const LAG_SNAPSHOTS: u32 = 5;

impl<'a, G: Game> Server<'a, G> {
    /// How much of a body a peer was told in its last snapshot.
    pub fn relevance(&self, peer: PeerId, id: BodyId) -> Relevance {
        let known = self.known_bodies(peer);
        let place = known.binary_search_by_key(&id, |known| known.id);
        place.map_or(Relevance::Hidden, |place| relevance_of(&known[place]))
    }

    /// The area of interest as of the last snapshot, which says why a body is hidden. An observer is
    /// a [`PeerId::index`], and an entity is the number of a [`BodyId`].
    pub fn interest(&self) -> &Interest<'a> {
        &self.tables.interest
    }

    /// What the area of interest did for each peer's last snapshot, in all.
    pub fn interest_stats(&self) -> InterestStats {
        let peers = self.tables.peers.iter().filter(|peer| peer.is_connected());
        peers.fold(InterestStats::NONE, |sum, peer| sum.plus(peer.sight.0))
    }

    /// Sets the point, in the world, from which a peer looks while it has no body. It starts at the
    /// origin, and follows the peer's body while there is one.
    ///
    /// # Errors
    /// If there is no such peer, or the point is not finite or is over 4e8 m out on some axis.
    pub fn set_focus(
        &mut self,
        peer: PeerId,
        focus: impl Into<Position>,
    ) -> Result<(), ServerError> {
        self.peer(peer)?;
        let focus = focus.into().checked("focus")?;
        self.tables.peers[peer.index].view.focus = focus;
        Ok(())
    }

    /// Sets whether a peer sees through distance, walls, stealth and [`Game::reveals`], as a trusted spectator may.
    ///
    /// # Errors
    /// If there is no such peer.
    pub fn set_all_seeing(&mut self, peer: PeerId, is_all_seeing: bool) -> Result<(), ServerError> {
        self.peer(peer)?;
        self.tables.peers[peer.index].is_all_seeing = is_all_seeing;
        Ok(())
    }

    fn known_bodies(&self, id: PeerId) -> &[KnownBody] {
        let Ok(peer) = self.peer(id) else { return &[] };
        &self.tables.known_bodies[self.tables.share_of(id.index)][..peer.view.len]
    }

    /// A touch shows where a body goes on to, and not where the host then puts it, or the one it touched.
    pub(super) fn forget_touches(&mut self, id: BodyId) {
        for peer in self.tables.peers.iter_mut() {
            if peer.body == Some(id) {
                peer.touched = Touched::NONE;
            } else {
                peer.touched.forget(id);
            }
        }
    }

    /// Takes a peer's body from it. What the game hid from that body stays hidden.
    pub(super) fn unseat(&mut self, id: PeerId) {
        let peer = &mut self.tables.peers[id.index];
        peer.touched = Touched::NONE;
        if let Some(own) = peer.body.take().and_then(|id| self.simulation.world.index_of(id)) {
            let (kind, state) = (self.simulation.kind_at(own), &self.simulation.actor(own).state);
            self.tables.former_bodies[id.index] = Some((kind.clone(), state.clone()));
        }
    }

    pub(super) fn place_entities(&mut self) {
        let up = self.config.interest.up.normalize_or(Vec3::Y);
        for (index, body) in self.simulation.world.bodies().enumerate() {
            let sight = sight_of(&self.simulation, index);
            let (radius, half_height) = outline(body, up);
            let entity = Entity::new(body.id().0, body.position())
                .with_velocity(body.velocity())
                .with_radius(length(radius))
                .with_half_height(length(half_height))
                .with_view_scale(length(sight.view_scale))
                .with_team(sight.team)
                .with_stealth(sight.is_stealthed)
                .with_always_relevant(sight.is_always_relevant);
            // There is room for every body, and a world keeps its motions in range.
            let placed = self.tables.interest.set_entity(entity);
            debug_assert!(placed.is_ok());
        }
    }
}

impl<G: Game> Seat<'_, G> {
    /// Works out what the peer may see.
    pub(super) fn look_around(&mut self, moment: &Moment<'_, '_, G>, scan: &mut Scan<'_>) {
        let simulation = moment.simulation;
        let own = self.peer.body.and_then(|id| simulation.world.index_of(id));
        let observer = self.observer(moment, own);
        // A world keeps its motions in range.
        let placed = self.watch.place(observer);
        debug_assert!(placed.is_ok());

        let viewer = match (own, self.former_body) {
            _ if self.peer.is_all_seeing => Viewer::AllSeeing,
            (Some(own), _) => Viewer::Player(own),
            (None, Some(former)) => Viewer::Dead(former),
            (None, None) => Viewer::Spectator,
        };
        let rule = |entity: &Entity| {
            let id = BodyId(entity.id());
            let Some(target) = simulation.world.index_of(id) else { return Ruling::Hide };
            // A mover must be there before the player comes round the corner, unless its stealth hides it.
            let is_scenery = || {
                simulation.world.body_at(target).is_mover()
                    && !moment.surroundings.is_stealthed_from(&observer, entity)
            };
            match viewer.rule(simulation, target, self.peer.touched.by(id)) {
                Ruling::Usual if is_scenery() => Ruling::Show,
                ruling => ruling,
            }
        };
        let most = moment.rays.saturating_mul(SAVED_SHARES).max(LEAST_SAVED_RAYS);
        let mut rays = self.peer.sight.1.saturating_add(moment.rays).min(most);
        // A player who drives a mover looks out of it.
        let is_known = |id: BodyId| {
            let entity = moment.surroundings.in_range_of(&observer, id.0);
            Some(id) != self.peer.body && entity.is_some_and(|it| rule(it) == Ruling::Show)
        };
        let movers = Movers::new(&simulation.world, moment.config.interest.occluders, is_known);
        let doors = moment.has_doors.then_some(&movers as &dyn Doors);
        let around = (&moment.surroundings, &Scenery::of(moment.level), doors);
        let stats = scan.update(around, &mut self.watch, &mut rays, rule, &mut |_| {});
        self.peer.sight = (stats, rays);
    }

    fn observer(&mut self, moment: &Moment<'_, '_, G>, own: Option<usize>) -> Observer {
        let (Moment { simulation, config, .. }, peer) = (moment, &mut *self.peer);
        peer.touched.expire(moment.tick(), config.ticks_in(REVEALED_FOR));
        let mut observer = Observer::new(peer.view.focus);
        if let Some(own) = own {
            let (body, sight) = (simulation.world.body_at(own), sight_of(simulation, own));
            simulation.world.for_each_partner(own, |other| {
                peer.touched.note(
                    simulation.world.body_at(other).id(),
                    Touch::Contact,
                    moment.tick(),
                );
            });
            peer.view.focus = body.position();
            let eye = Some(body.position() + sight.eye)
                .filter(|eye| sight.eye.is_within(LONGEST) && eye.check("eye").is_ok());
            observer = Observer::new(eye.unwrap_or(body.position()))
                .with_entity(Some(body.id().0))
                .with_velocity(body.velocity())
                .with_radius(length(sight.camera_radius))
                .with_team(sight.team)
                .with_detection_range(length(sight.detection_range));
        }
        let lag = Duration::from_secs((LAG_SNAPSHOTS * config.snapshot_interval()).into());
        let ping = &peer.downlink.acks.ping;
        let latency = ping.mean() + ping.jitter() * 2 + lag / moment.tick_rate();
        observer.with_latency(latency).with_all_seeing(peer.is_all_seeing)
    }
}

/// The radius and half height of an upright capsule that holds a body. It is its bounding sphere, unless the
/// body is a capsule that stands or leans.
fn outline(body: &Body, up: Vec3) -> (f32, f32) {
    let Some(Shape::Capsule { radius, half_height }) = body.shape() else {
        return (body.bounding_radius(), 0.0);
    };
    let axis = body.pose().rotation * Vec3::Y * half_height;
    let (rise, lean) = (axis.dot(up).abs(), axis.reject_from(up).length());
    if rise > lean { (radius + lean, rise) } else { (body.bounding_radius(), 0.0) }
}

fn relevance_of(known: &KnownBody) -> Relevance {
    match known.index {
        None => Relevance::Hidden,
        Some(_) if known.member.is_predicted => Relevance::Predicted,
        Some(_) => Relevance::Seen,
    }
}
