//! Walkers with any settings, states and inputs.

use backspin::control::{WalkerController, WalkerInput, WalkerState};

use crate::draw::Draw;

/// One whose size suits a scene of this `scale`. Every setting is in range.
pub fn controller(draw: &mut Draw, scale: f32) -> WalkerController {
    if !draw.one_in(2) {
        return WalkerController::new();
    }
    let radius = (scale * draw.mostly(0.35, 0.01, 10.0)).clamp(0.05, 10.0);
    let height = (2.0 * radius * draw.decades(1.0, 20.0)).min(100.0);
    let mut up_to = |usual, most: f32| (draw.mostly(usual, 1e-3, 2.0 * most) - 1e-3).min(most);
    WalkerController::new()
        .with_radius(radius)
        .with_height(height)
        .with_crouch_height(up_to(0.6 * height, 100.0))
        .with_top_speed(up_to(5.0, 1e3))
        .with_crouch_speed(up_to(2.0, 1e3))
        .with_acceleration(up_to(25.0, 1e4))
        .with_braking(up_to(40.0, 1e4))
        .with_air_acceleration(up_to(6.0, 1e4))
        .with_turn_rate(up_to(20.0, 50.0))
        .with_jump_speed(up_to(5.0, 1e3))
        .with_jump_grace(up_to(0.1, 1.0))
        .with_max_slope(up_to(0.8, 1.5))
        .with_step_height(up_to(0.3, 10.0))
        .with_ground_snap(up_to(0.35, 10.0))
        .with_mass(draw.mostly(75.0, 1e-4, 1e9))
}

pub fn input(draw: &mut Draw) -> WalkerInput {
    let (stick, facing) = draw.any();
    WalkerInput { stick, facing, jump: draw.one_in(4), crouch: draw.one_in(4) }
}

/// Every value is valid, so it may be any that can be decoded.
pub fn state(draw: &mut Draw) -> WalkerState {
    // Flags decode only from zero and one.
    let bytes = draw.list(41, |draw| if draw.one_in(3) { draw.any() } else { draw.below(2) as u8 });
    postcard::from_bytes(&bytes).unwrap_or_default()
}
