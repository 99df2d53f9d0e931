//! One AI for every game, by context steering.

use backspin::InvalidValue;
use backspin::control::SteeringState;
use backspin::math::{Rng, Vec3};
use backspin::world::{Body, BodyId};

use crate::hold::Hold;
use crate::{Bot, Sample, View};

/// It holds its controls from this many ticks to twice as many, which lets clients guess them.
const REACTION_TICKS: u32 = 6;
/// One that is slower than this, in m/s, at several decisions in a row is stuck or in a scrum.
const STALL_SPEED: f32 = 1.5;
const STALLED_DECISIONS: u32 = 8;
/// An outing lasts from this many decisions to twice as many.
const OUTING_DECISIONS: u32 = 10;
/// The chance at each decision that a bot goes on an outing for its own sake.
const OUTING_CHANCE: f32 = 0.08;
/// How far from home an outing leads along each axis, in metres.
const OUTING_RANGE: Vec3 = Vec3::new(20.0, 5.0, 16.0);

/// Rams the nearest prey, and keeps clear of walls and ledges. When it stalls it goes on an outing,
/// which gives the next charge a run-up.
#[derive(Clone, Debug)]
pub struct Hunter<G: Sample> {
    rng: Rng,
    steering: SteeringState,
    held: Hold<G::Input>,
    stalled_decisions: u32,
    outing_decisions: u32,
    /// Where the outing leads, from home.
    destination: Vec3,
}

/// As a bot it rams whatever can be pushed, and tours the level between charges.
impl<G: Sample> Bot for Hunter<G> {
    type Input = G::Input;

    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            steering: SteeringState::default(),
            held: Hold::default(),
            stalled_decisions: 0,
            outing_decisions: 0,
            destination: Vec3::ZERO,
        }
    }

    fn play(&mut self, view: &View) -> G::Input {
        self.act(view, OUTING_CHANCE, |body| !body.is_mover(), |_| false)
    }
}

impl<G: Sample> Hunter<G> {
    /// The next tick's input for an enemy of `players`, which keeps clear of all other bodies.
    pub fn hunt(&mut self, view: &View, players: &[BodyId]) -> G::Input {
        let is_player = |body: &Body| players.contains(&body.id());
        self.act(view, 0.0, is_player, |body| !is_player(body))
    }

    /// The next tick's input for a bot that is after the nearest of its prey.
    pub(crate) fn chase(&mut self, view: &View, is_prey: impl Fn(&Body) -> bool) -> G::Input {
        self.act(view, 0.0, is_prey, |_| false)
    }

    fn act(
        &mut self,
        view: &View,
        outing_chance: f32,
        is_prey: impl Fn(&Body) -> bool,
        is_shunned: impl Fn(&Body) -> bool,
    ) -> G::Input {
        if self.held.is_over() {
            let others = view.world.bodies().filter(|body| body.id() != view.me.id());
            let distance = |body: &Body| body.position().distance(view.me.position());
            let prey = others.clone().filter(|body| is_prey(body));
            let nearest = prey.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            self.plan(view, if nearest.is_some() { outing_chance } else { 1.0 });
            // Only a body that is leaving the world has values that steering refuses.
            let input = self.steer(view, nearest, others.filter(|body| is_shunned(body)));
            self.held = Hold::new(
                input.unwrap_or_default(),
                REACTION_TICKS + self.rng.below(REACTION_TICKS),
            );
        }
        self.held.tick()
    }

    /// Starts and ends outings.
    fn plan(&mut self, view: &View, outing_chance: f32) {
        let is_slow = view.me.velocity().length() < STALL_SPEED;
        self.stalled_decisions = if is_slow { self.stalled_decisions + 1 } else { 0 };
        self.outing_decisions = self.outing_decisions.saturating_sub(1);
        if self.stalled_decisions >= STALLED_DECISIONS
            || (self.outing_decisions == 0 && self.rng.chance(outing_chance))
        {
            self.stalled_decisions = 0;
            self.outing_decisions = OUTING_DECISIONS + self.rng.below(OUTING_DECISIONS);
            let place = [(); 3].map(|()| self.rng.range(-1.0, 1.0));
            self.destination = Vec3::from(place) * OUTING_RANGE;
        }
    }

    fn steer<'b>(
        &mut self,
        view: &View,
        prey: Option<&Body>,
        shunned: impl Iterator<Item = &'b Body>,
    ) -> Result<G::Input, InvalidValue> {
        let mut map = G::steering(view.me).map(G::steering_point(view.me), view.me.velocity())?;
        match prey.filter(|_| self.outing_decisions == 0) {
            Some(prey) => map.pursue(prey.position(), prey.velocity(), 1.0)?,
            None => map.seek(view.origin + (view.home + self.destination), 1.0)?,
        };
        map.avoid_obstacles(view.level).avoid_ledges(view.level).avoid_bodies(shunned);
        Ok(G::follow(&map.choose(&mut self.steering), view.me))
    }
}
