//! The game's own say on what a peer may know.

use super::touched::Touch;
use crate::game::{Game, Simulation};
use crate::interest::Ruling;

/// The kind and state with which a peer's last body was despawned or taken from it.
pub(super) type FormerBody<G> = Option<(<G as Game>::Kind, <G as Game>::State)>;

/// Whose eyes a peer has.
pub(super) enum Viewer<'v, G: Game> {
    /// The index of its body.
    Player(usize),
    Dead(&'v (G::Kind, G::State)),
    /// It has never had a body.
    Spectator,
    AllSeeing,
}

impl<G: Game> Viewer<'_, G> {
    /// The ruling on the body at `target`, which may have touched the viewer's own.
    pub(super) fn rule(
        &self,
        simulation: &Simulation<'_, G>,
        target: usize,
        touch: Option<Touch>,
    ) -> Ruling {
        if touch == Some(Touch::Contact) {
            return Ruling::Show;
        }
        match self.ask_game(simulation, target) {
            Some(false) => Ruling::Hide,
            Some(true) => Ruling::Show,
            None if touch.is_some() => Ruling::Show,
            None => Ruling::Usual,
        }
    }

    /// Without a body, a peer gains nothing from the game's rule, and can only lose by it. Neither dying
    /// nor watching then shows anyone more than playing would.
    fn ask_game(&self, simulation: &Simulation<'_, G>, target: usize) -> Option<bool> {
        let half = |index| (simulation.kind_at(index), &simulation.actor(index).state);
        let target = half(target);
        let ask = |viewer| simulation.game.reveals(&simulation.shared, viewer, target);
        let is_hidden = match *self {
            Self::Player(own) => return ask(half(own)),
            Self::Dead((kind, state)) => ask((kind, state)) == Some(false),
            Self::Spectator => simulation.halves().any(|viewer| ask(viewer) == Some(false)),
            Self::AllSeeing => false,
        };
        is_hidden.then_some(false)
    }
}
