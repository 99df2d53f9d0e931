//! Pushing a body

use backspin::math::{Position, Vec3};
use backspin::world::{BodyId, BodyMut};

use super::handle::BsWorld;
use crate::boundary::*;

/// One of `BS_PUSH_*`. Pushes are in the world frame. They add up, and act in the next step.
pub type BsPush = u32;
/// A force in newtons, for the whole tick.
pub const BS_PUSH_FORCE: BsPush = 0;
/// An impulse in N s, at the start of the tick.
pub const BS_PUSH_IMPULSE: BsPush = 1;
/// A torque in N m, for the whole tick.
pub const BS_PUSH_TORQUE: BsPush = 2;
/// An angular impulse in N m s, at the start of the tick.
pub const BS_PUSH_ANGULAR_IMPULSE: BsPush = 3;
/// A change of spin in rad/s, about locked axes too.
pub const BS_PUSH_SPIN: BsPush = 4;
/// A further move in metres, which gives no speed and ends at the first impact.
pub const BS_PUSH_SHIFT: BsPush = 5;

pub(crate) fn push(mut body: BodyMut<'_>, kind: BsPush, vector: Vec3) -> Outcome {
    Ok(match kind {
        BS_PUSH_FORCE => body.apply_force(vector),
        BS_PUSH_IMPULSE => body.apply_impulse(vector),
        BS_PUSH_TORQUE => body.apply_torque(vector),
        BS_PUSH_ANGULAR_IMPULSE => body.apply_angular_impulse(vector),
        BS_PUSH_SPIN => body.add_spin(vector),
        BS_PUSH_SHIFT => body.shift(vector),
        _ => return Err(unknown("BsPush", kind)),
    }?)
}

pub(crate) fn push_at(
    mut body: BodyMut<'_>,
    kind: BsPush,
    vector: Vec3,
    point: Position,
) -> Outcome {
    Ok(match kind {
        BS_PUSH_FORCE => body.apply_force_at(vector, point),
        BS_PUSH_IMPULSE => body.apply_impulse_at(vector, point),
        _ => return Err(unknown("BsPush that acts at a point", kind)),
    }?)
}

pub(crate) fn set_gravity(mut body: BodyMut<'_>, gravity: In<Vec3>) -> Outcome {
    Ok(body.set_gravity((!gravity.is_null()).then(|| gravity.read()).transpose()?)?)
}

/// Gives a body a gravity of its own, up to 1e4 m/s^2 on each axis, or with null the world's again. Up is then
/// against it, for the body's ground and its controller. It lasts until it is set anew, and may be set on every
/// tick: a sleeper ignores a change of under 0.2%.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_set_gravity(
    world: Mut<BsWorld>,
    id: BodyId,
    gravity: In<Vec3>,
) -> BsStatus {
    guard(|| set_gravity(world.write()?.body_mut(id)?, gravity))
}

/// Queues a push through, or about, a body's centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_push(
    world: Mut<BsWorld>,
    id: BodyId,
    kind: BsPush,
    vector: Vec3,
) -> BsStatus {
    guard(|| push(world.write()?.body_mut(id)?, kind, vector))
}

/// Queues a force or an impulse that acts at a point of the world.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_push_at(
    world: Mut<BsWorld>,
    id: BodyId,
    kind: BsPush,
    vector: Vec3,
    point: Position,
) -> BsStatus {
    guard(|| push_at(world.write()?.body_mut(id)?, kind, vector, point))
}

/// Starts a mover that is waiting for its trigger, in the next tick. Any other body it only wakes.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_trigger(world: Mut<BsWorld>, id: BodyId) -> BsStatus {
    guard(|| Ok(world.write()?.body_mut(id).map(|mut body| body.trigger())?))
}
