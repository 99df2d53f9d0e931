//! Rays, sweeps and overlaps over a level and the bodies in it.

mod cast;
mod collision;
mod filter;
mod hit;
mod nearby;
mod scope;

pub use filter::Filter;
pub use hit::{Hit, Target};

pub(crate) use cast::Cast;
pub(crate) use scope::{Scope, Source, gap};

use super::World;
use crate::InvalidValue;
use crate::geometry::{Level, Volume};
use crate::math::{Position, WorldPose};

impl<'a> World<'a> {
    /// The first surface, of the level or of a body, on the line from `from` to `to`. A ray that
    /// starts inside a solid hits it at once. Zones, and bodies that are out of bounds, are not hit.
    ///
    /// # Errors
    /// If a point is not finite, or over 4e8 m from the origin on some axis.
    ///
    /// ```
    /// use backspin::dynamics::Motion;
    /// use backspin::geometry::Level;
    /// use backspin::math::Vec3;
    /// use backspin::world::{BodyBuilder, BodyId, Filter, World, WorldConfig};
    ///
    /// let (shooter, target) = (BodyId(0), BodyId(1));
    /// let mut world = World::new(WorldConfig::new(), 2)?;
    /// world.insert(shooter, &BodyBuilder::new(), Motion::at(Vec3::ZERO))?;
    /// world.insert(target, &BodyBuilder::new(), Motion::at(Vec3::X * 8.0))?;
    ///
    /// let others = Filter::ALL.ignoring(shooter);
    /// let hit = world.cast_ray(&Level::empty(), Vec3::ZERO, Vec3::X * 16.0, others)?.unwrap();
    /// assert_eq!((hit.body(), hit.distance), (Some(target), 7.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cast_ray(
        &self,
        level: &Level<'_>,
        from: impl Into<Position>,
        to: impl Into<Position>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        Ok(Scope::whole(self, level, filter).first_hit(&Cast::ray(from.into(), to.into())?))
    }

    /// The first surface that a shape touches as it moves without turning from the pose `from` to
    /// the position `to`. It ignores a surface that the shape rests on and does not move into, as
    /// [`Level::sweep`] describes, whether of the level or of a body. It is otherwise as
    /// [`Self::cast_ray`].
    ///
    /// # Errors
    /// If the shape, the pose or the position is out of range.
    ///
    /// ```
    /// use backspin::dynamics::Motion;
    /// use backspin::geometry::{Level, Shape};
    /// use backspin::math::{Pose, Vec3};
    /// use backspin::world::{BodyBuilder, BodyId, Filter, World, WorldConfig};
    ///
    /// let mut world = World::new(WorldConfig::new(), 1)?;
    /// world.insert(BodyId(0), BodyBuilder::new().cuboid(Vec3::splat(1.0)), Motion::default())?;
    ///
    /// let person = Shape::Capsule { radius: 0.5, half_height: 0.5 };
    /// let hit = world.sweep(&Level::empty(), &person, Pose::at(Vec3::Y * 4.0), Vec3::ZERO, Filter::ALL)?;
    /// assert_eq!(hit.map(|hit| (hit.distance, hit.normal)), Some((2.0, Vec3::Y)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sweep<'s>(
        &self,
        level: &Level<'_>,
        shape: impl Into<Volume<'s>>,
        from: impl Into<WorldPose>,
        to: impl Into<Position>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        Ok(Scope::whole(self, level, filter).first_hit(&Cast::shape(
            shape.into(),
            from.into(),
            to.into(),
        )?))
    }

    /// The deepest point of each piece of the level, and then of each body, that a shape touches or
    /// overlaps. Pieces come in the order of their indices, and bodies in that of their ids.
    ///
    /// # Errors
    /// If the shape or the pose is out of range.
    ///
    /// ```
    /// use backspin::dynamics::Motion;
    /// use backspin::geometry::{Level, Shape};
    /// use backspin::math::{Pose, Vec3};
    /// use backspin::world::{BodyBuilder, BodyId, Filter, World, WorldConfig};
    ///
    /// let mut world = World::new(WorldConfig::new(), 3)?;
    /// for id in 0..3 {
    ///     world.insert(BodyId(id), &BodyBuilder::new(), Motion::at(Vec3::X * 2.0 * id as f32))?;
    /// }
    /// let (level, blast) = (Level::empty(), Shape::Sphere { radius: 3.0 });
    /// let caught = world.overlaps(&level, &blast, Pose::IDENTITY, Filter::ALL)?;
    /// assert!(caught.filter_map(|hit| hit.body()).eq([BodyId(0), BodyId(1)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn overlaps<'q, V: Into<Volume<'q>>, P: Into<WorldPose>>(
        &'q self,
        level: &'q Level<'q>,
        shape: V,
        pose: P,
        filter: Filter,
    ) -> Result<impl Iterator<Item = Hit> + use<'q, 'a, V, P>, InvalidValue> {
        Scope::whole(self, level, filter).overlaps(shape.into(), pose.into())
    }
}
