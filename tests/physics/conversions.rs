//! Conversions to and from other crates' types keep every bit, and the order of the components.

use backspin::math::{Mat3, Position, Quat, Vec3};

/// Values that any arithmetic would change: a negative zero, a denormal, and no unit length.
const ODD: [f32; 4] = [-0.0, 1e-42, 3.0, f32::MAX];

fn assert_round_trips<V, Q, M>(read: impl Fn(&V, &Q, &M) -> [f32; 3])
where
    V: From<Vec3> + Into<Vec3>,
    Q: From<Quat> + Into<Quat>,
    M: From<Mat3> + Into<Mat3>,
{
    let [x, y, z, w] = ODD;
    let (vector, quat) = (Vec3::new(x, y, z), Quat::from_xyzw(x, y, z, w));
    let matrix = Mat3::from_cols(vector, Vec3::new(w, 5.0, 6.0), Vec3::Z);
    let theirs = (V::from(vector), Q::from(quat), M::from(matrix));
    assert_eq!(read(&theirs.0, &theirs.1, &theirs.2), [z, w, w]);

    // `Debug` tells the zeros apart, and `==` does not.
    let back: (Vec3, Quat, Mat3) = (theirs.0.into(), theirs.1.into(), theirs.2.into());
    assert_eq!(format!("{back:?}"), format!("{:?}", (vector, quat, matrix)));
}

/// `Wide` holds a position, and `Narrow` is an `f32` vector that may stand for one.
fn assert_positions_convert<Wide, Narrow>(read: impl Fn(&Wide) -> [f64; 3])
where
    Wide: From<Position> + Into<Position>,
    Narrow: From<Vec3> + Into<Position>,
{
    let position = Position::new(500_000.01, 0.1, -3.0);
    assert_eq!(read(&position.into()), [500_000.01, 0.1, -3.0]);
    assert_eq!(Wide::from(position).into(), position);
    assert_eq!(Narrow::from(Vec3::new(1.0, 2.0, 3.0)).into(), Position::new(1.0, 2.0, 3.0));
}

#[test]
fn arrays_round_trip() {
    assert_positions_convert::<[f64; 3], [f32; 3]>(|p| *p);
    assert_round_trips(|v: &[f32; 3], q: &[f32; 4], m: &[[f32; 3]; 3]| [v[2], q[3], m[1][0]]);
}

#[test]
#[cfg(feature = "mint")]
fn mint_round_trips() {
    use mint::{ColumnMatrix3, Point3, Quaternion, Vector3};
    assert_positions_convert::<Vector3<f64>, Vector3<f32>>(|p| [p.x, p.y, p.z]);
    assert_positions_convert::<Point3<f64>, Point3<f32>>(|p| [p.x, p.y, p.z]);
    assert_round_trips(|v: &Vector3<_>, q: &Quaternion<_>, m: &ColumnMatrix3<_>| [v.z, q.s, m.y.x]);
}

#[test]
#[cfg(feature = "glam-0_33")]
fn glam_0_33_round_trips() {
    use glam_0_33::{DVec3, Mat3, Quat, Vec3};
    assert_positions_convert::<DVec3, Vec3>(|p| [p.x, p.y, p.z]);
    assert_round_trips(|v: &Vec3, q: &Quat, m: &Mat3| [v.z, q.w, m.y_axis.x]);
}

#[test]
#[cfg(feature = "glam-0_34")]
fn glam_0_34_round_trips() {
    use glam::{DVec3, Mat3, Quat, Vec3};
    assert_positions_convert::<DVec3, Vec3>(|p| [p.x, p.y, p.z]);
    assert_round_trips(|v: &Vec3, q: &Quat, m: &Mat3| [v.z, q.w, m.y_axis.x]);
}
