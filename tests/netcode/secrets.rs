//! Whatever the host does, and in whatever order, a hidden body changes no byte that a peer is sent.

use std::ops::Range;
use std::time::Duration;

use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game, Sight};
use backspin::geometry::{Layers, Level, Piece, Shape};
use backspin::interest::InterestConfig;
use backspin::math::{Pose, Rng, Vec3};
use backspin::net::*;
use backspin::world::{BodyBuilder, BodyId};
use serde::{Deserialize, Serialize};

/// Weightless balls that slide about the plane y = 0, and planks that pass just over them.
struct Spies;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Form {
    Ball,
    /// It senses all within 20 m.
    Plank,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Cover {
    None,
    Stealth,
    /// The game hides it from everyone.
    Rule,
    /// The game hides it from all but its like.
    Faction,
    Wall,
    Distance,
}

const COVERS: [Cover; 5] =
    [Cover::Stealth, Cover::Rule, Cover::Faction, Cover::Wall, Cover::Distance];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct State {
    cover: Cover,
    secret: u32,
}

const PLAIN: State = State { cover: Cover::None, secret: 0 };

impl Game for Spies {
    type Input = ();
    type State = State;
    type Kind = Form;
    type Shared = u8;

    fn body(&self, form: &Form, state: &State, out: &mut BodyBuilder) {
        match form {
            Form::Ball => out.sphere(0.5),
            Form::Plank => out.cuboid(Vec3::new(3.0, 0.1, 3.0)),
        };
        out.gravity_scale(0.0).material(Material::new(0.5, 0.0));
        if state.cover != Cover::None {
            // They could hit a ball, but not each other.
            out.layers(Layers::new(2, 1));
        }
    }

    fn control(&self, cx: &mut Control<Self>, _: &Form, state: &mut State, (): ()) {
        state.secret = state.secret.wrapping_add(cx.neighbours().count() as u32);
    }

    fn reach(&self, form: &Form) -> f32 {
        if *form == Form::Plank { 20.0 } else { 0.0 }
    }

    fn sight(&self, _: &Form, state: &State) -> Sight {
        Sight::new().with_stealth(state.cover == Cover::Stealth)
    }

    fn reveals(&self, _: &u8, viewer: (&Form, &State), target: (&Form, &State)) -> Option<bool> {
        let is_foreign = target.1.cover == Cover::Faction && viewer.1.cover != Cover::Faction;
        (target.1.cover == Cover::Rule || is_foreign).then_some(false)
    }
}

/// A player and a spectator. `script` decides all that they may know of, and `secrets` the rest.
struct Match {
    server: Server<'static, Spies>,
    peers: [PeerId; 2],
    plain: Vec<BodyId>,
    hidden: Vec<BodyId>,
    script: Rng,
    secrets: Rng,
}

fn in_plane(rng: &mut Rng, half_width: f32) -> Vec3 {
    Vec3::new(rng.range(-half_width, half_width), 0.0, rng.range(-half_width, half_width))
}

impl Match {
    fn spawn_plain(&mut self) -> BodyId {
        let motion = Motion::at(in_plane(&mut self.script, 4.0));
        let motion = motion.with_velocity(in_plane(&mut self.script, 2.0));
        self.server.spawn(Form::Ball, PLAIN, motion).unwrap()
    }

    /// A new cover and state for a body, and a place that suits them.
    fn disguise(&mut self, form: Form) -> (State, Motion) {
        let rng = &mut self.secrets;
        let cover = COVERS[rng.below(COVERS.len() as u32) as usize];
        let height = match (cover, form) {
            (Cover::Wall, _) => -rng.range(14.0, 15.0),
            (Cover::Distance, _) => rng.range(200.0, 300.0),
            (_, Form::Plank) => rng.range(0.61, 0.7),
            (_, Form::Ball) => rng.range(1.005, 1.1),
        };
        let motion = Motion::at(in_plane(rng, 3.0) + Vec3::Y * height);
        (State { cover, secret: rng.next_u64() as u32 }, motion.with_velocity(in_plane(rng, 1.0)))
    }

    fn hide(&mut self, id: BodyId) {
        let (state, motion) = self.disguise(*self.server.kind(id).unwrap());
        self.server.set_state(id, state).unwrap();
        self.server.teleport(id, motion).unwrap();
    }

    fn spawn_hidden(&mut self) {
        let (state, motion) = self.disguise(Form::Plank);
        self.hidden.push(self.server.spawn(Form::Plank, state, motion).unwrap());
    }

    fn edit(&mut self) {
        let player = self.peers[0];
        let own = self.server.body_of(player);
        // The first plain body always stays.
        let place = 1 + self.script.below(self.plain.len() as u32 - 1) as usize;
        let (plain, can_spare) = (self.plain[place], self.plain.len() > 4);
        match self.script.below(40) {
            0 | 1 => {
                let id = self.spawn_plain();
                self.plain.push(id);
            }
            2 => self.spawn_hidden(),
            3 if can_spare => self.server.despawn(self.plain.remove(place)).unwrap(),
            4 | 5 if can_spare => {
                self.hidden.push(self.plain.remove(place));
                self.hide(plain);
            }
            6 => match own {
                Some(own) => self.server.despawn(own).unwrap(),
                None => {
                    let id = self.spawn_plain();
                    self.server.assign(player, Some(id)).unwrap();
                }
            },
            7 => self.server.shove(plain, in_plane(&mut self.script, 2.0)).unwrap(),
            8 => self.server.set_shared(self.script.next_u64() as u8).unwrap(),
            9..16 => {
                let place = self.script.below(self.hidden.len() as u32);
                self.hide(self.hidden[place as usize]);
            }
            _ => {}
        }
    }
}

/// Every datagram that the two peers are sent.
fn play(script: u64, secrets: u64) -> Vec<(usize, Vec<u8>)> {
    // Some matches have fewer places than there are bodies behind the wall.
    let capacity = Capacity::new().with_visible([256, 7][script as usize % 2]);
    let config = ServerConfig::new().with_interest(InterestConfig::new());
    let mut server = Server::new(Spies, config, capacity).unwrap();
    let wall = Shape::Cuboid { half_extents: Vec3::new(500.0, 0.5, 500.0) };
    let level = Level::new(&[Piece::solid(wall, Pose::at(Vec3::Y * -8.0))]).unwrap();
    let peers = [(); 2].map(|()| server.add_peer().unwrap());
    let mut clients = peers.map(|_| Client::new(Spies, ClientConfig::new(), capacity).unwrap());
    let (script, secrets) = (Rng::new(script), Rng::new(secrets));
    let mut game = Match { server, peers, plain: Vec::new(), hidden: Vec::new(), script, secrets };
    game.plain = (0..10).map(|_| game.spawn_plain()).collect();
    (0..24).for_each(|_| game.spawn_hidden());
    let own = game.spawn_plain();
    game.server.assign(peers[0], Some(own)).unwrap();

    let (mut now, mut sent, mut buffer) = (Duration::ZERO, Vec::new(), [0; MAX_DATAGRAM]);
    for _ in 0..80 {
        now += Duration::from_millis(5 + u64::from(game.script.below(40)));
        game.edit();
        if game.script.chance(0.5) {
            game.server.advance(now, &level);
        } else {
            while game.server.step_if_due(now, &level) {
                game.edit();
            }
        }
        game.edit();
        while let Some((peer, bytes)) = game.server.poll_transmit(&mut buffer) {
            clients[peer.index()].handle_packet(now, bytes).unwrap();
            sent.push((peer.index(), bytes.to_vec()));
            game.edit();
        }
        for (client, peer) in clients.iter_mut().zip(peers) {
            client.advance(now, &level, |_| ()).unwrap();
            while let Some(bytes) = client.poll_transmit(&mut buffer) {
                game.server.handle_packet(now, peer, bytes).unwrap();
            }
        }
    }
    for client in &clients {
        assert!(client.stats().snapshots > 40 && client.poses(now).count() >= 3);
    }
    sent
}

fn assert_secrets_change_no_byte(scripts: Range<u64>) {
    for script in scripts {
        let [ours, theirs] = [1, 2].map(|secrets| play(script, 100 * script + secrets));
        let first_difference = ours.iter().zip(&theirs).position(|(a, b)| a != b);
        assert_eq!((first_difference, ours.len()), (None, theirs.len()), "script {script}");
    }
}

#[test]
fn where_a_hidden_body_is_and_what_it_holds_change_no_byte() {
    assert_secrets_change_no_byte(6..10);
}

#[test]
#[ignore = "slow: run in release"]
fn no_order_of_calls_lets_a_hidden_body_change_a_byte() {
    assert_secrets_change_no_byte(10..100);
}
