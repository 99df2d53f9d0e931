//! A C game as a `Game`: each rule calls the host's callback.

use backspin::game::{Control, Game, Quota, React, Sight, hold_input};
use backspin::math::Vec3;
use backspin::world::BodyBuilder;

use super::game::{BS_USUAL_PRIORITY, BsGame, BsRedactFn, BsSight, Input, Kind, Shared, State};
use super::quota::BsQuota;
use super::view::View;
use crate::boundary::*;
use crate::parts::interest::{BS_RULING_SHOW, BS_RULING_USUAL};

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
