//! The client's node.

use backspin::world::BodyId;
use godot::prelude::*;

use super::guest::Guest;
use crate::classes::{BackspinBody, BackspinGame};
use crate::scene::Outbox;

/// Predicts a match for one player, and makes and moves the nodes of the bodies that it sees.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct BackspinClient {
    /// The same settings as the server's.
    #[export]
    game: Option<Gd<BackspinGame>>,
    /// An instance of the same scene as the server's level. Set another when the map changes.
    #[export]
    #[var(get = get_level)]
    level: Option<Gd<Node>>,
    guest: Option<Guest>,
    base: Base<Node>,
}

#[godot_api]
impl INode for BackspinClient {
    #[func(gd_self)]
    fn process(mut this: Gd<Self>, _: f64) {
        let Some(own_node) = this.bind().guest.as_ref().map(Guest::own_node) else { return };
        let input = own_node.map(BackspinBody::read_input).unwrap_or_default();

        let mut outbox = Outbox::default();
        let mut client = this.bind_mut();
        let Self { guest, level, .. } = &mut *client;
        let outcome =
            guest.as_mut().map(|guest| guest.run_frame(level.as_ref(), input, &mut outbox));
        drop(client);
        outbox.deliver();
        if let Some(Err(reason)) = outcome {
            Self::close(this, Some(reason));
        }
    }

    #[func(gd_self)]
    fn exit_tree(this: Gd<Self>) {
        Self::close(this, None);
    }
}

#[godot_api]
impl BackspinClient {
    /// The server has let this client in.
    #[signal]
    fn joined();

    /// The match is over for this client, or could not be joined.
    #[signal]
    fn stopped(reason: GString);

    /// A body has come into view. When it leaves, its node is freed, or hidden if it is part of the level.
    #[signal]
    fn body_appeared(body: Gd<BackspinBody>);

    /// The player now drives this body, or with null none.
    #[signal]
    fn body_assigned(body: Option<Gd<BackspinBody>>);

    /// Joins the server as soon as multiplayer.multiplayer_peer has connected. If it cannot, it logs why and returns false.
    #[func]
    fn start(&mut self) -> bool {
        let guest = match (&self.guest, self.game.clone()) {
            (Some(_), _) => Err("it is running already".into()),
            _ if self.level.is_some() && self.get_level().is_none() => {
                Err("its level has been freed".into())
            }
            (_, None) => Err("its game is not set".into()),
            (_, Some(game)) => Guest::new(self.to_gd().upcast(), game),
        };
        let guest = guest.inspect_err(|cause| godot_error!("BackspinClient.start: {cause}"));
        guest.map(|guest| self.guest = Some(guest)).is_ok()
    }

    /// Leaves the match, or stops trying to join, and emits stopped. The level's bodies go back to where the scene has them.
    #[func(gd_self)]
    fn stop(this: Gd<Self>) {
        Self::close(this, Some("the player has left".into()));
    }

    /// Null once the node has been freed.
    #[func]
    fn get_level(&self) -> Option<Gd<Node>> {
        self.level.as_ref().filter(|it| it.is_instance_valid()).cloned()
    }

    /// The body that the player drives, or null.
    #[func]
    fn get_own_body(&self) -> Option<Gd<BackspinBody>> {
        self.guest.as_ref()?.own_node()
    }

    /// The body with this id, or null if it is not in view.
    #[func]
    fn get_body(&self, id: i64) -> Option<Gd<BackspinBody>> {
        self.guest.as_ref()?.puppets.node(BodyId(id.try_into().ok()?))
    }

    /// For a net graph: `ping` and `jitter` in seconds, `loss` from 0 to 1, and the running totals `approvals`, `corrections`,
    /// `ticks_replayed`, `wrong_hashes`, `bytes_sent` and `bytes_received`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let stats = self.guest.as_ref().map(|guest| guest.client.stats()).unwrap_or_default();
        vdict! {
            "ping" => stats.ping.as_secs_f64(),
            "jitter" => stats.jitter.as_secs_f64(),
            "loss" => stats.loss,
            "approvals" => stats.approvals as i64,
            "corrections" => stats.corrections as i64,
            "ticks_replayed" => stats.ticks_replayed as i64,
            "wrong_hashes" => stats.wrong_hashes as i64,
            "bytes_sent" => stats.bytes_sent as i64,
            "bytes_received" => stats.bytes_received as i64,
        }
    }
}

impl BackspinClient {
    /// With a `reason`, it emits `stopped`.
    fn close(mut this: Gd<Self>, reason: Option<String>) {
        let mut outbox = Outbox::default();
        // A script may have freed this node in the frame that ended the match.
        let guest = this.is_instance_valid().then(|| this.bind_mut().guest.take());
        let Some(guest) = guest.flatten() else { return };
        guest.close(&mut outbox);
        if let Some(reason) = reason {
            outbox.signal(this.upcast(), "stopped", vslice![reason].to_vec());
        }
        outbox.deliver();
    }
}
