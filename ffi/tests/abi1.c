// A host that was built for ABI 1. It calls the plain names, so it must not include today's header.
#include <stdint.h>
#include <string.h>

void check(int holds, const char *text, const char *file, int line);
const char *bs_last_error(void);

#define MISMATCH (-13)
#define EACH_REFUSED(X) \
    X(bs_allocator_create) X(bs_angular_acceleration) X(bs_builder_create) X(bs_client_create) X(bs_entity_init) \
    X(bs_flight_command_init) X(bs_flight_command_of) X(bs_fly) X(bs_ghost_create) X(bs_integrate) \
    X(bs_interest_create) X(bs_kill_cam_create) X(bs_level_create) X(bs_level_create_streamed) X(bs_link_create) \
    X(bs_map_create) X(bs_mass_of_parts) X(bs_mass_of_shape) X(bs_moves_create) X(bs_observer_init) X(bs_piece_init) \
    X(bs_playback_create) X(bs_predict) X(bs_rebalance) X(bs_resolve_contact) X(bs_resolve_static_contact) \
    X(bs_self_test) X(bs_server_create) X(bs_ship_mass) X(bs_ship_max_force) X(bs_ship_max_torque) X(bs_torque_for) \
    X(bs_verify_motion) X(bs_world_create)

// Whatever they took, they must not write to it.
#define DECLARE(name) int32_t name(void *first, void *second, void *third);
EACH_REFUSED(DECLARE)

static void check_refused(const char *name, int32_t (*function)(void *, void *, void *)) {
    uint64_t memory[32] = {0}, zeros[32] = {0};
    int is_refused = function(memory, memory, memory) == MISMATCH && !memcmp(memory, zeros, sizeof zeros);
    const char *cause = bs_last_error();
    int is_named = strstr(cause, name) && strstr(cause, "built for C ABI 1") && strstr(cause, "has ABI 2");
    check(is_refused && is_named, name, __FILE__, __LINE__);
}

void test_abi1(void) {
#define CALL(name) check_refused(#name, name);
    EACH_REFUSED(CALL)
}
