//! Bodies that rules create

use std::ffi::c_void;

use backspin::dynamics::Motion;
use backspin::game::SpawnError;
use backspin::world::BodyId;

use super::game::{BsView, Kind, State};
use super::server::BsServer;
use super::view::View;
use crate::boundary::*;

impl<'w> View<'_, 'w, '_> {
    /// The library's own copy of a kind that this body can spawn, which saves building one.
    fn spawnable(&self, kind: In<c_void>, len: u32) -> Outcome<Option<&'w Kind>> {
        let bytes = kind.bytes(len, "kind")?;
        Ok(self.rules()?.spawnable_kinds().find(|kind| kind.is(bytes)))
    }
}

/// Spawns a body, on the server and on each client that predicts this one. `kind` is a listed one, or this
/// body's own. One from `control` takes part in this tick's step, and one from `react` in the next. `id` may be
/// null. It gives `BS_ERROR_NOT_FOUND` for any other kind, and `BS_ERROR_FULL` if the quota is used up.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_spawn(
    view: Mut<BsView>,
    kind: In<c_void>,
    kind_len: u32,
    state: In<c_void>,
    state_len: u32,
    motion: In<Motion>,
    id: Out<BodyId>,
) -> BsStatus {
    guard(|| {
        id.fill_if_wanted(|| {
            let (mut view, state) = (view.write()?, State::read(state, state_len, "state")?);
            let kind = view.spawnable(kind, kind_len)?.ok_or(SpawnError::UnlistedKind)?;
            Ok(view.rules_mut()?.spawn(kind, state, motion.read()?)?)
        })
    })
}

/// Spawns a piece of this body: one of the same kind, whose `state` says which parts it has. Each point of the
/// piece keeps its place and its velocity. `id` may be null. It gives `BS_ERROR_FULL` if the quota is used up.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_split(
    view: Mut<BsView>,
    state: In<c_void>,
    len: u32,
    id: Out<BodyId>,
) -> BsStatus {
    guard(|| {
        id.fill_if_wanted(|| {
            Ok(view.write()?.rules_mut()?.split(State::read(state, len, "state")?)?)
        })
    })
}

/// How many bodies of this kind its quota allows this body to spawn now.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_spawns_left(
    view: Ref<BsView>,
    kind: In<c_void>,
    len: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        let view = view.read()?;
        let rules = view.rules()?;
        count.fill(|| Ok(view.spawnable(kind, len)?.map_or(0, |kind| rules.spawns_left(kind))))
    })
}

/// Despawns this body as the next tick begins. A peer that drove it is left with no body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_despawn(view: Mut<BsView>) -> BsStatus {
    guard(|| view.write()?.rules_mut().map(|rules| rules.despawn()))
}

/// Despawns another body, such as a pickup, which is within reach or in this one's events. Of all that try to
/// take one body, only the first gets `BS_OK`, and in one tick the lowest id is first.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_take(view: Mut<BsView>, id: BodyId) -> BsStatus {
    guard(|| Ok(view.write()?.rules_mut()?.take(id)?))
}

/// The body whose rules spawned this one, which may since have gone, or `BS_NONE` for one of the host's.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_spawner_of(
    server: Ref<BsServer>,
    id: BodyId,
    spawner: Out<BodyId>,
) -> BsStatus {
    guard(|| {
        let server = server.read()?;
        spawner.fill(|| {
            server.world().body(id)?;
            found(server.spawner_of(id))
        })
    })
}
