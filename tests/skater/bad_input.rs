//! Settings, bodies and views that a skater refuses.

use backspin::control::{SkaterController, SkaterState};
use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::world::BodyBuilder;

use crate::rink::*;

#[test]
fn bad_settings_are_named_and_change_nothing() {
    type Setter = fn(SkaterController, f32) -> SkaterController;
    let setters: [(&str, Setter); 16] = [
        ("radius", SkaterController::with_radius),
        ("height", SkaterController::with_height),
        ("mass", SkaterController::with_mass),
        ("top speed", SkaterController::with_top_speed),
        ("acceleration", SkaterController::with_acceleration),
        ("braking", SkaterController::with_braking),
        ("grip", SkaterController::with_grip),
        ("turn rate", SkaterController::with_turn_rate),
        ("drag", SkaterController::with_drag),
        ("air acceleration", SkaterController::with_air_acceleration),
        ("jump speed", SkaterController::with_jump_speed),
        ("jump grace", SkaterController::with_jump_grace),
        ("max slope", SkaterController::with_max_slope),
        ("step height", SkaterController::with_step_height),
        ("ground snap", SkaterController::with_ground_snap),
        ("wall bounce", SkaterController::with_wall_bounce),
    ];
    let mut rink = Rink::new(DEFAULTS, flat(), rolling(0.0, 5.0));
    let ball = rink.add(&BodyBuilder::new(), Motion::at(Vec3::splat(5.0)));
    let digest = rink.world.digest();
    let mut refusal = |controller: SkaterController, id, reach| {
        let mut view = rink.world.view(id, &rink.level, reach).unwrap();
        controller.drive(&mut view, &mut rink.state, PUSH).unwrap_err().name()
    };
    for (name, set) in setters {
        for value in [f32::NAN, f32::INFINITY, -1.0] {
            assert_eq!(refusal(set(DEFAULTS, value), SKATER, 1.0), name);
        }
    }
    assert_eq!(refusal(DEFAULTS.with_height(0.7), SKATER, 1.0), "height");
    assert_eq!(refusal(DEFAULTS, SKATER, 0.0), "reach");
    assert_eq!(refusal(DEFAULTS, ball, 1.0), "a skater's body");
    assert_eq!((rink.world.digest(), rink.state), (digest, SkaterState::default()));
}
