//! A client's moves that the server has not yet judged.

use core::fmt;
use core::marker::PhantomData;

use crate::Tick;

/// One predicted tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move<Input, State> {
    /// The tick that was simulated.
    pub tick: Tick,
    /// The input that drove it.
    pub input: Input,
    /// The state after it, as last predicted.
    pub end_state: State,
}

/// What [`MoveBuffer::reconcile`] made of the server's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a correction carries the state to continue from"]
#[non_exhaustive]
pub enum Reconciliation<State> {
    /// That tick, or a later one, was already settled. Nothing changed.
    Stale,
    /// The prediction was right, and the moves up to that tick are dropped.
    Approved,
    /// The later moves were replayed from the server's state.
    Corrected {
        /// The state after the newest move: continue from this.
        state: State,
        /// How many moves were replayed.
        replayed: usize,
    },
}

/// Why [`MoveBuffer::push`] refused a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoveError {
    /// The server has not answered for as many moves as the buffer holds. Wait for it.
    Full,
    /// The tick does not come after the newest pending or settled one.
    OutOfOrder {
        /// That newest tick.
        newest: Tick,
    },
}

impl fmt::Display for MoveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => f.write_str("the move buffer is full"),
            Self::OutOfOrder { newest } => write!(f, "a move must come after tick {newest}"),
        }
    }
}

impl core::error::Error for MoveError {}

/// Up to `N` predicted moves, oldest first, for rewind and replay with any state type.
///
/// `N` must cover the round trip: 400 ms at 60 Hz is 24 moves. The moves are stored inline.
///
/// ```
/// use backspin::Tick;
/// use backspin::net::{MoveBuffer, Reconciliation};
///
/// let walk = |position: &mut i32, _: Tick, stride: &i32| *position += stride;
/// let mut moves = MoveBuffer::<i32, i32, 8>::new();
/// let mut position = 0;
/// for tick in (0..3).map(Tick) {
///     walk(&mut position, tick, &1);
///     moves.push(tick, 1, position)?;
/// }
/// // The server says that the first move ended at 10, not at 1.
/// let outcome = moves.reconcile(Tick(0), 10, walk);
/// assert_eq!(outcome, Reconciliation::Corrected { state: 12, replayed: 2 });
/// # Ok::<(), backspin::net::MoveError>(())
/// ```
pub type MoveBuffer<Input, State, const N: usize> =
    MoveRing<Input, State, [Option<Move<Input, State>>; N]>;

/// A [`MoveBuffer`] in any `Slots`, such as a slice or a `Vec` whose length is chosen at run time.
///
/// ```
/// use backspin::{Tick, net::MoveRing};
///
/// let mut moves = MoveRing::new_in(vec![None; 1]);
/// moves.push(Tick(0), "jump", 0.25)?;
/// assert!(moves.is_full());
/// # Ok::<(), backspin::net::MoveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct MoveRing<Input, State, Slots> {
    /// `len` moves from `oldest` on, wrapping round, and `None` elsewhere.
    slots: Slots,
    oldest: usize,
    len: usize,
    settled: Option<Tick>,
    moves: PhantomData<Move<Input, State>>,
}

impl<Input, State, const N: usize> MoveBuffer<Input, State, N> {
    /// An empty buffer. `N` must be at least 1, or this does not compile.
    pub const fn new() -> Self {
        const { assert!(N > 0, "a move buffer needs a slot") };
        Self { slots: [const { None }; N], oldest: 0, len: 0, settled: None, moves: PhantomData }
    }
}

impl<Input, State, Slots> MoveRing<Input, State, Slots>
where
    Slots: AsRef<[Option<Move<Input, State>>]> + AsMut<[Option<Move<Input, State>>]>,
{
    /// An empty buffer with room for a move in each of `slots`, whose old contents are dropped.
    pub fn new_in(mut slots: Slots) -> Self {
        slots.as_mut().fill_with(|| None);
        Self { slots, oldest: 0, len: 0, settled: None, moves: PhantomData }
    }

    /// The number of pending moves.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether every move is settled.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether [`push`](Self::push) would fail for lack of room.
    pub fn is_full(&self) -> bool {
        self.len == self.slots.as_ref().len()
    }

    /// The pending moves, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Move<Input, State>> {
        (0..self.len).filter_map(|place| self.slots.as_ref()[self.slot_of(place)].as_ref())
    }

    /// Where the move that is `place` after the oldest goes. `place` is at most the capacity.
    fn slot_of(&self, place: usize) -> usize {
        let slot = self.oldest + place;
        slot.checked_sub(self.slots.as_ref().len()).unwrap_or(slot)
    }

    /// The pending move of `tick`.
    pub fn get(&self, tick: Tick) -> Option<&Move<Input, State>> {
        // Ticks seldom skip, and then the first guess is right.
        let guess = tick.since(self.iter().next()?.tick) as usize;
        let guess = (guess < self.len).then(|| self.slots.as_ref()[self.slot_of(guess)].as_ref());
        guess.flatten().into_iter().chain(self.iter()).find(|pending| pending.tick == tick)
    }

    /// Stores a move that has just been predicted. Ticks must rise, and may skip.
    ///
    /// # Errors
    /// If the buffer is full or the tick is out of order. The buffer is then unchanged.
    pub fn push(&mut self, tick: Tick, input: Input, end_state: State) -> Result<(), MoveError> {
        match self.iter().next_back().map(|newest| newest.tick).or(self.settled) {
            Some(newest) if !tick.is_after(newest) => return Err(MoveError::OutOfOrder { newest }),
            _ if self.is_full() => return Err(MoveError::Full),
            _ => {}
        }
        let slot = self.slot_of(self.len);
        self.slots.as_mut()[slot] = Some(Move { tick, input, end_state });
        self.len += 1;
        Ok(())
    }

    /// Settles the moves up to and including `tick`. A stale approval does nothing.
    pub fn approve(&mut self, tick: Tick) {
        if self.is_settled(tick) {
            return;
        }
        self.settled = Some(tick);
        while self.iter().next().is_some_and(|oldest| !oldest.tick.is_after(tick)) {
            self.slots.as_mut()[self.oldest] = None;
            (self.oldest, self.len) = (self.slot_of(1), self.len - 1);
        }
    }

    /// Takes the server's `state` after the move of `tick`. If that is what was predicted, this
    /// approves the move. Otherwise it does what [`correct`](Self::correct) does.
    ///
    /// A server goes on correcting until a replayed move reaches it. Those corrections equal the
    /// refreshed results, so one error costs one replay.
    pub fn reconcile(
        &mut self,
        tick: Tick,
        state: State,
        replay: impl FnMut(&mut State, Tick, &Input),
    ) -> Reconciliation<State>
    where
        State: Clone + PartialEq,
    {
        if self.get(tick).is_some_and(|predicted| predicted.end_state == state) {
            self.approve(tick);
            return Reconciliation::Approved;
        }
        if self.is_settled(tick) {
            return Reconciliation::Stale;
        }
        self.correct(tick, state, replay)
    }

    /// Drops the moves up to `tick`, and calls `replay` on `state` for each later one, storing its
    /// new result. It never returns `Approved`: use it when something outside the state changed.
    /// `tick` may be the last that was settled, and only an earlier one is `Stale`.
    pub fn correct(
        &mut self,
        tick: Tick,
        mut state: State,
        mut replay: impl FnMut(&mut State, Tick, &Input),
    ) -> Reconciliation<State>
    where
        State: Clone,
    {
        if self.is_settled(tick + 1) {
            return Reconciliation::Stale;
        }
        self.approve(tick);
        let (wrapped, first) = self.slots.as_mut().split_at_mut(self.oldest);
        for pending in first.iter_mut().chain(wrapped).flatten() {
            replay(&mut state, pending.tick, &pending.input);
            pending.end_state.clone_from(&state);
        }
        Reconciliation::Corrected { state, replayed: self.len }
    }

    /// Drops the moves from `tick` on, for a client whose clock has gone back.
    pub(crate) fn truncate(&mut self, tick: Tick) {
        while self.iter().next_back().is_some_and(|newest| !tick.is_after(newest.tick)) {
            self.len -= 1;
            let slot = self.slot_of(self.len);
            self.slots.as_mut()[slot] = None;
        }
    }

    /// Forgets every move, and which are settled.
    pub(crate) fn clear(&mut self) {
        self.slots.as_mut().fill_with(|| None);
        (self.len, self.settled) = (0, None);
    }

    fn is_settled(&self, tick: Tick) -> bool {
        self.settled.is_some_and(|settled| !tick.is_after(settled))
    }
}

impl<Input, State, const N: usize> Default for MoveBuffer<Input, State, N> {
    fn default() -> Self {
        Self::new()
    }
}
