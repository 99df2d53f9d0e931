//! What a stick asks for. Forces are in the ship's frame.

use core::f32::consts::FRAC_1_SQRT_2;

use super::hover::Hover;
use crate::InvalidValue;
use crate::flight::allocator::{Demand, Layout, Plan, Start, wrench};
use crate::math::{Vec3, clamp, min};

/// A stick this near to one of the 26 directions of a keypad, or to full length, is taken as exactly
/// there. At the edge of what a ship can do, a tremor of 1e-4 would swing whole engines.
const DETENT: f32 = 1e-3;
/// A ship pushes exactly along the stick if that gives this share of its greatest push askew. The
/// latter can only grow as engines are added, so no added engine costs more than the rest.
const STRAIGHT_SHARE: f32 = 0.77;
/// Under this share it pushes wholly askew. Between the two it blends, so that no throttle jumps.
const ASKEW_SHARE: f32 = 0.55;
/// The tangent of the angle from the stick to the edges of the eight-sided cone in which a push may
/// lie. Its faces are just over 45° out, so two keys still fire an engine that serves only one.
const SLANT: f32 = 1.1;
/// A push on the cone's edge counts for this much less, so that the straightest of equal pushes wins.
const SLANT_DISCOUNT: f64 = 0.02;
/// The costs of a newton along the stick that is given up, and of one that is outside the cone.
const SHORTFALL_COST: f64 = 1e4;
const STRAY_COST: f64 = 1e9;

/// The stick with a length of at most 1, and settled into any detent that it is near.
pub(super) fn steadied(stick: Vec3) -> Result<Vec3, InvalidValue> {
    stick.check_finite("stick")?;
    let stick = stick.clamp_length(1.0);
    let length = detent(stick.length());
    if length == 0.0 {
        return Ok(Vec3::ZERO);
    }
    let on_cube = (stick / stick.abs().max_element()).to_array().map(detent);
    Ok(Vec3::from(on_cube).normalize_or(Vec3::ZERO) * length)
}

/// Nearly the identity from -1 to 1, and continuous, but flat around -1, 0 and 1.
fn detent(value: f32) -> f32 {
    clamp((value.abs() - DETENT) / (1.0 - 2.0 * DETENT), 0.0, 1.0).copysign(value)
}

/// The force that a full stick along the unit vector `direction` adds to the hover's.
pub(super) fn full_push(layout: &Layout, direction: Vec3, hover: Option<&Hover>) -> Vec3 {
    let (straight, bound) = layout.reach_and_bound(direction, Hover::base(hover));
    if straight >= STRAIGHT_SHARE * bound {
        return direction * straight;
    }
    let askew = push_askew(layout, direction, hover);
    let most = askew.dot(direction);
    if straight >= STRAIGHT_SHARE * most {
        return direction * straight;
    }
    let slant = (STRAIGHT_SHARE - straight / most) / (STRAIGHT_SHARE - ASKEW_SHARE);
    (direction * straight).lerp(askew, min(slant, 1.0))
}

/// The force, added to the hover's with no torque, that goes furthest along `direction` within the cone.
pub(super) fn push_askew(layout: &Layout, direction: Vec3, hover: Option<&Hover>) -> Vec3 {
    let (wish, base) = (wrench::of_force(direction), Hover::base(hover));
    let bound = layout.upper_bound(&wish, base);
    if layout.is_negligible(&wish, bound) {
        return Vec3::ZERO;
    }
    // Under gravity the cone is flattened, so that a level stick does not climb or dive.
    let rise = hover.map_or(Vec3::ZERO, |hover| hover.up.reject_from(direction));
    let [a, b] = <[Vec3; 2]>::from(direction.perpendiculars()).map(|it| it - rise * it.dot(rise));
    let spokes = [a, b, (a + b) * FRAC_1_SQRT_2, (a - b) * FRAC_1_SQRT_2];
    let edges = spokes.into_iter().flat_map(|it| [it, -it]).map(|it| direction + it * SLANT);
    let mut demand = Demand::new(*base, STRAY_COST, STRAY_COST);
    for (ray, worth) in edges.map(|edge| (edge, 1.0 - SLANT_DISCOUNT)).chain([(direction, 1.0)]) {
        let ray = wrench::of_force(ray);
        demand.add_part(&wrench::scaled(&ray, bound), SHORTFALL_COST * worth / wrench::size(&ray));
    }
    demand.start = Start::At(wrench::scaled(&wish, SHORTFALL_COST * (1.0 - 2.0 * SLANT_DISCOUNT)));
    let mut plan = Plan::new();
    layout.solve(&demand, None, &mut plan);
    let push = wrench::force(&plan.wrench(layout)) - wrench::force(base);
    if layout.is_negligible(&wish, push.dot(direction).into()) { Vec3::ZERO } else { push }
}
