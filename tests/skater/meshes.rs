//! Skaters driven at random about meshes, watched by an independent library.

use std::path::Path;

use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::geometry::{Layers, Level, Piece, Shape};
use backspin::math::{Pose, Rng, Vec3};
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::TriMesh;

use crate::queries::wide;
use crate::rink::*;

/// Being stuck is tested this often, in ticks.
const ESCAPE_PERIOD: u32 = 300;

/// Where a skater has room to stand, on a random level triangle.
fn spawn(level: &Level<'_>, triangles: &[[Vec3; 3]], rng: &mut Rng) -> Motion {
    let capsule = Shape::Capsule { radius: RADIUS, half_height: 0.5 };
    loop {
        let [a, b, c] = triangles[rng.below(triangles.len() as u32) as usize];
        let at = (a + b + c) / 3.0 + Vec3::Y * (WAIST + 0.2);
        let is_level = (b - a).cross(c - a).normalize_or(Vec3::X).y > 0.95;
        let is_free = |to| level.sweep(&capsule, Pose::at(at), to, Layers::ALL).unwrap().is_none();
        let ways = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z];
        if is_level && ways.into_iter().all(|way| is_free(at + way)) {
            return Motion::at(at);
        }
    }
}

/// Whether some held direction, with or without hopping, takes it a metre from here in three seconds.
fn can_leave(rink: &mut Rink) -> bool {
    let mut saved = [0; 1024];
    let (len, state, here) = (rink.world.save(&mut saved).unwrap(), rink.state, rink.position());
    (0..32_u8).any(|attempt| {
        let (x, z) = (f32::from(attempt) * 7.0 / 16.0 * std::f32::consts::TAU).sin_cos();
        let has_left = (0..180).any(|tick| {
            let jump = attempt >= 16 && tick % 20 == 0;
            rink.tick(SkaterInput { jump, ..SkaterInput::tilted(x, z) });
            (rink.position() - here).reject_from(Vec3::Y).length() > 1.0
        });
        rink.world.restore(&saved[..len]).unwrap();
        rink.state = state;
        has_left
    })
}

fn endure(vertices: &[Vec3], indices: &[[u32; 3]], skaters: u64, seconds: u32) {
    let triangles: Vec<_> =
        indices.iter().map(|corners| corners.map(|i| vertices[i as usize])).collect();
    let witness =
        TriMesh::new(vertices.iter().copied().map(wide).collect(), indices.to_vec()).unwrap();
    let crosses = |from, to| {
        from != to
            && witness.intersects_local_ray(&Ray::new(wide(from), wide(to) - wide(from)), 1.0)
    };
    let mut rink = Rink::new(
        DEFAULTS,
        Level::new(&[Piece::mesh(vertices, indices)]).unwrap(),
        Motion::default(),
    );
    let bottom = rink.level.bounds().unwrap().min.y - 3.0;

    let (mut travelled, mut jams, mut top_speed) = (0.0, 0, 0.0_f32);
    for seed in 0..skaters {
        let (mut rng, mut input) = (Rng::new(seed), COAST);
        rink.controller = DEFAULTS.with_wall_bounce(if seed % 2 == 0 { 0.0 } else { 0.7 });
        for tick in 0..60 * seconds {
            if tick == 0 || rink.position().y < bottom {
                rink.world.teleport(SKATER, spawn(&rink.level, &triangles, &mut rng)).unwrap();
                rink.state = Default::default();
            }
            if rng.chance(DT) {
                let steer = SkaterInput::tilted(rng.range(-1.0, 1.0), rng.range(-1.0, 1.0));
                input = SkaterInput { jump: rng.chance(0.3), brake: rng.chance(0.05), ..steer };
            }
            let before = rink.body().motion();
            rink.tick(input);
            rink.events.clear();
            let (at, half) = (rink.position(), rink.axis() * 0.5);
            let is_through =
                crosses(before.position.to_vec3(), at) || crosses(at - half, at + half);
            assert!(!is_through, "seed {seed}, tick {tick}: from {before:?} to {at:?}");
            travelled += f64::from(before.position.distance(at));
            jams += u32::from(rink.body().is_jammed());
            top_speed = top_speed.max(rink.velocity().reject_from(Vec3::Y).length());
            let is_due = tick % ESCAPE_PERIOD == 0 && rink.velocity().y > -10.0;
            assert!(!is_due || can_leave(&mut rink), "seed {seed}, tick {tick}: stuck at {at:?}");
        }
    }
    let seconds = skaters as f64 * f64::from(seconds);
    println!("{:.2} m/s, at most {top_speed:.1}; {jams} jams", travelled / seconds);
    assert!(travelled / seconds > 1.0 && f64::from(jams) < 0.001 * 60.0 * seconds);
}

fn endure_public_level(name: &str) {
    let data = std::env::var_os("BACKSPIN_DATA").expect("BACKSPIN_DATA is not set");
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let (models, _) = tobj::load_obj(Path::new(&data).join("levels").join(name), &options).unwrap();
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for mesh in models.into_iter().map(|model| model.mesh) {
        let first = vertices.len() as u32;
        indices.extend(mesh.indices.chunks(3).map(|t| [t[0], t[1], t[2]].map(|i| first + i)));
        vertices.extend(mesh.positions.chunks(3).map(|p| v(p[0], p[1], p[2])));
    }
    endure(&vertices, &indices, 4, 600);
}

#[test]
fn random_skating_over_jagged_ground_never_crosses_it_or_sticks() {
    let mut rng = Rng::new(3);
    let jagged = (1..30_u8).map(|z| (0.6 * f32::from(z), rng.range(0.0, 0.6)));
    let profile: Vec<_> = [(-6.0, 9.0), (-6.0, 0.0), (0.0, 0.0)]
        .into_iter()
        .chain(jagged)
        .chain([(18.0, 9.0)])
        .collect();
    let (vertices, indices) = extrusion(&profile);
    endure(&vertices, &indices, 2, 20);
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn random_skating_in_the_public_dungeon_never_crosses_a_triangle_or_sticks() {
    endure_public_level("dungeon.obj");
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn random_skating_in_the_public_nav_test_never_crosses_a_triangle_or_sticks() {
    endure_public_level("nav_test.obj");
}
