//! After any weather and any edits, a calm link and held inputs bring each client into agreement. And a
//! hidden body that spawns hidden bodies changes no byte.

#![no_main]

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use backspin::Tick;
use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::net::{LinkConfig, Relevance};
use backspin::world::{BodyId, World};
use backspin_fuzz::draw::Draw;
use backspin_fuzz::game::{Kind, State};
use backspin_fuzz::rig::{Edit, Player, Rig, Setup, ms};
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// Agreement must last this long, which is more than a client runs ahead on the calm link.
const WINDOW: Duration = Duration::from_secs(1);
const MOST_WINDOWS: u32 = 20;
const MOST_WINDOWS_WITH_MESSAGES: u32 = 120;

fn check(draw: &mut Draw) {
    let setup = Setup::draw(draw);
    let calm = LinkConfig::new().with_delay(ms(draw.pick(&[0, 20, 100])));
    let storm = draw.list(24, |draw| (Edit::draw(draw), draw.pick(&[1, 0, 0, 3, 15])));
    show(&(&setup, calm, &storm));

    if draw.one_in(4) {
        return check_hiding(setup, &storm);
    }

    let mut rig = Rig::new(&setup);
    for (edit, frames) in &storm {
        rig.apply(edit);
        (0..*frames).for_each(|_| drop(rig.run_frame(|_| {})));
    }
    for player in 0..rig.players.len() {
        rig.apply(&Edit::Links(player, calm, calm));
    }
    // The rules go on spawning while the links recover. After that, what is left over can be told.
    (0..draw.pick(&[20, 0, 80])).for_each(|_| drop(rig.run_frame(|_| {})));
    rig.apply(&Edit::Truce);
    let (mut complaint, mut windows) = (String::new(), 0);
    for _ in 0..MOST_WINDOWS_WITH_MESSAGES {
        // At the least budget a large body leaves 30 bytes for messages, in a few datagrams a second.
        let mut queues = rig.players.iter().flat_map(|player| &player.in_flight);
        windows += u32::from(setup.budget >= 100 || queues.all(|queue| queue.is_empty()));
        if windows > MOST_WINDOWS {
            break;
        }
        let window = Window::play(&mut rig);
        match rig.players.iter().try_for_each(|player| window.judge(&rig, player)) {
            Ok(()) => return,
            Err(latest) => complaint = latest,
        }
        show(&(&complaint, window.watches.iter().map(|it| &it.relevance).collect::<Vec<_>>()));
    }
    panic!("no agreement: {complaint}");
}

/// Plays the storm twice, with a phantom that spawns on every tick and with one that never does.
fn check_hiding(mut setup: Setup, storm: &[(Edit, u32)]) {
    setup
        .edits
        .insert(0, Edit::Spawn(Kind::Phantom, State::default(), Motion::at(Vec3::Y * 900.0)));
    let mut rigs = [(); 2].map(|()| Rig::new(&setup));
    let jump = SkaterInput { jump: true, ..SkaterInput::default() };
    for (edit, frames) in storm.iter().filter(|(edit, _)| !matches!(edit, Edit::Focus(_, _, true)))
    {
        assert_eq!(rigs[0].apply(edit), rigs[1].apply(edit));
        for _ in 0..*frames {
            rigs[1].server.set_input(BodyId(0), jump).unwrap();
            let [idle, busy] = rigs.each_mut().map(|rig| rig.run_frame(|_| {}));
            assert_eq!(idle, busy, "a hidden body has changed a datagram");
        }
    }
}

type Scene = BTreeMap<BodyId, (Motion, State)>;

fn scene<'a>(world: &World<'_>, state: impl Fn(BodyId) -> &'a State) -> Scene {
    world.bodies().map(|body| (body.id(), (body.motion(), state(body.id()).clone()))).collect()
}

/// What happened in a stretch of calm.
struct Window {
    truth: HashMap<Tick, Scene>,
    watches: Vec<Watch>,
}

/// What happened to one player.
struct Watch {
    start: Duration,
    /// Its tick and its bodies as the window began.
    prediction: (Tick, Scene),
    /// What the server let it know of each body, or `None` where that changed.
    relevance: BTreeMap<BodyId, Option<Relevance>>,
}

impl Window {
    fn play(rig: &mut Rig) -> Self {
        let watch = |player @ Player { client, .. }: &Player| Watch {
            start: player.time(rig.now),
            prediction: (client.tick(), scene(client.world(), |id| client.state(id).unwrap())),
            relevance: BTreeMap::new(),
        };
        let (mut watches, mut truth) =
            (rig.players.iter().map(watch).collect::<Vec<_>>(), HashMap::new());
        let (end, peers) =
            (rig.now + WINDOW, rig.players.iter().map(|it| it.peer).collect::<Vec<_>>());
        while rig.now < end {
            rig.run_frame(|server| {
                truth.insert(server.tick(), scene(server.world(), |id| server.state(id).unwrap()));
                for (watch, &peer) in watches.iter_mut().zip(&peers) {
                    for id in server.world().bodies().map(|body| body.id()) {
                        let now = server.relevance(peer, id);
                        watch.relevance.entry(id).or_insert(Some(now)).take_if(|was| *was != now);
                    }
                }
            });
        }
        Self { truth, watches }
    }

    fn judge(&self, rig: &Rig, player: &Player) -> Result<(), String> {
        let (server, client, watch) =
            (&rig.server, &player.client, &self.watches[player.peer.index()]);
        let require = |holds: bool, what: &str| {
            holds.then_some(()).ok_or_else(|| format!("{what}: {:?}", client.stats()))
        };
        require(client.is_joined() && client.disconnection().is_none(), "the connection")?;
        require(client.body() == server.body_of(player.peer), "the player's body")?;
        require(client.shared() == server.shared(), "the shared data")?;
        require(player.in_flight.iter().all(|queue| queue.is_empty()), "the messages")?;

        let is_steady = |scene: &Scene| scene.keys().eq(watch.relevance.keys());
        require(self.truth.values().all(is_steady), "bodies still come and go")?;

        let poses: BTreeMap<_, _> = player.poses(rig.now).into_iter().collect();
        require(poses.keys().eq(player.in_view.keys()), "the view events")?;
        require(poses.keys().all(|id| watch.relevance.contains_key(id)), "a despawned body")?;
        let mut predicted = client.world().bodies().map(|body| body.id());
        require(predicted.all(|id| watch.relevance.contains_key(&id)), "a body that is left over")?;
        for (&id, relevance) in &watch.relevance {
            let Some(relevance) = *relevance else { continue };
            require(client.relevance(id) == relevance, &format!("{id} should be {relevance:?}"))?;
            if relevance == Relevance::Hidden {
                continue;
            }
            let (kind, known) = (server.kind(id), client.kind(id));
            require(known == kind, &format!("{id} is {kind:?}, not {known:?}"))?;
            let place = server.world().body(id).unwrap().position();
            let is_still = self.truth.values().all(|scene| scene[&id].0.position == place);
            let is_in_place =
                poses.get(&id).is_some_and(|pose| pose.position.distance(place) < 0.01);
            // It may be held in place by a body that the client does not predict. Corrections are judged below.
            let may_stray = relevance == Relevance::Predicted
                && client.stats().last_correction >= Some(watch.start);
            require(
                is_in_place || !is_still || may_stray,
                &format!("{id} is drawn at {:?}, not {place:?}", poses.get(&id)),
            )?;
        }

        // A body that the client lacks can always upset its predictions.
        // So can another's secret, which a spy has once it has jumped.
        let has_secret = |(id, (_, state)): (&BodyId, &(Motion, State))| {
            client.body() != Some(*id) && state.has_secret()
        };
        if watch.relevance.values().all(|relevance| *relevance == Some(Relevance::Predicted))
            && !self.truth.values().flatten().any(has_secret)
        {
            let (stats, (tick, predicted)) = (client.stats(), &watch.prediction);
            require(stats.last_snapshot > Some(watch.start), "no snapshot was compared")?;
            require(stats.last_correction < Some(watch.start), "corrections go on")?;
            // With a long input delay the client's world is behind the server's.
            require(self.truth.get(tick).is_none_or(|truth| truth == predicted), "the prediction")?;
        }
        Ok(())
    }
}
