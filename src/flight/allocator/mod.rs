//! Control allocation: from a force and a torque to throttles, as a linear program.
//!
//! From the bottom up: `simplex` solves one program for a `Demand`. `layout` holds a craft's engines
//! as its variables, and `program` adapts them to one solve. `gimbal` and `power` meet the limits that
//! are not bounds on one variable. `modes` is the public face, and `reach` measures authority.

mod allocation;
mod columns;
mod demand;
mod gimbal;
mod inverse;
mod layout;
mod modes;
mod packed;
mod plan;
mod power;
mod program;
mod ratio_test;
mod reach;
mod simplex;
pub(super) mod wrench;

pub(super) use allocation::MAX_THROTTLES;
pub use allocation::{Allocation, Mode};
pub(super) use demand::{Demand, Start};
pub(super) use layout::{Layout, Mount, Window};
pub use modes::Allocator;
pub(super) use plan::Plan;
