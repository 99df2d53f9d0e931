//! Convex hulls.

mod faces;
mod polytope;
mod wrap;

pub(crate) use polytope::Polytope;

use core::fmt;

use bytemuck::must_cast_slice;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::InvalidValue;
use crate::dynamics::{MASS, MAX_OFFSET, MassProperties};
use crate::math::{Lanes, Vec3, set_bits};
use wrap::{FLAT, TOO_MANY_CORNERS, Wrapping};

/// The most points that a hull is made from.
const MAX_POINTS: usize = 1 << 16;
/// A hull holds a ball of this radius about its centre, in metres.
const LEAST_INNER_RADIUS: f32 = 0.005;

pub(crate) type Corners = heapless::Vec<Vec3, { Hull::MAX_CORNERS }>;

/// The smallest convex solid that holds some points, such as a rock or a wedge. It has up to 64 corners.
///
/// Give it to a [body](crate::world::BodyBuilder::hull), a [piece of a level](super::Piece::hull) or a query. It is a
/// plain value of 3 kB, and serde stores just its corners.
///
/// ```
/// use backspin::geometry::Hull;
/// use backspin::math::Vec3;
///
/// let tent = Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.1)])?;
/// assert_eq!((tent.corners().len(), tent.triangles().len()), (4, 4));
/// assert_eq!(tent.mass_properties(10.0)?.center(), Vec3::splat(0.25));
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone)]
pub struct Hull([Lanes; Polytope::cells_for(Hull::MAX_CORNERS)]);

impl Hull {
    /// The most corners that a hull has.
    pub const MAX_CORNERS: usize = 64;

    /// The hull of up to 65,536 points, in its own frame. They may repeat, and lie inside it or on its faces.
    /// It takes about 15 µs for 16 corners, so make it once and keep it.
    ///
    /// # Errors
    /// If there are under four points, one is not finite or is over 1e4 m out on some axis, or the hull would be
    /// under 1 cm thick or have over 64 corners.
    pub fn new(points: &[Vec3]) -> Result<Self, InvalidValue> {
        let wrapping = Wrapping::of_cloud(checked(points)?)?;
        let mut places: heapless::Vec<u32, { wrap::MAX_VERTICES }> = heapless::Vec::new();
        faces::for_each(&wrapping, 0.0, |_, outline| {
            for place in outline.iter().map(|&vertex| wrapping.place_of(vertex)) {
                if let Err(at) = places.binary_search(&place) {
                    let _ = places.insert(at, place);
                }
            }
        });
        let mut corners = Corners::new();
        for place in places {
            corners.push(points[place as usize].flushed()).map_err(|_| TOO_MANY_CORNERS)?;
        }
        if must_cast_slice::<_, u32>(&corners) == must_cast_slice::<_, u32>(points) {
            return Self::of_wrapping(&wrapping);
        }
        // Wrapped by themselves, some may turn out to be corners only by rounding.
        loop {
            let wrapping = Wrapping::new(&corners)?;
            let places = wrapping.triangles().flatten().map(|vertex| wrapping.place_of(vertex));
            let used = places.fold(0_u64, |all, place| all | 1 << place);
            if used.count_ones() as usize == corners.len() {
                return Self::of_wrapping(&wrapping);
            }
            corners = set_bits(used).map(|place| corners[place]).collect();
        }
    }

    /// The hull whose [`corners`](Self::corners) are these. All else follows from them, so only they are stored.
    #[inline(never)]
    pub(crate) fn of_corners(corners: &Corners) -> Result<Self, InvalidValue> {
        Self::of_wrapping(&Wrapping::new(checked(corners)?)?)
    }

    /// The wrapping is of its corners alone.
    #[inline(never)]
    fn of_wrapping(wrapping: &Wrapping<'_>) -> Result<Self, InvalidValue> {
        let mut hull = Self([Lanes::ZERO; Polytope::cells_for(Self::MAX_CORNERS)]);
        Polytope::lay_out_wrapped(wrapping, &mut hull.0)?;
        if hull.polytope().inner_radius() >= LEAST_INNER_RADIUS { Ok(hull) } else { Err(FLAT) }
    }

    pub(crate) fn polytope(&self) -> Polytope<'_> {
        Polytope::new(&self.0)
    }

    /// Its corners, in the order in which they came among the points.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        self.polytope().corners()
    }

    /// Its closed surface, for drawing. Each triangle is the indices of three corners, anticlockwise as seen from outside.
    /// They are found anew in each call.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u8; 3]> + use<> {
        let corners: Corners = self.corners().collect();
        let mut found = heapless::Vec::<_, { wrap::MAX_TRIANGLES }>::new();
        if let Ok(wrapping) = Wrapping::new(&corners) {
            found.extend(
                wrapping.triangles().map(|it| it.map(|vertex| wrapping.place_of(vertex) as u8)),
            );
        }
        (0..found.len()).map(move |place| found[place])
    }

    /// The mass properties of this hull filled evenly with `mass` kg.
    ///
    /// # Errors
    /// If the mass is out of range, or the hull is so long and thin that its moments differ a millionfold.
    pub fn mass_properties(&self, mass: f32) -> Result<MassProperties, InvalidValue> {
        MASS.check("mass", mass)?;
        let polytope = self.polytope();
        MassProperties::new(mass, polytope.center().packed(), polytope.gyration() * mass)
    }
}

fn checked(points: &[Vec3]) -> Result<&[Vec3], InvalidValue> {
    let is_enough = (4..=MAX_POINTS).contains(&points.len());
    InvalidValue::require(is_enough, "a hull's points", "from 4 to 65,536 in number")?;
    let are_near = points.iter().all(|point| point.is_within(MAX_OFFSET));
    InvalidValue::require(are_near, "a hull's points", "finite and within 1e4 m").map(|()| points)
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        self.corners().eq(other.corners())
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Hull ")?;
        f.debug_list().entries(self.corners()).finish()
    }
}

impl Serialize for Hull {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.corners())
    }
}

impl<'de> Deserialize<'de> for Hull {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(CornerList)
    }
}

struct CornerList;

impl<'de> Visitor<'de> for CornerList {
    type Value = Hull;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the corners of a hull")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Hull, A::Error> {
        let mut corners = Corners::new();
        while let Some(corner) = list.next_element()? {
            corners.push(corner).map_err(|_| A::Error::custom(TOO_MANY_CORNERS))?;
        }
        Hull::of_corners(&corners).map_err(A::Error::custom)
    }
}
