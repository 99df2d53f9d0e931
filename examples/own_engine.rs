//! Prediction in an engine that keeps its own bodies and collision queries.
//!
//! It borrows only the integrator, the contact impulse and the move buffer. A gust that only the
//! server knows of blows a bouncing ball off course, and the client is corrected once.

use std::collections::VecDeque;
use std::error::Error;

use backspin::dynamics::{
    Contact, Forces, MassProperties, Material, Motion, integrate, resolve_static_contact,
};
use backspin::math::{Position, Vec3};
use backspin::net::{MotionTolerance, MoveBuffer, Reconciliation, Verdict, verify};
use backspin::{InvalidValue, Tick};

const DT: f32 = 1.0 / 60.0;
const RADIUS: f32 = 0.5;
/// The one-way delay in ticks: a round trip of 300 ms.
const DELAY: usize = 9;
const GUST: Tick = Tick(60);
const TOLERANCE: MotionTolerance = MotionTolerance::new(0.01, 0.01, 0.05, 0.05);

/// The engine's own collision query: the contact with the floor, and how deep it is.
fn find_contact(centre: Position) -> Option<(Contact, f64)> {
    let point = centre - Vec3::Y * RADIUS;
    (point.y < 0.0).then(|| (Contact::new(point, Vec3::Y, Material::new(0.7, 0.5)), -point.y))
}

/// One move. The client, its replays and the server all run this.
fn simulate(ball: &mut Motion, push: Vec3) -> Result<(), InvalidValue> {
    let mass = MassProperties::sphere(1.0, RADIUS)?;
    let forces = Forces::NONE.with_gravity(Vec3::Y * -9.81).with_force(push);
    *ball = integrate(ball, &mass, &forces, DT)?;
    if let Some((contact, depth)) = find_contact(ball.position) {
        resolve_static_contact(ball, &mass, &contact)?;
        ball.position.y += depth;
    }
    Ok(())
}

/// A link on which each message takes [`DELAY`] ticks.
fn carry<T>(link: &mut VecDeque<Option<T>>, message: Option<T>) -> Option<T> {
    link.push_back(message);
    if link.len() > DELAY { link.pop_front()? } else { None }
}

fn main() -> Result<(), Box<dyn Error>> {
    let start = Motion::at(Vec3::Y * 3.0);
    let (mut client, mut server) = (start, start);
    let mut moves = MoveBuffer::<Vec3, Motion, 64>::new();
    let (mut up, mut down) = (VecDeque::new(), VecDeque::new());
    let mut corrections = 0;

    for frame in 0..200 {
        // The client acts at once, and claims where the move ended. It stops after three seconds.
        let mut claim = None;
        if frame < 180 {
            let (tick, push) = (Tick(frame), Vec3::X * 2.0);
            simulate(&mut client, push)?;
            moves.push(tick, push, client)?;
            claim = Some((tick, push, client));
        }

        // The server makes the same move, and judges the claim.
        let mut answer = None;
        if let Some((tick, push, claimed)) = carry(&mut up, claim) {
            if tick == GUST {
                server.velocity.z += 3.0;
            }
            simulate(&mut server, push)?;
            answer = Some((tick, verify(&claimed, &server, TOLERANCE)));
        }

        // The client drops the moves that are settled, and replays the rest if it was wrong.
        match carry(&mut down, answer) {
            Some((tick, Verdict::Correct(truth))) => {
                let replay = |ball: &mut Motion, _, push: &Vec3| {
                    simulate(ball, *push).expect("the server's states are valid");
                };
                if let Reconciliation::Corrected { state, replayed } =
                    moves.reconcile(tick, truth, replay)
                {
                    let jump = state.position.distance(client.position);
                    println!("tick {tick} corrected: {replayed} moves replayed, {jump:.2} m off");
                    client = state;
                    corrections += 1;
                }
            }
            Some((tick, _)) => moves.approve(tick),
            None => {}
        }
    }

    assert!(moves.is_empty() && client == server);
    println!("after {corrections} correction, both end at {:?}", server.position);
    Ok(())
}
