//! Mass, centre of mass and inertia.

use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Mat3, Pose, Position, Quat, Vec3, WorldPose};

pub(crate) const MASS: Allowed = Allowed(1e-4..=1e9, "from 1e-4 to 1e9 kg");
/// A radius or half extent. Smaller shapes would drown in the contact tolerances.
pub(crate) const LENGTH: Allowed = Allowed(0.01..=1e4, "from 0.01 to 1e4 m");
pub(crate) const HALF_HEIGHT: Allowed = Allowed(0.0..=1e4, "from 0 to 1e4 m");

/// How far a centre of mass or a part may be from its body's origin on each axis, in metres: as far
/// as the largest shape reaches.
pub(crate) const MAX_OFFSET: f32 = 1e4;
/// The squared radius of gyration, in m²: a moment of inertia over the mass.
const GYRATION: Allowed = Allowed(1e-6..=1e9, "from 1e-6 to 1e9 m² times the mass on each axis");
/// The asymmetry that rounding may leave in a tensor, relative to its largest entry.
const SYMMETRY_TOLERANCE: f32 = 1e-4;
/// `f32` cannot invert a tensor whose moments differ by much more than this factor.
const MAX_CONDITION: f32 = 1e6;

/// How a rigid body resists being moved and turned. A value of this type is always valid.
///
/// Masses are from 1e-4 to 1e9 kg, and radii and half extents from 0.01 to 1e4 m.
///
/// ```
/// use backspin::dynamics::MassProperties;
///
/// let ball = MassProperties::sphere(10.0, 0.5)?;
/// assert_eq!(ball.inertia().diagonal().x, 0.4 * 10.0 * 0.5 * 0.5);
/// assert_eq!(MassProperties::sphere(-1.0, 0.5).unwrap_err().name(), "mass");
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    mass: f32,
    inverse_mass: f32,
    center: Vec3,
    inertia: Tensor,
    inverse_inertia: Tensor,
    /// The centre is the origin and the inertia is the same about every axis, as for a ball.
    is_round: bool,
}

/// A symmetric matrix, in two thirds of the room.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Tensor {
    diagonal: Vec3,
    /// The entries `xy`, `xz` and `yz`.
    products: Vec3,
}

impl Tensor {
    const fn of(Mat3 { x_axis: x, y_axis: y, z_axis: z }: Mat3) -> Self {
        Self { diagonal: Vec3::new(x.x, y.y, z.z), products: Vec3::new(x.y, x.z, y.z) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    const fn matrix(&self) -> Mat3 {
        let (diagonal, Vec3 { x: xy, y: xz, z: yz }) = (self.diagonal, self.products);
        Mat3 {
            x_axis: Vec3::new(diagonal.x, xy, xz),
            y_axis: Vec3::new(xy, diagonal.y, yz),
            z_axis: Vec3::new(xz, yz, diagonal.z),
        }
    }
}

impl MassProperties {
    /// Those of something that no impulse moves.
    pub(crate) const IMMOVABLE: Self = Self {
        mass: 1e9,
        inverse_mass: 0.0,
        center: Vec3::ZERO,
        inertia: Tensor::of(Mat3::from_diagonal(Vec3::splat(1e18))),
        inverse_inertia: Tensor::of(Mat3::ZERO),
        is_round: true,
    };

    /// A body of `mass` kg whose centre of mass is at `center` in its own frame. `inertia` is the
    /// tensor about that centre, along the body's axes, in kg m².
    ///
    /// # Errors
    /// If a value is out of range, or the tensor is not symmetric and positive definite with
    /// moments within a factor of 1e6 of each other.
    pub fn new(mass: f32, center: Vec3, inertia: Mat3) -> Result<Self, InvalidValue> {
        MASS.check("mass", mass)?;
        InvalidValue::require(
            center.is_within(MAX_OFFSET),
            "centre of mass",
            "finite and within 1e4 m",
        )?;
        InvalidValue::require(inertia.is_finite(), "inertia", "finite")?;
        for moment in inertia.diagonal().to_array() {
            GYRATION.check("inertia", moment / mass)?;
        }
        let largest = inertia.largest_entry();
        let asymmetry = (inertia - inertia.transpose()).largest_entry();
        InvalidValue::require(asymmetry <= SYMMETRY_TOLERANCE * largest, "inertia", "symmetric")?;
        let inertia = (inertia + inertia.transpose()) * 0.5;

        // Sylvester's criterion: all leading minors are positive.
        let unit = inertia * (1.0 / largest);
        let minor = unit.x_axis.x * unit.y_axis.y - unit.x_axis.y * unit.y_axis.x;
        let inverse_inertia = inertia.try_inverse().unwrap_or(Mat3::ZERO);
        let condition = inverse_inertia.largest_entry() * largest;
        InvalidValue::require(
            minor > 0.0
                && unit.determinant() > 0.0
                && condition > 0.0
                && condition <= MAX_CONDITION,
            "inertia",
            "positive definite, with moments within a factor of 1e6",
        )?;
        let is_round = center == Vec3::ZERO && inertia == Mat3::IDENTITY * inertia.x_axis.x;
        let [inertia, inverse_inertia] = [inertia, inverse_inertia].map(Tensor::of);
        Ok(Self { mass, inverse_mass: 1.0 / mass, center, inertia, inverse_inertia, is_round })
    }

    /// A solid ball.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn sphere(mass: f32, radius: f32) -> Result<Self, InvalidValue> {
        LENGTH.check("radius", radius)?;
        Self::centered(mass, Vec3::splat(0.4 * radius * radius))
    }

    /// A solid box that reaches `half_extents` each way from its origin.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn cuboid(mass: f32, half_extents: Vec3) -> Result<Self, InvalidValue> {
        for half_extent in half_extents.to_array() {
            LENGTH.check("half extent", half_extent)?;
        }
        let Vec3 { x, y, z } = half_extents * half_extents;
        Self::centered(mass, Vec3::new(y + z, x + z, x + y) / 3.0)
    }

    /// A solid capsule along y, whose straight part reaches `half_height` each way from its origin.
    ///
    /// # Errors
    /// If a value is out of range. The half height may be zero.
    pub fn capsule(mass: f32, radius: f32, half_height: f32) -> Result<Self, InvalidValue> {
        LENGTH.check("radius", radius)?;
        HALF_HEIGHT.check("half height", half_height)?;
        let (r, h) = (radius, half_height);
        // The shares of the mass in the cylinder and in the caps, whose centroids are 3r/8 past it.
        let cylinder = h / (h + r * (2.0 / 3.0));
        let caps = 1.0 - cylinder;
        let along = (0.5 * cylinder + 0.4 * caps) * r * r;
        let across =
            cylinder * (0.25 * r * r + h * h / 3.0) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
        Self::centered(mass, Vec3::new(across, along, across))
    }

    /// A solid cylinder along y, which reaches `half_height` each way from its origin.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn cylinder(mass: f32, radius: f32, half_height: f32) -> Result<Self, InvalidValue> {
        LENGTH.check("radius", radius)?;
        LENGTH.check("half height", half_height)?;
        let across = 0.25 * radius * radius + half_height * half_height / 3.0;
        Self::centered(mass, Vec3::new(across, 0.5 * radius * radius, across))
    }

    fn centered(mass: f32, gyration: Vec3) -> Result<Self, InvalidValue> {
        Self::new(mass, Vec3::ZERO, Mat3::from_diagonal(gyration * mass))
    }

    /// The mass, in kg.
    #[inline]
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// The centre of mass in the body's frame, in metres.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// The inertia tensor about the centre of mass, in the body's frame, in kg m².
    #[inline]
    pub fn inertia(&self) -> Mat3 {
        self.inertia.matrix()
    }

    #[inline]
    pub(crate) const fn inverse_mass(&self) -> f32 {
        self.inverse_mass
    }

    #[inline]
    pub(crate) const fn inverse_inertia(&self) -> Mat3 {
        self.inverse_inertia.matrix()
    }

    #[inline]
    pub(crate) const fn is_round(&self) -> bool {
        self.is_round
    }

    /// The lever arm from the centre of mass of a body at `pose` to `point`.
    #[inline]
    pub(crate) fn lever_arm(&self, pose: &WorldPose, point: Position) -> Vec3 {
        let from_origin = point - pose.position;
        if self.is_round { from_origin } else { from_origin - pose.rotation * self.center }
    }

    /// The centre of mass of a body at `pose`, in the frame that `pose` is given in.
    #[inline]
    pub(crate) fn world_center(&self, pose: &Pose) -> Vec3 {
        if self.is_round { pose.position } else { pose.to_world(self.center) }
    }

    /// The change of spin that `angular_impulse` causes at `rotation`, both in the world frame.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn spin_change(&self, rotation: Quat, angular_impulse: Vec3) -> Vec3 {
        if self.is_round {
            angular_impulse * self.inverse_inertia.diagonal.x
        } else {
            self.spin_change_by_tensor(rotation, angular_impulse)
        }
    }

    #[inline(never)]
    fn spin_change_by_tensor(&self, rotation: Quat, angular_impulse: Vec3) -> Vec3 {
        let local = rotation.inverse() * angular_impulse.aligned();
        (rotation * (self.inverse_inertia().aligned() * local)).packed()
    }
}
