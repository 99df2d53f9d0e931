//! The swept move

use std::ffi::c_void;

use backspin::dynamics::Motion;
use backspin::world::{BodyBuilder, BodyId, BodyView, Sweeper, SweptBody};

use super::collision::BsCollision;
use crate::boundary::*;
use crate::bytes::{pack, repack, unpack};
use crate::net::game::BsView;
use crate::net::view::View;
use crate::world::bodies::BsBody;
use crate::world::builder::BsBuilder;
use crate::world::config::BsWorldConfig;
use crate::world::events::BsEvent;

/// One ball, capsule, box or cylinder that is in no world. It holds all that a move reads, so keep it in your own
/// entity, copy it to rewind, and compare, send or store its bytes. Most of those are zeros.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSweptBody {
    /// Made by `bs_swept_body_init`.
    pub opaque: [u8; 512],
}

const NAME: &str = "BsSweptBody";

/// Pushes the body that is at `index` among those that are moved. Its view's rays and sweeps find the host's
/// surfaces too. It has none of a game's data.
pub type BsSweptControlFn =
    Option<extern "C-unwind" fn(user: *mut c_void, index: u32, view: Mut<BsView>)>;

/// Scratch memory for moving swept bodies through the host's own collision.
pub struct BsSweeper;

impl Handle for BsSweeper {
    type Object = (Sweeper<'static>, &'static mut [SweptBody]);
}

/// Makes a body as `builder` describes it: one solid shape with no joints, and no hull, mover or sensor. `id` is
/// under 2^28, and differs from those of the bodies that it is moved with.
#[unsafe(no_mangle)]
pub extern "C" fn bs_swept_body_init(
    id: BodyId,
    builder: Ref<BsBuilder>,
    motion: In<Motion>,
    body: Out<BsSweptBody>,
) -> BsStatus {
    guard(|| {
        let made = SweptBody::new(id, &*builder.read()?, motion.read()?)?;
        body.fill(|| Ok(BsSweptBody { opaque: pack(&made) }))
    })
}

/// Reads a body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_swept_body_read(
    swept: In<BsSweptBody>,
    body: Out<BsBody>,
    size: u32,
) -> BsStatus {
    guard(|| {
        body.fill_sized(size, || Ok((&*unpack::<SweptBody>(&swept.read()?.opaque, NAME)?).into()))
    })
}

/// Changes what a body is made of, as `bs_world_redefine` does, within the limits of `bs_swept_body_init`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_swept_body_redefine(
    body: InOut<BsSweptBody>,
    builder: Ref<BsBuilder>,
) -> BsStatus {
    let redefine = |body: &mut SweptBody| Ok(body.redefine(&*builder.read()?)?);
    guard(|| body.update(|body| repack(&mut body.opaque, NAME, redefine)))
}

/// Changes a body's pose and velocities at once: as a continuation of its move, or as a fresh start somewhere else.
#[unsafe(no_mangle)]
pub extern "C" fn bs_swept_body_set_motion(
    body: InOut<BsSweptBody>,
    motion: In<Motion>,
    is_teleport: BsBool,
) -> BsStatus {
    let change = if is_teleport == 0 { SweptBody::set_motion } else { SweptBody::teleport };
    guard(|| {
        body.update(|body| repack(&mut body.opaque, NAME, |body| Ok(change(body, motion.read()?)?)))
    })
}

/// Makes a sweeper for up to `capacity` bodies at a time, which is at most 65,536. Each takes about 25 kB.
#[unsafe(no_mangle)]
pub extern "C" fn bs_sweeper_create(
    config: In<BsWorldConfig>,
    capacity: u32,
    memory: In<BsMemory>,
    sweeper: Out<Mut<BsSweeper>>,
) -> BsStatus {
    create(memory, sweeper, |pool| {
        let sweeper = Sweeper::new_from(config.to_rust()?, capacity as usize, pool)?;
        let unused = SweptBody::new(BodyId(0), &BodyBuilder::<0>::with_room(), Motion::REST)?;
        Ok((sweeper, pool.slots(capacity as usize, || unused.clone())?))
    })
}

/// Frees a sweeper.
#[unsafe(no_mangle)]
pub extern "C" fn bs_sweeper_destroy(sweeper: Mut<BsSweeper>) -> BsStatus {
    sweeper.destroy()
}

/// Moves `count` bodies by one tick. They collide with each other and with `collision`. `control` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_sweeper_advance(
    sweeper: Mut<BsSweeper>,
    bodies: InOut<BsSweptBody>,
    count: u32,
    collision: In<BsCollision>,
    control: BsSweptControlFn,
    user: *mut c_void,
) -> BsStatus {
    let control = |index: usize, view: &mut BodyView<'_, '_>| {
        control.inspect(|control| {
            lend_view(View::Swept(view), |view| control(user, index as u32, view))
        });
        Ok(())
    };
    guard(|| {
        let (sweeper, slots) = &mut *sweeper.write()?;
        let capacity = slots.len();
        let too_many =
            || fail(BS_ERROR_FULL, format_args!("the sweeper has room for {capacity} bodies"));
        let slots = slots.get_mut(..count as usize).ok_or_else(too_many)?;
        for (slot, index) in slots.iter_mut().zip(0..) {
            *slot = bodies.item(index, count)?.update(|body| unpack(&body.opaque, NAME))?;
        }
        collision.with(|collision| Ok(sweeper.advance(collision, slots, control)?))?;
        slots.iter().zip(0..).try_for_each(|(slot, index)| {
            bodies.item(index, count)?.update(|body| {
                body.opaque = pack(slot);
                Ok(())
            })
        })
    })
}

/// Lists the events of the last move. A hit on the host's collision has the surface's id for its piece.
#[unsafe(no_mangle)]
pub extern "C" fn bs_sweeper_events(
    sweeper: Ref<BsSweeper>,
    events: Out<BsEvent>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| events.fill_list(capacity, count, sweeper.read()?.0.events().map(Into::into)))
}
