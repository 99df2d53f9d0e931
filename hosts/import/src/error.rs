//! Why a file cannot be imported.

use std::{error, fmt};

pub(crate) type Result<T> = std::result::Result<T, ImportError>;

/// Why a file cannot be imported. It displays as one line that names the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`ImportError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file, or one that it names, cannot be read. Nor can one that is outside its folder.
    Unreadable,
    /// It is damaged, or is not glTF, GLB or OBJ.
    Invalid,
    /// It needs a version or an extension of glTF that is not supported, such as Draco.
    Unsupported,
    /// It is over a limit.
    TooLarge,
    /// It has no triangle with an area.
    NoSurface,
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl Into<String>) -> ImportError {
        ImportError { kind: self, message: message.into() }
    }
}

impl ImportError {
    /// Its class.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts the place in the file before the cause.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl error::Error for ImportError {}

/// Text from the file, for a message: short, and safe to print on a terminal.
pub(crate) fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let shown: String = text.chars().take(MAX_CHARS).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if text.chars().nth(MAX_CHARS).is_some() { "..." } else { "" })
}
