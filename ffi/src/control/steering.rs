//! Context steering

use std::f32::consts::FRAC_PI_4;
use std::ffi::c_void;

use backspin::InvalidValue;
use backspin::control::{BallInput, Bearing, ContextMap, SkaterInput, Steering};
use backspin::flight::FlightInput;
use backspin::math::{Position, Quat, Vec3};
use backspin::world::BodyId;

use super::ball::BsBallInput;
use super::flight::BsFlightInput;
use super::skater::BsSkaterInput;
use crate::boundary::*;
use crate::bytes::repack;
use crate::engine::collision::BsCollision;
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;

/// What an AI that steers by context is like. Null stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSteering {
    /// The size of this struct.
    pub size: u32,
    /// On the ground it chooses from a ring of directions across this, and if this is zero it flies
    /// and chooses from a sphere: +y.
    pub up: Vec3,
    /// The number of directions, up to 128, or 0 for 24 on a ring and 96 on a sphere.
    pub slots: u32,
    /// Of the sphere that stands for the agent, from 0.02 to 1,000 m: 0.5.
    pub radius: f32,
    /// The gap that it leaves to obstacles, up to 1,000 m: 0.2.
    pub margin: f32,
    /// From 0.01 to 1,000 m/s: 5.
    pub top_speed: f32,
    /// The deceleration that it counts on, from 0.01 to 1e4 m/s^2: 4.
    pub braking: f32,
    /// How far it looks past its stopping distance, from 0.01 to 60 s at top speed: 1.
    pub look_ahead: f32,
    /// By what share another way must be better before it changes, up to 10: 0.2.
    pub hysteresis: f32,
    /// The steepest slope that is ground, up to 1.4 radians: pi/4.
    pub max_slope: f32,
    /// The deepest step down that is not a ledge, up to 1,000 m: 0.5.
    pub max_drop: f32,
    /// The layers that it heeds: all.
    pub layers: u32,
}

impl Growable for BsSteering {}

impl Default for BsSteering {
    fn default() -> Self {
        Self {
            size: 0,
            up: Vec3::Y,
            slots: 0,
            radius: 0.5,
            margin: 0.2,
            top_speed: 5.0,
            braking: 4.0,
            look_ahead: 1.0,
            hysteresis: 0.2,
            max_slope: FRAC_PI_4,
            max_drop: 0.5,
            layers: BS_ALL_LAYERS,
        }
    }
}

impl In<BsSteering> {
    pub(crate) fn to_rust(self) -> Outcome<Steering> {
        let given = self.read_or_default()?;
        let steering =
            if given.up == Vec3::ZERO { Steering::sphere() } else { Steering::ring(given.up) }
                .with_radius(given.radius)
                .with_margin(given.margin)
                .with_top_speed(given.top_speed)
                .with_braking(given.braking)
                .with_look_ahead(given.look_ahead)
                .with_hysteresis(given.hysteresis)
                .with_max_slope(given.max_slope)
                .with_max_drop(given.max_drop)
                .with_layers(given.layers);
        Ok(if given.slots == 0 {
            steering
        } else {
            steering.with_slots(narrow(given.slots, "slots")?)
        })
    }
}

/// The way that an agent has committed to.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSteeringState {
    /// Start with zeros.
    pub opaque: [u8; 4],
}

/// Where an agent wants to go, and the controls that take each sort of body there.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsCourse {
    /// The size of this struct.
    pub size: u32,
    /// A unit vector in the world frame, or zero to stop.
    pub direction: Vec3,
    /// In m/s.
    pub speed: f32,
    /// For a ball.
    pub ball: BsBallInput,
    /// For a skater.
    pub skater: BsSkaterInput,
    /// For a ship.
    pub flight: BsFlightInput,
}

impl Growable for BsCourse {}

/// One direction of a map.
#[repr(C)]
pub struct BsBearing {
    /// A unit vector in the world frame.
    pub direction: Vec3,
    /// How much the agent wants to go this way.
    pub interest: f32,
    /// How far it can, in metres. It is infinite if nothing is in sight.
    pub clearance: f32,
    /// From 1 if the way is blocked at once, to 0 if it is clear.
    pub danger: f32,
}

impl From<&Bearing> for BsBearing {
    fn from(way: &Bearing) -> Self {
        Self {
            direction: way.direction(),
            interest: way.interest(),
            clearance: way.clearance(),
            danger: way.danger(),
        }
    }
}

/// Gives a number for a unit direction in the world frame.
pub type BsBehaviourFn =
    Option<extern "C-unwind" fn(user: *mut c_void, direction: *const Vec3) -> f32>;

/// The interest and danger in each direction, for one decision: begin it, run behaviours in any order,
/// and choose. One map serves any number of agents in turn. Points and velocities are in the world
/// frame, and weights are from 0 to 1e6.
pub struct BsMap;

impl Handle for BsMap {
    type Object = ContextMap;
}

fn behave(
    map: Mut<BsMap>,
    behaviour: impl FnOnce(&mut ContextMap) -> Result<&mut ContextMap, InvalidValue>,
) -> BsStatus {
    guard(|| Ok(behaviour(&mut *map.write()?).map(drop)?))
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_steering_init(steering: Out<BsSteering>, size: u32) -> BsStatus {
    steering.init(size)
}

/// Makes a map, begun for the default agent at rest at the origin.
#[unsafe(export_name = "bs_map_create_abi2")]
pub extern "C" fn bs_map_create(memory: In<BsMemory>, map: Out<Mut<BsMap>>) -> BsStatus {
    create(memory, map, |_| Ok(Steering::ring(Vec3::Y).map(Vec3::ZERO, Vec3::ZERO)?))
}

/// Frees a map.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_destroy(map: Mut<BsMap>) -> BsStatus {
    map.destroy()
}

/// Empties a map, for an agent whose sphere is centred at `position`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_begin(
    map: Mut<BsMap>,
    steering: In<BsSteering>,
    position: Position,
    velocity: Vec3,
) -> BsStatus {
    guard(|| {
        *map.write()? = steering.to_rust()?.map(position, velocity)?;
        Ok(())
    })
}

/// Heads for a point at top speed.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_seek(map: Mut<BsMap>, point: Position, weight: f32) -> BsStatus {
    behave(map, |map| map.seek(point, weight))
}

/// Heads for a point, and brakes in time to stop there.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_arrive(map: Mut<BsMap>, point: Position, weight: f32) -> BsStatus {
    behave(map, |map| map.arrive(point, weight))
}

/// Closes in on a point, or backs off, and stops `distance` metres from it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_keep_distance(
    map: Mut<BsMap>,
    point: Position,
    distance: f32,
    weight: f32,
) -> BsStatus {
    behave(map, |map| map.keep_distance(point, distance, weight))
}

/// Heads for where it can meet a quarry that keeps its velocity.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_pursue(
    map: Mut<BsMap>,
    position: Position,
    velocity: Vec3,
    weight: f32,
) -> BsStatus {
    behave(map, |map| map.pursue(position, velocity, weight))
}

/// Runs from a point while within `range` metres of it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_flee(
    map: Mut<BsMap>,
    point: Position,
    range: f32,
    weight: f32,
) -> BsStatus {
    behave(map, |map| map.flee(point, range, weight))
}

/// A behaviour of the host's own, which gives a weight for each direction.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_add_interest(
    map: Mut<BsMap>,
    weight: BsBehaviourFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let weight = required(weight, "weight")?;
        Ok(map.write()?.add_interest(|direction| weight(user, &direction)).map(drop)?)
    })
}

/// A behaviour of the host's own, which gives the metres that the agent can go in each direction, or
/// infinity if the way is clear.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_add_danger(
    map: Mut<BsMap>,
    clearance: BsBehaviourFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let clearance = required(clearance, "clearance")?;
        let clearance =
            |direction| Some(clearance(user, &direction)).filter(|&room| room != f32::INFINITY);
        Ok(map.write()?.add_danger(clearance).map(drop)?)
    })
}

/// Keeps clear of a sphere of `radius` metres that holds its velocity.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_avoid_neighbour(
    map: Mut<BsMap>,
    position: Position,
    velocity: Vec3,
    radius: f32,
) -> BsStatus {
    behave(map, |map| map.avoid_neighbour(position, velocity, radius))
}

/// Keeps clear of every body of a world but those `ignored`, such as the agent's own and its quarry.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_avoid_bodies(
    map: Mut<BsMap>,
    world: Ref<BsWorld>,
    ignored: In<BodyId>,
    count: u32,
) -> BsStatus {
    guard(|| {
        let (mut map, ignored) = (map.write()?, ignored.slice(count)?);
        world.with(|world| {
            map.avoid_bodies(world.bodies().filter(|body| !ignored.contains(&body.id())));
            Ok(())
        })
    })
}

/// Keeps clear of the level.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_avoid_obstacles(map: Mut<BsMap>, level: Ref<BsLevel>) -> BsStatus {
    guard(|| {
        map.write()?.avoid_obstacles(&*level.read()?);
        Ok(())
    })
}

/// Keeps away from drops. It does nothing for an agent that flies.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_avoid_ledges(map: Mut<BsMap>, level: Ref<BsLevel>) -> BsStatus {
    guard(|| {
        map.write()?.avoid_ledges(&*level.read()?);
        Ok(())
    })
}

/// As `bs_map_avoid_obstacles`, in the host's own collision. A hit that makes no sense gives an error, and blocks
/// the direction that met it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_avoid_obstacles_in(
    map: Mut<BsMap>,
    collision: In<BsCollision>,
) -> BsStatus {
    guard(|| {
        collision.with(|it| Ok(map.write()?.avoid_obstacles(it).fault().map_or(Ok(()), Err)?))
    })
}

/// As `bs_map_avoid_ledges`, in the host's own collision. A hit that makes no sense gives an error.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_avoid_ledges_in(map: Mut<BsMap>, collision: In<BsCollision>) -> BsStatus {
    guard(|| collision.with(|it| Ok(map.write()?.avoid_ledges(it).fault().map_or(Ok(()), Err)?)))
}

/// Lists the directions, at most 128, for drawing.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_bearings(
    map: Ref<BsMap>,
    bearings: Out<BsBearing>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| bearings.fill_list(capacity, count, map.read()?.bearings().iter().map(Into::into)))
}

/// Chooses the best direction, and a speed from which the agent can stop in the room that there is.
/// Only a ship's controls depend on the agent's `rotation`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_map_choose(
    map: Ref<BsMap>,
    state: InOut<BsSteeringState>,
    rotation: Quat,
    course: Out<BsCourse>,
    size: u32,
) -> BsStatus {
    let choose = |state: &mut _| Ok(map.read()?.choose(state));
    guard(|| {
        course.fill_sized(size, || {
            let course =
                state.update(|state| repack(&mut state.opaque, "BsSteeringState", choose))?;
            Ok(BsCourse {
                size,
                direction: course.direction(),
                speed: course.speed(),
                ball: BallInput::following(&course).into(),
                skater: SkaterInput::following(&course).into(),
                flight: FlightInput::following(&course, rotation).into(),
            })
        })
    })
}
