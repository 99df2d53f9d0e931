//! What a game's rules may see and do

use std::ffi::c_void;
use std::ops::{Deref, DerefMut};

use backspin::Tick;
use backspin::game::{Control, React};
use backspin::math::{Position, Vec3, WorldPose};
use backspin::world::{Body, BodyId, BodyView, Filter};

use super::game::{BsGame, BsView};
use crate::boundary::*;
use crate::parts::hull::BsVolume;
use crate::world::bodies::BsBody;
use crate::world::events::BsEvent;
use crate::world::pushes::{BsPush, push, push_at, set_gravity};
use crate::world::queries::{BsFilter, BsHit};

impl Handle for BsView {
    type Object = View<'static, 'static, 'static>;
}

/// The context of a callback.
pub enum View<'c, 'w, 'a> {
    /// Before the step.
    Control(&'c mut Control<'w, 'a, BsGame>),
    /// After it.
    React(&'c mut React<'w, 'a, BsGame>),
    /// Before a swept move.
    Swept(&'c mut BodyView<'w, 'a>),
}

impl<'w, 'a> Deref for View<'_, 'w, 'a> {
    type Target = BodyView<'w, 'a>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Control(cx) => cx,
            Self::React(cx) => cx,
            Self::Swept(view) => view,
        }
    }
}

impl DerefMut for View<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Control(cx) => cx,
            Self::React(cx) => cx,
            Self::Swept(view) => view,
        }
    }
}

fn no_game() -> Failure {
    fail(BS_ERROR_STATE, "a swept body's view has no game")
}

impl<'w, 'a> View<'_, 'w, 'a> {
    pub(crate) fn rules(&self) -> Outcome<&Control<'w, 'a, BsGame>> {
        match self {
            Self::Control(cx) => Ok(cx),
            Self::React(cx) => Ok(cx),
            Self::Swept(_) => Err(no_game()),
        }
    }

    pub(crate) fn rules_mut(&mut self) -> Outcome<&mut Control<'w, 'a, BsGame>> {
        match self {
            Self::Control(cx) => Ok(cx),
            Self::React(cx) => Ok(cx),
            Self::Swept(_) => Err(no_game()),
        }
    }

    /// This body or a neighbour.
    pub(crate) fn seen(&self, id: BodyId) -> Option<&Body> {
        Some(self.body()).filter(|body| body.id() == id).or_else(|| self.neighbour(id))
    }

    pub(crate) fn find(&self, id: BodyId) -> Outcome<&Body> {
        self.seen(id).ok_or_else(|| missing("neighbour", id.0))
    }

    fn filter(&self, filter: In<BsFilter>) -> Outcome<Filter> {
        filter.to_rust(|id| self.find(id).map(Filter::solid_to))
    }
}

/// The tick that is being run.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_tick(view: Ref<BsView>, tick: Out<Tick>) -> BsStatus {
    guard(|| tick.fill(|| Ok(view.read()?.rules()?.tick())))
}

/// The length of a tick, in seconds.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_dt(view: Ref<BsView>, dt: Out<f32>) -> BsStatus {
    guard(|| dt.fill(|| Ok(view.read()?.config().dt())))
}

/// Copies the data of the whole match.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_shared(view: Ref<BsView>, shared: Out<c_void>, len: u32) -> BsStatus {
    guard(|| view.read()?.rules()?.shared().write(shared, len))
}

/// Reads this body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_body(view: Ref<BsView>, body: Out<BsBody>, size: u32) -> BsStatus {
    guard(|| body.fill_sized(size, || Ok(view.read()?.body().into())))
}

/// Lists the neighbours, in id order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_neighbours(
    view: Ref<BsView>,
    ids: Out<BodyId>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| ids.fill_list(capacity, count, view.read()?.neighbours().map(Body::id)))
}

/// Reads a neighbour.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_neighbour(
    view: Ref<BsView>,
    id: BodyId,
    body: Out<BsBody>,
    size: u32,
) -> BsStatus {
    guard(|| body.fill_sized(size, || Ok(view.read()?.find(id)?.into())))
}

/// Copies a neighbour's kind, or in `react` that of any other body in this one's events.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_neighbour_kind(
    view: Ref<BsView>,
    id: BodyId,
    kind: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        view.read()?
            .rules()?
            .neighbour_kind(id)
            .ok_or_else(|| missing("neighbour", id.0))?
            .write(kind, len)
    })
}

/// Copies the game state of such a body, as it stood before this round of `control` or `react`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_neighbour_state(
    view: Ref<BsView>,
    id: BodyId,
    state: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        view.read()?
            .rules()?
            .neighbour_state(id)
            .ok_or_else(|| missing("neighbour", id.0))?
            .write(state, len)
    })
}

/// Lists what the step did to this body, told from its side. Only `react` may ask. A body is told
/// of every smaller one that hits it, so no fixed capacity is always enough.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_events(
    view: Ref<BsView>,
    events: Out<BsEvent>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| match &*view.read()? {
        View::React(cx) => events.fill_list(capacity, count, cx.events().map(Into::into)),
        View::Control(_) => Err(fail(BS_ERROR_STATE, "`control` has no events: ask in `react`")),
        View::Swept(_) => Err(no_game()),
    })
}

/// As `bs_world_push`, on this body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_push(view: Mut<BsView>, kind: BsPush, vector: Vec3) -> BsStatus {
    guard(|| push(view.write()?.body_mut(), kind, vector))
}

/// As `bs_world_push_at`, on this body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_push_at(
    view: Mut<BsView>,
    kind: BsPush,
    vector: Vec3,
    point: Position,
) -> BsStatus {
    guard(|| push_at(view.write()?.body_mut(), kind, vector, point))
}

/// As `bs_world_set_gravity`, on this body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_set_gravity(view: Mut<BsView>, gravity: In<Vec3>) -> BsStatus {
    guard(|| set_gravity(view.write()?.body_mut(), gravity))
}

/// As `bs_world_trigger`, on this body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_trigger(view: Mut<BsView>) -> BsStatus {
    guard(|| view.write().map(|mut view| view.body_mut().trigger()))
}

/// Queues an impulse, in N s in the world frame, through a neighbour's centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_push_neighbour(view: Mut<BsView>, id: BodyId, impulse: Vec3) -> BsStatus {
    guard(|| Ok(view.write()?.push(id, impulse)?))
}

/// Queues an impulse on a neighbour, at a point of the world.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_push_neighbour_at(
    view: Mut<BsView>,
    id: BodyId,
    impulse: Vec3,
    point: Position,
) -> BsStatus {
    guard(|| Ok(view.write()?.push_at(id, impulse, point)?))
}

/// As `bs_world_trigger`, on a neighbour.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_trigger_neighbour(view: Mut<BsView>, id: BodyId) -> BsStatus {
    guard(|| Ok(view.write()?.trigger(id)?))
}

/// As `bs_world_cast_ray`, over the level and the neighbours.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_cast_ray(
    view: Ref<BsView>,
    from: Position,
    to: Position,
    filter: In<BsFilter>,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| {
        let view = view.read()?;
        Ok(view.cast_ray(from, to, view.filter(filter)?)?)
    })
}

/// As `bs_world_sweep`, over the level and the neighbours. A `BsSweepFn` sweeps only shapes, so in a swept move on
/// the host's callbacks a hull needs a filter with `bodies_only`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_sweep(
    view: Ref<BsView>,
    volume: In<BsVolume>,
    from: WorldPose,
    to: Position,
    filter: In<BsFilter>,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| {
        let view = view.read()?;
        volume.with(|volume| Ok(view.sweep(volume, from, to, view.filter(filter)?)?))
    })
}

/// As `bs_world_overlaps`, over the level and the neighbours.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_overlaps(
    view: Ref<BsView>,
    volume: In<BsVolume>,
    pose: WorldPose,
    filter: In<BsFilter>,
    hits: Out<BsHit>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        let view = view.read()?;
        volume.with(|volume| {
            let overlaps = view.overlaps(volume, pose, view.filter(filter)?)?;
            hits.fill_list(capacity, count, overlaps.map(Into::into))
        })
    })
}
