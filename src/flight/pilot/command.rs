//! What a pilot asks of a ship.

use serde::{Deserialize, Serialize};

use crate::dynamics::Motion;
use crate::flight::ship::Ship;
use crate::math::{Pose, Position, Quat, Vec3};

/// How a ship should turn. Directions are in the world frame, and may have any length but zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Turn {
    /// Hold this spin, in rad/s in the world frame, at most 1e6. Zero stops the ship turning.
    Spin(Vec3),
    /// Point the nose this way by the shortest turn, and stop rolling wherever the roll is.
    Aim(Vec3),
    /// Point the nose along `aim`, and roll the ship's top as near to `up` as it can be. While the
    /// two are parallel, this is [`Turn::Aim`].
    AimUpright {
        /// Where the nose should point.
        aim: Vec3,
        /// Where the top should point.
        up: Vec3,
    },
    /// Take this rotation, the short way round.
    Orient(Quat),
    /// Take a rotation that is itself turning, and turn with it.
    Track {
        /// The rotation to have now.
        rotation: Quat,
        /// Its spin, in rad/s in the world frame, at most 1e6.
        spin: Vec3,
    },
}

/// How a ship should move. It is never turned for this: it uses the engines that face the right way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Travel {
    /// Push along this stick, which is in the ship's frame. A length of 1 or more asks for the
    /// greatest force that way, and zero coasts. A ship that is much stronger askew of the stick
    /// pushes up to 48° askew. The stick has detents 0.001 wide at zero, at full
    /// length, and along the axes and diagonals, so that a held key gives steady throttles.
    Thrust(Vec3),
    /// As [`Travel::Thrust`], and cancel any velocity across the stick. Zero brakes to a stop.
    Damped(Vec3),
    /// Hold this velocity, in m/s in the world frame, at most 1e4.
    Velocity(Vec3),
    /// Bring the ship's centre of mass to rest at a point. A ship that could not brake stays put.
    To {
        /// In metres, in the world frame.
        point: Position,
        /// The greatest speed on the way, from 0 to 1e4 m/s.
        max_speed: f32,
    },
    /// Bring the ship's centre of mass to a moving point, and keep it there.
    Track {
        /// Where the point is now, in metres, in the world frame.
        point: Position,
        /// Its velocity, in m/s, at most 1e4.
        velocity: Vec3,
        /// Its acceleration, in m/s².
        acceleration: Vec3,
        /// The greatest speed on the way, relative to the point, from 0 to 1e4 m/s.
        max_speed: f32,
    },
}

/// One tick's orders for a ship, at full precision. The default stops turning and coasts.
///
/// [`FlightController::fly`](crate::flight::FlightController::fly) checks every value. For a player's input
/// over a network, [`FlightInput`](crate::flight::FlightInput) is smaller and cannot be invalid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlightCommand {
    /// How to turn.
    pub turn: Turn,
    /// How to move.
    pub travel: Travel,
}

impl FlightCommand {
    /// A command from its parts.
    pub const fn new(turn: Turn, travel: Travel) -> Self {
        Self { turn, travel }
    }

    /// Brings a `hatch` of `ship` into line with a `port` of a body that coasts and spins, and holds
    /// it there. Each pose is in the frame of what carries it, and the two are made to coincide.
    ///
    /// `host` is that body's motion now, and `host_center` its centre of mass in its own frame. The
    /// ship closes at up to `max_speed` m/s by the straight way, so lead it round the host with a
    /// `port` that stands off.
    ///
    /// ```
    /// use backspin::dynamics::{MassProperties, Motion};
    /// use backspin::flight::{FlightCommand, Ship, Travel};
    /// use backspin::math::{Pose, Vec3};
    ///
    /// let ship = Ship::new(MassProperties::sphere(100.0, 1.0)?, &[])?;
    /// let station = Motion::REST.with_spin(Vec3::Y * 0.5);
    /// let (hatch, port) = (Pose::at(-Vec3::Z), Pose::at(Vec3::Z * 9.0));
    /// let command = FlightCommand::dock(&ship, hatch, &station, Vec3::ZERO, port, 20.0);
    /// assert!(matches!(command.travel, Travel::Track { velocity, .. } if velocity == Vec3::X * 5.0));
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    pub fn dock(
        ship: &Ship,
        hatch: Pose,
        host: &Motion,
        host_center: Vec3,
        port: Pose,
        max_speed: f32,
    ) -> Self {
        let berth = port.to_world(hatch.to_local(ship.mass_properties().center()));
        let swing = host.spin.cross(host.rotation * (berth - host_center));
        let rotation = host.rotation * port.rotation * hatch.rotation.inverse();
        let travel = Travel::Track {
            point: host.pose().to_world(berth),
            velocity: host.velocity + swing,
            acceleration: host.spin.cross(swing),
            max_speed,
        };
        Self::new(Turn::Track { rotation, spin: host.spin }, travel)
    }
}

impl Default for FlightCommand {
    fn default() -> Self {
        Self::new(Turn::Spin(Vec3::ZERO), Travel::Thrust(Vec3::ZERO))
    }
}
