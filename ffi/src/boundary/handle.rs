//! Opaque handles. Each is a pointer to a [`Slot`], whose lock is tried and never waited for. So a
//! callback that calls back in, or a second thread, gets an error and never a second `&mut`.

use std::any::TypeId;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use backspin::geometry::TriangleSink;

use super::pointer::short_name;
use super::*;
use crate::net::game::{BsGame, BsView};
use crate::net::view::View;
use crate::net::workers::{BsJobs, HostWorkers, Jobs};
use crate::world::terrain::BsSink;

/// A type that C knows only by name, and the Rust value behind it.
pub trait Handle: 'static {
    /// What the handle stands for.
    type Object: 'static;
}

/// `const H *`: a handle to read.
#[repr(transparent)]
pub struct Ref<H>(*const H);

impl<H> Clone for Ref<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H> Copy for Ref<H> {}

impl<H> Default for Ref<H> {
    fn default() -> Self {
        Self(ptr::null())
    }
}

/// `H *`: a handle to change.
#[repr(transparent)]
pub struct Mut<H>(*mut H);

/// Memory that an object is given after it is made, and that the next of its sort replaces.
pub enum Attachment {
    /// A server's recorder.
    Recorder,
    /// A server's self-check.
    SelfCheck,
}

type Attachments = [Option<Pool>; 2];

struct Slot {
    /// Of the [`Handle`].
    kind: TypeId,
    object: NonNull<()>,
    /// Guards `object` too.
    lock: RwLock<Attachments>,
    /// Holds the object and this slot. There is none if the object is only lent to a callback.
    pool: Option<Pool>,
}

impl Slot {
    fn new<H: Handle>(object: NonNull<()>, pool: Option<Pool>) -> Self {
        Self { kind: TypeId::of::<H>(), object, lock: RwLock::default(), pool }
    }
}

/// An object, for as long as its lock is held.
pub struct Locked<Borrow, Guard>(Borrow, Guard);

type Reading<'call, T> = Locked<&'call T, RwLockReadGuard<'call, Attachments>>;
type Writing<'call, T> = Locked<&'call mut T, RwLockWriteGuard<'call, Attachments>>;

impl<Borrow: Deref, Guard> Deref for Locked<Borrow, Guard> {
    type Target = Borrow::Target;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Borrow: DerefMut, Guard> DerefMut for Locked<Borrow, Guard> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

fn refusal<H, Guard>(error: TryLockError<Guard>) -> Failure {
    let (status, cause) = match error {
        TryLockError::WouldBlock => (BS_ERROR_BUSY, "is in use by a call that has not returned"),
        TryLockError::Poisoned(_) => (BS_ERROR_INTERNAL, "was broken by an earlier panic"),
    };
    fail(status, format_args!("the {} {cause}", short_name::<H>()))
}

fn only_lent<H>() -> Failure {
    fail(BS_ERROR_STATE, format_args!("the {} is only lent to a callback", short_name::<H>()))
}

impl<H: Handle> Ref<H> {
    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    fn slot<'call>(&self) -> Outcome<&'call Slot> {
        let (slot, name) = (self.0.cast::<Slot>(), short_name::<H>());
        if slot.is_null() || !slot.is_aligned() {
            return Err(fail(BS_ERROR_POINTER, format_args!("the {name} is null or misaligned")));
        }
        // SAFETY: the host passes only handles that we gave it and that are still alive. Every handle
        // is a slot, whatever its type.
        Ok(unsafe { &*slot })
    }

    fn typed_slot<'call>(&self) -> Outcome<&'call Slot> {
        let (slot, name) = (self.slot()?, short_name::<H>());
        if slot.kind != TypeId::of::<H>() {
            return Err(fail(BS_ERROR_POINTER, format_args!("the handle is not a {name} itself")));
        }
        Ok(slot)
    }

    pub(crate) fn read(&self) -> Outcome<Reading<'_, H::Object>> {
        let slot = self.typed_slot()?;
        let guard = slot.lock.try_read().map_err(refusal::<H, _>)?;
        // SAFETY: the slot's kind says that the object is of this type, and no writer holds the lock.
        Ok(Locked(unsafe { slot.object.cast().as_ref() }, guard))
    }

    /// The same handle under another name, as a server stands for its world.
    pub(crate) fn alias<Other: Handle>(&self) -> Outcome<Ref<Other>> {
        self.typed_slot().map(|_| Ref(self.0.cast()))
    }

    /// The handle that this is an [`alias`](Self::alias) of, if it is of that type.
    pub(crate) fn original<Other: Handle>(&self) -> Outcome<Option<Ref<Other>>> {
        Ok((self.slot()?.kind == TypeId::of::<Other>()).then_some(Ref(self.0.cast())))
    }
}

impl<H: Handle> Mut<H> {
    pub(crate) fn write(&self) -> Outcome<Writing<'_, H::Object>> {
        let slot = Ref(self.0).typed_slot()?;
        let guard = slot.lock.try_write().map_err(refusal::<H, _>)?;
        // SAFETY: the slot's kind says that the object is of this type, and we alone hold the lock.
        Ok(Locked(unsafe { slot.object.cast().as_mut() }, guard))
    }

    /// Gives the object more memory. If `give` succeeds, the object has let go of what it was last
    /// given as this `attachment`. If not, it has kept nothing of the pool.
    pub(crate) fn attach(
        &self,
        attachment: Attachment,
        memory: In<BsMemory>,
        give: impl FnOnce(&mut H::Object, &mut Pool) -> Outcome,
    ) -> Outcome {
        let Locked(object, mut attachments) = self.write()?;
        if Ref(self.0).slot()?.pool.is_none() {
            return Err(only_lent::<H>());
        }
        let mut pool = Pool::new(memory)?;
        give(object, &mut pool)?;
        attachments[attachment as usize] = Some(pool);
        Ok(())
    }

    /// The body of every `_destroy` function.
    pub(crate) fn destroy(self) -> BsStatus {
        self.destroy_if(|_| Ok(()))
    }

    /// As [`destroy`](Self::destroy), unless `check` fails.
    pub(crate) fn destroy_if(self, check: impl FnOnce(&H::Object) -> Outcome) -> BsStatus {
        guard(|| {
            if self.0.is_null() {
                return Ok(());
            }
            let slot = Ref(self.0).typed_slot()?;
            if slot.pool.is_none() {
                return Err(only_lent::<H>());
            } else if let Err(error @ TryLockError::WouldBlock) = slot.lock.try_write() {
                return Err(refusal::<H, _>(error));
            }
            // SAFETY: no call is using the object, and the host will not pass this handle again. The
            // slot is moved out of the pool, which it frees once the object is gone.
            unsafe {
                check(slot.object.cast().as_ref())?;
                let slot = self.0.cast::<Slot>().read();
                slot.object.cast::<H::Object>().drop_in_place();
            }
            Ok(())
        })
    }
}

/// The body of every `_create` function: `build` makes the object with memory from the pool.
pub fn create<H: Handle>(
    memory: In<BsMemory>,
    handle: Out<Mut<H>>,
    build: impl FnOnce(&mut Pool) -> Outcome<H::Object>,
) -> BsStatus {
    guard(|| {
        handle.fill(|| {
            let mut pool = Pool::new(memory)?;
            let slot = &mut pool.slots(1, MaybeUninit::<Slot>::uninit)?[0];
            let room = &mut pool.slots(1, MaybeUninit::uninit)?[0];
            let object = NonNull::from(room.write(build(&mut pool)?)).cast();
            Ok(Mut(ptr::from_mut(slot.write(Slot::new::<H>(object, Some(pool)))).cast()))
        })
    })
}

/// Makes a handle to `object` that lasts while `callback` runs.
pub fn lend<H: Handle>(object: &mut H::Object, callback: impl FnOnce(Mut<H>)) {
    lend_pointer(NonNull::from(object).cast(), callback);
}

/// As [`lend`]. The view's lifetimes are erased, which is sound because each exported function is
/// done with what it borrows before the callback that called it returns.
pub fn lend_view(mut view: View<'_, '_, '_>, callback: impl FnOnce(Mut<BsView>)) {
    lend_pointer(NonNull::from(&mut view).cast(), callback);
}

/// As [`lend_view`].
pub fn lend_sink(sink: &mut TriangleSink<'_>, callback: impl FnOnce(Mut<BsSink>)) {
    lend_pointer(NonNull::from(sink).cast(), callback);
}

/// As [`lend`], but only to read. A host that casts `const` away finds the handle busy.
pub fn show<H: Handle>(object: &H::Object, callback: impl FnOnce(Ref<H>)) {
    show_pointer(NonNull::from(object).cast(), callback);
}

/// As [`show`] and [`lend_view`].
pub fn show_jobs(jobs: &Jobs<'_, '_>, callback: impl FnOnce(Ref<BsJobs>)) {
    show_pointer(NonNull::from(jobs).cast(), callback);
}

// SAFETY: it holds only the host's functions and its `user`, which we never read through. Other threads call
// those functions only within the host's own `BsWorkersFn`, by which it promises that they may.
unsafe impl Sync for BsGame {}
// SAFETY: likewise.
unsafe impl Sync for HostWorkers {}

fn show_pointer<H: Handle>(object: NonNull<()>, callback: impl FnOnce(Ref<H>)) {
    let slot = Slot::new::<H>(object, None);
    let _no_writers = slot.lock.read();
    callback(Ref(ptr::from_ref(&slot).cast()));
}

fn lend_pointer<H: Handle>(object: NonNull<()>, callback: impl FnOnce(Mut<H>)) {
    let slot = Slot::new::<H>(object, None);
    callback(Mut(ptr::from_ref(&slot).cast_mut().cast()));
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    struct Counter;

    impl Handle for Counter {
        type Object = u32;
    }

    #[test]
    fn a_panic_is_an_error_and_leaves_a_handle_that_can_only_be_destroyed() {
        let mut counter = Mut::<Counter>(ptr::null_mut());
        assert_eq!(create(In::default(), Out::to(&mut counter), |_| Ok(7)), BS_OK);
        let status = guard(|| panic!("it was {}", *counter.write()?));
        assert_eq!(status, BS_ERROR_INTERNAL);
        // SAFETY: the message ends in a zero, and nothing changes it meanwhile.
        let message = unsafe { CStr::from_ptr(bs_last_error()) };
        assert_eq!(message, c"a panic was caught: it was 7");
        assert_eq!(guard(|| counter.write().map(drop)), BS_ERROR_INTERNAL);
        assert_eq!(counter.destroy(), BS_OK);
    }
}
