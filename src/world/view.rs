//! One body's view of the world.

use core::fmt;

use super::query::{Cast, Scope, Source};
use super::swept::SurfaceProbe;
use super::{Body, BodyId, BodyMut, Event, Filter, Hit, Trace, World, WorldConfig, WorldError};
use crate::InvalidValue;
use crate::geometry::{Aabb, Convex, Level, Region, Volume};
use crate::invalid::Allowed;
use crate::math::{Digest, Position, Vec3, WorldPose};

const REACH: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6 m");

/// What one body's controller may see and do. [`World::view`] makes one, and so does a game's
/// [`Control`](crate::game::Control), so a controller that takes this works with either.
///
/// It shows the whole level, but of other bodies only its neighbours: those whose bounding spheres
/// are less than its reach from its own. Only they are sure to be on a client that predicts it.
/// Pushes are queued until the step, so every body sees the world as it stood before any of them.
///
/// ```
/// use backspin::dynamics::Motion;
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, Filter, World, WorldConfig};
///
/// let (level, player, ball) = (Level::empty(), BodyId(0), BodyId(1));
/// let mut world = World::new(WorldConfig::new(), 2)?;
/// world.insert(player, &BodyBuilder::new(), Motion::at(Vec3::ZERO))?;
/// world.insert(ball, &BodyBuilder::new(), Motion::at(Vec3::X * 1.5))?;
///
/// // Kick whatever is ahead and within a metre.
/// let mut view = world.view(player, &level, 1.0)?;
/// let ahead = view.cast_ray(Vec3::ZERO, Vec3::X * 10.0, Filter::ALL)?;
/// if let Some(id) = ahead.and_then(|hit| hit.body()) {
///     view.push(id, Vec3::X * 5.0)?;
/// }
/// world.step(&level);
/// assert_eq!(world.body(ball)?.velocity().x, 5.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BodyView<'w, 'a> {
    world: &'w mut World<'a>,
    level: &'w Level<'w>,
    index: usize,
    reach: f32,
    trace: Option<&'w Trace>,
    /// In a swept move on the host's collision, what stands in for the level.
    surface_probe: Option<&'w SurfaceProbe<'w>>,
}

impl<'a> World<'a> {
    /// A body's view of this world and `level`. With a `reach` of zero it has no neighbours.
    ///
    /// # Errors
    /// If no body has this id, or `reach` is not from 0 to 1e6 m.
    pub fn view<'w>(
        &'w mut self,
        id: BodyId,
        level: &'w Level<'w>,
        reach: f32,
    ) -> Result<BodyView<'w, 'a>, WorldError> {
        REACH.check("reach", reach)?;
        let index = self.index_of(id).ok_or(WorldError::NoSuchBody(id))?;
        Ok(self.view_at(index, level, reach))
    }

    /// `index` is a body's, and `reach` is in range.
    #[inline]
    pub(crate) fn view_at<'w>(
        &'w mut self,
        index: usize,
        level: &'w Level<'w>,
        reach: f32,
    ) -> BodyView<'w, 'a> {
        if reach > 0.0 {
            self.index_spheres();
        }
        BodyView { world: self, level, index, reach, trace: None, surface_probe: None }
    }
}

impl<'w, 'a> BodyView<'w, 'a> {
    /// This view, which notes what it does with other bodies.
    #[inline]
    pub(crate) fn traced(self, trace: Option<&'w Trace>) -> Self {
        Self { trace, ..self }
    }

    /// This view, which finds the host's surfaces.
    pub(super) fn feeling(self, surface_probe: &'w SurfaceProbe<'w>) -> Self {
        Self { surface_probe: Some(surface_probe), ..self }
    }

    #[inline]
    pub(crate) fn world(&self) -> &World<'a> {
        self.world
    }

    pub(crate) fn world_mut(&mut self) -> &mut World<'a> {
        self.world
    }

    /// The world's settings, such as the length of a tick.
    #[inline]
    pub fn config(&self) -> &WorldConfig {
        self.world.config()
    }

    /// The level. In a [swept move](super::Sweeper) on the host's own collision, it is empty.
    #[inline]
    pub fn level(&self) -> &'w Level<'w> {
        self.level
    }

    /// How far it senses other bodies, in metres.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// This body.
    #[inline]
    pub fn body(&self) -> &Body {
        self.world.body_at(self.index)
    }

    /// This body, to push it.
    #[inline]
    pub fn body_mut(&mut self) -> BodyMut<'_> {
        self.world.body_at_mut(self.index)
    }

    /// The other bodies within reach, in id order.
    pub fn neighbours(&self) -> impl Iterator<Item = &Body> {
        self.trace.inspect(|trace| trace.note_sensing());
        let radius = self.body().bounding_radius() + self.reach;
        let around = Aabb::around_position(self.body().position(), radius);
        self.scope(Filter::ALL).reached(around).map(|index| self.world.body_at(index))
    }

    /// Another body, if it is within reach.
    pub fn neighbour(&self, id: BodyId) -> Option<&Body> {
        self.index_of_neighbour(id).map(|index| self.world.body_at(index))
    }

    /// Queues an impulse, in N s in the world frame, through a neighbour's centre of mass.
    ///
    /// # Errors
    /// If the body is not within reach, or the impulse is not finite.
    pub fn push(&mut self, id: BodyId, impulse: Vec3) -> Result<(), InvalidValue> {
        let describe = |push: &mut Digest| _ = push.write_vec3(impulse);
        self.act_on(id, "pushed body", |mut body| body.apply_impulse(impulse), describe)
    }

    /// Queues an impulse on a neighbour, as [`push`](Self::push) does, at a `point` in the world.
    ///
    /// # Errors
    /// If the body is not within reach, or a value is not finite.
    pub fn push_at(
        &mut self,
        id: BodyId,
        impulse: Vec3,
        point: impl Into<Position>,
    ) -> Result<(), InvalidValue> {
        let point = point.into();
        let describe = |push: &mut Digest| _ = push.write_vec3(impulse).write_position(point);
        self.act_on(id, "pushed body", |mut body| body.apply_impulse_at(impulse, point), describe)
    }

    /// [Triggers](BodyMut::trigger) a neighbour, such as a flipper.
    ///
    /// # Errors
    /// If the body is not within reach.
    pub fn trigger(&mut self, id: BodyId) -> Result<(), InvalidValue> {
        let trigger = |mut body: BodyMut<'_>| {
            body.trigger();
            Ok(())
        };
        self.act_on(id, "triggered body", trigger, |_| {})
    }

    /// [`World::cast_ray`] over the level and the neighbours.
    ///
    /// # Errors
    /// As for that.
    pub fn cast_ray(
        &self,
        from: impl Into<Position>,
        to: impl Into<Position>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        self.first_hit(&Cast::ray(from.into(), to.into())?, filter)
    }

    /// [`World::sweep`] over the level and the neighbours.
    ///
    /// # Errors
    /// As for that. A hull fails in a [swept move](super::Sweeper) on the host's own collision, which sweeps only
    /// shapes, unless the filter finds only bodies.
    pub fn sweep<'s>(
        &self,
        shape: impl Into<Volume<'s>>,
        from: impl Into<WorldPose>,
        to: impl Into<Position>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        self.first_hit(&Cast::shape(shape.into(), from.into(), to.into())?, filter)
    }

    fn first_hit(&self, cast: &Cast<'_>, filter: Filter) -> Result<Option<Hit>, InvalidValue> {
        let on_host =
            self.surface_probe.map_or(Ok(None), |it| cast.at_scenery(it.scenery(), filter))?;
        Ok(Hit::first(self.scope(filter).first_hit(cast), on_host))
    }

    /// [`World::overlaps`] over the level and the neighbours.
    ///
    /// # Errors
    /// As for that. It also fails in a [swept move](super::Sweeper) on the host's own collision, which has no such
    /// query, unless the filter finds only bodies.
    pub fn overlaps<'q, V: Into<Volume<'q>>, P: Into<WorldPose>>(
        &'q self,
        shape: V,
        pose: P,
        filter: Filter,
    ) -> Result<impl Iterator<Item = Hit> + use<'q, 'w, 'a, V, P>, InvalidValue> {
        let can_tell = self.surface_probe.is_none() || filter.level_mask == 0;
        InvalidValue::require(can_tell, "a swept body's overlap query", "for bodies only")?;
        self.scope(filter).overlaps(shape.into(), pose.into())
    }

    /// Visits the solid surfaces that may be in `region`, which is around the body, as seen from `origin`. Of the
    /// host's own it finds those that the body touches, and the first within `reach` along `down`.
    #[inline]
    pub(crate) fn for_each_surface_around(
        &self,
        (region, origin): (&Region<0>, Position),
        (down, reach): (Vec3, f32),
        mut visit: impl FnMut(&Convex<'_>, Source),
    ) {
        if let Some(surface_probe) = self.surface_probe {
            surface_probe.survey(origin, (down, reach), &mut visit);
        }
        self.scope(Filter::solid_to(self.body())).for_each_surface(region, origin, visit);
    }

    /// On the host's own collision, visits a speck of the first face on each of the `paths` from `origin`. A level
    /// needs no such rays, since a search finds all its faces.
    #[inline]
    pub(crate) fn for_each_glimpse<Paths: Iterator<Item = Vec3>>(
        &self,
        origin: Position,
        paths: impl FnOnce() -> Paths,
        mut visit: impl FnMut(&Convex<'_>, Source),
    ) {
        if let Some(surface_probe) = self.surface_probe {
            paths().for_each(|path| surface_probe.glimpse(origin, path, &mut visit));
        }
    }

    /// Visits the solid surfaces that a sphere may meet on its way from `start` along `path`, as seen from `start`.
    /// Of the host's own it finds the first.
    #[inline]
    pub(crate) fn for_each_surface_along(
        &self,
        (start, path): (Position, Vec3),
        radius: f32,
        mut visit: impl FnMut(&Convex<'_>, Source),
    ) {
        if let Some(surface_probe) = self.surface_probe {
            surface_probe.look_ahead(radius, (start, path), &mut visit);
        }
        let region = Region::along(Vec3::ZERO, path, radius);
        self.scope(Filter::solid_to(self.body())).for_each_surface(&region, start, visit);
    }

    /// The mean velocity of a neighbour's `point` in the coming tick, and its spin. A mover's are
    /// exact, unless it is only now triggered. Any other body's are its present ones.
    pub(crate) fn coming_motion(&self, id: BodyId, point: Position) -> Option<(Vec3, Vec3)> {
        if let Some(motion) =
            self.surface_probe.and_then(|surface_probe| surface_probe.motion_of(id))
        {
            let dt = self.config().dt();
            return Some((motion.travel_of(point, dt) / dt, motion.spin));
        }
        let body = self.neighbour(id)?;
        if !body.is_mover() {
            return Some((body.velocity_at(point), body.spin()));
        }
        let (from, (_, to)) = (body.pose(), body.next_on_path(&self.world.pool.slots, false));
        let (mut travel, mut turn) = (to.position - from.position, Vec3::ZERO);
        if to.rotation != from.rotation {
            let (rotation, arm) = (to.rotation * from.rotation.inverse(), point - from.position);
            (travel, turn) = (travel + (rotation * arm - arm), rotation.to_scaled_axis());
        }
        Some((travel / self.config().dt(), turn / self.config().dt()))
    }

    /// What happened to this body in the last step.
    pub(crate) fn events(&self) -> impl Iterator<Item = Event> {
        self.world.last_events_of(self.body().id()).inspect(|event| {
            // The step has linked any other body to what it met.
            let trace = self.trace.filter(|_| self.body().is_mover());
            trace.zip(event.other).inspect(|(trace, other)| trace.note_read(*other));
        })
    }

    #[inline]
    pub(crate) fn scope(&self, filter: Filter) -> Scope<'_, 'a> {
        Scope::whole(self.world, self.level, filter).seen_by(self.index, self.reach, self.trace)
    }

    pub(crate) fn index_of_neighbour(&self, id: BodyId) -> Option<usize> {
        self.trace.inspect(|trace| trace.note_sensing());
        self.world.index_of(id).filter(|&index| self.scope(Filter::ALL).reaches(index))
    }

    /// Pushes a neighbour with `act`. `name` is for the error, and `describe` hashes the push.
    fn act_on(
        &mut self,
        id: BodyId,
        name: &'static str,
        act: impl FnOnce(BodyMut<'_>) -> Result<(), InvalidValue>,
        describe: impl FnOnce(&mut Digest),
    ) -> Result<(), InvalidValue> {
        let index = self.index_of_neighbour(id);
        let index = index.ok_or(InvalidValue::new(name, "another body within reach"))?;
        let before = self.world.body_at(index).state.pushes;
        act(self.world.body_at_mut(index))?;
        let after = self.world.body_at(index).state.pushes;
        // A second trigger changes nothing here, but would in a world without the first.
        if let Some(trace) = self.trace.filter(|_| after != before || after.trigger) {
            trace.note_push(index, describe);
            if trace.is_dry {
                self.world.replace_pushes(index, before);
            }
        }
        Ok(())
    }

    /// How far from `axis` the body's joints swing things when it turns, in metres. The step already links a body to all that
    /// it is joined to, so this traces nothing.
    #[inline]
    pub(crate) fn swing_radius(&self, axis: Vec3) -> f32 {
        match self.world.pool.joints {
            0 => 0.0,
            _ => self.world.swing_radius(self.index, axis, self.reach),
        }
    }
}

impl fmt::Debug for BodyView<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut view = f.debug_struct("BodyView");
        view.field("id", &self.body().id()).field("reach", &self.reach).finish_non_exhaustive()
    }
}
