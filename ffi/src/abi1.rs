//! Refuses a host that was built for ABI 1, whose structs have other layouts.
//!
//! Such a host never states its version, so it is known by the names that it calls. Each function that
//! creates a handle, or that takes a changed struct and needs no handle, is exported with the suffix
//! `_abi2`, which the header and the bindings add. Its plain name is the refusal here. So an old host
//! gets no handle, and reaches no function that would misread its memory.

use crate::boundary::{BS_ERROR_MISMATCH, BsStatus, fail, guard};
use crate::version::BS_ABI_VERSION;

fn refuse(name: &str) -> BsStatus {
    guard(|| {
        Err(fail(
            BS_ERROR_MISMATCH,
            format_args!(
                "{name} was called by a host built for C ABI 1, and this library has ABI \
             {BS_ABI_VERSION}: rebuild the host with this release's backspin.h or Backspin.cs"
            ),
        ))
    })
}

/// In C the caller removes its own arguments, so a refusal need not declare them.
macro_rules! refused {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> BsStatus {
            refuse(stringify!($name))
        }
    )*};
}

refused! {
    bs_allocator_create bs_angular_acceleration bs_builder_create bs_client_create bs_entity_init
    bs_flight_command_init bs_flight_command_of bs_fly bs_ghost_create bs_integrate
    bs_interest_create bs_kill_cam_create bs_level_create bs_level_create_streamed bs_link_create
    bs_map_create bs_mass_of_parts bs_mass_of_shape bs_moves_create bs_observer_init bs_piece_init
    bs_playback_create bs_predict bs_rebalance bs_resolve_contact bs_resolve_static_contact
    bs_self_test bs_server_create bs_ship_mass bs_ship_max_force bs_ship_max_torque bs_torque_for
    bs_verify_motion bs_world_create
}
