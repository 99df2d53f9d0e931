//! How much a file may hold.

use crate::error::{ErrorKind, ImportError};

/// The most triangles that a level holds.
pub(crate) const MAX_TRIANGLES: usize = 1 << 24;
/// The most vertices that an OBJ file may have, and the most elements of a glTF accessor.
pub(crate) const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

pub(crate) fn check_triangles(count: u64, limit: usize) -> Result<(), ImportError> {
    if count > limit as u64 {
        let cause = format!("the file has more triangles than the limit of {limit}");
        return Err(ErrorKind::TooLarge.because(cause));
    }
    Ok(())
}
