//! How a host lends a server its threads.

use core::fmt;

pub(super) const MAX_THREADS: usize = 64;
/// A host's thread pool, for [`Server::set_workers`](super::Server::set_workers).
///
/// ```
/// use backspin::net::{Job, Workers};
///
/// /// A thread for each job. With rayon it is `jobs.par_iter_mut().for_each(Job::run)`.
/// struct Threads;
///
/// impl Workers for Threads {
///     fn run(&self, jobs: &mut [Job<'_>]) {
///         std::thread::scope(|scope| jobs.iter_mut().for_each(|job| _ = scope.spawn(|| job.run())));
///     }
/// }
/// ```
pub trait Workers: Sync {
    /// Runs the jobs, in any order and on any threads, and returns when all have ended. The server runs
    /// any that are left.
    fn run(&self, jobs: &mut [Job<'_>]);
}

/// The snapshots of some of a server's peers, which are yet to be made.
pub struct Job<'j>(pub(super) Option<&'j mut (dyn FnMut() + Send)>);

impl Job<'_> {
    /// Makes them. A second call does nothing.
    pub fn run(&mut self) {
        if let Some(work) = self.0.take() {
            work();
        }
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("is_done", &self.0.is_none()).finish()
    }
}
