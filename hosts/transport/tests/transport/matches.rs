//! A server and its clients, through a gateway.

use std::time::Duration;

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::BodyBuilder;
use backspin_transport::{Connection, Ending, Gateway, GatewayEvent};

use crate::pair::*;

struct Marbles(u64);

impl Game for Marbles {
    type Input = BallInput;
    type State = BallState;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &BallState, out: &mut BodyBuilder) {
        out.sphere(0.5);
    }

    fn control(&self, cx: &mut Control<Self>, _: &(), state: &mut BallState, input: BallInput) {
        BallController::new().drive(&mut cx.body_mut(), state, input).unwrap();
    }

    fn identity(&self) -> u64 {
        self.0
    }
}

struct Table {
    level: Level<'static>,
    server: Server<'static, Marbles>,
    gateway: Gateway,
    players: Vec<(Client<'static, Marbles>, Connection)>,
    events: Vec<GatewayEvent>,
    messages: Vec<(Option<u64>, Vec<u8>)>,
    now: Duration,
}

impl Table {
    fn new(peers: usize) -> Self {
        let capacity = Capacity::new().with_peers(peers);
        Self {
            level: Level::floor(Material::DEFAULT).unwrap(),
            server: Server::new(Marbles(0), ServerConfig::new(), capacity).unwrap(),
            gateway: Gateway::new(listener()),
            players: Vec::new(),
            events: Vec::new(),
            messages: Vec::new(),
            now: Duration::ZERO,
        }
    }

    fn seat(&mut self, player: u64, game: Marbles) {
        let listener = self.gateway.listener();
        let connection = Connection::open(listener.address(), &token(listener, player)).unwrap();
        let client = Client::new(game, ClientConfig::new(), Capacity::new()).unwrap();
        self.players.push((client, connection));
    }

    fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        until(|| {
            self.run_frame();
            is_done(self)
        });
    }

    fn run_frame(&mut self) {
        self.now += Duration::from_millis(4);
        self.gateway.deliver(&mut self.server, self.now);
        self.server.advance(self.now, &self.level);
        self.gateway.transmit(&mut self.server);
        while let Some((peer, message)) = self.server.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            self.messages.push((self.gateway.player_of(peer), message.into()));
        }
        while let Some(event) = self.gateway.poll_event(&mut self.server) {
            if let GatewayEvent::Joined { player, peer } = event
                && self.server.body_of(peer).is_none()
            {
                let start = Motion::at(Vec3::new(0.0, 0.5, player as f32 * 2.0));
                let ball = self.server.spawn((), BallState::default(), start).unwrap();
                self.server.assign(peer, Some(ball)).unwrap();
            }
            self.events.push(event);
        }
        for (client, connection) in &mut self.players {
            connection.deliver(client, self.now);
            client.advance(self.now, &self.level, |_| BallInput::tilted(1.0, 0.0)).unwrap();
            connection.transmit(client);
        }
    }
}

#[test]
fn players_join_predict_and_leave_with_their_last_words_heard() {
    let mut table = Table::new(2);
    [1, 2].into_iter().for_each(|player| table.seat(player, Marbles(0)));
    table.play_until(|it| it.players.iter().all(|(client, _)| client.stats().approvals > 30));
    assert!(table.players.iter().all(|(client, _)| client.stats().wrong_hashes == 0));
    assert!(table.server.world().bodies().all(|ball| ball.position().x > 0.5));

    let bodies = [0, 1].map(|index| table.players[index].0.body());
    table.players[0].0.send_message(b"bye").unwrap();
    table.players[0].0.disconnect();
    table.play_until(|it| it.events.len() == 3);
    assert_eq!(table.messages, [(Some(1), b"bye".to_vec())]);
    table.players.clear();
    table.play_until(|it| it.events.len() == 4);
    let left = |player, body| GatewayEvent::Left { player, body, cause: Disconnect::ByClient };
    assert_eq!(table.events[2..], [left(1, bodies[0]), left(2, bodies[1])]);
    assert_eq!(table.server.peers().count(), 0);
}

#[test]
fn another_game_and_a_player_too_many_are_told_why_and_take_no_place() {
    let mut table = Table::new(1);
    table.seat(1, Marbles(9));
    table.play_until(|it| it.players[0].0.disconnection().is_some());
    assert!(matches!(table.players[0].0.disconnection(), Some(Disconnect::Refused(_))));
    table.players.clear();
    table.play_until(|it| it.server.peers().count() == 0);

    table.seat(2, Marbles(0));
    table.play_until(|it| it.players[0].0.is_joined());
    table.seat(3, Marbles(0));
    table.play_until(|it| it.players[1].1.ending().is_some());
    assert_eq!(table.players[1].1.ending(), Some(Ending::Full));
    assert!(matches!(table.events[..], [GatewayEvent::Joined { player: 2, .. }]));
}

#[test]
fn a_player_who_connects_again_to_a_full_server_leaves_and_then_joins() {
    let mut table = Table::new(1);
    table.seat(1, Marbles(0));
    table.play_until(|it| it.players[0].0.is_joined());
    table.seat(1, Marbles(0));
    table.play_until(|it| it.players[1].0.is_joined() || it.players[1].1.ending().is_some());
    use GatewayEvent::{Joined, Left};
    let is_rejoin = matches!(
        table.events[..],
        [
            Joined { .. },
            Left { player: 1, cause: Disconnect::Restarted, .. },
            Joined { player: 1, .. }
        ]
    );
    assert!(is_rejoin, "{:?}", table.events);
}

#[test]
fn a_reserved_peer_goes_to_its_player_with_its_body() {
    let mut table = Table::new(1);
    let peer = table.server.add_peer().unwrap();
    let ball = table.server.spawn((), BallState::default(), Motion::at(Vec3::Y)).unwrap();
    table.server.assign(peer, Some(ball)).unwrap();
    table.gateway.reserve(5, peer);
    table.seat(5, Marbles(0));
    table.play_until(|it| it.players[0].0.body().is_some());
    assert_eq!(table.players[0].0.body(), Some(ball));
    assert_eq!(table.events, [GatewayEvent::Joined { player: 5, peer }]);
}
