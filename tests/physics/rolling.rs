//! Friction on one resting contact.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;

use crate::scene::*;

const FELT: Material = Material::new(0.0, 0.5);

#[test]
fn sliding_ball_rolls_at_five_sevenths_of_its_speed() {
    let floor = Level::floor(FELT).unwrap();
    for (radius, speed) in
        [0.1, 0.5].into_iter().flat_map(|r| [2.0, 7.0, 19.0, 40.0].map(|s| (r, s)))
    {
        let mut world =
            lone(&ball(radius, FELT), Motion::at(Vec3::Y * radius).with_velocity(Vec3::X * speed));
        let slip = |motion: Motion| motion.velocity.x + motion.spin.z * radius;
        while slip(motion(&world, 0)) > 1e-4 && world.tick().0 < 1000 {
            world.step(&floor);
        }
        assert_near(world.tick().0 as f32 * DT, 2.0 * speed / (7.0 * 0.5 * G), 2.0 * DT);
        run(&mut world, &floor, 300);
        assert_near(motion(&world, 0).velocity.x, speed * 5.0 / 7.0, 1e-3 * speed * 5.0 / 7.0);
    }
}

#[test]
fn a_ball_set_down_with_backspin_leaves_at_two_sevenths_of_its_rim_speed() {
    for (radius, spin) in [(0.5, 3.0), (0.5, 60.0), (0.1, 500.0)] {
        let mut world =
            lone(&ball(radius, FELT), Motion::at(Vec3::Y * radius).with_spin(Vec3::Z * spin));
        run(&mut world, &Level::floor(FELT).unwrap(), 300);
        let expected = 2.0 / 7.0 * spin * radius;
        assert_close(motion(&world, 0).velocity, Vec3::X * -expected, 1e-3 * expected);
    }
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_the_sliding_acceleration() {
    let (sine, cosine) = 20.0_f32.to_radians().sin_cos();
    let (normal, downhill) = (v(sine, cosine, 0.0), v(cosine, -sine, 0.0));
    let mut ramp = Mesh::default();
    for top in (-1..30).map(|step| downhill * (20.0 * step as f32)) {
        let bottom = top + downhill * 20.0;
        ramp.quad([top - Vec3::Z, top + Vec3::Z, bottom + Vec3::Z, bottom - Vec3::Z]);
    }
    for piece in [Piece::plane(Vec3::ZERO, normal), ramp.piece()] {
        let level = Level::new(&[piece.with_material(FELT)]).unwrap();
        let mut world = lone(&ball(0.5, FELT), Motion::at(normal * 0.5));
        let expected = 5.0 / 7.0 * G * sine;
        for _ in 0..20 {
            let before = motion(&world, 0).velocity;
            run(&mut world, &level, 60);
            assert_close(
                motion(&world, 0).velocity - before,
                downhill * expected,
                0.005 * expected,
            );
        }
    }
}

#[test]
fn a_ball_that_rocks_in_a_v_comes_to_rest_at_the_bottom() {
    for (degrees, restitution) in (8..=22).flat_map(|it| [(it, 0.0), (it, 0.3)]) {
        let (sine, cosine) = (degrees as f32).to_radians().sin_cos();
        let material = Material::new(restitution, 0.5);
        let sides = [1.0, -1.0].map(|side| {
            Piece::plane(Vec3::ZERO, v(side * sine, cosine, 0.0)).with_material(material)
        });
        let mut world =
            lone(&ball(0.5, material), Motion::at(v(0.3, (0.5 + 0.3 * sine) / cosine, 0.0)));
        run(&mut world, &Level::new(&sides).unwrap(), 6000);
        assert!(world.bodies().all(|it| it.is_asleep()), "{degrees} degrees, {restitution}");
        assert_close(motion(&world, 0).position, Vec3::Y * (0.5 / cosine), 2e-3);
    }
}

#[test]
fn a_ball_in_a_groove_rolls_about_the_line_through_both_contacts() {
    // With sides at 45 degrees the rolling radius is r / sqrt 2, so a = g sin / (1 + 0.4 * 2).
    let sides =
        [1.0, -1.0].map(|side| Piece::plane(Vec3::ZERO, v(0.0, 1.0, side)).with_material(FELT));
    let config = backspin::world::WorldConfig::new().with_gravity(v(1.0, -G, 0.0));
    let mut world = world_of(config, &ball(0.5, FELT), &[Motion::at(Vec3::Y * 0.5_f32.sqrt())]);
    run(&mut world, &Level::new(&sides).unwrap(), 300);
    assert_near(motion(&world, 0).velocity.x, 5.0 / 1.8, 0.01);
}
