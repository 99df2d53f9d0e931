//! The rules by which the game's trailers declare a joint from their state.

use backspin::control::SkaterInput;
use backspin::game::{Control, React};
use backspin::math::{Pose, Vec3};
use backspin::world::{Anchor, BodyId, EventKind, Joint};
use serde::{Deserialize, Serialize};

use crate::draw::Draw;
use crate::game::Yard;

/// How many joints a trailer may be made with.
pub const SORTS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Hitch {
    #[default]
    None,
    /// The body may be missing, hidden, or the trailer itself.
    To(BodyId),
    Post,
}

impl Hitch {
    /// It never names the first body, which may be a phantom.
    pub fn draw(draw: &mut Draw) -> Self {
        match draw.below(8) {
            0 => Self::None,
            1 => Self::Post,
            2 => Self::To(BodyId(999)),
            _ => Self::To(BodyId(1 + draw.below(6) as u32)),
        }
    }

    /// A trailer's joint, whose motor, if it has one, runs at `speed`.
    pub fn joint(self, sort: u8, speed: f32) -> Option<Joint> {
        let own = Pose::at(Vec3::X * 0.8);
        let other = match self {
            Self::None => return None,
            Self::To(id) => Anchor::Body(id, Pose::at(Vec3::X * -0.8)),
            Self::Post => Anchor::Level(Pose::at(Vec3::new(-2.0, 2.0, -2.0)).into()),
        };
        Some(match sort {
            0 => Joint::distance(own, other, 0.0, 3.0),
            1 => Joint::ball(own, other, Vec3::X).with_swing_limit(1.0),
            2 => Joint::hinge(own, other, Vec3::Y).with_motor(speed, 20.0),
            3 => Joint::slider(own, other, Vec3::X)
                .with_limits(-1.0, 1.0)
                .with_spring(0.0, 30.0, 3.0),
            4 => Joint::weld(own, other).with_breaking(200.0, 200.0),
            _ => {
                Joint::distance(own, other, 2.0, 2.0).with_breaking(50.0, 50.0).with_collision(true)
            }
        })
    }

    /// A jump takes hold of a neighbour, and a jump with the brake on lets go.
    pub fn control(&mut self, cx: &Control<Yard>, input: SkaterInput) {
        if input.jump && input.brake {
            *self = Self::None;
        } else if let Some(neighbour) = cx.neighbours().next().filter(|_| input.jump) {
            *self = Self::To(neighbour.id());
        }
    }

    /// A joint to a body is given up when it breaks. One to the post stays, broken.
    pub fn react(&mut self, cx: &React<Yard>) {
        let has_broken = cx.events().any(|event| matches!(event.kind, EventKind::JointBroke(_)));
        if has_broken && *self != Self::Post {
            *self = Self::None;
        }
    }
}
