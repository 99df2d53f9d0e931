//! The trait through which a game supplies its data and its rules.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Control, Quota, React, Sight};
use crate::world::BodyBuilder;

/// How long the default guess holds an input. At 60 Hz it outlasts a round trip of 400 ms, over
/// which a client guesses for the other players.
const HELD_TICKS: u32 = 30;

/// A game's data and rules. The server and every client run the same one.
///
/// Ticks are replayed, so each method must depend on its arguments alone, use only the
/// deterministic maths of [`math`](crate::math), and keep all that changes in `State`.
///
/// Derive `Serialize` and `Deserialize` for the four types, with `serde` as your own dependency. They
/// are stored in [postcard](https://docs.rs/postcard), and must come back as they went in. So avoid
/// `skip`, `skip_serializing_if`, `flatten`, untagged and internally tagged enums, and hash maps. The
/// server refuses a value that does not come back, and [`SelfCheck`](crate::replay::SelfCheck) finds
/// most other breaches of these rules. A later release may raise the limits on their lengths.
///
/// The rules change their own body's state, push, [spawn](Control::spawn) and despawn. To score or to respawn
/// a player, note it in the state, and let the server's host make the edit: see
/// [`Server::step_if_due`](crate::net::Server::step_if_due).
///
/// ```
/// use backspin::game::{Control, Game};
/// use backspin::math::Vec3;
/// use backspin::world::BodyBuilder;
///
/// /// Balls that hop, at most once a second.
/// struct Hoppers;
///
/// impl Game for Hoppers {
///     type Input = bool;
///     type State = u8;
///     type Kind = f32;
///     type Shared = ();
///
///     fn body(&self, radius: &f32, _: &u8, out: &mut BodyBuilder) {
///         out.sphere(*radius).mass(1.0);
///     }
///
///     fn control(&self, cx: &mut Control<Self>, _: &f32, cooldown: &mut u8, hop: bool) {
///         *cooldown = cooldown.saturating_sub(1);
///         if hop && *cooldown == 0 && cx.body_mut().apply_impulse(Vec3::Y * 4.0).is_ok() {
///             *cooldown = 60;
///         }
///     }
/// }
/// ```
pub trait Game: Sized {
    /// One tick of a player's or an AI's controls, in at most
    /// [`MAX_INPUT_LEN`](super::MAX_INPUT_LEN) bytes. The default means that nothing is pressed. A
    /// client can send any value, so `control` must limit it.
    type Input: Copy + Default + PartialEq + Serialize + DeserializeOwned;
    /// A body's own game data, in at most [`MAX_STATE_LEN`](super::MAX_STATE_LEN) bytes. It is
    /// rolled back and sent with the body.
    type State: Clone + PartialEq + Serialize + DeserializeOwned;
    /// What a body is, in at most [`MAX_KIND_LEN`](super::MAX_KIND_LEN) bytes. Only the server's host can
    /// change it. Equal kinds are stored once and sent once.
    type Kind: Clone + PartialEq + Serialize + DeserializeOwned;
    /// Data of the whole match, in at most [`MAX_SHARED_LEN`](super::MAX_SHARED_LEN) bytes. Only the
    /// server sets it.
    type Shared: Clone + Default + PartialEq + Serialize + DeserializeOwned;

    /// Describes a body. It is asked again whenever the body's `State` has changed.
    ///
    /// If `control` or `react` leaves a `State` that is too long, or for which this gives an
    /// invalid body or one with [too many parts](Self::max_parts), that change is undone, on client
    /// and server alike.
    fn body(&self, kind: &Self::Kind, state: &Self::State, out: &mut BodyBuilder);

    /// The most [part slots](BodyBuilder::part_slots) that a body of this kind takes in any state. Give it for
    /// each kind that can gain parts or joints, such as a ship that is repaired or a walker that grabs.
    ///
    /// That many part slots are reserved when the body is spawned, or else the spawn fails. From then
    /// on it can always grow that far and never further, whatever other bodies do.
    ///
    /// With the default of `None` a body takes only what it needs now, and can grow while the server
    /// has slots to spare. Clients are told how many that is, and recordings hold it. But a client is
    /// corrected if a body that is hidden from it, or one that it does not predict, has just taken the
    /// last of them.
    fn max_parts(&self, kind: &Self::Kind) -> Option<usize> {
        let _ = kind;
        None
    }

    /// The kinds that rules can [spawn](Control::spawn), such as shots: at most 128, and always the same.
    ///
    /// Every client holds them from the start, so a spawn need not wait for its kind to be sent. Each takes one
    /// of the [capacity for kinds](crate::net::Capacity::with_kinds). What differs from one child to the next
    /// belongs in its `State`.
    fn child_kinds(&self) -> impl IntoIterator<Item = Self::Kind> {
        []
    }

    /// How many bodies of the `child` kind a body of the `parent` kind may spawn. A body may have quotas for up
    /// to eight kinds.
    ///
    /// `child` is one of the [`child_kinds`](Self::child_kinds), or else `parent` itself, for the
    /// [pieces](Control::split) that it breaks into. If a child has parts, give their most in
    /// [`max_parts`](Self::max_parts).
    fn quota(&self, parent: &Self::Kind, child: &Self::Kind) -> Quota {
        let _ = (parent, child);
        Quota::NONE
    }

    /// Turns an input into pushes. It runs for every body before each step, in id order. A body
    /// that nobody drives gets the default input.
    ///
    /// A tick cannot fail, so neither can this. A push is refused only if it is not finite or its
    /// body is out of reach, and a controller only for its settings. Do not unwrap a push that is
    /// computed from a float in the input: a client can send NaN.
    fn control(
        &self,
        cx: &mut Control<'_, '_, Self>,
        kind: &Self::Kind,
        state: &mut Self::State,
        input: Self::Input,
    );

    /// Answers what a step did to a body. It runs for every body after each step, in id order.
    /// Its pushes act in the next step.
    fn react(&self, cx: &mut React<'_, '_, Self>, kind: &Self::Kind, state: &mut Self::State) {
        let _ = (cx, kind, state);
    }

    /// Stands in for an input that is not known, `age` ticks after the `last` one that is. `age` is
    /// from 1 to 255; after that the default input is used.
    ///
    /// The server guesses for lost inputs, and clients guess for each other. The default is
    /// [`hold_input`]. Clear one-tick presses before calling that, or a loss repeats them.
    fn guess(&self, last: Self::Input, age: u32) -> Self::Input {
        hold_input(last, age)
    }

    /// How far, in metres, a body of this kind can sense and push others: the gap between their
    /// bounding spheres. With the default of zero it has no neighbours.
    fn reach(&self, kind: &Self::Kind) -> f32 {
        let _ = kind;
        0.0
    }

    /// Names this game and its version. A server refuses a client whose value differs, so change it
    /// with every change to the rules or to the four types.
    fn identity(&self) -> u64 {
        0
    }

    /// How a body sees and is seen. The server asks for each body before each snapshot.
    fn sight(&self, kind: &Self::Kind, state: &Self::State) -> Sight {
        let _ = (kind, state);
        Sight::new()
    }

    /// The game's own rule for whether the player of `viewer` may know of `target`: true shows it
    /// and false hides it, in place of walls and stealth, and `None` leaves it to them.
    ///
    /// The server asks for each pair within view distance before each snapshot. A body that touches
    /// the viewer is shown whatever this says. Reach and pushes never overrule it.
    ///
    /// A peer without a body is never shown more by this rule. A body is hidden from it if the rule
    /// hides that from its last body or, if it has had none, from any body at all.
    fn reveals(
        &self,
        shared: &Self::Shared,
        viewer: (&Self::Kind, &Self::State),
        target: (&Self::Kind, &Self::State),
    ) -> Option<bool> {
        let _ = (shared, viewer, target);
        None
    }

    /// What a player is told of a body that it sees but does not predict. Clear
    /// what changes often and is not drawn: the result is sent whole whenever it changes. One that
    /// is over [`MAX_STATE_LEN`](super::MAX_STATE_LEN) bytes is not sent, and
    /// [`Server::last_undone_change`](crate::net::Server::last_undone_change) names the body.
    ///
    /// It is given what [`conceal`](Self::conceal) leaves. A player gets all of that for each body that it
    /// predicts, so secrets belong there.
    fn redact(&self, kind: &Self::Kind, state: &Self::State) -> Self::State {
        let _ = kind;
        state.clone()
    }

    /// A body's state without what only its owner may know, such as an inventory. The result must be
    /// left as it is by a second call.
    ///
    /// Other players get only this, whether they predict the body or not, and so do its neighbours' rules.
    /// The server runs the rules of a body that has secrets twice, with and without them. Where the two
    /// differ in anything that others can see, those others are sent the result and are corrected.
    ///
    /// ```
    /// # use backspin::{game::{Control, Game}, world::BodyBuilder};
    /// # #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
    /// # struct Rogue { health: u8, potions: u8 }
    /// # struct Dungeon;
    /// # impl Game for Dungeon {
    /// #     type Input = (); type State = Rogue; type Kind = (); type Shared = ();
    /// #     fn body(&self, _: &(), _: &Rogue, _: &mut BodyBuilder) {}
    /// #     fn control(&self, _: &mut Control<Self>, _: &(), _: &mut Rogue, _: ()) {}
    /// fn conceal(&self, _: &(), rogue: &Rogue) -> Rogue {
    ///     Rogue { potions: 0, ..*rogue }
    /// }
    /// # }
    /// ```
    fn conceal(&self, kind: &Self::Kind, state: &Self::State) -> Self::State {
        let _ = kind;
        state.clone()
    }

    /// As [`conceal`](Self::conceal), for an input: the other players get only this.
    fn conceal_input(&self, input: Self::Input) -> Self::Input {
        input
    }
}

/// The default [`Game::guess`]: the last input for 30 ticks, and then nothing pressed.
pub fn hold_input<Input: Default>(last: Input, age: u32) -> Input {
    if age <= HELD_TICKS { last } else { Input::default() }
}
