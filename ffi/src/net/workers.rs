//! A server's work on the host's threads

use std::ffi::c_void;
use std::sync::Mutex;

use backspin::net::{Job, Workers};

use crate::boundary::*;

/// The most jobs that a server makes of its work.
pub const BS_MAX_THREADS: u32 = 64;

/// The making of some snapshots, lent to a `BsWorkersFn` until that returns.
pub struct BsJobs;

impl Handle for BsJobs {
    type Object = Jobs<'static, 'static>;
}

/// Each job, until it is taken to be run.
pub struct Jobs<'list, 'job>([Mutex<Option<&'list mut Job<'job>>>; BS_MAX_THREADS as usize]);

/// Calls `bs_jobs_run` for each index under `count`, in any order and on any threads, and returns when all of
/// those calls have. The server runs any job that is left.
pub type BsWorkersFn =
    Option<extern "C-unwind" fn(user: *mut c_void, jobs: Ref<BsJobs>, count: u32)>;

/// The host's callback, and its `user`.
pub struct HostWorkers(pub(super) BsWorkersFn, pub(super) *mut c_void);

impl Workers for HostWorkers {
    fn run(&self, jobs: &mut [Job<'_>]) {
        let (count, mut jobs) = (jobs.len() as u32, jobs.iter_mut());
        let jobs = Jobs(std::array::from_fn(|_| Mutex::new(jobs.next())));
        self.0.inspect(|run| show_jobs(&jobs, |jobs| run(self.1, jobs, count)));
    }
}

/// Runs one job. It calls the game's `reach`, `sight`, `reveals`, `redact` and `conceal_input` on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn bs_jobs_run(jobs: Ref<BsJobs>, index: u32) -> BsStatus {
    guard(|| {
        let jobs = jobs.read()?;
        let job = jobs.0.get(index as usize).and_then(|job| job.lock().ok()?.take());
        job.map(Job::run).ok_or_else(|| missing("waiting job", index))
    })
}
