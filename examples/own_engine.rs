//! Prediction in an engine that keeps its own bodies and collision queries.
//!
//! A gust that only the server knows of blows a bouncing ball off course, and the client is corrected once.
//! `docs/own-engine.md` goes through it.

use std::error::Error;
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Collision, Shape, SurfaceHit};
use backspin::math::{Position, Vec3, WorldPose};
use backspin::net::{
    Link, LinkConfig, MAX_DATAGRAM, MoveAuthority, PartError, PredictionConfig, Predictor,
};
use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldConfig, WorldError};

const GUST: Tick = Tick(120);

/// The engine's own collision: a floor at a height of zero, for balls.
struct Floor;

impl Floor {
    fn meet(radius: f32, from: Position, to: Position) -> Option<SurfaceHit> {
        let (start, end) = (from.y as f32 - radius, to.y as f32 - radius);
        let share = if start <= 0.0 { 0.0 } else { (end <= 0.0).then(|| start / (start - end))? };
        let point = from.lerp(to, share) - Vec3::Y * radius;
        let hit = SurfaceHit::new(from.distance(to) * share, point, Vec3::Y);
        Some(hit.with_material(Material::new(0.7, 0.5)))
    }
}

impl Collision for Floor {
    fn cast_ray(&self, from: Position, to: Position, _mask: u32) -> Option<SurfaceHit> {
        Self::meet(0.0, from, to)
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, _: u32) -> Option<SurfaceHit> {
        let Shape::Sphere { radius } = *shape else { unreachable!("it has only balls") };
        Self::meet(radius, from.position, to)
    }
}

/// One move. The client, its replays and the server all run this. A client can send any input, and any is fair here.
fn simulate(sweeper: &mut Sweeper<'_>, ball: &mut SweptBody, stick: i8) -> Result<(), WorldError> {
    let push = Vec3::X * f32::from(stick) / 64.0;
    sweeper.advance(&Floor, &mut [ball], |_, view| view.body_mut().apply_force(push))
}

/// A real network brings stray and damaged datagrams, and play goes on.
fn log_refusal(cause: PartError) {
    eprintln!("a datagram was refused: {cause}");
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut sweeper = Sweeper::new(WorldConfig::new(), 1)?;
    let mut ball = SweptBody::new(BodyId(0), &BodyBuilder::new(), Motion::at(Vec3::Y * 3.0))?;
    let mut authority = MoveAuthority::<i8>::new(PredictionConfig::new(), 1)?;
    let mut predictor = Predictor::<i8, SweptBody>::new(PredictionConfig::new())?;
    authority.connect(0)?;

    // A round trip of 300 ms.
    let link = LinkConfig::new().with_delay(Duration::from_millis(150));
    let (mut up, mut down, mut buffer) = (Link::new(link)?, Link::new(link)?, [0; MAX_DATAGRAM]);
    let mut corrections = 0;
    for frame in 0..300 {
        let now = Duration::from_secs(1) * frame / 60;

        // The client acts at once, and replays its moves if a verdict shows that it was wrong.
        while let Some(datagram) = down.receive(now) {
            predictor.handle_packet(now, datagram).unwrap_or_else(log_refusal);
        }
        predictor.advance(now, |_| 127, |ball, stick, _| simulate(&mut sweeper, ball, *stick))?;
        if let Some((before, after)) = predictor.correction() {
            println!("corrected by {:.2} m", before.position().distance(after.position()));
            corrections += 1;
        }
        while let Some(datagram) = predictor.poll_transmit(&mut buffer) {
            up.send(now, datagram);
        }

        // The server makes the same moves, one to a tick, and says where they ended.
        while let Some(datagram) = up.receive(now) {
            authority.handle_packet(now, 0, datagram).unwrap_or_else(log_refusal);
        }
        while let Some(tick) = authority.next_tick(now) {
            if tick == GUST {
                ball.set_motion(ball.motion().with_velocity(ball.velocity() + Vec3::Z * 3.0))?;
            }
            simulate(&mut sweeper, &mut ball, authority.input(0))?;
        }
        if let Some(datagram) = authority.write_verdict(now, 0, &ball, &mut buffer)? {
            down.send(now, datagram);
        }
    }

    assert_eq!(corrections, 1);
    println!("after {corrections} correction, the ball is at {:?}", ball.position());
    Ok(())
}
