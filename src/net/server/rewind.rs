//! Lag compensation: queries against the bodies as one peer saw them.

use core::fmt;

use super::{PeerId, Server};
use crate::InvalidValue;
use crate::game::Game;
use crate::geometry::{Level, Volume};
use crate::math::{Position, WorldPose, max, min};
use crate::net::{Relevance, TickTime};
use crate::world::{BodyId, Cast, Filter, Hit};

/// The world as one peer saw it when it gave its input for the last tick. It comes from
/// [`Server::rewind`].
///
/// Movers, and the bodies that the peer predicts, are where that tick began, or as many ticks earlier as the peer
/// [delays its input](crate::net::ClientConfig::with_input_delay). Every other body is
/// where it was at the time that the peer was drawing, but no further back than
/// [`with_max_rewind`](super::ServerConfig::with_max_rewind), or than its measured delay explains. All have their present shapes, and a
/// body that has been despawned is gone. A query looks at every body.
///
/// ```
/// # use backspin::{game::{Control, Game}, world::BodyBuilder};
/// # struct Marbles;
/// # impl Game for Marbles {
/// #     type Input = (); type State = (); type Kind = (); type Shared = ();
/// #     fn body(&self, _: &(), _: &(), out: &mut BodyBuilder) { out.sphere(0.5).mass(1.0); }
/// #     fn control(&self, _: &mut Control<Self>, _: &(), _: &mut (), _: ()) {}
/// # }
/// use backspin::net::{Server, ServerConfig, ServerMemory};
/// use backspin::{dynamics::Motion, geometry::Level, math::Vec3, world::Filter};
///
/// let mut memory = ServerMemory::<Marbles, 8, 1>::new();
/// let mut server = Server::new_in(Marbles, ServerConfig::new(), &mut memory)?;
/// let (shooter, level) = (server.add_peer()?, Level::empty());
/// let target = server.spawn((), (), Motion::at(Vec3::X * 8.0))?;
///
/// // After the tick on which the shooter's state says that it fired:
/// let then = server.rewind(shooter).expect("the shooter is a peer");
/// let hit = then.cast_ray(&level, Vec3::ZERO, Vec3::X * 50.0, Filter::ALL)?;
/// assert_eq!(hit.and_then(|hit| hit.body()), Some(target));
/// # Ok::<(), backspin::net::ServerError>(())
/// ```
pub struct Rewind<'s, 'a, G: Game> {
    server: &'s Server<'a, G>,
    peer: PeerId,
    time: TickTime,
    /// The same for the bodies that the peer draws in its present, if that is earlier than the tick.
    delayed: Option<TickTime>,
}

impl<'a, G: Game> Server<'a, G> {
    /// The world as a peer saw it when it gave its input for the last tick, if there is such a
    /// peer. Call it after [`step_if_due`](Self::step_if_due) or [`step`](Self::step).
    pub fn rewind(&self, peer: PeerId) -> Option<Rewind<'_, 'a, G>> {
        let tick = self.tick() - 1;
        let kept = max(tick.since(self.tables.past.samplings.horizon()) as f32, 0.0);
        let uplink = &self.peer(peer).ok()?.uplink;
        let lag = min(uplink.lag, min(self.config.ticks_in(self.config.max_rewind), kept));
        let back = |ticks: f32| TickTime::from(tick).shifted(-ticks);
        let delayed = (uplink.input_delay > 0).then(|| back(min(uplink.input_delay.into(), lag)));
        Some(Rewind { server: self, peer, time: back(lag), delayed })
    }
}

impl<G: Game> Rewind<'_, '_, G> {
    /// The moment to which bodies are taken back.
    pub fn time(&self) -> TickTime {
        self.time
    }

    /// Where a body is, if there is such a body.
    pub fn pose(&self, id: BodyId) -> Option<WorldPose> {
        self.server.world().index_of(id).map(|index| self.pose_at(index))
    }

    /// As [`World::cast_ray`](crate::world::World::cast_ray).
    ///
    /// # Errors
    /// If a point is not finite, or over 4e8 m from the origin on some axis.
    pub fn cast_ray(
        &self,
        level: &Level<'_>,
        from: impl Into<Position>,
        to: impl Into<Position>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        Ok(self.first_hit(level, &Cast::ray(from.into(), to.into())?, filter))
    }

    /// As [`World::sweep`](crate::world::World::sweep).
    ///
    /// # Errors
    /// If the shape, the pose or the position is out of range.
    pub fn sweep<'s>(
        &self,
        level: &Level<'_>,
        shape: impl Into<Volume<'s>>,
        from: impl Into<WorldPose>,
        to: impl Into<Position>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        Ok(self.first_hit(level, &Cast::shape(shape.into(), from.into(), to.into())?, filter))
    }

    fn first_hit(&self, level: &Level<'_>, cast: &Cast<'_>, filter: Filter) -> Option<Hit> {
        let world = self.server.world();
        world.first_hit_among(cast, (level, filter), |visit| {
            let bodies = world.bodies().enumerate();
            bodies
                .filter(|(_, body)| filter.accepts(body) && !body.is_out_of_bounds())
                .for_each(|(index, _)| visit(index, self.pose_at(index)));
        })
    }

    fn pose_at(&self, index: usize) -> WorldPose {
        let (past, world) = (&self.server.tables.past, self.server.world());
        let body = world.body_at(index);
        let is_present =
            body.is_mover() || self.server.relevance(self.peer, body.id()) == Relevance::Predicted;
        let time = if is_present { self.delayed } else { Some(self.time) };
        let then = time.and_then(|time| past.pose(index, time, world.config().dt()));
        then.unwrap_or(past.sample_rings[index].previous.pose)
    }
}

impl<G: Game> fmt::Debug for Rewind<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewind").field("time", &self.time).finish_non_exhaustive()
    }
}
