//! Compares the prediction with a newly confirmed tick, and starts it again from there.

use super::confirmed::Confirmed;
use super::members::MemberState;
use super::prediction::Prediction;
use crate::game::{Game, Population, Simulation};
use crate::math::max;
use crate::world::World;

impl<'a, G: Game> Prediction<'a, G> {
    /// Whether it has all the bodies of the `confirmed` world, and has predicted the move that led there.
    /// If so, it is fit to be drawn while it is being corrected.
    pub(super) fn has_foreseen(&self, confirmed: &World<'_>) -> bool {
        let passed = self.start.map_or(0, |start| confirmed.tick().since(start) as usize);
        (1..self.moves.len()).contains(&passed)
            && confirmed.bodies().all(|body| self.members.place_of(body.id()).is_ok())
    }

    /// Starts from the confirmed world as it now is, and marks the bodies whose pending moves no longer
    /// stand. If the move that led there was predicted, it returns how that compares: with how far a wrong
    /// body was out of place, in metres, or with `None`.
    pub(super) fn rebase(&mut self, confirmed: &mut Confirmed<'a, G>) -> Option<Option<f32>> {
        let (tick, simulation) = (confirmed.tick(), &mut confirmed.simulation);
        let passed = self.start.replace(tick).map(|start| tick.since(start) as usize);
        let was_predicted = passed.is_some_and(|passed| (1..=self.moves.len()).contains(&passed));
        if was_predicted {
            self.moves.approve(tick - 1);
        } else if passed != Some(0) {
            self.moves.clear();
        }
        for place in (0..self.members.len()).rev() {
            let member = &self.members[place];
            let is_yet_to_come =
                was_predicted && member.born.is_some_and(|born| !tick.is_after(born));
            if !is_yet_to_come && simulation.world.index_of(member.id).is_none() {
                self.remove(member.id, &mut simulation.kinds);
            }
        }
        let comparison = was_predicted.then(|| self.compare(simulation));
        if self.add_new_bodies(simulation).is_none() {
            // Bodies that were predicted to grow or to be spawned have taken the room.
            self.population.clear(&mut simulation.kinds);
            self.members.clear();
            self.add_new_bodies(simulation);
        }

        // The server may only now have announced a body that has already ended here.
        self.has_new_cast |= self.members.len() > self.population.world.len();

        let has_new_shared = core::mem::take(&mut confirmed.has_new_shared);
        let old = core::mem::replace(&mut self.settings, confirmed.settings);
        let is_same_match =
            (old.own, old.part_limit) == (self.settings.own, self.settings.part_limit);
        if has_new_shared || !is_same_match || !was_predicted || self.moves.is_empty() {
            self.members.set_all(MemberState::Mispredicted);
            for population in [&mut self.population, &mut self.replay] {
                population.shared.clone_from(&simulation.shared);
                population.parts.limit =
                    self.settings.part_limit.map_or(usize::MAX, |it| it as usize);
            }
        }
        comparison
    }

    fn compare(&mut self, confirmed: &Population<'a, G>) -> Option<f32> {
        let (tick, mut error) = (confirmed.world.tick(), None);
        let (&mut origin, marks) = self.marks.of(tick - 1);
        for member in self.members.iter_mut() {
            member.needs.forget_before(tick);
            let Some(index) = confirmed.world.index_of(member.id) else { continue };
            let (truth, mark) = (confirmed.world.body_at(index), &marks[member.slot]);
            if !mark.has_fingerprint(confirmed.fingerprint(index, &confirmed.actor(index).state).0)
            {
                member.status = MemberState::Mispredicted;
                // Only the server teleports, and it does so on purpose.
                let ours = self.population.world.body(member.id).ok().filter(|_| mark.is_present());
                let is_error = ours.is_some_and(|ours| ours.teleports() == truth.teleports());
                let distance =
                    if is_error { mark.position(origin).distance(truth.position()) } else { 0.0 };
                error = Some(max(distance, error.unwrap_or(0.0)));
            }
        }
        error
    }

    fn add_new_bodies(&mut self, simulation: &mut Simulation<'a, G>) -> Option<()> {
        let Simulation { population: confirmed, kinds, .. } = simulation;
        for (index, body) in confirmed.world.bodies().enumerate() {
            if let Err(place) = self.members.place_of(body.id()) {
                (self.members.len() < self.members.capacity()).then_some(())?;
                self.population.copy_from(confirmed, index, kinds).ok()?;
                self.marks.clear(self.members.insert(place, body.id()).slot);
                self.has_new_cast = true;
            }
        }
        Some(())
    }
}
