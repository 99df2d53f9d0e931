//! From nodes to a level and bodies, and back.

mod bake;
mod definition;
mod map;
mod props;
mod puppets;
mod signals;
mod solid;
mod terrain;
mod tree;

pub use definition::kind_of;
pub use map::{Map, MapLoader};
pub use props::{Props, hide};
pub use puppets::Puppets;
pub use signals::Outbox;
