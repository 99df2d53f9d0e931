//! Deterministic vectors, positions and rotations

use backspin::math::{Pose, Position, Quat, Vec3, WorldPose};

/// The sum.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_add(a: Vec3, b: Vec3) -> Vec3 {
    a + b
}

/// `a` less `b`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_sub(a: Vec3, b: Vec3) -> Vec3 {
    a - b
}

/// A vector times a number.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_scale(vector: Vec3, factor: f32) -> Vec3 {
    vector * factor
}

/// The dot product.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_dot(a: Vec3, b: Vec3) -> f32 {
    a.dot(b)
}

/// The right-handed cross product.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_cross(a: Vec3, b: Vec3) -> Vec3 {
    a.cross(b)
}

/// The length.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_length(vector: Vec3) -> f32 {
    vector.length()
}

/// The unit vector in this direction, or `fallback` if the length is not from 1e-15 to 1e19.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_normalize_or(vector: Vec3, fallback: Vec3) -> Vec3 {
    vector.normalize_or(fallback)
}

/// The vector, shortened to `limit` if it is longer.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_clamp_length(vector: Vec3, limit: f32) -> Vec3 {
    vector.clamp_length(limit)
}

/// The part of a vector that is perpendicular to the unit vector `normal`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_reject_from(vector: Vec3, normal: Vec3) -> Vec3 {
    vector.reject_from(normal)
}

/// The point that is `fraction` of the way from `from` to `to`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_vec3_lerp(from: Vec3, to: Vec3, fraction: f32) -> Vec3 {
    from.lerp(to, fraction)
}

/// A rotation by `angle` radians, anticlockwise as seen from the tip of `axis`, which may have any
/// length. A zero axis gives no rotation.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_from_axis_angle(axis: Vec3, angle: f32) -> Quat {
    Quat::from_axis_angle(axis, angle)
}

/// The shortest rotation that takes the unit vector `from` to the unit vector `to`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_from_rotation_arc(from: Vec3, to: Vec3) -> Quat {
    Quat::from_rotation_arc(from, to)
}

/// The axis times the angle in radians, the short way round.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_to_scaled_axis(rotation: Quat) -> Vec3 {
    rotation.to_scaled_axis()
}

/// The rotation by `b` and then by `a`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_mul(a: Quat, b: Quat) -> Quat {
    a * b
}

/// A vector, rotated.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    rotation * vector
}

/// The opposite rotation.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_inverse(rotation: Quat) -> Quat {
    rotation.inverse()
}

/// The quaternion at unit length, or `fallback` if it is zero or not finite.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_normalize_or(rotation: Quat, fallback: Quat) -> Quat {
    rotation.try_normalize().unwrap_or(fallback)
}

/// The rotation that is `fraction` of the way from `from` to `to`, the short way round.
#[unsafe(no_mangle)]
pub extern "C" fn bs_quat_slerp(from: Quat, to: Quat, fraction: f32) -> Quat {
    from.slerp(to, fraction)
}

/// The place in the parent's frame of a point that is given in the frame of `pose`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_pose_to_world(pose: Pose, point: Vec3) -> Vec3 {
    pose.to_world(point)
}

/// The place in the frame of `pose` of a point that is given in the parent's frame.
#[unsafe(no_mangle)]
pub extern "C" fn bs_pose_to_local(pose: Pose, point: Vec3) -> Vec3 {
    pose.to_local(point)
}

/// A position, moved by `offset`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_position_add(position: Position, offset: Vec3) -> Position {
    position + offset
}

/// The offset from `b` to `a`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_position_sub(a: Position, b: Position) -> Vec3 {
    a - b
}

/// The position that is `fraction` of the way from `from` to `to`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_position_lerp(from: Position, to: Position, fraction: f32) -> Position {
    from.lerp(to, fraction)
}

/// The position in the world of a point that is given in the frame of `pose`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_pose_to_world(pose: WorldPose, point: Vec3) -> Position {
    pose.to_world(point)
}

/// The point in the frame of `pose` that is at a position in the world.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_pose_to_local(pose: WorldPose, position: Position) -> Vec3 {
    pose.to_local(position)
}
