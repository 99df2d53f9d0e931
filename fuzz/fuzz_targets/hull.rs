//! Any points are refused for a true reason, or make a closed, convex hull that holds them all and
//! survives serde.

#![no_main]

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use backspin::geometry::Hull;
use backspin::math::Vec3;
use backspin_fuzz::damage::damage;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::{hull, show};
use glam::DVec3;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// A face is flat to within this many metres, and this share of the greatest coordinate.
const FLATNESS: [f64; 2] = [2e-4, 1e-6];
/// The library takes a smaller coordinate as zero.
const NEGLIGIBLE: f32 = 1e-9;
/// A solid that holds a ball of this radius holds one of half that about its centre of mass.
const SURELY_THICK: f64 = 0.011;

fn check(draw: &mut Draw) {
    let size = draw.mostly(1.0, 0.01, 1e4);
    let mut points = hull::points(draw, size);
    let offset = draw.vector(1.0) * draw.pick(&[0.0, 0.0, 0.0, 100.0, 9e3]);
    points.iter_mut().for_each(|point| *point += offset);
    match draw.below(16) {
        13 => points.truncate(draw.below(6)),
        14 => points.push(Vec3::new(draw.hostile(), draw.hostile(), draw.hostile())),
        // As a file with four decimals gives them.
        15 => points
            .iter_mut()
            .for_each(|it| *it = it.to_array().map(|x| (x * 1e4).round() / 1e4).into()),
        _ => {}
    }
    show(&points);

    let is_near = |point: &Vec3| point.to_array().iter().all(|part| part.abs() <= 1e4);
    let are_valid = points.len() >= 4 && points.iter().all(is_near);
    let wide_points: Vec<_> = points.iter().copied().map(wide).collect();
    let hull = match Hull::new(&points) {
        Ok(hull) => hull,
        Err(error) => {
            let is_true = match error.name() {
                "a hull's points" => !are_valid,
                "a hull's corners" => are_valid && points.len() > Hull::MAX_CORNERS,
                "a hull" => are_valid && inner_radius(&wide_points) < SURELY_THICK,
                _ => false,
            };
            return assert!(is_true, "a false refusal: {error}");
        }
    };
    show(&(&hull, hull.triangles().collect::<Vec<_>>()));
    assert!(are_valid, "invalid points were accepted");
    let mut left = points.iter();
    let is_next =
        |corner: Vec3| left.any(|point| (*point - corner).abs().max_element() <= NEGLIGIBLE);
    assert!(hull.corners().all(is_next), "the corners are not among the points, in their order");
    assert_is_sound(&hull, &wide_points);

    let mut bytes = postcard::to_stdvec(&hull).unwrap();
    let stored: Hull = postcard::from_bytes(&bytes).unwrap();
    assert!(stored == hull && stored.triangles().eq(hull.triangles()), "serde changed the hull");
    assert_eq!(stored.mass_properties(1.0), hull.mass_properties(1.0));
    damage(draw, &mut bytes);
    if let Ok(damaged) = postcard::from_bytes::<Hull>(&bytes) {
        show(&damaged);
        assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&damaged).unwrap()), Ok(damaged));
    }
}

fn wide(point: Vec3) -> DVec3 {
    point.to_array().map(f64::from).into()
}

fn assert_is_sound(hull: &Hull, points: &[DVec3]) {
    let corners: Vec<_> = hull.corners().map(wide).collect();
    let reach = points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
    // A point may be that far above a face's plane, and the face's corners as far below it.
    let slack = 2.0 * (FLATNESS[0] + FLATNESS[1] * reach);

    let triangles: Vec<_> =
        hull.triangles().map(|it| it.map(|at| corners[usize::from(at)])).collect();
    assert_is_closed(hull);
    for &point in points {
        let gap = distance_outside(&triangles, point);
        assert!(gap <= slack, "a point is outside: {point}, by {gap} m");
    }
    for step in [1, 2, 3, corners.len() / 2] {
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(step)) {
            let gap = distance_outside(&triangles, from.midpoint(to));
            assert!(gap <= slack, "the hull is dented: between {from} and {to}, by {gap} m");
        }
    }
}

fn assert_is_closed(hull: &Hull) {
    let mut edges = BTreeSet::new();
    for face in hull.triangles() {
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            assert!(edges.insert((from, to)), "an edge is in two faces: {from} to {to}");
        }
    }
    for &(from, to) in &edges {
        assert!(edges.contains(&(to, from)), "an edge is open: {from} to {to}");
    }
    let euler = hull.corners().len() + hull.triangles().len();
    assert_eq!(euler, 2 + edges.len() / 2, "the faces are not one surface through every corner");
}

/// It is zero for a point that the triangles wind round, anticlockwise as seen from outside.
fn distance_outside(triangles: &[[DVec3; 3]], point: DVec3) -> f64 {
    let around = || triangles.iter().map(|triangle| triangle.map(|corner| corner - point));
    let solid_angle = |[a, b, c]: [DVec3; 3]| {
        let [a, b, c] = [a, b, c].map(DVec3::normalize_or_zero);
        2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    if around().map(solid_angle).sum::<f64>() > TAU {
        return 0.0;
    }
    around().map(distance_from_origin).fold(f64::INFINITY, f64::min)
}

fn distance_from_origin([a, b, c]: [DVec3; 3]) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a).normalize_or_zero(), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return a.dot(normal).abs();
    }
    let of_edge = |(from, to): (DVec3, DVec3)| {
        let share = -from.dot(to - from) / from.distance_squared(to);
        from.lerp(to, share.clamp(0.0, 1.0)).length()
    };
    edges.map(of_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// That of a large tetrahedron among the points, so their hull holds a ball of at least this radius.
fn inner_radius(points: &[DVec3]) -> f64 {
    let furthest = |measure: &dyn Fn(DVec3) -> f64| {
        let arms = points.iter().map(|point| point - points[0]);
        arms.max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap()
    };
    let a = furthest(&DVec3::length);
    let b = furthest(&|it| it.cross(a).length());
    let c = furthest(&|it| it.dot(a.cross(b)).abs());
    let faces = [a.cross(b), b.cross(c), c.cross(a), (b - a).cross(c - a)];
    c.dot(faces[0]).abs() / faces.map(DVec3::length).iter().sum::<f64>().max(f64::MIN_POSITIVE)
}
