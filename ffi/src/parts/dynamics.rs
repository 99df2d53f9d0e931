//! One move, one contact, one torque

use backspin::dynamics::{self, Contact, Forces, Impulse, Motion};
use backspin::math::{Position, Vec3};
use backspin::net::{MotionTolerance, Verify};

use super::mass::{BsMass, BsMaterial};
use crate::boundary::*;

/// What acts on a body throughout a move, in the world frame. The default is nothing.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsForces {
    /// The size of this struct.
    pub size: u32,
    /// In m/s^2.
    pub gravity: Vec3,
    /// Through the centre of mass, in newtons.
    pub force: Vec3,
    /// About the centre of mass, in N m.
    pub torque: Vec3,
    /// Velocity decays as exp(-rate t), for this rate from 0 to 1e4 per second.
    pub linear_damping: f32,
    /// Likewise for spin.
    pub angular_damping: f32,
}

impl Growable for BsForces {}

impl BsForces {
    fn to_rust(self) -> Forces {
        Forces::NONE
            .with_gravity(self.gravity)
            .with_force(self.force)
            .with_torque(self.torque)
            .with_damping(self.linear_damping, self.angular_damping)
    }
}

/// Where two surfaces meet, as any collision query finds it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsContact {
    /// In the world.
    pub point: Position,
    /// Towards the first body, of any length but zero.
    pub normal: Vec3,
    /// The pair's, from `bs_material_combine`.
    pub material: BsMaterial,
    /// Unused.
    pub padding: u32,
}

impl BsContact {
    fn to_rust(self) -> Contact {
        Contact::new(self.point, self.normal, self.material.to_rust())
    }
}

/// What a contact gave the first body, in N s. The second got the opposite.
#[repr(C)]
pub struct BsImpulse {
    /// Along the normal. It is never negative.
    pub normal: f32,
    /// Across the normal, in the world frame.
    pub friction: Vec3,
}

impl From<Impulse> for BsImpulse {
    fn from(Impulse { normal, friction, .. }: Impulse) -> Self {
        Self { normal, friction }
    }
}

/// How far a claimed motion may be from the true one. A negative or NaN value approves nothing.
#[repr(C)]
pub struct BsTolerance {
    /// In metres.
    pub position: f32,
    /// In radians.
    pub rotation: f32,
    /// In m/s.
    pub velocity: f32,
    /// In rad/s.
    pub spin: f32,
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_forces_init(forces: Out<BsForces>, size: u32) -> BsStatus {
    forces.init(size)
}

/// Advances a body by `dt`, from 1e-6 to 1 s, with nothing in its way.
#[unsafe(export_name = "bs_integrate_abi2")]
pub extern "C" fn bs_integrate(
    motion: InOut<Motion>,
    mass: In<BsMass>,
    forces: In<BsForces>,
    dt: f32,
) -> BsStatus {
    guard(|| {
        let (mass, forces) = (mass.to_rust()?, forces.read_sized()?.to_rust());
        motion.update(|motion| {
            *motion = dynamics::integrate(motion, &mass, &forces, dt)?;
            Ok(())
        })
    })
}

/// Advances a body by up to a million `ticks`: the same bits as that many calls of `bs_integrate`.
#[unsafe(export_name = "bs_predict_abi2")]
pub extern "C" fn bs_predict(
    motion: InOut<Motion>,
    mass: In<BsMass>,
    forces: In<BsForces>,
    dt: f32,
    ticks: u32,
) -> BsStatus {
    guard(|| {
        let (mass, forces) = (mass.to_rust()?, forces.read_sized()?.to_rust());
        motion.update(|motion| {
            *motion = dynamics::predict(motion, &mass, &forces, dt, ticks)?;
            Ok(())
        })
    })
}

/// Bounces two bodies off each other, unless they are parting. Momentum is kept, and energy never
/// rises. `impulse` may be null.
#[unsafe(export_name = "bs_resolve_contact_abi2")]
pub extern "C" fn bs_resolve_contact(
    first: InOut<Motion>,
    first_mass: In<BsMass>,
    second: InOut<Motion>,
    second_mass: In<BsMass>,
    contact: In<BsContact>,
    impulse: Out<BsImpulse>,
) -> BsStatus {
    guard(|| {
        let (first_mass, second_mass) = (first_mass.to_rust()?, second_mass.to_rust()?);
        let contact = contact.read()?.to_rust();
        let resolve = |first: &mut _, second: &mut _| {
            Ok(dynamics::resolve_contact(first, &first_mass, second, &second_mass, &contact)?
                .into())
        };
        impulse
            .fill_if_wanted(|| first.update(|first| second.update(|second| resolve(first, second))))
    })
}

/// Bounces a body off something that does not move. `impulse` may be null.
#[unsafe(export_name = "bs_resolve_static_contact_abi2")]
pub extern "C" fn bs_resolve_static_contact(
    motion: InOut<Motion>,
    mass: In<BsMass>,
    contact: In<BsContact>,
    impulse: Out<BsImpulse>,
) -> BsStatus {
    guard(|| {
        let (mass, contact) = (mass.to_rust()?, contact.read()?.to_rust());
        impulse.fill_if_wanted(|| {
            motion
                .update(|body| Ok(dynamics::resolve_static_contact(body, &mass, &contact)?.into()))
        })
    })
}

/// The torque, in N m, that gives a body an angular acceleration, in rad/s^2, in the world frame.
#[unsafe(export_name = "bs_torque_for_abi2")]
pub extern "C" fn bs_torque_for(
    motion: In<Motion>,
    mass: In<BsMass>,
    angular_acceleration: Vec3,
    torque: Out<Vec3>,
) -> BsStatus {
    guard(|| torque.fill(|| Ok(mass.to_rust()?.torque_for(&motion.read()?, angular_acceleration))))
}

/// The angular acceleration, in rad/s^2, that a torque, in N m, gives a body, in the world frame.
#[unsafe(export_name = "bs_angular_acceleration_abi2")]
pub extern "C" fn bs_angular_acceleration(
    motion: In<Motion>,
    mass: In<BsMass>,
    torque: Vec3,
    acceleration: Out<Vec3>,
) -> BsStatus {
    guard(|| {
        acceleration.fill(|| Ok(mass.to_rust()?.angular_acceleration(&motion.read()?, torque)))
    })
}

/// A server's judgement of the motion that a client `claimed`: approve it, or send the `actual` one.
#[unsafe(export_name = "bs_verify_motion_abi2")]
pub extern "C" fn bs_verify_motion(
    claimed: In<Motion>,
    actual: In<Motion>,
    tolerance: BsTolerance,
    is_approved: Out<BsBool>,
) -> BsStatus {
    let BsTolerance { position, rotation, velocity, spin } = tolerance;
    let tolerance = MotionTolerance::new(position, rotation, velocity, spin);
    guard(|| {
        is_approved.fill(|| Ok(claimed.read()?.is_close_to(&actual.read()?, tolerance).into()))
    })
}
