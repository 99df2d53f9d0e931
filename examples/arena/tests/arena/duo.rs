//! A server and one client, 400 ms apart on a clean link.

use std::time::Duration;

use arena::{HullProp, Prop, Sample};
use backspin::Tick;
use backspin::geometry::Level;
use backspin::net::{
    Client, ClientConfig, Link, LinkConfig, MAX_DATAGRAM, PeerId, Server, ServerConfig,
};
use backspin::world::{BodyId, Event};

const FRAME: Duration = Duration::from_millis(4);

pub struct Duo<G: Sample> {
    pub server: Server<'static, G>,
    pub client: Client<'static, G>,
    /// Every event so far, as the server had it.
    pub happened: Vec<Event>,
    /// Every event so far that the client reported before the server had got to it.
    pub foreseen: Vec<Event>,
    level: Level<'static>,
    peer: PeerId,
    links: [Link<'static>; 2],
    now: Duration,
}

impl<G: Sample> Duo<G> {
    /// A level of `props`, with the game's hulls and fixtures.
    pub fn new(game: G, props: impl IntoIterator<Item = Prop>) -> Self {
        let (world, capacity) = (game.world_config(), arena::host::capacity(&game, 1, 7));
        let config = ServerConfig::new().with_world(world);
        let mut server = Server::new(game.clone(), config, capacity).unwrap();
        for (kind, state, motion) in game.fixtures() {
            server.spawn(kind, state, motion).unwrap();
        }
        let hulls: Vec<_> = game.hull_props().collect();
        let props = props.into_iter().map(|prop| prop.piece());
        let pieces: Vec<_> = props.chain(hulls.iter().map(HullProp::piece)).collect();
        let link = LinkConfig::new().with_delay(Duration::from_millis(200));
        Self {
            peer: server.add_peer().unwrap(),
            server,
            client: Client::new(game, ClientConfig::new().with_world(world), capacity).unwrap(),
            happened: Vec::new(),
            foreseen: Vec::new(),
            level: Level::new(&pieces).unwrap(),
            links: [(); 2].map(|()| Link::new(link).unwrap()),
            now: Duration::ZERO,
        }
    }

    /// Drives `body` with `input` until the server reaches the tick `until`.
    pub fn play(&mut self, body: BodyId, until: u32, input: G::Input) {
        let Self { server, client, level, links: [up, down], now, .. } = self;
        server.assign(self.peer, Some(body)).unwrap();
        let mut buffer = [0; MAX_DATAGRAM];
        while Tick(until).is_after(server.tick()) {
            while let Some(datagram) = up.receive(*now) {
                server.handle_packet(*now, self.peer, datagram).unwrap();
            }
            if server.advance(*now, level) > 0 {
                self.happened.extend(server.world().events());
            }
            while let Some((_, datagram)) = server.poll_transmit(&mut buffer) {
                down.send(*now, datagram);
            }
            while let Some(datagram) = down.receive(*now) {
                client.handle_packet(*now, datagram).unwrap();
            }
            client.advance(*now, level, |_| input).unwrap();
            self.foreseen
                .extend(client.events().filter(|event| event.tick.is_after(server.tick())));
            while let Some(datagram) = client.poll_transmit(&mut buffer) {
                up.send(*now, datagram);
            }
            *now += FRAME;
        }
    }

    /// Checks that the client was never corrected, and foresaw a matching event to the bit.
    #[track_caller]
    pub fn assert_foresaw(&self, matches: impl Fn(&Event) -> bool) {
        let event = self.happened.iter().find(|event| matches(event)).expect("no such event");
        assert!(self.foreseen.contains(event), "{event:?}");
        assert_eq!((self.client.stats().corrections, self.server.undone_changes()), (0, 0));
    }
}
