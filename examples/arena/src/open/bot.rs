//! A bot that travels from one meeting place to the next.

use backspin::control::BallInput;
use backspin::math::{Rng, Vec3};

use super::TOP_SPEED;
use super::land::{PITCH, nearest_meeting_place};
use crate::hold::Hold;
use crate::{Bot, View};

/// It holds its stick from this many ticks to twice as many, which lets clients guess it.
const REACTION_TICKS: u32 = 12;
/// It has come to a meeting place when it is this many metres from it.
const ARRIVAL: f32 = 8.0;
/// One that is slower than this, in m/s, may be against a pillar, and tries a way to one side.
const STALL_SPEED: f32 = 1.0;

/// Rolls flat out to the nearest meeting place, through whoever is there, and on to a neighbouring one.
#[derive(Clone, Debug)]
pub struct Traveller {
    rng: Rng,
    goal: Option<Vec3>,
    held: Hold<BallInput>,
}

impl Bot for Traveller {
    type Input = BallInput;

    fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), goal: None, held: Hold::default() }
    }

    fn play(&mut self, view: &View) -> BallInput {
        if self.held.is_over() {
            self.held =
                Hold::new(self.decide(view), REACTION_TICKS + self.rng.below(REACTION_TICKS));
        }
        self.held.tick()
    }
}

impl Traveller {
    fn decide(&mut self, view: &View) -> BallInput {
        let [here, velocity] = [view.place(), view.me.velocity()].map(|it| Vec3 { y: 0.0, ..it });
        let goal = self.goal.get_or_insert_with(|| nearest_meeting_place(here));
        while here.distance(*goal) < ARRIVAL {
            *goal = nearest_meeting_place(*goal + self.rng.direction() * PITCH);
        }
        let mut heading = (*goal - here).normalize_or(Vec3::X);
        if velocity.length() < STALL_SPEED {
            heading += heading.cross(Vec3::Y) * self.rng.range(-1.0, 1.0);
        }
        // Leaning against its drift keeps it from circling the goal.
        let way = (heading * TOP_SPEED - velocity.reject_from(heading.normalize_or(Vec3::X)))
            .normalize_or(Vec3::X);
        BallInput::tilted(way.x, way.z)
    }
}
