//! The path between snapshots that come ten times a second.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Quat, Vec3, max};
use backspin::net::{Interpolator, TickTime};

/// The greatest errors in position and velocity over 0.4 s. `truth` gives the motion that is sent at each time, and
/// the velocity of the origin. Velocities are not judged within 3 ms of an `impact`.
fn errors(truth: impl Fn(f32) -> (Motion, Vec3), impact: f32) -> (f32, f32) {
    let mut body = Interpolator::<8>::new(60).unwrap();
    for tick in (0..=36).step_by(6) {
        body.push(Tick(tick), truth(tick as f32 / 60.0).0, 0).unwrap();
    }
    (60..300).map(|step| step as f32 / 600.0).fold((0.0, 0.0), |(position, velocity), seconds| {
        let (time, (motion, actual)) =
            (TickTime::from(Tick(0)).shifted(seconds * 60.0), truth(seconds));
        let slip = if (seconds - impact).abs() > 3e-3 {
            body.velocity(time).unwrap().distance(actual)
        } else {
            0.0
        };
        (
            max(body.pose(time).unwrap().position.distance(motion.position), position),
            max(slip, velocity),
        )
    })
}

#[test]
fn a_pawn_that_lands_or_bounces_at_any_moment_between_snapshots_is_drawn_within_2_cm() {
    for (phase, rebound) in (0..40).map(|it| (it as f32 / 400.0, [0.0, 12.0][it % 2])) {
        let impact = 0.2 + phase;
        let pawn = |seconds: f32| {
            let since = seconds - impact;
            let speed = if since < 0.0 { -20.0 } else { rebound };
            let gravity = if speed == 0.0 { 0.0 } else { 9.81 };
            let velocity = Vec3::new(3.0, speed - gravity * since, 0.0);
            let place = Vec3::new(3.0 * since, (speed - 0.5 * gravity * since) * since, 0.0);
            (Motion::at(place).with_velocity(velocity), velocity)
        };
        let (position, velocity) = errors(pawn, impact);
        assert!(position < 0.02 && velocity < 1.0, "{phase}: {position} m, {velocity} m/s");
    }
}

#[test]
fn a_ship_that_turns_about_a_distant_centre_of_mass_keeps_to_its_arc_whichever_velocity_is_sent() {
    for (spin, thrust, is_origins) in
        [(1.0, 0.0, false), (1.0, 10.0, false), (3.0, 80.0, false), (1.0, 10.0, true)]
    {
        let ship = |seconds: f32| {
            let (rotation, spin) =
                (Quat::from_scaled_axis(Vec3::Y * spin * seconds), Vec3::Y * spin);
            let (arm, velocity) = (rotation * Vec3::X * -20.0, Vec3::Z * (50.0 + thrust * seconds));
            let centre = Vec3::Z * (50.0 + 0.5 * thrust * seconds) * seconds;
            let of_origin = velocity + spin.cross(arm);
            let motion = Motion::at(centre + arm).with_rotation(rotation).with_spin(spin);
            (motion.with_velocity(if is_origins { of_origin } else { velocity }), of_origin)
        };
        let (position, velocity) = errors(ship, -1.0);
        assert!(position < 0.02 && velocity < 0.5, "{spin} {thrust}: {position} m, {velocity} m/s");
    }
}
