//! A walker who goes from one errand to the next.

use backspin::geometry::Shape;
use backspin::math::Rng;
use backspin::world::{Body, BodyId, World};

use super::tour::Tour;
use super::types::{Input, Party};
use super::walker::is_at_hand;
use crate::hold::Hold;
use crate::{Bot, Hunter, View};

/// It holds its controls for this long, which lets clients guess them.
const REACTION_TICKS: u32 = 6;
/// It gives an errand up after this many decisions.
const BRAWL_DECISIONS: u32 = 30;
const ERRAND_DECISIONS: u32 = 100;
/// It carries a load for at least this many.
const CARRY_DECISIONS: u32 = 6;
/// On a tour it jumps and shoves, once it has been slower than this, in m/s, at so many decisions in a row.
const STALL_SPEED: f32 = 1.0;
const STALLED_DECISIONS: u32 = 4;
/// It throws at a rival who is within this many metres, and within the angle that has this cosine.
const THROW_RANGE: f32 = 7.0;
const AIM: f32 = 0.95;
/// The chance that it shoves a rival who is at hand. Otherwise it walks into them.
const SHOVE_CHANCE: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
enum Errand {
    Brawl,
    Fetch,
    Throw,
    Tour(Tour),
}

/// Shoves the nearest rival, fetches a load to throw at one, or tours the yard.
#[derive(Clone, Debug)]
pub struct Guest {
    rng: Rng,
    /// Finds the way to a rival or a load.
    hunter: Hunter<Party>,
    errand: Errand,
    /// Since the errand began.
    decisions: u32,
    stalled_decisions: u32,
    held: Hold<Input>,
}

impl Bot for Guest {
    type Input = Input;

    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        Self {
            hunter: Hunter::new(rng.next_u64()),
            errand: if rng.chance(0.5) { Errand::Brawl } else { Errand::Fetch },
            rng,
            decisions: 0,
            stalled_decisions: 0,
            held: Hold::default(),
        }
    }

    fn play(&mut self, view: &View) -> Input {
        let chase = match self.errand {
            Errand::Fetch => self.hunter.chase(view, |body| is_free_load(view.world, body)),
            Errand::Brawl | Errand::Throw => self.hunter.chase(view, is_walker),
            Errand::Tour(_) => Input::default(),
        };
        if self.held.is_over() {
            let input = self.decide(view, chase);
            if input.is_none() {
                self.errand = self.next_errand(view);
                self.decisions = 0;
            }
            let input = input.unwrap_or(chase);
            // A button must come up before it can be pressed again.
            self.held = Hold::new(
                Input { grab: input.grab && !self.held.choice.grab, ..input },
                REACTION_TICKS,
            );
        }
        self.held.tick()
    }
}

impl Guest {
    /// The controls for the errand, or none if that is over. `chase` leads to what it is after.
    fn decide(&mut self, view: &View, chase: Input) -> Option<Input> {
        let View { world, me, .. } = *view;
        let is_slow = me.velocity().length() < STALL_SPEED;
        self.stalled_decisions = if is_slow { self.stalled_decisions + 1 } else { 0 };
        self.decisions += 1;
        let (is_laden, is_late) = (load_of(world, me).is_some(), self.decisions > ERRAND_DECISIONS);
        let mut rivals = world.bodies().filter(|body| is_walker(body) && body.id() != me.id());
        match &mut self.errand {
            Errand::Brawl if !is_laden && self.decisions <= BRAWL_DECISIONS => {
                let shove = rivals.any(|it| is_at_hand(me, it)) && self.rng.chance(SHOVE_CHANCE);
                Some(Input { shove, ..chase })
            }
            Errand::Fetch if !is_laden && !is_late => {
                let grab = world.bodies().any(|it| is_at_hand(me, it) && is_free_load(world, it));
                Some(Input { grab, ..chase })
            }
            Errand::Throw if is_laden => {
                let is_aimed =
                    self.decisions >= CARRY_DECISIONS && rivals.any(|it| is_in_sights(me, it));
                Some(Input { grab: is_aimed || is_late, ..chase })
            }
            Errand::Tour(tour) if !is_late => {
                let mut input = tour.walk(view)?;
                input.shove = self.stalled_decisions >= STALLED_DECISIONS;
                input.walk.jump = input.shove && !self.held.choice.walk.jump;
                Some(input)
            }
            _ => None,
        }
    }

    fn next_errand(&mut self, view: &View) -> Errand {
        if load_of(view.world, view.me).is_some() {
            return Errand::Throw;
        }
        match self.rng.below(3) {
            0 => Errand::Fetch,
            1 => Tour::choose(view, &mut self.rng).map_or(Errand::Brawl, Errand::Tour),
            _ => Errand::Brawl,
        }
    }
}

// A bot sees bodies and not their kinds, so it tells them apart by their shapes.

fn is_walker(body: &Body) -> bool {
    matches!(body.shape(), Some(Shape::Capsule { .. }))
}

fn is_free_load(world: &World, body: &Body) -> bool {
    matches!(body.shape(), Some(Shape::Cylinder { .. }) | None)
        && !world.bodies().any(|it| is_walker(it) && load_of(world, it) == Some(body.id()))
}

fn load_of(world: &World, walker: &Body) -> Option<BodyId> {
    world.joints(walker.id()).ok()?.next()?.partner()
}

fn is_in_sights(me: &Body, rival: &Body) -> bool {
    let offset = me.pose().to_local(rival.position());
    offset.length() <= THROW_RANGE && offset.z >= AIM * offset.length()
}
