//! A ship's state: how it is flown, damaged and repaired.

use backspin::flight::{FlightController, FlightInput, ModuleSet, Ship};
use backspin::game::{Control, React};
use backspin::geometry::Layers;
use backspin::math::{Vec3, round};
use backspin::world::{Event, EventKind};

use super::blueprint::HULL;
use super::types::{Condition, Kind, Ships, State};
use super::{Blueprint, debris, layers};

/// A throttle is kept as a whole number of steps, with this many for full thrust.
const FULL_THROTTLE: f32 = i8::MAX as f32;

impl Condition {
    /// A damaged ship is made whole after this many ticks without a hit.
    pub const REPAIR_TICKS: u16 = 300;
    /// A wreck is made whole after this many, whatever hits it.
    pub const WRECK_TICKS: u16 = 180;

    /// Which of the [`Blueprint`]'s modules the ship has.
    pub const fn attached(&self) -> ModuleSet {
        self.attached
    }

    /// How much more its hull can take, from 1 down to 0.
    pub fn hull(&self, blueprint: &Blueprint) -> f32 {
        let strength = blueprint.hull_strength();
        f32::from(strength.saturating_sub(self.hull_hits)) / f32::from(strength)
    }

    /// Whether it has lost its hull's strength or over half of its modules. A wreck cannot fly or fire.
    pub const fn is_wrecked(&self) -> bool {
        self.is_wrecked
    }

    /// How long it is until the ship is whole again. It is zero for one that is.
    pub const fn ticks_to_repair(&self) -> u16 {
        self.ticks_to_repair
    }

    /// Each engine's module, and its throttle in the last tick from -1 to 1, for drawing flames.
    pub fn throttles(&self, blueprint: &Blueprint) -> impl Iterator<Item = (usize, f32)> {
        let throttles = self.throttles.iter().map(|&steps| f32::from(steps) / FULL_THROTTLE);
        ModuleSet::engines(blueprint.modules()).iter().zip(throttles)
    }

    pub(super) const fn layers(&self) -> Layers {
        if self.is_wrecked { layers::SCRAP } else { layers::SHIP }
    }

    pub(super) fn fly(&mut self, cx: &mut Control<Ships>, design: &Blueprint, input: FlightInput) {
        self.throttles.clear();
        // The modules of a body that exists always make a ship, and every input can be flown.
        if !self.is_wrecked
            && let Ok(ship) = Ship::assemble(design.modules(), self.attached)
            && let Ok(burn) =
                FlightController::new().drive(&mut cx.body_mut(), &ship, input, Vec3::ZERO)
        {
            self.throttles
                .extend(burn.engine_throttles().map(|it| round(it * FULL_THROTTLE) as i8));
        }
    }

    pub(super) fn repair(&mut self) {
        match self.ticks_to_repair {
            0 => {}
            1 => *self = Self::default(),
            _ => self.ticks_to_repair -= 1,
        }
    }

    /// Answers this step's hits. The hull stays and is weakened, and any other module is broken off.
    pub(super) fn take_hits(&mut self, cx: &mut React<Ships>, kind: &Kind, blueprint: &Blueprint) {
        let struck = self.struck_modules(cx);
        if struck.is_empty() || self.is_wrecked {
            return;
        }
        let modules = blueprint.modules();
        for module in struck.iter() {
            if module == HULL {
                self.hull_hits = self.hull_hits.saturating_add(1);
            } else if self.attached.contains(module) {
                self.attached = debris::break_off(cx, (kind, modules), self.attached, module);
            }
        }
        self.is_wrecked = self.hull_hits >= blueprint.hull_strength()
            || 2 * self.attached.select(modules).count() < modules.len();
        self.ticks_to_repair = if self.is_wrecked { Self::WRECK_TICKS } else { Self::REPAIR_TICKS };
    }

    /// A hit names a part of the body as it was in the step, so all are read before any is lost.
    fn struck_modules(&self, cx: &React<Ships>) -> ModuleSet {
        let struck = |event: Event| {
            let EventKind::Hit { part, speed, .. } = event.kind else { return None };
            let does_damage = match event.other.and_then(|id| cx.neighbour_state(id)) {
                Some(State::Shot) => true,
                Some(State::Debris(_)) => false,
                Some(State::Ship(_)) | None => speed >= Ships::HARD_HIT,
            };
            self.attached.module_of_part(part as usize).filter(|_| does_damage)
        };
        cx.events().filter_map(struck).fold(ModuleSet::NONE, ModuleSet::with)
    }
}
