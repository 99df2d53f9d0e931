//! The match that a client's node runs.

use std::collections::BTreeSet;
use std::error::Error;
use std::time::Duration;

use backspin::geometry::Level;
use backspin::net::{Client, MAX_DATAGRAM, ViewEvent};
use backspin::world::BodyId;
use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::prelude::*;

use super::channel::{Channel, Packet, REPEAT, SERVER, now};
use super::level_transfer::Download;
use crate::classes::{BackspinBody, BackspinGame};
use crate::convert::vector3;
use crate::rules::{Input, Look, Rules};
use crate::scene::{Map, MapLoader, Outbox, Props, Puppets, hide};

pub struct Guest {
    node: Gd<Node>,
    game: Gd<BackspinGame>,
    pub client: Client<'static, Rules>,
    channel: Channel,
    loader: MapLoader,
    map: Map,
    props: Props,
    download: Download,
    /// The digest of the server's level, once the server has named it.
    server_level: Option<u64>,
    pub puppets: Puppets,
    /// Bodies in view that have no node yet, as while their level loads.
    unbound: BTreeSet<BodyId>,
    /// Bodies whose nodes were made here, and are freed when they leave.
    instances: BTreeSet<BodyId>,
    has_joined: bool,
    /// When to tell the server again that this client is there.
    knock_at: Duration,
    own_body: Option<BodyId>,
    /// What was pressed since the last tick.
    pressed: Input,
    last_frame: Duration,
}

impl Guest {
    pub fn new(mut node: Gd<Node>, game: Gd<BackspinGame>) -> Result<Self, Box<dyn Error>> {
        let channel = Channel::open(&mut node)?;
        if channel.is_server() || channel.status() == ConnectionStatus::DISCONNECTED {
            return Err("multiplayer.multiplayer_peer is not a client".into());
        }
        let client = Client::new(
            BackspinGame::rules(&game),
            game.bind().client_config(),
            game.bind().capacity(),
        )?;
        Ok(Self {
            node,
            game,
            client,
            channel,
            loader: MapLoader::default(),
            map: Map::empty(),
            props: Props::default(),
            download: Download::default(),
            server_level: None,
            puppets: Puppets::default(),
            unbound: BTreeSet::new(),
            instances: BTreeSet::new(),
            has_joined: false,
            knock_at: Duration::ZERO,
            own_body: None,
            pressed: Input::default(),
            last_frame: now(),
        })
    }

    pub fn own_node(&self) -> Option<Gd<BackspinBody>> {
        self.puppets.node(self.client.body()?)
    }

    /// Fails with the reason once the match is over.
    pub fn run_frame(
        &mut self,
        level: Option<&Gd<Node>>,
        input: Input,
        outbox: &mut Outbox,
    ) -> Result<(), String> {
        let now = now();
        if let Some(map) = self.loader.poll(level) {
            self.change_map(map?, outbox);
        }
        self.receive(now)?;
        if self.channel.status() == ConnectionStatus::DISCONNECTED {
            return Err(if self.has_joined {
                "the connection was closed"
            } else {
                "the server cannot be reached"
            }
            .into());
        }
        if !self.channel.peers().contains(&SERVER) {
            return Ok(());
        }
        if !self.has_joined && now >= self.knock_at {
            self.knock_at = now + REPEAT;
            self.channel.send(SERVER, &Packet::Arrival);
        }
        self.tick(now, input);
        while let Some(datagram) = self.client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            self.channel.send(SERVER, &Packet::Datagram(datagram));
        }
        if !self.has_joined && self.client.is_joined() {
            self.has_joined = true;
            self.channel.stop_throttling(SERVER);
            outbox.signal(self.node.clone(), "joined", Vec::new());
        }
        self.follow_view(outbox)?;
        self.draw(now);
        self.report(outbox);
        self.client.disconnection().map_or(Ok(()), |cause| Err(cause.to_string()))
    }

    /// Tells the server, and lets go of every node.
    pub fn close(mut self, outbox: &mut Outbox) {
        if self.channel.peers().contains(&SERVER) {
            self.channel.send(SERVER, &Packet::Farewell);
        }
        self.puppets.ids().into_iter().for_each(|id| self.unbind(id, outbox));
        self.props.restore(outbox);
    }

    fn change_map(&mut self, map: Map, outbox: &mut Outbox) {
        for id in self
            .puppets
            .ids()
            .into_iter()
            .filter(|id| !self.instances.contains(id))
            .collect::<Vec<_>>()
        {
            self.unbind(id, outbox);
            self.unbound.insert(id);
        }
        self.props.replace(&map, outbox);
        self.map = map;
    }

    fn receive(&mut self, now: Duration) -> Result<(), String> {
        // The server relays other clients' packets too, under their own ids.
        for (_, bytes) in self.channel.receive().into_iter().filter(|&(sender, _)| sender == SERVER)
        {
            match Packet::read(&bytes) {
                // One that is refused changes nothing, so it counts as lost.
                Some(Packet::Datagram(datagram)) => _ = self.client.handle_packet(now, datagram),
                Some(Packet::Dismissal(reason)) => return Err(reason.into()),
                Some(packet) => self.download.take_part(&packet)?,
                None => {}
            }
        }
        Ok(())
    }

    fn tick(&mut self, now: Duration, input: Input) {
        if let Some(digest) = self.client.awaited_level() {
            self.server_level = Some(digest);
        }
        let downloaded = self.download.done.as_ref().map(|(level, _)| level);
        let right = [Some(&self.map.level), downloaded]
            .into_iter()
            .flatten()
            .find(|it| Some(it.digest()) == self.server_level);
        // With an empty level a client waits, and is told which to load.
        let (empty, is_missing) = (Level::empty(), right.is_none());
        self.pressed = input.with_presses_of(self.pressed);
        let take_input = |_| std::mem::replace(&mut self.pressed, input);
        match self.client.advance(now, right.unwrap_or(&empty), take_input) {
            Ok(0) => {}
            Ok(_) => self.pressed = Input::default(),
            Err(cause) => godot_warn!("BackspinClient: {cause}"),
        }
        if let Some(digest) = self
            .server_level
            .filter(|&it| is_missing && it != empty.digest() && self.loader.is_current())
        {
            self.download.request(&mut self.channel, digest);
        }
    }

    fn follow_view(&mut self, outbox: &mut Outbox) -> Result<(), String> {
        while let Some(event) = self.client.poll_view_event() {
            match event {
                ViewEvent::Entered(id) => _ = self.unbound.insert(id),
                ViewEvent::Left(id) => self.unbind(id, outbox),
                _ => {}
            }
        }
        for id in self.unbound.clone() {
            let mut node = match self.client.state(id).map(|state| state.look) {
                Some(Look::Scene(index, stretch)) => {
                    let mut node = self.instantiate(id, index, outbox)?;
                    node.set_basis(
                        stretch.map_or(Basis::IDENTITY, |rows| Basis { rows: rows.map(vector3) }),
                    );
                    node
                }
                Some(Look::Placed(key)) => match self.props.node(key) {
                    Some(node) if self.puppets.id_of(&node).is_none() => {
                        self.props.show(key, outbox);
                        node
                    }
                    _ => continue,
                },
                None => continue,
            };
            node.bind_mut().tag = self.client.kind(id).map_or(0, |kind| kind.tag);
            self.unbound.remove(&id);
            self.puppets.attach(id, node.clone());
            outbox.signal(self.node.clone(), "body_appeared", vslice![node].to_vec());
        }
        Ok(())
    }

    fn instantiate(
        &mut self,
        id: BodyId,
        index: u32,
        outbox: &mut Outbox,
    ) -> Result<Gd<BackspinBody>, String> {
        let scene = self.game.bind().scene(index);
        let node = scene.and_then(|scene| scene.try_instantiate_as::<BackspinBody>());
        let mut node = node.ok_or(format!("scene {index} of the game is not a BackspinBody"))?;
        node.bind_mut().is_instance = true;
        self.instances.insert(id);
        let (mut parent, child) = (self.node.clone(), node.clone());
        outbox.later(move || match parent.is_instance_valid() {
            true => parent.add_child_ex(&child).force_readable_name(true).done(),
            false => child.free(),
        });
        Ok(node)
    }

    fn unbind(&mut self, id: BodyId, outbox: &mut Outbox) {
        self.unbound.remove(&id);
        match (self.puppets.detach(id), self.instances.remove(&id)) {
            (Some(mut node), true) => node.queue_free(),
            (Some(node), false) => hide(node, outbox),
            (None, _) => {}
        }
    }

    fn draw(&mut self, now: Duration) {
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32();
        for (id, pose) in self.client.poses(now) {
            self.puppets.draw(
                id,
                pose,
                self.client.world().body(id).ok(),
                self.client.state(id),
                elapsed,
            );
        }
    }

    fn report(&mut self, outbox: &mut Outbox) {
        let own_node = self.own_node();
        let own_body = own_node.as_ref().and(self.client.body());
        if std::mem::replace(&mut self.own_body, own_body) != own_body {
            outbox.signal(self.node.clone(), "body_assigned", vslice![own_node].to_vec());
        }
        // The server's pieces are this map's nodes only if both baked the same scene.
        let is_own_bake = self.server_level == Some(self.map.level.digest());
        let is_same_scene =
            self.download.done.as_ref().is_some_and(|&(_, layout)| layout == self.map.layout);
        let map = (is_own_bake || is_same_scene).then_some(&self.map);
        self.client
            .withdrawn_events()
            .for_each(|event| outbox.event(event, true, &self.puppets, map));
        self.client.events().for_each(|event| outbox.event(event, false, &self.puppets, map));
        while let Some(desync) = self.client.poll_desync() {
            godot_warn!("BackspinClient: _control gave other results than on the server: {desync}");
        }
    }
}
