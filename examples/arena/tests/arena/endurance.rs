//! Crowds of balls driven about meshes for a long time, watched by an independent library.

use arena::host::stage::{MESH_MATERIAL, Stage, Up};
use arena::pinball::{Pinball, Toy};
use backspin::control::{BallInput, BallState};
use backspin::dynamics::Motion;
use backspin::game::Game;
use backspin::geometry::{Level, Piece};
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
use parry3d_f64::math::Vector;
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::TriMesh;

use crate::meshes::{Mesh, RADIUS, public_level};

const TICK_RATE: u32 = 60;
/// 5 km from the origin.
const FAR: Vec3 = Vec3::new(3000.0, 0.0, -4000.0);

pub fn wide(point: Vec3) -> Vector {
    point.to_array().map(f64::from).into()
}

struct Ball {
    id: BodyId,
    state: BallState,
    input: BallInput,
}

/// Keeps an input for about a second, and then draws another.
fn next_input(held: BallInput, rng: &mut Rng) -> BallInput {
    if !rng.chance(1.0 / TICK_RATE as f32) {
        return held;
    }
    let tilt = BallInput::tilted(rng.range(-1.0, 1.0), rng.range(-1.0, 1.0));
    BallInput { jump: rng.chance(0.2), brake: rng.chance(0.05), ..tilt }
}

/// Drives balls about a stage that is moved by `offset`, and returns how many fell out.
fn endure(stage: &Stage, offset: Vec3, balls: u32, seconds: u32) -> u32 {
    let vertices: Vec<_> = stage.triangles.as_flattened().iter().map(|&at| at + offset).collect();
    let indices: Vec<_> =
        (0..vertices.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    let level =
        Level::new(&[Piece::mesh(&vertices, &indices).with_material(MESH_MATERIAL)]).unwrap();
    let witness = TriMesh::new(vertices.iter().copied().map(wide).collect(), indices).unwrap();
    let bottom = level.bounds().unwrap().min.y - 3.0;

    let mut body = BodyBuilder::new();
    Pinball::CENTRED.body(&Toy::Ball, &BallState::default(), &mut body);
    let mut spawned = 0;
    let mut spawn = |world: &mut World| {
        let is_free = |at: &Vec3| world.bodies().all(|b| b.position().distance(*at) > 2.0 * RADIUS);
        let at = stage.spawns().iter().map(|&at| at + offset).find(is_free).unwrap();
        let id = BodyId(spawned);
        spawned += 1;
        world.insert(id, &body, Motion::at(at)).unwrap();
        Ball { id, state: BallState::default(), input: BallInput::default() }
    };
    let mut world = World::new(WorldConfig::new(), balls as usize).unwrap();
    let mut crowd: Vec<_> = (0..balls).map(|_| spawn(&mut world)).collect();

    let mut rng = Rng::new(5);
    let (mut travelled, mut jams) = (0.0, 0);
    for tick in 0..seconds * TICK_RATE {
        let mut starts = Vec::new();
        for ball in &mut crowd {
            ball.input = next_input(ball.input, &mut rng);
            let mut body = world.body_mut(ball.id).unwrap();
            starts.push(body.motion());
            Pinball::CONTROLLER.drive(&mut body, &mut ball.state, ball.input).unwrap();
        }
        world.step(&level);
        for (ball, start) in crowd.iter_mut().zip(starts) {
            let body = world.body(ball.id).unwrap();
            let (from, to) = (wide(start.position.to_vec3()), wide(body.position().to_vec3()));
            // The chord stands for the path: to cut a corner, a ball would have to cover twice its
            // radius in one tick, which is 60 m/s.
            let crossed =
                from != to && witness.intersects_local_ray(&Ray::new(from, to - from), 1.0);
            assert!(!crossed, "tick {tick}: {:?} went from {start:?} to {to}", ball.id);
            travelled += from.distance(to);
            jams += u32::from(body.is_jammed());
            if body.position().y < f64::from(bottom) {
                world.remove(ball.id).unwrap();
                *ball = spawn(&mut world);
            }
        }
    }

    let speed = travelled / f64::from(balls * seconds);
    let jammed_share = f64::from(jams) / f64::from(balls * seconds * TICK_RATE);
    let falls = spawned - balls;
    println!("{} at {offset:?}: {speed:.2} m/s, {jams} jams, {falls} falls", stage.name);
    assert!(speed > 1.0, "{speed} m/s");
    assert!(jammed_share < 0.001, "{jammed_share} of moves ran out of impacts");
    falls
}

fn endure_public_level(name: &str, offset: Vec3) {
    endure(&Stage::load(&public_level(name), Up::Y, 1.0, RADIUS, 64).unwrap(), offset, 64, 600);
}

#[test]
fn driven_balls_never_leave_a_closed_room_with_a_rough_floor() {
    let floor = Mesh::terrain(12.0, 12, |x, z| 0.4 + 0.3 * (1.3 * x).sin() * (0.9 * z).cos());
    let stage = Mesh::room(12.0, 4.0).and(floor).stage(16).unwrap();
    for offset in [Vec3::ZERO, FAR] {
        assert_eq!(endure(&stage, offset, 16, 10), 0);
    }
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn driven_balls_never_cross_a_triangle_of_the_public_dungeon() {
    endure_public_level("dungeon.obj", Vec3::ZERO);
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn driven_balls_never_cross_a_triangle_of_the_public_dungeon_far_from_the_origin() {
    endure_public_level("dungeon.obj", FAR);
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn driven_balls_never_cross_a_triangle_of_the_public_nav_test() {
    endure_public_level("nav_test.obj", Vec3::ZERO);
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn driven_balls_never_cross_a_triangle_of_the_public_nav_test_far_from_the_origin() {
    endure_public_level("nav_test.obj", FAR);
}
