//! A server's app and two clients' apps, over the transport on the loopback address.

use std::time::Duration;

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::{Position, Vec3};
use backspin::net::{Capacity, Client, ClientConfig, Server, ServerConfig};
use backspin::world::{BodyBuilder, BodyId, EventKind};
use backspin_bevy::*;
use backspin_transport::{Connection, Ending, Gateway, GatewayEvent, Listener};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

struct Marbles;

impl Game for Marbles {
    type Input = BallInput;
    type State = BallState;
    /// The radius.
    type Kind = f32;
    type Shared = ();

    fn body(&self, &radius: &f32, _: &BallState, out: &mut BodyBuilder) {
        out.sphere(radius);
    }

    fn control(&self, cx: &mut Control<Self>, _: &f32, state: &mut BallState, input: BallInput) {
        BallController::new().drive(&mut cx.body_mut(), state, input).unwrap();
    }
}

#[derive(Resource, Default)]
struct Counts {
    ticks: u32,
    hits: u32,
}

fn count_hits(mut events: MessageReader<BodyEvent>, mut counts: ResMut<Counts>) {
    for event in events.read() {
        if let BodyEvent::Happened(event) = event {
            counts.hits +=
                u32::from(matches!(event.kind, EventKind::Hit { .. }) && event.other.is_some());
        }
    }
}

fn seat_players(
    mut events: MessageReader<PlayerEvent>,
    mut server: ResMut<MatchServer<Marbles>>,
) -> Result {
    for event in events.read() {
        match event.0 {
            GatewayEvent::Joined { player, peer } => {
                let start = Motion::at(Vec3::new(player as f32 * 4.0 - 2.0, 0.5, 0.0));
                let ball = server.spawn(0.5, BallState::default(), start)?;
                server.assign(peer, Some(ball))?;
            }
            GatewayEvent::Left { body, .. } => server.despawn(body.unwrap())?,
        }
    }
    Ok(())
}

fn app(plugin: impl Plugin) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, plugin)).init_resource::<Counts>();
    app.insert_resource(Map(Level::floor(Material::new(0.0, 2.0)).unwrap()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)));
    app.add_systems(Update, count_hits.after(MatchSystems::Draw));
    app
}

/// The server, and its two players, who have joined.
fn table() -> [App; 3] {
    let listener = Listener::bind("127.0.0.1:0").unwrap();
    let [first, second] = [0, 1].map(|player| {
        let token = listener.issuer().issue(player, Duration::MAX).unwrap();
        let mut app = app(ClientPlugin::<Marbles>::default());
        app.insert_resource(ClientLink(Connection::open(listener.address(), &token).unwrap()));
        app.insert_resource(MatchClient(
            Client::new(Marbles, ClientConfig::new(), Capacity::new()).unwrap(),
        ));
        app
    });
    let mut server = app(ServerPlugin::<Marbles>::default());
    server.insert_resource(MatchServer(
        Server::new(Marbles, ServerConfig::new(), Capacity::new()).unwrap(),
    ));
    server.insert_resource(ServerLink(Gateway::new(listener))).add_systems(Update, seat_players);
    server.add_systems(ServerTick, |mut counts: ResMut<Counts>| counts.ticks += 1);
    let mut apps = [server, first, second];
    play(&mut apps, 100);
    apps
}

fn play(apps: &mut [App], frames: u32) {
    for _ in 0..frames {
        apps.iter_mut().for_each(App::update);
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// Each body's place, in id order.
fn drawn(app: &mut App) -> Vec<Vec3> {
    let mut query = app.world_mut().query::<(&Follows, &Transform)>();
    let mut all: Vec<_> = query.iter(app.world()).collect();
    all.sort_by_key(|(follows, _)| follows.0);
    all.into_iter().map(|(_, transform)| transform.translation.into()).collect()
}

fn steer(app: &mut App, input: BallInput) {
    app.world_mut().resource_mut::<Controls<Marbles>>().input = input;
}

#[test]
fn two_players_collide_and_every_app_draws_them_where_the_server_has_them() {
    let mut apps = table();
    steer(&mut apps[1], BallInput::tilted(1.0, 0.0));
    steer(&mut apps[2], BallInput::tilted(-1.0, 0.1));
    play(&mut apps, 150);
    apps[1..]
        .iter_mut()
        .for_each(|app| steer(app, BallInput { brake: true, ..BallInput::default() }));
    play(&mut apps, 500);

    let server = apps[0].world().resource::<MatchServer<Marbles>>();
    assert_eq!(apps[0].world().resource::<Counts>().ticks, server.tick().0);
    let truth: Vec<_> = server.world().bodies().map(|body| body.position().to_vec3()).collect();
    for app in &mut apps {
        let drawn = drawn(app);
        assert!(
            drawn.len() == 2 && drawn.iter().zip(&truth).all(|(a, &b)| a.distance(b) < 1e-3),
            "{drawn:?}, {truth:?}"
        );
        assert!(app.world().resource::<Counts>().hits > 0);
    }
    for app in &mut apps[1..] {
        let own = *app
            .world_mut()
            .query_filtered::<&Follows, With<Controlled>>()
            .single(app.world())
            .unwrap();
        let client = app.world().resource::<MatchClient<Marbles>>();
        assert_eq!((Some(own.0), client.stats().wrong_hashes), (client.body(), 0));
    }
}

#[test]
fn entities_follow_a_new_kind_a_moved_origin_and_a_leaver() {
    let mut apps = table();
    let own = apps[1].world().resource::<MatchClient<Marbles>>().body().unwrap();
    apps[0]
        .world_mut()
        .resource_mut::<MatchServer<Marbles>>()
        .set_kind(own, 0.25, BallState::default())
        .unwrap();
    apps[1].insert_resource(DrawOrigin(Position::new(100.0, 0.0, 0.0)));
    apps[2].world_mut().remove_resource::<ClientLink>();
    apps[2].world_mut().remove_resource::<MatchClient<Marbles>>();
    play(&mut apps, 200);

    assert_eq!(apps.each_mut().map(|app| drawn(app).len()), [1, 1, 0]);
    assert!(drawn(&mut apps[1])[0].distance(Vec3::new(-102.0, 0.25, 0.0)) < 0.01);
    let entity = apps[1].world().resource::<Bodies>().entity(own).unwrap();
    assert_eq!(**apps[1].world().get::<BodyKind<Marbles>>(entity).unwrap(), 0.25);
}

#[test]
fn a_second_match_inherits_no_entity_and_no_player() {
    let mut apps = table();
    let old = apps[0].world().resource::<Bodies>().entity(BodyId(0)).unwrap();
    let mut server = Server::new(Marbles, ServerConfig::new(), Capacity::new()).unwrap();
    let id = server.spawn(2.0, BallState::default(), Motion::at(Vec3::Y * 2.0)).unwrap();
    apps[0].insert_resource(MatchServer(server));
    play(&mut apps, 20);

    assert_eq!((id, drawn(&mut apps[0]).len()), (BodyId(0), 1));
    assert!(apps[0].world().get_entity(old).is_err());
    assert_eq!(apps[1].world().resource::<ClientLink>().ending(), Some(Ending::Closed));
}
