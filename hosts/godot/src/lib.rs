//! backspin as a Godot 4 add-on. `docs/engines/godot.md` is its guide.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | The one [`Game`](backspin::game::Game) that every project plays. It knows no node, and gives the same bits everywhere. |
//! | `classes` | What a user sets up in the inspector and in scripts |
//! | `scene` | Turning nodes into a level and bodies, and poses and events back into nodes |
//! | `net` | The server's and the client's nodes, and their packets |

mod classes;
mod convert;
mod net;
mod rules;
mod scene;

use godot::init::{ExtensionLibrary, gdextension};

struct Backspin;

// SAFETY: this is the library's only entry point, and it leaves all of `godot`'s safeguards on.
#[gdextension]
unsafe impl ExtensionLibrary for Backspin {}
