//! A small game that uses each of the rules' powers: controllers, neighbours, triggers, growth,
//! shared data and secrets.

use backspin::control::{
    BallController, BallInput, BallState, SkaterController, SkaterInput, SkaterState,
};
use backspin::dynamics::Material;
use backspin::game::{Control, Game, React, Sight};
use backspin::geometry::{Level, Part, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, Mover};
use serde::{Deserialize, Serialize};

use crate::draw::Draw;

const SKATER: SkaterController = SkaterController::new();

pub struct Yard;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Ball {
        radius: f32,
    },
    /// A ball that kicks its neighbours when it jumps, and grows while it brakes.
    Bully,
    /// A ball that only its own team sees from afar.
    Spy {
        team: u32,
    },
    Skater,
    Crate,
    /// A compound of so many balls.
    Row(u8),
    Lift,
    /// It swings when something is near.
    Flipper,
    /// A sensor that floats.
    Beacon,
    /// A ball that carries a sensor, and that its own gravity pulls towards the middle.
    Moon,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    ball: BallState,
    skater: SkaterState,
    /// In centimetres.
    grown: u8,
    events: u32,
    banner: Vec<u8>,
    /// Only a spy's owner knows how often it has jumped, and every other jump brakes it.
    jumps: u8,
}

impl Kind {
    pub fn draw(draw: &mut Draw) -> Self {
        match draw.below(12) {
            0..=2 => Self::Ball { radius: draw.pick(&[0.5, 0.3, 0.8]) },
            3 => Self::Bully,
            4 => Self::Spy { team: draw.below(2) as u32 },
            5 => Self::Skater,
            6 => Self::Crate,
            7 => Self::Row(1 + draw.below(3) as u8),
            8 => Self::Lift,
            9 => Self::Flipper,
            10 => Self::Beacon,
            _ => Self::Moon,
        }
    }
}

impl State {
    pub fn has_secret(&self) -> bool {
        self.jumps != 0
    }

    pub fn draw(draw: &mut Draw) -> Self {
        let banner = vec![draw.any(); draw.pick(&[0, 0, 0, 5, 190, 300])];
        Self { banner, grown: draw.pick(&[0, 0, 40]), ..Self::default() }
    }
}

pub fn input(draw: &mut Draw) -> SkaterInput {
    let (stick, push) = draw.any();
    SkaterInput { stick, push, jump: draw.one_in(4), brake: draw.one_in(4) }
}

/// A walled yard with a screen to hide behind, a bumper and a patch of mud.
pub fn level() -> Level<'static> {
    let walls =
        [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|normal| Piece::plane(normal * -12.0, normal));
    let (screen, ball) =
        (Shape::Cuboid { half_extents: Vec3::new(4.0, 3.0, 0.2) }, Shape::Sphere { radius: 1.0 });
    let furniture = [
        Piece::plane(Vec3::ZERO, Vec3::Y),
        Piece::solid(screen, Pose::at(Vec3::Z * 4.0)),
        Piece::solid(ball, Pose::at(Vec3::Z * -6.0)).with_kick(5.0),
        Piece::zone(ball, Pose::IDENTITY, ZoneEffect::Mud(2.0)),
    ];
    Level::new(&[&walls[..], &furniture].concat()).expect("every piece is in range")
}

impl Game for Yard {
    type Input = SkaterInput;
    type State = State;
    type Kind = Kind;
    /// A wind along z, in newtons.
    type Shared = f32;

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        let grown = f32::from(state.grown) / 100.0;
        let slab = Vec3::new(2.0, 0.2, 1.0);
        out.material(Material::new(0.3, 0.8)).damping(0.1, 1.0);
        match *kind {
            Kind::Ball { radius } => out.sphere(radius + grown),
            Kind::Bully | Kind::Spy { .. } => out.sphere(0.5 + grown),
            Kind::Skater => SKATER.body(out),
            Kind::Crate => out.cuboid(Vec3::splat(0.4 + grown)),
            Kind::Row(count) => out.compound((0..count).map(|place| {
                Part::new(Shape::Sphere { radius: 0.4 }, Pose::at(Vec3::Z * f32::from(place)), 1.0)
            })),
            Kind::Beacon => out.sphere(2.0 + grown).sensor(),
            Kind::Moon => {
                out.sensor_parts([(Shape::Cuboid { half_extents: slab }, Pose::IDENTITY)])
            }
            Kind::Lift => {
                out.cuboid(slab).mover(&Mover::lift(Pose::at(Vec3::X * 4.0), Vec3::Y, 20, 5))
            }
            Kind::Flipper => out.cuboid(slab).mover(&Mover::flipper(
                Pose::at(Vec3::X * -4.0),
                Vec3::Z,
                0.5,
                4,
                3,
            )),
        };
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: SkaterInput) {
        // A damaged datagram or file can hold any wind.
        let wind = Vec3::Z * *cx.shared();
        let _ = cx.body_mut().apply_force(wind);
        let neighbours: Vec<_> = cx.neighbours().map(|body| body.id()).collect();
        match kind {
            Kind::Skater => SKATER.drive(cx, &mut state.skater, input).unwrap(),
            Kind::Flipper if !neighbours.is_empty() => cx.body_mut().trigger(),
            Kind::Flipper | Kind::Lift | Kind::Crate | Kind::Row(_) | Kind::Beacon => {}
            Kind::Moon => {
                let inward = -cx.body().position().to_vec3().clamp_length(1.0);
                cx.body_mut().set_gravity(inward - Vec3::Y * 5.0).unwrap();
            }
            Kind::Ball { .. } | Kind::Bully | Kind::Spy { .. } => {
                let is_spy = matches!(kind, Kind::Spy { .. });
                let has_jumped = is_spy && input.jump && cx.body().ground().is_some();
                state.jumps = state.jumps.wrapping_add(has_jumped.into());
                let brake = input.brake || (has_jumped && state.jumps % 2 == 1);
                let input = BallInput { stick: input.stick, jump: input.jump, brake };
                BallController::new().drive(&mut cx.body_mut(), &mut state.ball, input).unwrap();
            }
        }
        if *kind == Kind::Bully {
            state.grown = state.grown.saturating_add(input.brake.into()).min(60);
            for id in neighbours.into_iter().filter(|_| input.jump) {
                cx.push(id, Vec3::X * 0.3).unwrap();
            }
        }
    }

    fn react(&self, cx: &mut React<Self>, _: &Kind, state: &mut State) {
        state.events = state.events.wrapping_add(cx.events().count() as u32);
    }

    fn guess(&self, last: SkaterInput, _: u32) -> SkaterInput {
        last
    }

    fn reach(&self, kind: &Kind) -> f32 {
        match kind {
            Kind::Skater => SKATER.reach(),
            Kind::Bully | Kind::Flipper => 1.0,
            _ => 0.0,
        }
    }

    fn sight(&self, kind: &Kind, _: &State) -> Sight {
        match *kind {
            Kind::Spy { team } => Sight::new().with_team(Some(team)).with_stealth(true),
            _ => Sight::new(),
        }
    }

    fn conceal(&self, _: &Kind, state: &State) -> State {
        State { jumps: 0, ..state.clone() }
    }

    fn redact(&self, _: &Kind, state: &State) -> State {
        State { grown: state.grown, banner: state.banner.clone(), ..State::default() }
    }
}
