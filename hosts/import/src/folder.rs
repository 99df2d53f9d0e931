//! The files that a glTF file may name: those in its own folder, and in folders under that.

use std::path::Path;
use std::{fs, io};

use percent_encoding::percent_decode_str;

use crate::error::{ErrorKind, Result, quoted};

/// Gives the bytes of the file with a name that [`relative_name`] has made.
pub(crate) type ReadBeside<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

/// The path that a URI names, with `/` between its parts. It does not lead out of the folder on any system.
pub(crate) fn relative_name(uri: &str) -> Result<String> {
    let path = percent_decode_str(uri).decode_utf8_lossy();
    let separators = ['/', '\\'];
    let parts: Vec<_> = path.split(separators).filter(|part| !matches!(*part, "" | ".")).collect();
    // A colon ends a URL's scheme or a drive's letter.
    if path.starts_with(separators) || path.contains(':') || parts.contains(&"..") {
        return Err(ErrorKind::Unreadable.because(format!(
            "{} is not beside the glTF file, which may name no URL, absolute path or `..`",
            quoted(uri)
        )));
    }
    Ok(parts.join("/"))
}

/// Reads the file with a relative name from the folder of `model`.
pub(crate) fn read_beside(model: &Path, name: &str) -> io::Result<Vec<u8>> {
    let folder = model.with_file_name(".").canonicalize()?;
    let path = folder.join(name).canonicalize()?;
    if !path.starts_with(&folder) {
        return Err(io::Error::other("a link leads out of the glTF file's folder"));
    }
    // A pipe or a device may never end.
    if !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    fs::read(path)
}
