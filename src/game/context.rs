//! What a game's rules may see and do.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::spawner::Spawner;
use super::{Actor, Game, Kinds};
use crate::Tick;
use crate::dynamics::Motion;
use crate::world::{BodyId, BodyView, Event, Trace};

/// How many neighbours one search finds: more than can touch a ball, in under 1 kB of stack.
const BATCH: usize = 16;

/// What [`Game::control`] works with: one body's [`BodyView`], to which it dereferences, with the
/// tick and the match's data. The view's reach is [`Game::reach`].
pub struct Control<'w, 'a, G: Game> {
    pub(super) view: BodyView<'w, 'a>,
    pub(super) shared: &'w G::Shared,
    pub(super) tick: Tick,
    pub(super) kinds: &'w Kinds<'a, G::Kind>,
    /// The actors before this body's, and those after it.
    pub(super) others: [&'w [Option<Actor<G>>]; 2],
    pub(super) spawner: Spawner<'w, G>,
    /// In `react`, what notes its reading of the other bodies in its events.
    pub(super) event_trace: Option<&'w Trace>,
}

impl<'w, G: Game> Control<'w, '_, G> {
    /// The tick that is being run.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The data of the whole match.
    pub fn shared(&self) -> &'w G::Shared {
        self.shared
    }

    /// What another body is, if it is within reach: a ball, say, or a teammate. In `react`, so is any other
    /// body in this one's [events](React::events), such as a shot that has bounced off.
    pub fn neighbour_kind(&self, id: BodyId) -> Option<&'w G::Kind> {
        self.kinds.get(self.other(id)?.1.kind)
    }

    /// Another body's game state, if its [kind](Self::neighbour_kind) can be read. It is as it stood before any body's
    /// `control` ran, or in `react` before any body's `react`, so their order does not matter.
    /// What [`Game::conceal`] clears is left out.
    pub fn neighbour_state(&self, id: BodyId) -> Option<&'w G::State> {
        Some(self.other(id)?.1.state_for_neighbours())
    }

    /// Calls `visit` with each neighbour's id and motion, in id order. Unlike a loop over
    /// [`neighbours`](BodyView::neighbours), it can push them as it goes.
    ///
    /// ```
    /// # use backspin::{game::{Control, Game}, math::Vec3};
    /// # fn shock_wave<G: Game>(cx: &mut Control<G>) {
    /// let centre = cx.body().position();
    /// cx.for_each_neighbour(|cx, id, motion| {
    ///     let away = (motion.position - centre).normalize_or(Vec3::Y);
    ///     cx.push(id, away * 10.0).expect("a neighbour is in reach");
    /// });
    /// # }
    /// ```
    pub fn for_each_neighbour(&mut self, mut visit: impl FnMut(&mut Self, BodyId, Motion)) {
        // Pushes are queued, so the neighbours are the same from one batch to the next.
        let mut last = None;
        loop {
            let rest = self.neighbours().filter(|body| Some(body.id()) > last);
            let batch: heapless::Vec<_, BATCH> =
                rest.take(BATCH).map(|body| (body.id(), body.motion())).collect();
            batch.iter().for_each(|&(id, motion)| visit(self, id, motion));
            if !batch.is_full() {
                return;
            }
            last = batch.last().map(|&(id, _)| id);
        }
    }

    /// The index and the actor of a body that is in this one's events or within its reach.
    pub(super) fn other(&self, id: BodyId) -> Option<(usize, &'w Actor<G>)> {
        let has_met = |_: &&Trace| self.view.events().any(|event| event.other == Some(id));
        let met = self.event_trace.filter(has_met).inspect(|trace| trace.note_read(id));
        let index = match met {
            Some(_) => self.view.world().index_of(id),
            None => self.view.index_of_neighbour(id),
        }?;
        let [before, after] = self.others;
        Some((index, before.get(index).or_else(|| after.get(index - before.len() - 1))?.as_ref()?))
    }
}

impl<'w, 'a, G: Game> Deref for Control<'w, 'a, G> {
    type Target = BodyView<'w, 'a>;

    fn deref(&self) -> &Self::Target {
        &self.view
    }
}

impl<G: Game> DerefMut for Control<'_, '_, G> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.view
    }
}

impl<G: Game> fmt::Debug for Control<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.body().id();
        f.debug_struct("Control").field("tick", &self.tick).field("id", &id).finish_non_exhaustive()
    }
}

/// One body's view of the world in [`Game::react`]: a [`Control`] as the world stands after the
/// step, with the step's events.
pub struct React<'w, 'a, G: Game>(pub(super) Control<'w, 'a, G>);

impl<G: Game> React<'_, '_, G> {
    /// What happened to this body in the step, told from its side.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.view.events()
    }
}

impl<'w, 'a, G: Game> Deref for React<'w, 'a, G> {
    type Target = Control<'w, 'a, G>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<G: Game> DerefMut for React<'_, '_, G> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<G: Game> fmt::Debug for React<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("React").field(&self.0).finish()
    }
}
