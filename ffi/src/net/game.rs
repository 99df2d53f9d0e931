//! A game's rules

use std::ffi::c_void;

use backspin::game::{MAX_INPUT_LEN, MAX_KIND_LEN, MAX_SHARED_LEN, MAX_STATE_LEN};
use backspin::math::Vec3;

use super::quota::{BsChildKindFn, BsQuotaFn};
use crate::boundary::*;
use crate::bytes::{Bytes, Frozen};
use crate::parts::interest::BsRuling;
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

/// One body's view of the world, lent to `control` or `react` until that returns. It shows the level,
/// and the neighbours: the bodies within the game's `reach`.
pub struct BsView;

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
