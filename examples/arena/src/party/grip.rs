//! A walker's hold on a load: a weld, whose frame on the walker rises to over its head.

use backspin::math::{Pose, Vec3, lerp};
use backspin::world::{Anchor, Body, BodyId, Joint};
use serde::{Deserialize, Serialize};

const LIFT_TICKS: u8 = 20;
/// How far above the crown a load's middle is carried, in metres. No load reaches further from its middle.
const CLEARANCE: f32 = 0.55;
/// A load that snags is torn away by this force, in N.
const STRENGTH: f32 = 15_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Grip {
    pub(super) load: BodyId,
    /// Where the load was when it was grabbed, in the walker's frame.
    grabbed: Pose,
    ticks_lifted: u8,
}

impl Grip {
    pub(super) fn new(walker: &Body, load: &Body) -> Option<Self> {
        let rotation = (walker.pose().rotation.inverse() * load.pose().rotation).try_normalize()?;
        let grabbed = Pose::new(walker.pose().to_local(load.position()), rotation);
        Some(Self { load: load.id(), grabbed, ticks_lifted: 0 })
    }

    pub(super) const fn is_lifting(&self) -> bool {
        self.ticks_lifted < LIFT_TICKS
    }

    /// The grip a tick later.
    pub(super) fn lifted(self) -> Self {
        Self { ticks_lifted: self.ticks_lifted.saturating_add(1).min(LIFT_TICKS), ..self }
    }

    /// The joint of a walker whose crown is this many metres above its middle.
    pub(super) fn joint(&self, crown: f32) -> Joint {
        let (from, time) =
            (self.grabbed.position, f32::from(self.ticks_lifted) / f32::from(LIFT_TICKS));
        // It rises before it comes in, and so goes round the walker's head.
        let (risen, out) = (time * (2.0 - time), 1.0 - time * time);
        let hands = Vec3 { y: lerp(from.y, crown + CLEARANCE, risen), ..from * out };
        let own = Pose::new(hands, self.grabbed.rotation);
        Joint::weld(own, Anchor::Body(self.load, Pose::IDENTITY))
            .with_breaking(STRENGTH, f32::INFINITY)
    }
}
