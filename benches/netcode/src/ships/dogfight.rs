//! Eight small ships at 400 ms, whose pilots follow a script. Each client predicts them all.

use std::time::Duration;

use super::release::dynamics::Motion;
use super::release::flight::{Engine, FlightController, FlightInput, Module, ModuleSet, Ship};
use super::release::game::{Control, Game};
use super::release::geometry::{Level, Shape};
use super::release::math::{Pose, Rng, Vec3};
use super::release::net::{Capacity, Server, ServerConfig};
use super::release::world::BodyBuilder;
use super::session::Session;

const PILOTS: usize = 8;
const WARM_UP_FRAMES: u32 = 120;
const TIMED_FRAMES: u32 = 360;
/// A pilot decides this often whether to steer or to hold every control still.
const SPELL_FRAMES: u32 = 20;

/// A body's kind is its seat, which picks its modules.
#[derive(Clone)]
struct Dogfight {
    fleet: Vec<Vec<Module>>,
}

impl Game for Dogfight {
    type Input = FlightInput;
    type State = ModuleSet;
    type Kind = u8;
    type Shared = ();

    fn body(&self, &seat: &u8, attached: &ModuleSet, out: &mut BodyBuilder) {
        out.compound(attached.parts(&self.fleet[usize::from(seat)])).gravity_scale(0.0);
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        &seat: &u8,
        attached: &mut ModuleSet,
        input: FlightInput,
    ) {
        let ship = Ship::assemble(&self.fleet[usize::from(seat)], *attached).unwrap();
        FlightController::new().drive(&mut cx.body_mut(), &ship, input, Vec3::ZERO).unwrap();
    }
}

/// A hull, two tanks, two main engines and nine reversible thrusters, all a little uneven.
fn modules(seat: usize) -> Vec<Module> {
    let mut rng = Rng::new(seat as u64);
    let ball =
        |radius, place, mass| Module::new(Shape::Sphere { radius }, Pose::at(place), mass).unwrap();
    let hull = Shape::Cuboid { half_extents: Vec3::new(0.35, 0.25, 0.8) };
    let mut modules = vec![Module::new(hull, Pose::IDENTITY, 60.0).unwrap()];
    for side in [1.0, -1.0] {
        modules.push(ball(0.3, Vec3::X * (0.55 * side), rng.range(5.0, 60.0)));
        let engine = Engine::new(Vec3::ZERO, Vec3::Z, rng.range(300.0, 700.0));
        modules
            .push(ball(0.2, Vec3::new(0.2 * side, 0.0, -0.95), 5.0).with_engine(engine).unwrap());
    }
    let axes = [Vec3::X, Vec3::Y, Vec3::Z];
    for (axis, [a, b]) in
        (0..3).flat_map(|axis| [[0.0, 0.7], [0.5, -0.4], [-0.5, -0.4]].map(|it| (axis, it)))
    {
        let engine =
            Engine::new(Vec3::ZERO, axes[axis] + rng.direction() * 0.1, rng.range(450.0, 700.0));
        let pod = ball(0.12, axes[(axis + 1) % 3] * a + axes[(axis + 2) % 3] * b, 1.5);
        modules.push(pod.with_engine(engine.with_min_throttle(-1.0)).unwrap());
    }
    modules
}

/// Plays a match in which each pilot steers for the share `activity` of the time. What it returns
/// gives the time of each frame of two of the clients.
pub fn play(activity: f32) -> impl Fn() -> Vec<Duration> {
    let level = Box::leak(Box::new(Level::empty()));
    let game = Dogfight { fleet: (0..PILOTS).map(modules).collect() };
    let mut server =
        Server::new(game, ServerConfig::new(), Capacity::new().with_peers(PILOTS)).unwrap();
    let spawn = |seat: u8| {
        let corner = Vec3::from([1, 2, 4].map(|bit| if seat & bit == 0 { -2.0 } else { 2.0 }));
        server.spawn(seat, ModuleSet::ALL, Motion::at(corner)).unwrap()
    };
    let ships: Vec<_> = (0..PILOTS as u8).map(spawn).collect();
    let mut session = Session::new(server, &ships, level);
    let mut controls = [(Vec3::Z, Vec3::ZERO); PILOTS];
    let mut predicted = 0;
    for frame in 0..WARM_UP_FRAMES + TIMED_FRAMES {
        for (seat, (aim, stick)) in controls.iter_mut().enumerate() {
            let mut rng = Rng::new(u64::from(frame / SPELL_FRAMES) * PILOTS as u64 + seat as u64);
            if rng.chance(activity) {
                *aim = (*aim + rng.direction() * 0.05).normalize_or(Vec3::Z);
                *stick = rng.direction() * 0.1;
            }
        }
        let input = |(aim, stick)| {
            FlightInput::default().with_aim(aim).with_stick(stick).with_damping(true)
        };
        session.run_frame(|seat, _| input(controls[seat]), |_, _, _| {});
        predicted +=
            u32::from(frame >= WARM_UP_FRAMES) * session.seats[0].client.world().len() as u32;
    }
    assert_eq!(predicted, TIMED_FRAMES * PILOTS as u32, "both releases must predict every ship");
    move || [0, 1].into_iter().flat_map(|seat| session.replay(seat, WARM_UP_FRAMES)).collect()
}
