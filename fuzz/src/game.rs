//! A small game that uses each of the rules' powers: controllers, neighbours, triggers, growth,
//! shared data, secrets, [joints](crate::hitching) and [spawning](crate::spawning).

use std::sync::LazyLock;

use backspin::Tick;
use backspin::control::{
    BallController, BallInput, BallState, SkaterController, SkaterInput, SkaterState,
    WalkerController, WalkerInput, WalkerState,
};
use backspin::dynamics::{MassProperties, Material};
use backspin::game::{Control, Game, Quota, React, Sight};
use backspin::geometry::{Hull, Level, Part, Piece, Shape, ZoneEffect};
use backspin::math::{Mat3, Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, Joint, Mover};
use serde::{Deserialize, Serialize};

use crate::draw::Draw;
use crate::hitching::{self, Hitch};
use crate::spawning::{self, Origin};

const SKATER: SkaterController = SkaterController::new();
const WALKER: WalkerController = WalkerController::new();
static WEDGE: LazyLock<Hull> = LazyLock::new(|| {
    let side = |z| [(-0.6, -0.3), (0.6, -0.3), (0.6, 0.4)].map(|(x, y)| Vec3::new(x, y, z));
    Hull::new([side(-0.5), side(0.5)].as_flattened()).expect("it is not flat")
});

pub struct Yard;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// A ball that fires shots and shells, lays mines and collects coins.
    Gunner,
    /// A compound of so many balls, which breaks. A long name takes several frames to send.
    Rock(u8, Vec<u8>),
    Coin,
    /// It ends at its first hit.
    Shot,
    /// A compound of two balls, which bursts into shots and another shell.
    Shell,
    /// It is stealthed, and has no lifetime.
    Mine,
    /// It floats far above the yard, hidden from all, and spawns wisps while it is told to jump.
    Phantom,
    Wisp,
    Walker,
    /// A cylinder that carries its weight off centre.
    Barrel,
    Wedge,
    /// A cylinder that stays upright, and at one height.
    Puck,
    /// A ball that may be hitched, by this sort of joint.
    Trailer(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    /// Along z, in newtons.
    pub wind: f32,
    /// While it holds, nothing is spawned.
    pub is_truce: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    ball: BallState,
    skater: SkaterState,
    walker: WalkerState,
    hitch: Hitch,
    /// In centimetres.
    grown: u8,
    events: u32,
    banner: Vec<u8>,
    /// Only a spy's owner knows how often it has jumped, and every other jump brakes it. What it spawns inherits
    /// the count, and is larger if that is odd.
    pub(crate) jumps: u8,
    /// How many balls a rock has lost from each end.
    pub(crate) lost: [u8; 2],
    pub origin: Option<Origin>,
    /// Its last child, and the tick in which it spawned that.
    pub last_child: Option<(BodyId, Tick)>,
}

impl Kind {
    pub fn draw(draw: &mut Draw) -> Self {
        match draw.below(30) {
            0..=2 => Self::Ball { radius: draw.pick(&[0.5, 0.3, 0.8]) },
            3 => Self::Bully,
            4 => Self::Spy { team: draw.below(2) as u32 },
            5 => Self::Skater,
            6 => Self::Crate,
            7 => Self::Row(1 + draw.below(3) as u8),
            8 => Self::Lift,
            9 => Self::Flipper,
            10 => Self::Beacon,
            11 => Self::Moon,
            12..=14 => Self::Gunner,
            15 | 16 => Self::Rock(draw.pick(&[2, 4]), vec![7; draw.pick(&[0, 0, 900])]),
            17 => Self::Coin,
            18 => Self::Spy { team: 2 },
            19 | 20 => Self::Walker,
            21 => Self::Barrel,
            22 => Self::Wedge,
            23 => Self::Puck,
            24..=28 => Self::Trailer(draw.below(hitching::SORTS) as u8),
            _ => [Self::Shot, Self::Shell, Self::Mine][draw.below(3)].clone(),
        }
    }

    /// Whether only an all-seeing peer may know of it.
    pub fn is_unearthly(&self) -> bool {
        matches!(self, Self::Phantom | Self::Wisp)
    }
}

impl State {
    pub fn has_secret(&self) -> bool {
        self.jumps != 0
    }

    pub fn draw(draw: &mut Draw) -> Self {
        let banner = vec![draw.any(); draw.pick(&[0, 0, 0, 5, 190, 300])];
        Self { banner, grown: draw.pick(&[0, 0, 40]), hitch: Hitch::draw(draw), ..Self::default() }
    }
}

pub fn input(draw: &mut Draw) -> SkaterInput {
    let (stick, push) = draw.any();
    SkaterInput { stick, push, jump: draw.one_in(4), brake: draw.one_in(4) }
}

/// A walled yard with a screen to hide behind, a bumper, a patch of mud, a ramp and a round conveyor.
pub fn level() -> Level<'static> {
    let walls =
        [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|normal| Piece::plane(normal * -12.0, normal));
    let (screen, ball) =
        (Shape::Cuboid { half_extents: Vec3::new(4.0, 3.0, 0.2) }, Shape::Sphere { radius: 1.0 });
    let disc = Shape::Cylinder { radius: 2.5, half_height: 0.1 };
    let furniture = [
        Piece::plane(Vec3::ZERO, Vec3::Y),
        Piece::solid(screen, Pose::at(Vec3::Z * 4.0)),
        Piece::solid(ball, Pose::at(Vec3::Z * -6.0)).with_kick(5.0),
        Piece::zone(ball, Pose::IDENTITY, ZoneEffect::Mud(2.0)),
        Piece::hull(&WEDGE, Pose::at(Vec3::new(4.0, 0.3, -4.0))),
        Piece::solid(disc, Pose::at(Vec3::new(-6.0, 0.0, -6.0))).with_conveyor(Vec3::X * 2.0),
    ];
    Level::new(&[&walls[..], &furniture].concat()).expect("every piece is in range")
}

impl Game for Yard {
    type Input = SkaterInput;
    type State = State;
    type Kind = Kind;
    type Shared = Shared;

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        let grown = f32::from(state.grown) / 100.0;
        let slab = Vec3::new(2.0, 0.2, 1.0);
        let swollen = f32::from(state.jumps % 2) / 10.0;
        let ball_at = |place: u8| {
            Part::new(Shape::Sphere { radius: 0.4 }, Pose::at(Vec3::Z * f32::from(place)), 1.0)
        };
        let unbroken =
            |count: u8| (state.lost[0]..count.saturating_sub(state.lost[1])).map(ball_at);
        out.material(Material::new(0.3, 0.8)).damping(0.1, 1.0);
        match *kind {
            Kind::Ball { radius } => out.sphere(radius + grown),
            Kind::Bully | Kind::Spy { .. } | Kind::Gunner => out.sphere(0.5 + grown),
            Kind::Skater => SKATER.body(out),
            Kind::Walker => WALKER.body(&state.walker, out),
            Kind::Barrel => {
                let inertia = Mat3::from_diagonal(Vec3::new(0.3, 0.2, 0.3));
                let mass = MassProperties::new(2.0, Vec3::new(0.1, -0.2, 0.0), inertia).unwrap();
                out.cylinder(0.4 + grown, 0.5).mass_properties(mass)
            }
            Kind::Wedge => out.hull(&WEDGE),
            Kind::Puck => out
                .cylinder(0.6, 0.2)
                .lock_rotation([true, false, true])
                .lock_translation([false, true, false]),
            Kind::Trailer(sort) => {
                let joint = state.hitch.joint(sort, 5.0 * grown);
                joint.into_iter().fold(out.sphere(0.5), BodyBuilder::joint)
            }
            Kind::Crate => out.cuboid(Vec3::splat(0.4 + grown)),
            Kind::Beacon => out.sphere(2.0 + grown).sensor(),
            Kind::Moon => {
                out.sensor_parts([(Shape::Cuboid { half_extents: slab }, Pose::IDENTITY)])
            }
            Kind::Row(count) => out.compound((0..count).map(ball_at)),
            Kind::Rock(count, _) => out.compound(unbroken(count)),
            Kind::Shell => out.compound(unbroken(2)),
            Kind::Coin => out.sphere(1.5).sensor(),
            Kind::Shot | Kind::Mine => out.sphere(0.2 + swollen),
            Kind::Phantom | Kind::Wisp => out.sphere(0.1).gravity_scale(0.0),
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

    fn max_parts(&self, kind: &Kind) -> Option<usize> {
        match *kind {
            Kind::Rock(count, _) => Some(count.into()),
            Kind::Shell => Some(2),
            Kind::Trailer(_) => Some(Joint::PART_SLOTS),
            _ => None,
        }
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        spawning::CHILD_KINDS
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        spawning::quota(parent, child)
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: SkaterInput) {
        if kind.is_unearthly() {
            return spawning::control(cx, kind, state, input);
        }
        // A damaged datagram or file can hold any wind.
        let wind = Vec3::Z * cx.shared().wind;
        let _ = cx.body_mut().apply_force(wind);
        let neighbours: Vec<_> = cx.neighbours().map(|body| body.id()).collect();
        match kind {
            Kind::Skater => SKATER.drive(cx, &mut state.skater, input).unwrap(),
            Kind::Walker => {
                let SkaterInput { stick, push, jump, brake: crouch } = input;
                let facing = [push as i8, 0, push.reverse_bits() as i8];
                WALKER
                    .drive(cx, &mut state.walker, WalkerInput { stick, facing, jump, crouch })
                    .unwrap();
            }
            Kind::Flipper if !neighbours.is_empty() => cx.body_mut().trigger(),
            Kind::Moon => {
                let inward = -cx.body().position().to_vec3().clamp_length(1.0);
                cx.body_mut().set_gravity(inward - Vec3::Y * 5.0).unwrap();
            }
            Kind::Ball { .. }
            | Kind::Bully
            | Kind::Spy { .. }
            | Kind::Gunner
            | Kind::Trailer(_) => {
                let is_spy = matches!(kind, Kind::Spy { .. });
                let has_jumped = is_spy && input.jump && cx.body().ground().is_some();
                state.jumps = state.jumps.wrapping_add(has_jumped.into());
                let brake = input.brake || (has_jumped && state.jumps % 2 == 1);
                let input = BallInput { stick: input.stick, jump: input.jump, brake };
                BallController::new().drive(&mut cx.body_mut(), &mut state.ball, input).unwrap();
            }
            _ => {}
        }
        spawning::control(cx, kind, state, input);
        if let Kind::Trailer(_) = kind {
            state.hitch.control(cx, input);
        }
        if *kind == Kind::Bully {
            state.grown = state.grown.saturating_add(input.brake.into()).min(60);
            for id in neighbours.into_iter().filter(|_| input.jump) {
                cx.push(id, Vec3::X * 0.3).unwrap();
            }
        }
    }

    fn react(&self, cx: &mut React<Self>, kind: &Kind, state: &mut State) {
        state.events = state.events.wrapping_add(cx.events().count() as u32);
        state.hitch.react(cx);
        spawning::react(cx, kind, state);
    }

    fn guess(&self, last: SkaterInput, _: u32) -> SkaterInput {
        last
    }

    fn reach(&self, kind: &Kind) -> f32 {
        match kind {
            Kind::Skater => SKATER.reach(),
            Kind::Walker => WALKER.reach(),
            Kind::Trailer(_) => 3.0,
            Kind::Bully | Kind::Flipper => 1.0,
            _ => 0.0,
        }
    }

    fn sight(&self, kind: &Kind, _: &State) -> Sight {
        match *kind {
            Kind::Spy { team } => Sight::new().with_team(Some(team)).with_stealth(true),
            Kind::Mine => Sight::new().with_stealth(true),
            _ => Sight::new(),
        }
    }

    fn reveals(&self, _: &Shared, _: (&Kind, &State), target: (&Kind, &State)) -> Option<bool> {
        target.0.is_unearthly().then_some(false)
    }

    fn conceal(&self, _: &Kind, state: &State) -> State {
        State { jumps: 0, ..state.clone() }
    }

    fn redact(&self, _: &Kind, state: &State) -> State {
        let State { grown, origin, walker, hitch, .. } = *state;
        State { grown, origin, walker, hitch, banner: state.banner.clone(), ..State::default() }
    }
}
