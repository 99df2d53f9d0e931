//! The server's node.

use std::error::Error;

use backspin::dynamics::Motion;
use backspin::world::{BodyId, Filter, Target};
use godot::builtin::math::ApproxEq;
use godot::prelude::*;

use super::host::Host;
use crate::classes::{BackspinBody, BackspinGame, counter_index};
use crate::convert::{point, stretch, vec3, vector3, world_pose};
use crate::rules::Look;
use crate::scene::Outbox;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Runs the one true match, for the clients of its scene tree's multiplayer peer.
///
/// A method that fails logs the cause, changes nothing and returns false.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct BackspinServer {
    /// The settings, which the clients must have too.
    #[export]
    game: Option<Gd<BackspinGame>>,
    /// The static collision and the BackspinBody nodes at and below this node are the map. Set another to change the map.
    #[export]
    #[var(get = get_level)]
    level: Option<Gd<Node>>,
    host: Option<Host>,
    base: Base<Node>,
}

#[godot_api]
impl INode for BackspinServer {
    #[func(gd_self)]
    fn process(mut this: Gd<Self>, _: f64) {
        let Some(bodies) = this.bind().host.as_ref().map(Host::own_bodies) else { return };
        let alive = bodies.into_iter().filter(|(_, node)| node.is_instance_valid());
        let inputs: Vec<_> = alive.map(|(id, node)| (id, BackspinBody::read_input(node))).collect();

        let mut outbox = Outbox::default();
        let mut server = this.bind_mut();
        let Self { host, level, .. } = &mut *server;
        if let Some(Err(cause)) =
            host.as_mut().map(|host| host.run_frame(level.as_ref(), &inputs, &mut outbox))
        {
            godot_error!("BackspinServer has stopped: {cause}");
            server.close("the server cannot use its level");
            outbox.signal(server.to_gd().upcast(), "failed", vslice![cause].to_vec());
        }
        drop(server);
        outbox.deliver();
    }

    fn exit_tree(&mut self) {
        self.stop();
    }
}

#[godot_api]
impl BackspinServer {
    /// A client has joined. Give it a body with add_body or assign, or leave it to watch.
    #[signal]
    fn player_joined(peer_id: i64);

    /// A client is gone. Its body, if it had one, stays until it is freed.
    #[signal]
    fn player_left(peer_id: i64, body: Option<Gd<BackspinBody>>, reason: GString);

    /// The level has been baked, and the bodies that stand in it have been added.
    #[signal]
    fn level_ready();

    /// The level could not be baked, and the match has stopped.
    #[signal]
    fn failed(reason: GString);

    /// Starts a match. Set multiplayer.multiplayer_peer first; Godot's default one serves for playing alone.
    #[func]
    fn start(&mut self) -> bool {
        let host = match (&self.host, self.game.clone()) {
            (Some(_), _) => Err("it is running already".into()),
            _ if self.level.is_some() && self.get_level().is_none() => {
                Err("its level has been freed".into())
            }
            (_, None) => Err("its game is not set".into()),
            (_, Some(game)) => Host::new(self.to_gd().upcast(), game),
        };
        report("start", host).map(|host| self.host = Some(host)).is_some()
    }

    /// Ends the match, and tells the clients. The bodies' nodes stay where they are.
    #[func]
    fn stop(&mut self) {
        self.close("the server has stopped");
    }

    /// Adds an instance of one of the game's scenes to the match, where it stands. One with no parent becomes a child of this
    /// node. The player with `peer_id` drives it; with 1, the server does. To remove a body, free its node.
    #[func(gd_self)]
    fn add_body(
        mut this: Gd<Self>,
        mut body: Gd<BackspinBody>,
        #[opt(default = 1)] peer_id: i32,
    ) -> bool {
        let is_orphan = body.get_parent().is_none();
        if is_orphan {
            this.clone().upcast::<Node>().add_child_ex(&body).force_readable_name(true).done();
        }
        let added = this.bind_mut().edit("add_body", |host| {
            let (peer, path) = (
                (peer_id != 1).then(|| host.peer(peer_id)).transpose()?,
                body.get_scene_file_path(),
            );
            let scene = host.game.bind().index_of_scene(&path);
            let scene = scene.ok_or(format!(
                "{} is not an instance of one of the game's scenes",
                body.get_name()
            ))?;
            if !body.is_inside_tree() || host.id_of(&body).is_ok() {
                return Err(format!(
                    "{} is outside the scene tree, or has been added already",
                    body.get_name()
                )
                .into());
            }
            let stretch =
                Some(stretch(body.get_global_basis())).filter(|it| !it.approx_eq(&Basis::IDENTITY));
            let look = Look::Scene(scene, stretch.map(|it| it.rows.map(vec3)));
            let id = host.spawn(&body, look).map_err(|cause| format!("{path}: {cause}"))?;
            body.bind_mut().is_instance = true;
            peer.map_or(Ok(()), |peer| Ok(host.server.assign(peer, Some(id))?))
        });
        if !added && is_orphan {
            this.upcast::<Node>().remove_child(&body);
        }
        added
    }

    /// Gives a player another body to drive, or with null none.
    #[func]
    fn assign(&mut self, peer_id: i32, body: Option<Gd<BackspinBody>>) -> bool {
        self.edit("assign", |host| {
            let (peer, id) = (host.peer(peer_id)?, body.map(|body| host.id_of(&body)).transpose()?);
            Ok(host.server.assign(peer, id)?)
        })
    }

    /// Drops a player from the match. player_left follows. To keep it out, close its connection too.
    #[func]
    fn kick(&mut self, peer_id: i32) -> bool {
        self.edit("kick", |host| Ok(host.server.disconnect(host.peer(peer_id)?)?))
    }

    /// Moves a body at once, and gives it this velocity and no spin.
    #[func]
    fn teleport(
        &mut self,
        body: Gd<BackspinBody>,
        to: Transform3D,
        #[opt(default = Vector3::ZERO)] velocity: Vector3,
    ) -> bool {
        self.edit("teleport", |host| {
            let pose = world_pose(to)?;
            let motion = Motion::at(pose.position)
                .with_rotation(pose.rotation)
                .with_velocity(vec3(velocity));
            Ok(host.server.teleport(host.id_of(&body)?, motion)?)
        })
    }

    /// Gives a body an impulse through its centre, in N·s, in the next tick.
    #[func]
    fn shove(&mut self, body: Gd<BackspinBody>, impulse: Vector3) -> bool {
        self.edit("shove", |host| Ok(host.server.shove(host.id_of(&body)?, vec3(impulse))?))
    }

    /// Sets one of a body's counters, from 0 to 7. Every client that sees the body can read it.
    #[func]
    fn set_counter(&mut self, mut body: Gd<BackspinBody>, counter: i64, value: i32) -> bool {
        let Some(index) = counter_index(counter) else { return false };
        self.edit("set_counter", |host| {
            let id = host.id_of(&body)?;
            let mut state = host.server.state(id).ok_or("the body is gone")?.clone();
            state.counters[index] = value;
            host.server.set_state(id, state.clone())?;
            body.bind_mut().status.state = Some(state);
            Ok(())
        })
    }

    /// Null once the node has been freed.
    #[func]
    fn get_level(&self) -> Option<Gd<Node>> {
        self.level.as_ref().filter(|it| it.is_instance_valid()).cloned()
    }

    /// The body with this id, or null.
    #[func]
    fn get_body(&self, id: i64) -> Option<Gd<BackspinBody>> {
        self.host.as_ref()?.puppets.node(BodyId(id.try_into().ok()?))
    }

    /// The body that a player drives, or null.
    #[func]
    fn get_body_of(&self, peer_id: i32) -> Option<Gd<BackspinBody>> {
        let host = self.host.as_ref()?;
        host.puppets.node(host.server.body_of(host.peer(peer_id).ok()?)?)
    }

    /// The first thing on a line, as `position`, `normal` and `collider`, or an empty dictionary. With a player's `peer_id`,
    /// the bodies are where that player saw them, and its own is left out.
    #[func]
    fn cast_ray(
        &self,
        from: Vector3,
        to: Vector3,
        #[opt(default = 1)] peer_id: i32,
    ) -> VarDictionary {
        let cast = || -> Outcome<_> {
            let host = self.host.as_ref().ok_or("it is not running")?;
            let map = host.map.as_ref().ok_or("the level is baked a frame after the start")?;
            let peer = (peer_id != 1).then(|| host.peer(peer_id)).transpose()?;
            let own = peer.and_then(|peer| host.server.body_of(peer));
            let filter = own.map_or(Filter::ALL, |own| Filter::ALL.ignoring(own));
            let hit = match peer.and_then(|peer| host.server.rewind(peer)) {
                Some(past) => past.cast_ray(&map.level, vec3(from), vec3(to), filter)?,
                None => host.server.world().cast_ray(&map.level, vec3(from), vec3(to), filter)?,
            };
            Ok(hit.map(|hit| {
                let collider = match hit.target {
                    Target::Body { id, .. } => host.puppets.node(id).map(Gd::upcast),
                    Target::Level { piece: Some(piece), .. } => map.node_of(piece),
                    _ => None,
                };
                vdict! { "position" => point(hit.point), "normal" => vector3(hit.normal), "collider" => &collider.to_variant() }
            }))
        };
        report("cast_ray", cast()).flatten().unwrap_or_default()
    }
}

impl BackspinServer {
    fn close(&mut self, reason: &str) {
        if let Some(host) = self.host.take() {
            host.close(reason);
        }
    }

    fn edit(&mut self, method: &str, edit: impl FnOnce(&mut Host) -> Outcome<()>) -> bool {
        report(method, self.host.as_mut().ok_or("it is not running".into()).and_then(edit))
            .is_some()
    }
}

fn report<T>(method: &str, outcome: Outcome<T>) -> Option<T> {
    outcome.inspect_err(|cause| godot_error!("BackspinServer.{method}: {cause}")).ok()
}
