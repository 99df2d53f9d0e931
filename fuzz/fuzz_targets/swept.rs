//! Swept bodies, their controllers and steering on a host's collision whose hits may be nonsense.
//!
//! True hits are never refused. A refusal names a hit and changes no body, and a move is the same after a body has been
//! stored, in another order and in another sweeper.

#![no_main]

use backspin::control::{
    BallController, BallInput, BallState, SkaterController, SkaterInput, SkaterState, Steering,
    WalkerState,
};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Collision, Level, Shape, SurfaceHit};
use backspin::math::{Digest, Position, Vec3, WorldPose};
use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldError};
use backspin_fuzz::damage::damage;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::scene::Stage;
use backspin_fuzz::{show, walker};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// What a host gets wrong in one query of `period`.
#[derive(Clone, Copy, Debug)]
struct Lie {
    period: u64,
    field: usize,
    number: f32,
    vector: Vec3,
}

/// A level that shows only its rays and sweeps.
struct Host<'a> {
    level: &'a Level<'a>,
    lie: Option<Lie>,
}

impl Host<'_> {
    fn answer(
        &self,
        from: Position,
        to: Position,
        truth: Option<SurfaceHit>,
    ) -> Option<SurfaceHit> {
        assert!(from.is_finite() && to.is_finite(), "a query from {from:?} to {to:?}");
        let lot = Digest::new().write(&[from, to]).unwrap().finish();
        let Some(Lie { field, number, vector, .. }) =
            self.lie.filter(|it| lot.is_multiple_of(it.period))
        else {
            return truth;
        };
        let facing = (from - to).normalize_or(Vec3::Y);
        let mut hit =
            truth.unwrap_or(SurfaceHit::new(from.distance(to) / 2.0, from.lerp(to, 0.5), facing));
        match field {
            0 => return None,
            1 => hit.distance = number,
            2 => hit.point += vector,
            3 => hit.normal = vector,
            4 => hit.normal = (hit.normal + vector).normalize_or(facing),
            5 => hit.material = Material::new(number, vector.x),
            6 => hit.kick = number,
            7 => hit.motion = Some(Motion::at(hit.point).with_velocity(vector)),
            8 => hit.motion = Some(Motion::at(hit.point + Vec3::X * number).with_spin(vector)),
            _ => {}
        }
        Some(hit)
    }
}

impl Collision for Host<'_> {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        self.answer(from, to, Collision::cast_ray(self.level, from, to, mask))
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        self.answer(from.position, to, Collision::sweep(self.level, shape, from, to, mask))
    }
}

fn check(draw: &mut Draw) {
    let stage = Stage::draw(draw);
    let (config, level) = (stage.config(draw), stage.level(draw));
    let mut bodies: Vec<_> = (0..=draw.below(3) as u32)
        .filter_map(|id| SweptBody::new(BodyId(id), &stage.body(draw), stage.motion(draw)).ok())
        .collect();
    let [mut sweeper, mut spare] = [3, 4].map(|room| Sweeper::new(config, room).unwrap());
    let (legs, mut walkers) = (walker::controller(draw, stage.scale), [walker::state(draw); 3]);
    for _ in 0..draw.below(24) {
        let lie = draw.one_in(3).then(|| Lie {
            period: 1 + draw.below(6) as u64,
            field: draw.below(10),
            number: draw.hostile(),
            vector: draw.vector(1.0) * draw.hostile(),
        });
        let host = || Host { level: &level, lie };
        let (driver, stick, stride) = (draw.below(5), draw.vector(1.0), walker::input(draw));
        if let Some(body) = bodies.last_mut() {
            if driver == 3 {
                let state = &walkers[body.id().0 as usize];
                redefine(body, legs.body(state, &mut BodyBuilder::new()));
            } else if draw.one_in(8) {
                redefine(body, &stage.joined_body(draw, &[0, 1]));
            }
        }
        show(&(&bodies, lie, driver, stick, (legs, walkers, stride)));
        let advance = |sweeper: &mut Sweeper<'_>,
                       bodies: &mut [SweptBody],
                       walkers: &mut [WalkerState; 3]| {
            sweeper.advance(&host(), bodies, |_, view| {
                // A controller may refuse a body that it does not suit.
                _ = match driver {
                    0 => Ok(()),
                    1 => BallController::new().drive(
                        &mut view.body_mut(),
                        &mut BallState::default(),
                        BallInput::tilted(stick.x, stick.z),
                    ),
                    2 => SkaterController::new()
                        .drive(view, &mut SkaterState::default(), SkaterInput::default())
                        .map(drop),
                    _ => {
                        let state = &mut walkers[view.body().id().0 as usize];
                        legs.drive(view, state, stride)
                    }
                };
                Ok(())
            })
        };

        let (before, mut twins) =
            (bodies.clone(), bodies.iter().rev().map(stored).collect::<Vec<_>>());
        let (walkers_before, mut twin_walkers) = (walkers, walkers);
        let outcome = advance(&mut sweeper, &mut bodies, &mut walkers);
        if let Err(error) = outcome {
            assert!(lie.is_some() && bodies == before, "{error}");
            assert!(
                matches!(error, WorldError::Invalid(_)) && error.to_string().contains("a hit's"),
                "{error}"
            );
        }
        // Which of several faults is met first may depend on the order.
        assert_eq!(advance(&mut spare, &mut twins, &mut twin_walkers).is_ok(), outcome.is_ok());
        if outcome.is_ok() {
            assert_eq!(walkers, twin_walkers);
        } else {
            walkers = walkers_before;
        }
        assert!(bodies.iter().eq(twins.iter().rev()));
        assert!(sweeper.events().eq(spare.events()));

        if let Some(body) = bodies.first_mut() {
            if let Ok(mut map) = Steering::ring(Vec3::Y).map(body.position(), body.velocity()) {
                let fault = map.avoid_obstacles(&host()).avoid_ledges(&host()).fault();
                assert!(fault.is_none() || lie.is_some(), "{fault:?}");
                assert!(map.choose(&mut Default::default()).velocity().is_finite());
            }
            if draw.one_in(8) {
                let mut bytes = postcard::to_stdvec(body).unwrap();
                damage(draw, &mut bytes);
                let damaged = postcard::from_bytes::<SweptBody>(&bytes).ok();
                *body = damaged.filter(|it| it.id() == body.id()).unwrap_or(body.clone());
            }
        }
    }
}

fn redefine(body: &mut SweptBody, builder: &BodyBuilder) {
    let before = body.clone();
    assert!(body.redefine(builder).is_ok() || *body == before, "a refusal changed the body");
}

/// Only a valid body is read back.
fn stored(body: &SweptBody) -> SweptBody {
    postcard::from_bytes(&postcard::to_stdvec(body).unwrap()).unwrap()
}
