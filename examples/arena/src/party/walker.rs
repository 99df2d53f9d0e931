//! What a walker does with its hands: grabbing, throwing and shoving.

use backspin::control::WalkerInput;
use backspin::game::{Control, React};
use backspin::math::{Vec3, lerp};
use backspin::world::{Body, BodyBuilder, BodyId, EventKind, Filter};

use super::grip::Grip;
use super::thing::{Thing, Walker};
use super::types::{CROUCH_HEIGHT, HEIGHT, Input, Party};

/// The hands reach a body whose middle is within this many metres of the walker's.
const ARM: f32 = 1.5;
/// It must also be ahead: this is the cosine of the widest level angle.
const AHEAD: f32 = 0.5;
/// What a throw and a shove add to a body's velocity, in m/s in the walker's frame. A shove lifts a walker off its
/// feet, which would otherwise stop it at once.
const THROW: Vec3 = Vec3::new(0.0, 1.0, 8.0);
const SHOVE: Vec3 = Vec3::new(0.0, 3.0, 4.0);
/// From one shove to the next.
const SHOVE_TICKS: u8 = 45;

impl Walker {
    /// The barrel or rock that it holds.
    pub fn load(&self) -> Option<BodyId> {
        self.grip.map(|grip| grip.load)
    }

    /// How much of the wait after a shove is left, from 1 down to 0.
    pub fn shove_wait(&self) -> f32 {
        f32::from(self.ticks_to_shove) / f32::from(SHOVE_TICKS)
    }

    /// From its soles to its crown, in metres.
    pub fn height(&self) -> f32 {
        lerp(HEIGHT, CROUCH_HEIGHT, self.legs.crouch())
    }

    pub(super) fn body(&self, out: &mut BodyBuilder) {
        Party::CONTROLLER.body(&self.legs, out);
        if let Some(grip) = &self.grip {
            out.joint(grip.joint(self.height() / 2.0));
        }
    }

    pub(super) fn control(&mut self, cx: &mut Control<Party>, input: Input) {
        let is_pressed = input.grab && !self.was_grabbing;
        self.was_grabbing = input.grab;
        self.grip = match self.grip.filter(|grip| can_keep(cx, grip.load)) {
            Some(grip) if is_pressed => {
                launch(cx, grip.load, THROW);
                None
            }
            Some(grip) => Some(grip.lifted()),
            None if is_pressed => grab(cx),
            None => None,
        };

        // A turn with a load at arm's length would whip that round, and tear it away.
        let planted = WalkerInput { stick: [0; 2], facing: [0; 3], ..input.walk };
        let walk =
            if self.grip.is_some_and(|grip| grip.is_lifting()) { planted } else { input.walk };
        let driven = Party::CONTROLLER.drive(cx, &mut self.legs, walk);
        driven.expect("only a controller's settings can be invalid, and these are constant");

        self.ticks_to_shove = self.ticks_to_shove.saturating_sub(1);
        if input.shove && self.ticks_to_shove == 0 && self.grip.is_none() {
            self.ticks_to_shove = SHOVE_TICKS;
            shove(cx);
        }
    }

    pub(super) fn react(&mut self, cx: &React<Party>) {
        if cx.events().any(|event| matches!(event.kind, EventKind::JointBroke(_))) {
            self.grip = None;
        }
    }
}

/// Whether `other` is ahead of `walker`, and within the length of its arms.
pub(super) fn is_at_hand(walker: &Body, other: &Body) -> bool {
    let offset = walker.pose().to_local(other.position());
    offset.length() <= ARM && Vec3 { y: 0.0, ..offset }.normalize_or(Vec3::ZERO).z >= AHEAD
}

/// Whether a neighbour is at hand, with no wall between.
fn can_touch(cx: &Control<Party>, other: &Body) -> bool {
    let me = cx.body();
    let is_walled = || {
        let first = cx.cast_ray(me.position(), other.position(), Filter::solid_to(me));
        first.is_ok_and(|hit| hit.is_some_and(|hit| hit.body().is_none()))
    };
    is_at_hand(me, other) && !is_walled()
}

/// The neighbour with the lowest id of those that hold `load`.
fn holder(cx: &Control<Party>, load: BodyId) -> Option<BodyId> {
    let holds = |&id: &BodyId| cx.neighbour_state(id).is_some_and(|it| it.load() == Some(load));
    cx.neighbours().map(Body::id).find(holds)
}

/// Of two who have grabbed a load in the same tick, the one with the lower id keeps it.
fn can_keep(cx: &Control<Party>, load: BodyId) -> bool {
    cx.neighbour(load).is_some() && holder(cx, load).is_none_or(|rival| cx.body().id() < rival)
}

fn grab(cx: &Control<Party>) -> Option<Grip> {
    let is_free =
        |id| cx.neighbour_kind(id).is_some_and(|it| it.is_load()) && holder(cx, id).is_none();
    let distance = |body: &Body| body.position().distance(cx.body().position());
    let loads = cx.neighbours().filter(|body| is_free(body.id()) && can_touch(cx, body));
    Grip::new(cx.body(), loads.min_by(|a, b| distance(a).total_cmp(&distance(b)))?)
}

fn shove(cx: &mut Control<Party>) {
    cx.for_each_neighbour(|cx, id, _| {
        let is_loose = cx.neighbour_kind(id).is_some_and(|&it| it == Thing::Walker || it.is_load());
        if is_loose && cx.neighbour(id).is_some_and(|body| can_touch(cx, body)) {
            launch(cx, id, SHOVE);
        }
    });
}

/// Adds a `velocity`, in the walker's frame, to a neighbour's.
fn launch(cx: &mut Control<Party>, id: BodyId, velocity: Vec3) {
    if let Some(body) = cx.neighbour(id) {
        let impulse = cx.body().pose().rotation * velocity * body.mass_properties().mass();
        cx.push(id, impulse).expect("a neighbour is in reach, and its mass is finite");
    }
}
