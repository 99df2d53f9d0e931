//! From a file or its bytes to a model.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use crate::error::{ErrorKind, ImportError};
use crate::limits::MAX_TRIANGLES;
use crate::{Model, folder, gltf, obj};

/// Reads glTF, GLB and OBJ. A file's content tells which it is, and its name does not matter.
#[derive(Clone, Copy, Debug)]
pub struct Importer {
    max_triangles: usize,
}

impl Importer {
    /// An importer of as many triangles as a level holds, which is 2²⁴.
    pub const fn new() -> Self {
        Self { max_triangles: MAX_TRIANGLES }
    }

    /// Lowers the limit on triangles, and with it the memory that a small file of many instances can take.
    /// Triangles with no area count too.
    #[must_use]
    pub fn with_max_triangles(self, count: usize) -> Self {
        Self { max_triangles: count.min(MAX_TRIANGLES) }
    }

    /// Reads a file, and any buffers that it names in its folder or under it.
    ///
    /// ```no_run
    /// let level = backspin_import::Importer::new().open("castle.glb")?.level()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Any [`ErrorKind`]. The message leaves out `path`, which the caller knows.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Model, ImportError> {
        let path = path.as_ref();
        let bytes = fs::read(path);
        let bytes = bytes.map_err(|cause| ErrorKind::Unreadable.because(cause.to_string()))?;
        self.read_with(&bytes, |name| folder::read_beside(path, name))
    }

    /// Reads a file that holds all of its geometry, as OBJ and most GLB files do. It uses no file system.
    ///
    /// # Errors
    /// Any [`ErrorKind`]. A file that needs another is [`ErrorKind::Unreadable`].
    pub fn read(&self, bytes: &[u8]) -> Result<Model, ImportError> {
        self.read_with(bytes, |_| Err(io::Error::other("only the one file was given")))
    }

    /// Reads a file, and asks `beside` once for each other file that holds some of its geometry.
    ///
    /// `beside` gets a relative path with `/` between its parts, already percent-decoded. No part is `..`.
    ///
    /// ```no_run
    /// # let archive = std::collections::HashMap::<String, Vec<u8>>::new();
    /// let model = backspin_import::Importer::new().read_with(&archive["castle.gltf"], |name| {
    ///     archive.get(name).cloned().ok_or(std::io::ErrorKind::NotFound.into())
    /// })?;
    /// # Ok::<(), backspin_import::ImportError>(())
    /// ```
    ///
    /// # Errors
    /// Any [`ErrorKind`].
    pub fn read_with(
        &self,
        bytes: &[u8],
        beside: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Model, ImportError> {
        if bytes.starts_with(b"glTF") {
            let glb = gltf::unpack(bytes)?;
            return gltf::read(&text(&glb.json), glb.bin.as_deref(), &beside, self.max_triangles);
        }
        let text = text(bytes);
        if text.trim_start().starts_with('{') {
            gltf::read(&text, None, &beside, self.max_triangles)
        } else {
            obj::read(&text, self.max_triangles)
        }
    }
}

impl Default for Importer {
    fn default() -> Self {
        Self::new()
    }
}

/// UTF-8, or what a byte-order mark says. Geometry is ASCII, so another 8-bit encoding garbles only names.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
