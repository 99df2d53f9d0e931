//! A game's rules

use std::ffi::c_void;

use backspin::game::{
    Control, Game, MAX_INPUT_LEN, MAX_KIND_LEN, MAX_SHARED_LEN, MAX_STATE_LEN, Quota, React, Sight,
    hold_input,
};
use backspin::math::Vec3;
use backspin::world::BodyBuilder;

use super::spawning::{BsChildKindFn, BsQuota, BsQuotaFn};
use super::view::{BsView, View};
use crate::boundary::*;
use crate::bytes::{Bytes, Frozen};
use crate::parts::interest::{BS_RULING_SHOW, BS_RULING_USUAL, BsRuling};
use crate::world::builder::BsBuilder;

/// The most bytes in one tick of a player's controls.
pub const BS_MAX_INPUT_LEN: u32 = 31;
/// The most bytes in a body's game state.
pub const BS_MAX_STATE_LEN: u32 = 254;
/// The most bytes in a body's kind.
pub const BS_MAX_KIND_LEN: u32 = 63_997;
/// The most bytes in the data of the whole match.
pub const BS_MAX_SHARED_LEN: u32 = 254;

// Each leaves room for its length, which is a varint.
const _: () = assert!(
    BS_MAX_INPUT_LEN as usize + 1 == MAX_INPUT_LEN
        && BS_MAX_STATE_LEN as usize + 2 == MAX_STATE_LEN
        && BS_MAX_KIND_LEN as usize + 3 == MAX_KIND_LEN
        && BS_MAX_SHARED_LEN as usize + 2 == MAX_SHARED_LEN
);

pub(crate) type Input = Bytes<{ BS_MAX_INPUT_LEN as usize }>;
pub(crate) type State = Bytes<{ BS_MAX_STATE_LEN as usize }>;
pub(crate) type Kind = Frozen<{ BS_MAX_KIND_LEN as usize }>;
pub(crate) type Shared = Bytes<{ BS_MAX_SHARED_LEN as usize }>;

/// How a body sees and is seen. The library makes it, so later releases may make it longer.
#[repr(C)]
pub struct BsSight {
    /// The size of this struct.
    pub size: u32,
    /// Its team, which sees it through walls and stealth. It starts as `BS_NO_ID`, and the rest as zero.
    pub team: u32,
    /// Whether it is hidden from other teams, unless they detect it or touch it.
    pub is_stealthed: BsBool,
    /// Whether every player knows of it.
    pub is_always_relevant: BsBool,
    /// How near it sees stealthed bodies, in metres.
    pub detection_range: f32,
    /// Where it looks from: an offset from its origin, in the world frame.
    pub eye: Vec3,
    /// How far the player's camera may be from the eye, in metres.
    pub camera_radius: f32,
    /// Its claim to be predicted, from -128 to 127. It starts as `BS_USUAL_PRIORITY`.
    pub priority: i32,
    /// From how many times the view distance it is seen. It starts as 1.
    pub view_scale: f32,
}

/// A priority of 1 for a body that a player or an AI drives, and of 0 for any other.
pub const BS_USUAL_PRIORITY: i32 = 1000;

/// Describes a body. It is asked again whenever the body's state has changed.
pub type BsBodyFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        builder: Mut<BsBuilder>,
        kind: *const c_void,
        state: *const c_void,
    ),
>;
/// Turns an input into pushes. It runs for every body before each step, in id order. A client can send
/// any bytes as its input.
pub type BsControlFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        view: Mut<BsView>,
        kind: *const c_void,
        state: *mut c_void,
        input: *const c_void,
    ),
>;
/// Answers what a step did. It runs for every body after each step, in id order.
pub type BsReactFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        view: Mut<BsView>,
        kind: *const c_void,
        state: *mut c_void,
    ),
>;
/// Turns the last known `input` into a guess for `age` ticks later, from 1 to 255.
pub type BsGuessFn = Option<extern "C-unwind" fn(user: *mut c_void, input: *mut c_void, age: u32)>;
/// How far a body of this kind can sense and push others: the gap between bounding spheres, in metres.
pub type BsReachFn = Option<extern "C-unwind" fn(user: *mut c_void, kind: *const c_void) -> f32>;
/// Says how a body sees and is seen, before each snapshot.
pub type BsSightFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        kind: *const c_void,
        state: *const c_void,
        sight: *mut BsSight,
    ),
>;
/// Rules on whether the viewer's player may know of the target, before each snapshot.
pub type BsRevealsFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        shared: *const c_void,
        viewer_kind: *const c_void,
        viewer_state: *const c_void,
        target_kind: *const c_void,
        target_state: *const c_void,
    ) -> BsRuling,
>;
/// Clears what some players should not be sent, in a copy of a body's state.
pub type BsRedactFn =
    Option<extern "C-unwind" fn(user: *mut c_void, kind: *const c_void, state: *mut c_void)>;
/// Clears what the other players should not be sent, in a copy of an input.
pub type BsConcealInputFn = Option<extern "C-unwind" fn(user: *mut c_void, input: *mut c_void)>;
/// The most that `bs_builder_part_slots` gives for a body of this kind in any state. That many are reserved at
/// its spawn, and it can always grow that far and never further. Give 0 to reserve none. A kind
/// that rules spawn can have no parts but these.
pub type BsMaxPartsFn = Option<extern "C-unwind" fn(user: *mut c_void, kind: *const c_void) -> u32>;

/// A game's rules. The server and every client run the same ones.
///
/// Inputs, states, kinds and shared data are the game's own structs, with no pointers and no padding.
/// A callback gets each in a buffer of its `BS_MAX_*_LEN`, aligned to 8 and filled up with zeros. An
/// input of zeros means that nothing is pressed. Ticks are replayed, so a callback must depend on its
/// arguments alone, and keep all that changes in the state.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsGame {
    /// The size of this struct.
    pub size: u32,
    /// Not used.
    pub padding: u32,
    /// Names the game and its version. A server refuses a client whose value differs.
    pub identity: u64,
    /// Passed to each callback, until the handle that has the game is destroyed.
    pub user: *mut c_void,
    /// Required.
    pub body: BsBodyFn,
    /// Required.
    pub control: BsControlFn,
    /// If null, nothing reacts.
    pub react: BsReactFn,
    /// If null, the last input is held for 30 ticks.
    pub guess: BsGuessFn,
    /// If null, no body has neighbours.
    pub reach: BsReachFn,
    /// If null, every body is in plain view.
    pub sight: BsSightFn,
    /// If null, the ruling is `BS_RULING_USUAL`.
    pub reveals: BsRevealsFn,
    /// For the players who only see a body. If null, they get all that `conceal` leaves.
    pub redact: BsRedactFn,
    /// If null, no part slots are reserved, and a body can grow while the server has some to spare.
    pub max_parts: BsMaxPartsFn,
    /// For all but a body's owner, whether they predict it or not. Secrets belong here. If null, there are none.
    pub conceal: BsRedactFn,
    /// If null, the players who predict a body get its inputs whole.
    pub conceal_input: BsConcealInputFn,
    /// If null, a body can spawn only its own kind.
    pub child_kind: BsChildKindFn,
    /// If null, no body can spawn.
    pub quota: BsQuotaFn,
}

impl Growable for BsGame {}

impl In<BsGame> {
    pub(crate) fn to_rust(self) -> Outcome<BsGame> {
        let game = self.read_sized()?;
        required(game.body, "body").and(required(game.control, "control")).and(Ok(game))
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_game_init(game: Out<BsGame>, size: u32) -> BsStatus {
    game.init(size)
}

impl Game for BsGame {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = Shared;

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        if let Some(body) = self.body {
            lend(out, |builder| body(self.user, builder, kind.as_ptr(), state.as_ptr()));
        }
    }

    fn max_parts(&self, kind: &Kind) -> Option<usize> {
        Some(self.max_parts?(self.user, kind.as_ptr()) as usize).filter(|&most| most > 0)
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        (0..).map_while(|index| {
            let write = self.child_kind?;
            Kind::filled_by(|kind| write(self.user, index, kind) != 0)
        })
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        let mut quota = BsQuota::NONE;
        self.quota.inspect(|set| set(self.user, parent.as_ptr(), child.as_ptr(), &mut quota));
        quota.to_rust()
    }

    fn control(
        &self,
        cx: &mut Control<'_, '_, Self>,
        kind: &Kind,
        state: &mut State,
        input: Input,
    ) {
        if let Some(control) = self.control {
            let (kind, state, input) = (kind.as_ptr(), state.as_mut_ptr(), input.as_ptr());
            lend_view(View::Control(cx), |view| control(self.user, view, kind, state, input));
        }
    }

    fn react(&self, cx: &mut React<'_, '_, Self>, kind: &Kind, state: &mut State) {
        if let Some(react) = self.react {
            lend_view(View::React(cx), |view| {
                react(self.user, view, kind.as_ptr(), state.as_mut_ptr())
            });
        }
    }

    fn guess(&self, mut last: Input, age: u32) -> Input {
        let Some(guess) = self.guess else { return hold_input(last, age) };
        guess(self.user, last.as_mut_ptr(), age);
        last
    }

    fn reach(&self, kind: &Kind) -> f32 {
        self.reach.map_or(0.0, |reach| reach(self.user, kind.as_ptr()))
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn sight(&self, kind: &Kind, state: &State) -> Sight {
        let Some(describe) = self.sight else { return Sight::new() };
        let mut sight = BsSight {
            size: size_of::<BsSight>() as u32,
            team: BS_NO_ID,
            is_stealthed: 0,
            is_always_relevant: 0,
            detection_range: 0.0,
            eye: Vec3::ZERO,
            camera_radius: 0.0,
            priority: BS_USUAL_PRIORITY,
            view_scale: 1.0,
        };
        describe(self.user, kind.as_ptr(), state.as_ptr(), &mut sight);
        let priority = sight.priority.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
        let is_ranked = sight.priority != BS_USUAL_PRIORITY;
        let ranked = if is_ranked { Sight::new().with_priority(priority) } else { Sight::new() };
        ranked
            .with_team(optional_id(sight.team))
            .with_stealth(sight.is_stealthed != 0)
            .with_always_relevant(sight.is_always_relevant != 0)
            .with_view_scale(sight.view_scale)
            .with_detection_range(sight.detection_range)
            .with_eye(sight.eye)
            .with_camera_radius(sight.camera_radius)
    }

    fn reveals(
        &self,
        shared: &Shared,
        viewer: (&Kind, &State),
        target: (&Kind, &State),
    ) -> Option<bool> {
        let [viewer, target] =
            [viewer, target].map(|(kind, state)| (kind.as_ptr(), state.as_ptr()));
        let ruling =
            self.reveals?(self.user, shared.as_ptr(), viewer.0, viewer.1, target.0, target.1);
        (ruling != BS_RULING_USUAL).then_some(ruling == BS_RULING_SHOW)
    }

    fn redact(&self, kind: &Kind, state: &State) -> State {
        self.cleared_by(self.redact, kind, *state)
    }

    fn conceal(&self, kind: &Kind, state: &State) -> State {
        self.cleared_by(self.conceal, kind, *state)
    }

    fn conceal_input(&self, mut input: Input) -> Input {
        self.conceal_input.inspect(|conceal| conceal(self.user, input.as_mut_ptr()));
        input
    }
}

impl BsGame {
    fn cleared_by(&self, clear: BsRedactFn, kind: &Kind, mut state: State) -> State {
        clear.inspect(|clear| clear(self.user, kind.as_ptr(), state.as_mut_ptr()));
        state
    }
}
