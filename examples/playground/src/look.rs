//! What a body looks like.

use backspin::flight::Engine;
use backspin::geometry::{Hull, Shape};
use backspin::math::{Pose, Position, Vec3};
use serde::Serialize;

/// Any convex solid.
#[derive(Serialize)]
pub(crate) enum Form {
    Hull {
        corners: Vec<Vec3>,
    },
    #[serde(untagged)]
    Shape(Shape),
}

impl Form {
    pub(super) fn of_hull(hull: &Hull) -> Self {
        Self::Hull { corners: hull.corners().collect() }
    }
}

/// What never changes about a body.
#[derive(Serialize)]
pub(crate) struct Look {
    pub(crate) model: Model,
    pub(crate) parts: Vec<Part>,
    pub(crate) ropes: Vec<Rope>,
    pub(crate) team: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Model {
    Ball,
    Skater,
    Walker,
    Ship,
    Shot,
    Debris,
    Crate,
    Mover,
    Barrel,
    Rock,
    Plank,
}

/// In the body's frame.
#[derive(Serialize)]
pub(crate) struct Part {
    pub(crate) shape: Form,
    pub(crate) pose: Pose,
    pub(crate) engine: Option<Engine>,
}

/// A distance joint that the body owns. Other joints are not drawn.
#[derive(Serialize)]
pub(crate) struct Rope {
    /// In the body's frame.
    pub(crate) from: Position,
    /// In the frame of the `partner`, or with none in the world.
    pub(crate) to: Position,
    pub(crate) partner: Option<u32>,
}
