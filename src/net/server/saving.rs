//! Saving a server, and going on with its match in another.

use super::peer::PeerState;
use super::saved::{self, Header, SavedPeer};
use super::{SavedServer, Server, ServerError};
use crate::InvalidValue;
use crate::format::{Reader, Writer};
use crate::game::{CHILD_IDS, Game, Kinds, check_input, check_kind, check_shared, is_child};
use crate::geometry::Level;
use crate::net::{Disconnect, ServerClock};
use crate::world::{BodyId, WorldConfig, WorldError};

impl<G: Game> Server<'_, G> {
    /// How many bytes [`save`](Self::save) would write now.
    pub fn saved_len(&self) -> usize {
        let mut counter = Writer::new(&mut []);
        self.write(0, &mut counter);
        counter.len()
    }

    /// Writes the match in `level` and its peers to the start of `buffer`, and returns how many bytes that took.
    /// Call it between any two ticks. The bytes hold every secret of the match.
    ///
    /// ```
    /// # use backspin::{game::Game, geometry::Level};
    /// use backspin::net::{Capacity, SavedServer, Server, ServerConfig, ServerError};
    ///
    /// # fn restart<G: Game + 'static>(old: &Server<G>, game: G, level: &Level) -> Result<(), ServerError> {
    /// let mut file = vec![0; old.saved_len()];
    /// old.save(level, &mut file)?;
    ///
    /// // In the new process:
    /// let mut server = Server::new(game, ServerConfig::new(), Capacity::new())?;
    /// server.restore(&SavedServer::open(&file)?, level)?;
    /// assert_eq!(server.digest(), old.digest());
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the buffer is too short. What it holds is then unspecified.
    pub fn save(&self, level: &Level<'_>, buffer: &mut [u8]) -> Result<usize, ServerError> {
        let mut out = Writer::new(buffer);
        self.write(level.digest(), &mut out);
        Ok(out.fitted().or(Err(WorldError::BufferTooShort { needed: out.len() }))?)
    }

    fn write(&self, level: u64, out: &mut Writer<'_>) {
        let Self { next_id, peers_added, .. } = *self;
        let (game, salt) = (self.game().identity(), self.salt());
        let children =
            self.world().indices_of(&CHILD_IDS).map(|it| &self.tables.journal.entries[it].history);
        let spawners = children.filter_map(|child| Some([child.id, child.parent?]));
        let seats = self.tables.peers.iter().zip(self.tables.former_bodies.iter());
        let peers = seats.filter_map(|(peer, former)| {
            Some(SavedPeer {
                id: peer.id?,
                body: peer.body,
                focus: peer.view.focus,
                is_all_seeing: peer.is_all_seeing,
                has_left: peer.stage == PeerState::Closed,
                former: former.as_ref().filter(|_| peer.body.is_none()),
            })
        });
        let header = Header { game, level, salt, next_id, peers_added };
        saved::write(header, |out| self.simulation.save(out), spawners, peers, out);
    }

    /// Makes a new server go on with a saved match, bit for bit as the one that saved it would have. It keeps its
    /// own [`ServerConfig`](super::ServerConfig) and capacity, and its clock starts at the next `now`.
    ///
    /// Each peer is back under its [`PeerId`](super::PeerId), with its body, its focus and whether it is
    /// all-seeing. It waits for a new [`Client`](crate::net::Client), until the timeout. A client that is still
    /// running ends with [`Disconnect::Restarted`]. A peer whose connection had ended stays out, and is reported as
    /// disconnected again. Messages and inputs that were on their way are lost.
    ///
    /// # Errors
    /// If this server has had a body, a peer, a tick or a recording. If the game, the level or the world's
    /// settings are not the saved ones, unless it is a [migration](SavedServer::with_migration). If the match does
    /// not fit this server's capacity, or the game cannot read it.
    pub fn restore(
        &mut self,
        saved: &SavedServer<'_>,
        level: &Level<'_>,
    ) -> Result<(), ServerError> {
        let Header { game, level: saved_level, .. } = saved.header;
        let is_new =
            (self.tick(), self.next_id, self.peers_added) == (self.config.first_tick, BodyId(0), 0);
        if !is_new || !self.world().is_empty() || self.recorder.is_some() {
            return Err(ServerError::NotNew);
        } else if !saved.is_migration && game != self.game().identity() {
            return Err(ServerError::OtherGame(game));
        } else if !saved.is_migration && saved_level != level.digest() {
            return Err(ServerError::OtherLevel(saved_level));
        }
        let clock = ServerClock::new(self.config.world.tick_rate())?;
        let (config, shared) = (*self.world().config(), self.shared().clone());
        let outcome = self.restore_match(saved, &config).and_then(|()| self.restore_peers(saved));
        self.simulation.world.set_config(config);
        match outcome {
            Ok(()) => {
                let Header { salt, next_id, peers_added, .. } = saved.header;
                (self.saved_salt, self.next_id, self.peers_added) = (salt, next_id, peers_added);
                self.clock = clock;
                self.start_histories(saved);
            }
            Err(_) => {
                self.tables.peers.iter_mut().for_each(|peer| (peer.id, peer.body) = (None, None));
                self.simulation.give_up_match(self.config.first_tick, shared);
            }
        }
        outcome
    }

    /// Holds the match to all that the host's own edits are held to.
    fn restore_match(
        &mut self,
        saved: &SavedServer<'_>,
        config: &WorldConfig,
    ) -> Result<(), ServerError> {
        self.simulation.take_over_match(saved.state.clone())?;
        if !saved.is_migration && self.world().config() != config {
            return Err(ServerError::OtherWorldConfig);
        }
        let (kinds, allowance) = (&self.simulation.kinds, self.capacity().long_kind_bytes());
        for (_, kind) in kinds.in_use() {
            check_kind(kind).and_then(|()| kinds.check_allowance(kind, allowance))?;
        }
        check_shared(self.shared())?;
        for (index, body) in self.world().bodies().enumerate() {
            self.simulation.aged_input(index).map_or(Ok(()), |(_, input)| check_input(&input))?;
            if body.id() >= saved.header.next_id && !is_child(body.id()) {
                return Err(saved.inconsistent().into());
            }
        }
        Ok(())
    }

    fn restore_peers(&mut self, saved: &SavedServer<'_>) -> Result<(), ServerError> {
        for peer in saved.peers() {
            let SavedPeer { id, body, focus, is_all_seeing, has_left, former } = peer?;
            if id.index >= self.tables.peers.len() {
                return Err(ServerError::TooManyPeers);
            }
            let is_free = |id| self.world().index_of(id).is_some() && self.peer_of(id).is_none();
            if !body.is_none_or(is_free) {
                return Err(saved.inconsistent().into());
            }
            self.open_peer(id);
            former.map_or(Ok(()), |former| self.restore_former_body(id.index, former))?;
            let peer = &mut self.tables.peers[id.index];
            (peer.body, peer.view.focus, peer.is_all_seeing) = (body, focus, is_all_seeing);
            if has_left {
                peer.close(Disconnect::ByServer);
            }
        }
        Ok(())
    }

    fn restore_former_body(
        &mut self,
        index: usize,
        [kind, state]: [Reader<'_>; 2],
    ) -> Result<(), InvalidValue> {
        let former = &mut self.tables.former_bodies[index];
        let read = |state| Kinds::decode(kind, |kind| *former = Some((kind, state)));
        let rule = "readable from its own bytes in postcard";
        state.take_last().and_then(read).or(Err(InvalidValue::new("a peer's last body", rule)))
    }

    /// Gives each restored body its rows in the server's own tables.
    fn start_histories(&mut self, saved: &SavedServer<'_>) {
        let (simulation, journal) = (&self.simulation, &mut self.tables.journal);
        journal.start_with(simulation);
        for (index, body) in simulation.world.bodies().enumerate() {
            self.tables.past.insert(index, body);
        }
        for [child, parent] in saved.spawners().map_while(Result::ok) {
            simulation
                .world
                .index_of(child)
                .inspect(|&it| journal.entries[it].history.parent = Some(parent));
        }
    }
}
