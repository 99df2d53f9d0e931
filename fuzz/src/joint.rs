//! Joints of every sort, with settings from the whole of each range.

use std::f32::consts::PI;

use backspin::math::Pose;
use backspin::world::{Anchor, Joint};

use crate::draw::Draw;

/// Two frames, and what a joint between them must allow if it is to start at ease.
#[derive(Clone, Copy)]
pub struct Frames {
    pub own: Pose,
    pub other: Anchor,
    /// The length of a distance joint that is taut.
    pub apart: f32,
    /// A usual length in the scene.
    pub scale: f32,
}

impl Frames {
    /// A joint that does no work. Its limits allow a coordinate of zero, or of `apart`.
    pub fn passive(&self, draw: &mut Draw) -> Joint {
        self.with_range(draw).0
    }

    /// It may also have a motor and a spring, and now and then a setting that is refused.
    pub fn any(&self, draw: &mut Draw) -> Joint {
        let (mut joint, range) = self.with_range(draw);
        let effort = |draw: &mut Draw| draw.mostly(10.0, 1e-6, 1e15) * draw.pick(&[1.0, 1.0, 0.0]);
        if let Some([low, high]) = range {
            let within = |draw: &mut Draw| low + (high - low) * draw.fraction();
            if draw.one_in(3) {
                joint = joint.with_motor(draw.signed() * draw.mostly(2.0, 1e-3, 1e4), effort(draw));
            }
            if draw.one_in(3) {
                joint = joint.with_spring(within(draw), effort(draw), effort(draw));
            }
            if draw.one_in(6) {
                let [first, second] = [within(draw), within(draw)];
                joint = joint.with_limits(first.min(second), first.max(second));
            }
        }
        match draw.below(64) {
            60 => joint.with_limits(draw.hostile(), draw.hostile()),
            61 => joint.with_motor(draw.hostile(), draw.hostile()),
            62 => joint.with_spring(draw.hostile(), draw.hostile(), draw.hostile()),
            63 => joint.with_breaking(draw.hostile(), draw.hostile()),
            _ => joint,
        }
    }

    /// Also gives the range of its coordinate, if that can be driven.
    fn with_range(&self, draw: &mut Draw) -> (Joint, Option<[f32; 2]>) {
        let (Self { own, other, apart, scale }, axis) = (*self, draw.direction());
        let limited = |draw: &mut Draw, joint: Joint, most: f32| {
            if draw.one_in(2) {
                joint.with_limits(-most * draw.fraction(), most * draw.fraction())
            } else {
                joint
            }
        };
        let (joint, range) = match draw.below(6) {
            0 => (limited(draw, Joint::ball(own, other, axis), PI), None),
            1 => {
                let shoulder =
                    Joint::ball(own, other, axis).with_swing_limit(draw.decades(0.01, PI));
                (limited(draw, shoulder, PI), None)
            }
            2 => (Joint::weld(own, other), None),
            3 => (limited(draw, Joint::hinge(own, other, axis), PI), Some([-PI, PI])),
            4 => (limited(draw, Joint::slider(own, other, axis), scale), Some([-scale, scale])),
            _ => {
                let most = apart + scale * draw.fraction();
                (Joint::distance(own, other, apart * draw.fraction(), most), Some([0.0, most]))
            }
        };
        let mut strength = || draw.mostly(f32::INFINITY, 1e-3, 1e6);
        (joint.with_breaking(strength(), strength()).with_collision(draw.one_in(4)), range)
    }
}
