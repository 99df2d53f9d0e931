//! A bot that rams other balls.

use backspin::control::BallInput;
use backspin::geometry::Layers;
use backspin::math::{Position, Rng, Vec3, min};
use backspin::world::Body;

use crate::hold::Hold;
use crate::{Bot, View};

/// Like a person, a bot holds its stick for a while: from this many ticks to twice as many.
const REACTION_TICKS: u32 = 8;
/// In m/s.
const CRUISING_SPEED: f32 = 7.0;
/// A bot that is slower than this, in m/s, at several decisions in a row is stuck or in a scrum.
const STALL_SPEED: f32 = 1.5;
const STALLED_DECISIONS: u32 = 4;
/// A detour lasts from this many decisions to twice as many.
const DETOUR_DECISIONS: u32 = 4;
/// The chance at each decision of a detour for its own sake, which gives the next charge a run-up.
const DETOUR_CHANCE: f32 = 0.04;
const JUMP_CHANCE: f32 = 0.02;
/// The furthest that a bot aims ahead of its prey, in seconds.
const MAX_LEAD: f32 = 0.5;
/// Prey behind a wall counts as this many times further off.
const HIDDEN_PENALTY: f32 = 3.0;
/// With no prey, a bot roams this many metres from home.
const ROAMING_RANGE: f32 = 20.0;
/// How far ahead a bot looks for a ledge, in seconds, and the drop that counts as one, in metres.
const LOOK_AHEAD: f32 = 0.8;
const LEDGE_DROP: f32 = 4.0;

/// Charges at the nearest ball, backs off for another run when it stalls, and shies from ledges.
#[derive(Clone, Debug)]
pub struct Chaser {
    rng: Rng,
    held: Hold<BallInput>,
    stalled_decisions: u32,
    detour_heading: Vec3,
    detour_decisions: u32,
}

impl Bot for Chaser {
    type Input = BallInput;

    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            held: Hold::default(),
            stalled_decisions: 0,
            detour_heading: Vec3::ZERO,
            detour_decisions: 0,
        }
    }

    fn play(&mut self, view: &View) -> BallInput {
        if self.held.is_over() {
            self.held =
                Hold::new(self.decide(view), REACTION_TICKS + self.rng.below(REACTION_TICKS));
        }
        self.held.tick()
    }
}

impl Chaser {
    fn decide(&mut self, view: &View) -> BallInput {
        let velocity = flat(view.me.velocity());
        let is_slow = velocity.length() < STALL_SPEED;
        if !is_slow && is_ledge_ahead(view, velocity * LOOK_AHEAD) {
            self.detour_decisions = 0;
            return BallInput { brake: true, ..BallInput::default() };
        }

        self.stalled_decisions = if is_slow { self.stalled_decisions + 1 } else { 0 };
        let is_stalled = self.stalled_decisions >= STALLED_DECISIONS;
        if is_stalled || self.rng.chance(DETOUR_CHANCE) {
            self.stalled_decisions = 0;
            self.detour_heading = flat(self.rng.direction());
            self.detour_decisions = DETOUR_DECISIONS + self.rng.below(DETOUR_DECISIONS);
        }

        let heading = if self.detour_decisions > 0 {
            self.detour_decisions -= 1;
            self.detour_heading
        } else {
            goal(view).map_or(self.detour_heading, |goal| flat(goal - view.me.position()))
        };
        let wanted = heading.normalize_or(Vec3::X) * CRUISING_SPEED;
        let jump = self.rng.chance(if is_stalled { 0.5 } else { JUMP_CHANCE });
        let push = (wanted - velocity).normalize_or(Vec3::ZERO);
        BallInput { jump, ..BallInput::tilted(push.x, push.z) }
    }
}

/// Where the best prey will soon be, or else home if that is far off.
fn goal(view: &View) -> Option<Position> {
    let from = view.me.position();
    let mut best: Option<(f32, &Body)> = None;
    for body in view.world.bodies().filter(|body| body.id() != view.me.id() && !body.is_mover()) {
        let distance = from.distance(body.position());
        if best.is_none_or(|(least, _)| distance < least) {
            let is_hidden = is_blocked(view, from, body.position());
            let cost = if is_hidden { distance * HIDDEN_PENALTY } else { distance };
            best = best.filter(|&(least, _)| least <= cost).or(Some((cost, body)));
        }
    }
    let Some((cost, prey)) = best else {
        let home = view.origin + view.home;
        return (from.distance(home) > ROAMING_RANGE).then_some(home);
    };
    Some(prey.position() + prey.velocity() * min(cost / CRUISING_SPEED, MAX_LEAD))
}

fn is_ledge_ahead(view: &View, travel: Vec3) -> bool {
    let from = view.me.position();
    let ahead = from + travel;
    // A long look ahead must allow for ground that merely slopes away.
    let below = ahead - Vec3::Y * (LEDGE_DROP + travel.length() / 2.0);
    !is_blocked(view, from, ahead) && !is_blocked(view, ahead, below)
}

fn is_blocked(view: &View, from: Position, to: Position) -> bool {
    matches!(view.level.cast_ray(from, to, Layers::ALL), Ok(Some(_)))
}

fn flat(vector: Vec3) -> Vec3 {
    vector.reject_from(Vec3::Y)
}
