//! One tick of a game.

use super::limits::have_same_bytes;
use super::simulation::{Viewpoint, reach};
use super::spawner::{SpawnQueue, Spawner};
use super::witness::{Watcher, Witness};
use super::{Control, Game, LastInput, Life, MAX_STATE_LEN, Population, React, Simulation};
use crate::Tick;
use crate::geometry::Level;
use crate::world::{Cause, Trace};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Control,
    React,
}

/// One body's turn in one phase.
#[derive(Clone, Copy)]
struct Turn<'t> {
    index: usize,
    phase: Phase,
    tick: Tick,
    level: &'t Level<'t>,
}

impl<G: Game> Simulation<'_, G> {
    /// Runs one tick, with each body's input taken from its feed.
    pub(crate) fn tick(&mut self, level: &Level<'_>, mut witness: Watcher<'_, '_>) {
        let tick = self.world.tick();
        let mut index = 0;
        while let Some(Some(actor)) = self.actors.get_mut(index) {
            if actor.life.has_ended(tick) {
                self.retire(index, &mut witness);
                continue;
            }
            actor.last_input =
                actor.last_input.filter(|last_input| last_input.age_at(tick).is_some());
            actor.pushed_by = None;
            actor.life.repay();
            index += 1;
        }
        self.run_phase(Turn { index: 0, phase: Phase::Control, tick, level }, &mut witness);
        self.step_world(level, &mut witness);
        self.run_phase(Turn { index: 0, phase: Phase::React, tick, level }, &mut witness);
    }

    fn step_world(&mut self, level: &Level<'_>, witness: &mut Watcher<'_, '_>) {
        let Some(witness) = witness.as_mut().filter(|witness| witness.has_use_for_needs()) else {
            return self.world.step(level);
        };
        let mut link = |index, cause| match cause {
            Cause::Body(id) => witness.need(index, id..=id),
            Cause::InHeap(id) => witness.need_heap(index, id),
        };
        self.world.step_with_links(level, Some(&mut link));
        if self.viewpoint != Viewpoint::Whole {
            for index in 0..self.world.len() {
                witness.cover(index, &self.world.swept_bounds(index));
                // A replay may lack a partner that is far away, and must then take it in.
                self.world.named_by(index).for_each(|id| witness.need(index, id..=id));
            }
        }
    }

    fn run_phase(&mut self, turn: Turn<'_>, witness: &mut Watcher<'_, '_>) {
        for index in 0..self.world.len() {
            let turn = Turn { index, ..turn };
            match witness {
                Some(witness) if self.viewpoint == Viewpoint::Whole && self.has_secret(turn) => {
                    self.run_both_ways(turn, *witness);
                }
                _ => {
                    let (mut trace, mut spawn_queue) =
                        (Trace::new(false), SpawnQueue::new(turn.phase as u32));
                    if self.run_rules(turn, None, (&trace, &mut spawn_queue), witness.as_deref()) {
                        self.report(turn, (&mut trace, &spawn_queue), witness.as_deref_mut());
                    }
                }
            }
        }
        // Only now, so that no rule sees a neighbour half-way through the tick.
        (0..self.world.len()).for_each(|index| self.settle(index, witness));
        if self.queued > 0 {
            self.deliver(turn.phase == Phase::React, witness);
        }
    }

    /// Runs a body's rules, on `concealed` and with a concealed input if there is such a state and life.
    /// Returns whether `trace` or `spawn_queue` was used, as they are only if the rules can have to do with others.
    #[inline]
    fn run_rules(
        &mut self,
        turn: Turn<'_>,
        concealed: Option<(&mut G::State, &mut Life)>,
        (trace, spawn_queue): (&Trace, &mut SpawnQueue),
        witness: Option<&(dyn Witness + '_)>,
    ) -> bool {
        let Self { game, kinds, queued, population, .. } = self;
        let Population { world, shared, actors, .. } = population;
        let (actors, queue) = actors.split_at_mut(world.len());
        let (before, [Some(actor), after @ ..]) = actors.split_at_mut(turn.index) else {
            return false;
        };
        let Some(kind) = kinds.get(actor.kind) else { return false };
        let reach = reach(game, kind);
        let is_traced = reach > 0.0 || world.body_at(turn.index).is_mover();
        let view = world.view_at(turn.index, turn.level, reach).traced(is_traced.then_some(trace));
        let (state, life, last_input, queue) = match concealed {
            Some((state, life)) => {
                (state, life, actor.last_input.map(|it| it.concealed(game)), &mut [][..])
            }
            None => (&mut actor.state, &mut actor.life, actor.last_input, queue),
        };
        let mut cx = Control {
            view,
            shared,
            tick: turn.tick,
            kinds,
            others: [before, after],
            spawner: Spawner {
                game,
                kind: actor.kind,
                life,
                spawn_queue,
                queue,
                queued,
                witness: witness.map(|it| it as _),
            },
            event_trace: (turn.phase == Phase::React).then_some(trace),
        };
        match turn.phase {
            Phase::Control => {
                game.control(&mut cx, kind, state, LastInput::input_at(last_input, game, turn.tick))
            }
            Phase::React => game.react(&mut React(cx), kind, state),
        }
        is_traced || trace.has_read() || spawn_queue.digest.is_some()
    }

    fn has_secret(&self, Turn { index, phase, .. }: Turn<'_>) -> bool {
        let actor = self.actor(index);
        let is_secret =
            |last_input: LastInput<_>| last_input.concealed(&self.game).input != last_input.input;
        actor.public.is_some()
            || (phase == Phase::Control && actor.last_input.is_some_and(is_secret))
    }

    /// Runs a body's rules first as the other players' clients will, and then in earnest.
    #[cold]
    fn run_both_ways(&mut self, turn: Turn<'_>, witness: &mut dyn Witness) {
        let index = turn.index;
        let (mut dry, mut real) = (Trace::new(true), Trace::new(false));
        let [mut their_spawn_queue, mut spawn_queue] = [turn.phase as u32; 2].map(SpawnQueue::new);
        let mut theirs = self.actor(index).public_state().clone();
        let mut their_life = self.actor(index).life.clone();
        let pushes = self.world.body_at(index).state().pushes();
        self.run_rules(
            turn,
            Some((&mut theirs, &mut their_life)),
            (&dry, &mut their_spawn_queue),
            None,
        );
        let their_pushes = self.world.replace_pushes(index, pushes);
        self.run_rules(turn, None, (&real, &mut spawn_queue), Some(witness));

        let (kind, state) = (self.kind_at(index), &self.actor(index).state);
        let [theirs, ours] = [&theirs, state].map(|state| self.game.conceal(kind, state));
        let is_repeatable = their_pushes == self.world.body_at(index).state().pushes()
            && dry.has_pushed_as(&real)
            && (their_spawn_queue.digest == spawn_queue.digest
                && their_life == self.actor(index).life)
            && have_same_bytes::<_, MAX_STATE_LEN>(&theirs, &ours);
        if !is_repeatable {
            witness.depend_on_secret(index);
        }
        dry.read().for_each(|ids| witness.need(index, ids));
        self.report(turn, (&mut real, &spawn_queue), Some(witness));
    }

    /// Carries out what a body's rules have done to others, and tells the witness.
    fn report(
        &mut self,
        Turn { index, tick, .. }: Turn<'_>,
        (trace, spawn_queue): (&mut Trace, &SpawnQueue),
        witness: Watcher<'_, '_>,
    ) {
        let id = self.world.body_at(index).id();
        let (pushed, has_pushed_more) = trace.pushed();
        pushed.iter().for_each(|&target| self.actor_mut(target as usize).pushed_by = Some(id));
        let end = Some(tick + 1);
        spawn_queue.taken.iter().for_each(|&target| self.actor_mut(target as usize).life.end = end);
        let Some(witness) = witness else { return };
        pushed
            .iter()
            .chain(&spawn_queue.taken)
            .for_each(|&target| witness.need(target as usize, id..=id));
        if spawn_queue.has_collided {
            witness.depend_on_server(index);
        }
        for ids in trace.read() {
            if has_pushed_more {
                let is_pushed = |&other: &usize| self.world.body_at(other).state().is_pushed();
                let targets = self.world.indices_of(&ids).filter(is_pushed);
                targets.for_each(|target| witness.need(target, id..=id));
            }
            witness.need(index, ids);
        }
        trace.searched().inspect(|bounds| witness.search(index, bounds));
        if trace.has_sensed() {
            witness.sense(index);
        }
    }

    /// Defines a body anew if its rules have changed its state.
    #[inline]
    fn settle(&mut self, index: usize, witness: &mut Watcher<'_, '_>) {
        let actor = self.actor(index);
        // The others' clients have another shape for it, even if it is about to lose this one.
        let had_secret_shape = actor.has_secret_shape;
        if actor.state != actor.defined {
            let (id, claim) = (self.world.body_at(index).id(), actor.claim);
            if matches!(self.viewpoint, Viewpoint::Player(own) if own != Some(id)) {
                self.actor_mut(index).state = self.game.conceal(self.kind_at(index), &actor.state);
            }
            let outcome = self.redefine(index, |woken| {
                witness.iter_mut().for_each(|witness| witness.need(woken, id..=id));
            });
            if let Err(cause) = outcome {
                self.undone.note(id, cause);
            }
            if outcome.is_err() || self.actor(index).claim != claim {
                witness.iter_mut().for_each(|witness| witness.depend_on_server(index));
            }
        }
        if had_secret_shape || self.actor(index).has_secret_shape {
            witness.iter_mut().for_each(|witness| witness.depend_on_secret(index));
        }
    }
}
