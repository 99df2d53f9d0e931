//! The match that a server's node runs.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use backspin::dynamics::Motion;
use backspin::net::{MAX_DATAGRAM, PeerId, Server, ServerEvent};
use backspin::world::BodyId;
use godot::prelude::*;

use super::channel::{Channel, Packet, now};
use super::level_transfer::send_level;
use crate::classes::{BackspinBody, BackspinGame};
use crate::convert::world_pose;
use crate::rules::{Controller, Input, Look, Pilot, Rules, State};
use crate::scene::{Map, MapLoader, Outbox, Puppets, kind_of};

pub struct Host {
    node: Gd<Node>,
    pub game: Gd<BackspinGame>,
    pub server: Server<'static, Rules>,
    channel: Channel,
    loader: MapLoader,
    pub map: Option<Map>,
    pub puppets: Puppets,
    /// By their peer ids in Godot.
    players: BTreeMap<i32, Player>,
    /// What was pressed for each of the server's own bodies since its last tick.
    pressed: BTreeMap<BodyId, Input>,
}

struct Player {
    peer: PeerId,
    has_joined: bool,
    /// The digest of the level that it was last sent, which it cannot ask for again.
    level_sent: Option<u64>,
}

impl Host {
    pub fn new(mut node: Gd<Node>, game: Gd<BackspinGame>) -> Result<Self, Box<dyn Error>> {
        let channel = Channel::open(&mut node)?;
        if !channel.is_server() {
            return Err("multiplayer.multiplayer_peer is not a server".into());
        }
        let server = Server::new(
            BackspinGame::rules(&game),
            game.bind().server_config(),
            game.bind().capacity(),
        )?;
        let (loader, puppets, players, pressed) = Default::default();
        Ok(Self { node, game, server, channel, loader, map: None, puppets, players, pressed })
    }

    pub fn peer(&self, peer_id: i32) -> Result<PeerId, String> {
        let player = self.players.get(&peer_id).filter(|player| player.has_joined);
        player.map(|player| player.peer).ok_or(format!("peer {peer_id} has not joined"))
    }

    fn peer_id(&self, peer: PeerId) -> Option<i32> {
        self.players.iter().find(|(_, player)| player.peer == peer).map(|(&id, _)| id)
    }

    pub fn id_of(&self, body: &Gd<BackspinBody>) -> Result<BodyId, String> {
        self.puppets.id_of(body).ok_or(format!("{} is not a body of this server", body.get_name()))
    }

    /// Adds the body of `node`, which is in the tree, where it stands.
    pub fn spawn(&mut self, node: &Gd<BackspinBody>, look: Look) -> Result<BodyId, Box<dyn Error>> {
        let (kind, pose) = (kind_of(node)?, world_pose(node.get_global_transform())?);
        let state =
            State::new(look, kind.controller.as_ref().map_or(Pilot::None, Controller::new_pilot));
        kind.check(&state, *self.server.world().config())?;
        let id = self.server.spawn(
            kind,
            state,
            Motion::at(pose.position).with_rotation(pose.rotation),
        )?;
        self.puppets.attach(id, node.clone());
        Ok(id)
    }

    /// The bodies that have a controller and no player.
    pub fn own_bodies(&self) -> Vec<(BodyId, Gd<BackspinBody>)> {
        let is_own = |&id: &BodyId| {
            self.server.kind(id).is_some_and(|kind| kind.controller.is_some())
                && self.server.peer_of(id).is_none()
        };
        self.puppets
            .ids()
            .into_iter()
            .filter(is_own)
            .filter_map(|id| Some((id, self.puppets.node(id)?)))
            .collect()
    }

    pub fn run_frame(
        &mut self,
        level: Option<&Gd<Node>>,
        inputs: &[(BodyId, Input)],
        outbox: &mut Outbox,
    ) -> Result<(), String> {
        self.despawn_the_freed();
        if let Some(map) = self.loader.poll(level) {
            self.change_map(map?)?;
            outbox.signal(self.node.clone(), "level_ready", Vec::new());
        }
        self.receive(outbox);
        // While one map gives way to another, the bodies have nothing to stand on.
        if self.loader.is_current() {
            self.tick(inputs, outbox);
        }
        self.transmit();
        self.poll_connections(outbox);
        for (id, pose) in self.server.poses(now()) {
            self.puppets.draw(
                id,
                pose,
                self.server.world().body(id).ok(),
                self.server.state(id),
                0.0,
            );
        }
        Ok(())
    }

    /// Tells each player why the match is over, and lets go of the nodes.
    pub fn close(mut self, reason: &str) {
        for peer_id in self.channel.peers().into_iter().filter(|it| self.players.contains_key(it)) {
            self.channel.send(peer_id, &Packet::Dismissal(reason));
        }
        self.puppets.ids().into_iter().for_each(|id| drop(self.puppets.detach(id)));
    }

    fn despawn(&mut self, id: BodyId) {
        self.puppets.detach(id);
        self.pressed.remove(&id);
        _ = self.server.despawn(id);
    }

    fn despawn_the_freed(&mut self) {
        let freed: Vec<_> =
            self.puppets.ids().into_iter().filter(|&id| self.puppets.node(id).is_none()).collect();
        freed.into_iter().for_each(|id| self.despawn(id));
    }

    fn change_map(&mut self, map: Map) -> Result<(), String> {
        for id in self.puppets.ids() {
            if matches!(self.server.state(id), Some(State { look: Look::Placed(_), .. })) {
                self.despawn(id);
            }
        }
        let mut placed: Vec<_> =
            map.placed.iter().filter(|(_, node)| self.puppets.id_of(node).is_none()).collect();
        placed.sort_by_key(|(_, node)| node.get_path().to_string());
        for (&key, node) in placed {
            self.spawn(node, Look::Placed(key))
                .map_err(|cause| format!("{}: {cause}", node.get_path()))?;
        }
        self.players.values_mut().for_each(|player| player.level_sent = None);
        self.map = Some(map);
        Ok(())
    }

    fn receive(&mut self, outbox: &mut Outbox) {
        let connected = BTreeSet::from_iter(self.channel.peers());
        for (peer_id, bytes) in
            self.channel.receive().into_iter().filter(|(id, _)| connected.contains(id))
        {
            match Packet::read(&bytes) {
                Some(Packet::Arrival) => self.admit(peer_id),
                Some(Packet::Farewell) => self.remove(peer_id, "the player has left", outbox),
                Some(Packet::Datagram(datagram)) => {
                    if let Some(&Player { peer, .. }) = self.players.get(&peer_id) {
                        // One that is refused changes nothing, and a client that cannot join is told why.
                        _ = self.server.handle_packet(now(), peer, datagram);
                    }
                }
                Some(Packet::LevelWanted(digest)) => {
                    if let Some(map) = self.map.as_ref().filter(|map| map.level.digest() == digest)
                        && let Some(player) = self.players.get_mut(&peer_id)
                        && player.level_sent.replace(digest) != Some(digest)
                    {
                        send_level(&mut self.channel, peer_id, map);
                    }
                }
                _ => {}
            }
        }
        let gone: Vec<_> =
            self.players.keys().copied().filter(|id| !connected.contains(id)).collect();
        gone.into_iter()
            .for_each(|peer_id| self.remove(peer_id, "the connection was closed", outbox));
    }

    /// A connection gets its peer when its client starts, so one that stays in a lobby takes no place.
    fn admit(&mut self, peer_id: i32) {
        if self.players.contains_key(&peer_id) {
            return;
        }
        let Ok(peer) = self.server.add_peer() else {
            return self.channel.send(peer_id, &Packet::Dismissal("the server is full"));
        };
        self.channel.stop_throttling(peer_id);
        self.players.insert(peer_id, Player { peer, has_joined: false, level_sent: None });
    }

    fn remove(&mut self, peer_id: i32, reason: &str, outbox: &mut Outbox) {
        let Some(Player { peer, has_joined, .. }) = self.players.remove(&peer_id) else { return };
        let body = self.server.body_of(peer).and_then(|id| self.puppets.node(id));
        _ = self.server.remove_peer(peer);
        if has_joined {
            outbox.signal(
                self.node.clone(),
                "player_left",
                vslice![peer_id, body, reason].to_vec(),
            );
        }
    }

    fn tick(&mut self, inputs: &[(BodyId, Input)], outbox: &mut Outbox) {
        let Some(map) = &self.map else { return };
        for &(id, input) in inputs {
            let pressed = self.pressed.entry(id).or_default();
            *pressed = input.with_presses_of(*pressed);
            // A script may have freed the body, or given it away.
            _ = self.server.set_input(id, *pressed);
        }
        if self.server.advance(now(), &map.level) > 0 {
            self.pressed.clear();
        }
        self.server
            .world()
            .events()
            .for_each(|event| outbox.event(event, false, &self.puppets, Some(map)));
    }

    fn transmit(&mut self) {
        let peer_ids: BTreeMap<_, _> =
            self.players.iter().map(|(&id, player)| (player.peer, id)).collect();
        while let Some((peer, datagram)) = self.server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            if let Some(&peer_id) = peer_ids.get(&peer) {
                self.channel.send(peer_id, &Packet::Datagram(datagram));
            }
        }
    }

    fn poll_connections(&mut self, outbox: &mut Outbox) {
        while let Some(event) = self.server.poll_event() {
            match event {
                ServerEvent::Connected(peer) => {
                    if let Some((&peer_id, player)) =
                        self.players.iter_mut().find(|(_, it)| it.peer == peer)
                    {
                        player.has_joined = true;
                        outbox.signal(
                            self.node.clone(),
                            "player_joined",
                            vslice![peer_id].to_vec(),
                        );
                    }
                }
                ServerEvent::Disconnected(peer, cause) => {
                    if let Some(peer_id) = self.peer_id(peer) {
                        self.remove(peer_id, &cause.to_string(), outbox);
                    }
                }
                _ => {}
            }
        }
    }
}
