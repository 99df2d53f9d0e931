//! The maths against glam's f64 types and the standard library.

use backspin::math::{self, Digest, Mat3, Pose, Position, Quat, Rng, Vec3};
use glam::{DMat3, DQuat, DVec3};

use crate::scene::*;

pub fn wide(vector: impl Into<Position>) -> DVec3 {
    DVec3::from_array(vector.into().to_array())
}

pub fn wide_quat(rotation: Quat) -> DQuat {
    DQuat::from_array(rotation.to_array().map(f64::from)).normalize()
}

pub fn wide_matrix(matrix: Mat3) -> DMat3 {
    DMat3::from_cols(wide(matrix.x_axis), wide(matrix.y_axis), wide(matrix.z_axis))
}

#[test]
fn rotations_agree_with_glam() {
    let mut rng = Rng::new(1);
    for _ in 0..2000 {
        let turn = rng.direction() * rng.range(0.0, 2.0).powi(3);
        let (a, b, point) = (Quat::from_scaled_axis(turn), rotation(&mut rng), rng.direction());
        let expected = DQuat::from_scaled_axis(wide(turn)) * wide_quat(b) * wide(point);
        assert!(wide(a * b * point).distance(expected) < 3e-6);
        assert!(wide(Mat3::from_quat(a * b) * point).distance(expected) < 3e-6);
        assert!(
            (f64::from(a.angle_between(b)) - wide_quat(a).angle_between(wide_quat(b))).abs() < 1e-5
        );
        let blend = wide_quat(a).slerp(wide_quat(b), 0.3) * wide(point);
        assert!(wide(a.slerp(b, 0.3) * point).distance(blend) < 1e-4);
        let pose = Pose::new(turn, b);
        assert_close(pose.to_local(pose.to_world(point)), point, 1e-5);
    }
}

#[test]
fn the_shortest_arc_reaches_its_target_even_from_the_opposite_direction() {
    let mut rng = Rng::new(2);
    for _ in 0..1000 {
        let from = rng.direction();
        let almost_opposite = (rng.direction() * 1e-6 - from).normalize_or(from);
        for to in [rng.direction(), from, -from, almost_opposite] {
            assert_close(Quat::from_rotation_arc(from, to) * from, to, 1e-5);
        }
    }
}

#[test]
fn perpendiculars_form_a_right_handed_frame() {
    let mut rng = Rng::new(3);
    for normal in (0..1000).map(|_| rng.direction()).chain([Vec3::Z, -Vec3::Z, Vec3::X]) {
        let (first, second) = normal.perpendiculars();
        assert_close(first.cross(second), normal, 1e-6);
        assert_close(normal.cross(first), second, 1e-6);
    }
}

#[test]
fn matrices_invert_at_any_scale_unless_singular() {
    let matrix = Mat3::from_cols(v(2.0, 1.0, 0.0), v(-1.0, 3.0, 1.0), v(0.5, 0.0, 4.0));
    for scale in [1e-20, 1.0, 1e20] {
        let product =
            wide_matrix((matrix * scale).try_inverse().unwrap()) * wide_matrix(matrix * scale);
        assert!(product.abs_diff_eq(DMat3::IDENTITY, 1e-6));
    }
    assert_eq!(Mat3::from_cols(Vec3::X, Vec3::Y, Vec3::X).try_inverse(), None);
    assert_eq!(Mat3::ZERO.try_inverse(), None);
}

#[test]
fn lengths_are_limited_without_overflow() {
    assert_close(v(3e38, -3e38, 0.0).clamp_length(2.0_f32.sqrt()), v(1.0, -1.0, 0.0), 1e-6);
    assert_eq!(Vec3::ZERO.try_normalize(), None);
    assert_eq!(v(f32::NAN, 1.0, 0.0).try_normalize(), None);
}

#[test]
fn scalar_functions_agree_with_the_standard_library() {
    for x in (-300..300).map(|i| i as f32 * 0.01) {
        assert_near(math::sin(x), x.sin(), 1e-6);
        assert_near(math::cos(x), x.cos(), 1e-6);
        assert_near(math::atan2(x, 0.5), x.atan2(0.5), 1e-6);
        assert_near(math::ln(math::exp(x)), x, 1e-6);
    }
    assert_eq!(math::acos(1.0 + f32::EPSILON), 0.0);
    assert!(math::min(0.0, -0.0).is_sign_negative() && math::min(-0.0, 0.0).is_sign_positive());
}

#[test]
fn the_generator_is_splitmix64() {
    // The reference implementation's first outputs for this seed.
    let mut rng = Rng::new(1_234_567);
    assert_eq!(
        [rng.next_u64(), rng.next_u64()],
        [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]
    );
}

#[test]
fn random_numbers_are_uniform() {
    let mut rng = Rng::new(4);
    let mut faces = [0.0; 6];
    (0..60_000).for_each(|_| faces[rng.below(6) as usize] += 1.0);
    faces.iter().for_each(|&count| assert_near(count, 10_000.0, 400.0));
    let mean = (0..10_000).fold(Vec3::ZERO, |sum, _| sum + rng.direction()) / 10_000.0;
    assert_close(mean, Vec3::ZERO, 0.03);
}

#[test]
fn a_digest_notices_order_boundaries_and_signs() {
    let of =
        |runs: &[&[u8]]| runs.iter().fold(&mut Digest::new(), |d, run| d.write_bytes(run)).finish();
    assert_ne!(of(&[b"ab", b"c"]), of(&[b"a", b"bc"]));
    assert_ne!(of(&[b"a", b"b"]), of(&[b"b", b"a"]));
    assert_ne!(of(&[&[0]]), of(&[&[0, 0]]));
    assert_ne!(Digest::new().write_f32(0.0).finish(), Digest::new().write_f32(-0.0).finish());
    assert_eq!(
        Digest::new().write_f32(f32::NAN).finish(),
        Digest::new().write_f32(-f32::NAN).finish()
    );
}

#[test]
fn a_digest_of_a_value_is_that_of_its_encoding() {
    let mut expected = Digest::new();
    // A varint, a boolean, a length and its items.
    for byte in [0xac, 0x02, 1, 2, 7, 9] {
        expected.write_u64(byte);
    }
    assert_eq!(Digest::new().write(&(300_usize, true, &[7_u8, 9][..])).cloned(), Ok(expected));
}

#[test]
fn a_value_that_cannot_be_encoded_leaves_the_digest_unchanged() {
    struct Unsized;
    impl serde::Serialize for Unsized {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq((0..9).filter(|number| number % 2 == 0))
        }
    }
    let mut digest = Digest::new();
    assert_eq!(digest.write(&(5, Unsized)).unwrap_err().name(), "a digested value");
    assert_eq!(digest, Digest::new());
}
