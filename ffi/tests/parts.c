#include "check.h"

static void a_dumbbell_has_the_inertia_of_the_parallel_axis_theorem(void) {
    const BsPart ends[] = {{*SPHERE(1), POSE(0, 0, 0), 5}, {*SPHERE(1), POSE(4, 0, 0), 5}};
    BsMass one, both;
    OK(bs_mass_of_parts(ends, 1, &one));
    OK(bs_mass_of_parts(ends, 2, &both));
    AT(both.center, 2, 0, 0, 1e-6);
    AT(both.inertia.y_axis, 0, 4 + 10 * 4, 0, 1e-4);

    BsMotion motion = *REST(0, 0, 0);
    BsVec3 torque, acceleration;
    OK(bs_torque_for(&motion, &both, V(0, 2, 0), &torque));
    AT(torque, 0, 88, 0, 1e-3);
    OK(bs_angular_acceleration(&motion, &both, torque, &acceleration));
    AT(acceleration, 0, 2, 0, 1e-5);
    motion.spin.z = 1;
    OK(bs_rebalance(&motion, &one, &both));
    AT(motion.velocity, 0, 2, 0, 1e-6);
}

static void a_thrown_ball_follows_its_parabola_and_passes_on_its_speed(void) {
    BsMass mass;
    BsForces forces = {sizeof forces, .gravity = {0, -10, 0}, .force = {4, 0, 0}};
    BsMotion first = *REST(0, 0, 0), second = *REST(1, -6, 0);
    OK(bs_mass_of_shape(SPHERE(0.5f), 2, &mass));
    OK(bs_predict(&first, &mass, &forces, 0.1f, 10));
    AT(first.position, 1, -5, 0, 1e-5);

    BsContact contact = {{1, -5.5f, 0}, {0, 1, 0}, bs_material_combine((BsMaterial){1, 0}, (BsMaterial){0, 1}), 0};
    BsImpulse impulse;
    OK(bs_resolve_contact(&first, &mass, &second, &mass, &contact, &impulse));
    AT(first.velocity, 2, 0, 0, 1e-4);
    AT(second.velocity, 0, -10, 0, 1e-4);
    NEAR(impulse.normal, 20, 1e-3);

    BsBool is_approved;
    OK(bs_verify_motion(&first, &second, (BsTolerance){1.1f, 0.1f, 11, 0.1f}, &is_approved));
    CHECK(is_approved);
    OK(bs_verify_motion(&first, &second, (BsTolerance){0.9f, 0.1f, 11, 0.1f}, &is_approved));
    CHECK(!is_approved);
}

static void walk(void *replays, void *position, BsTick tick, const void *stride) {
    *(int *)position += *(const int *)stride;
    ++*(int *)replays;
}

static void a_correction_replays_the_later_moves(void) {
    BsMoves *moves;
    BsReconciliation result;
    int position = 0, replays = 0, stride;
    uint32_t count;
    OK(bs_moves_create(5, NULL, &moves));
    for (stride = 1; stride <= 5; stride++) {
        position += stride;
        OK(bs_moves_push(moves, (BsTick)stride, &stride, sizeof stride, &position, sizeof position));
    }
    FAILS(bs_moves_push(moves, 6, NULL, 0, NULL, 0), FULL, "full");
    OK(bs_moves_approve(moves, 1));
    NONE(bs_moves_input(moves, 1, &stride, sizeof stride));
    OK(bs_moves_input(moves, 4, &stride, sizeof stride));
    CHECK(stride == 4);

    OK(bs_moves_reconcile(moves, 2, &(int){3}, sizeof(int), 0, walk, &replays, &position, &result));
    CHECK(result == BS_RECONCILED_APPROVED && position == 15 && replays == 0);
    OK(bs_moves_reconcile(moves, 3, &(int){100}, sizeof(int), 0, walk, &replays, &position, &result));
    CHECK(result == BS_RECONCILED_CORRECTED && position == 109 && replays == 2);
    OK(bs_moves_reconcile(moves, 3, &(int){0}, sizeof(int), 0, walk, &replays, &position, &result));
    CHECK(result == BS_RECONCILED_STALE);
    OK(bs_moves_reconcile(moves, 4, &(int){104}, sizeof(int), 1, walk, &replays, &position, &result));
    CHECK(result == BS_RECONCILED_CORRECTED && position == 109 && replays == 3);
    OK(bs_moves_count(moves, &count));
    CHECK(count == 1);
    OK(bs_moves_destroy(moves));
}

static void two_engines_share_a_load_by_the_law_of_the_lever(void) {
    BsEngine engines[BS_MAX_ENGINES + 1] = {{{-1, 0, 0}, {0, 1, 0}, .max_thrust = 100}, {{3, 0, 0}, {0, 1, 0}, .max_thrust = 100}};
    BsAllocator *allocator;
    BsBurn burn;
    FAILS(bs_allocator_create(engines, BS_MAX_ENGINES + 1, V(0, 0, 0), 0, NULL, &allocator), INVALID, "at most 128");
    OK(bs_allocator_create(engines, 2, V(0, 0, 0), 0, NULL, &allocator));
    OK(bs_allocator_allocate(allocator, V(0, 200, 0), V(0, 0, 0), BS_MODE_STEER_FIRST, &burn, sizeof burn));
    CHECK(burn.throttle_count == 2 && burn.is_optimal);
    NEAR(burn.throttles[0], 1, 1e-4);
    NEAR(burn.throttles[1], 1.0 / 3, 1e-4);
    AT(burn.force_shortfall, 0, 200.0f / 3, 0, 0.05);
    FAILS(bs_allocator_allocate(allocator, V(0, 0, 0), V(0, 0, 0), 4, &burn, sizeof burn), INVALID, "BsMode");
    OK(bs_allocator_destroy(allocator));
}

static void a_gimbal_and_a_wheel_keep_to_their_limits(void) {
    const BsEngine engines[] = {
        {.direction = {0, 0, 1}, .max_thrust = 100, .gimbal = 0.7f, .fuel_cost = 0.5f},
        {.direction = {0, 1, 0}, .max_thrust = 40, .min_throttle = -1, .power = 8, .is_wheel = 1}};
    BsAllocator *allocator;
    BsBurn burn;
    OK(bs_allocator_create(engines, 2, V(0, 0, 0), 1, NULL, &allocator));
    FAILS(bs_allocator_set_power_limit(allocator, -1), INVALID, "power limit");
    OK(bs_allocator_set_power_limit(allocator, 2));
    OK(bs_allocator_allocate(allocator, V(30, 0, 40), V(0, -99, 0), BS_MODE_STEER_FIRST, &burn, sizeof burn));
    AT(burn.force, 30, 0, 40, 1e-3);
    AT(burn.torque, 0, -10, 0, 1e-3);
    CHECK(burn.gimbal_count == 1);
    NEAR(burn.gimbals[0], 0.6, 1e-5);
    NEAR(burn.fuel, 25, 1e-3);
    OK(bs_allocator_destroy(allocator));
}

static BsRuling hide_the_fifth(void *user, uint32_t observer, uint32_t entity) {
    return entity == 4 ? BS_RULING_HIDE : BS_RULING_USUAL;
}

static void note_who_is_seen(void *seen, const BsInterestEvent *event) {
    if (event->kind == BS_INTEREST_ENTERED || event->kind == BS_INTEREST_LEFT) *(unsigned *)seen ^= 1u << event->entity;
}

static void each_cause_of_hiding_is_told_apart(void) {
    BsPiece boulder;
    BsLevel *level;
    OK(bs_piece_init(&boulder, sizeof boulder));
    boulder.kind = BS_PIECE_SOLID, boulder.shape = *SPHERE(3), boulder.pose = POSE(0, 5, -10);
    OK(bs_level_create(&boulder, 1, NULL, &level));
    BsInterestConfig config;
    BsObserver observer;
    BsInterest *interest;
    OK(bs_interest_config_init(&config, sizeof config));
    config.cell_size = 100;
    OK(bs_interest_create(&config, 5, 1, 5, NULL, &interest));
    OK(bs_observer_init(&observer, sizeof observer));
    observer.eye = P(0, 5, 0);
    OK(bs_interest_set_observer(interest, 0, &observer));
    FAILS(bs_interest_set_observer(interest, 1, &observer), NOT_FOUND, "1");

    // In the order of the constants for visibility.
    const BsPosition places[] = {{9, 5, 0}, {0, 5, -20}, {9, 5, 9}, {250, 5, 0}, {5, 5, 5}};
    for (uint32_t id = 0; id < 5; id++) {
        BsEntity entity;
        OK(bs_entity_init(&entity, sizeof entity));
        entity.position = places[id], entity.is_stealthed = id == 2;
        OK(bs_interest_set_entity(interest, id, &entity));
    }
    unsigned seen = 0;
    uint32_t ids[5], count;
    BsInterestStats stats;
    BsVisibility visibility;
    OK(bs_interest_update(interest, 0, level, hide_the_fifth, note_who_is_seen, &seen, &stats, sizeof stats));
    for (uint32_t id = 0; id < 5; id++) CHECK(bs_interest_visibility(interest, 0, id, &visibility) == BS_OK && visibility == id);
    OK(bs_interest_visible(interest, 0, ids, 5, &count));
    CHECK(count == 1 && ids[0] == 0 && seen == 1 && stats.visible == 1);

    BsCell cell;
    OK(bs_interest_cell_at(interest, places[3], &cell));
    OK(bs_interest_members(interest, cell, ids, 5, &count));
    CHECK(cell.x == 2 && count == 1 && ids[0] == 3);

    OK(bs_interest_remove_entity(interest, 0));
    OK(bs_interest_update(interest, BS_SECOND, level, NULL, note_who_is_seen, &seen, NULL, 0));
    CHECK(seen == 1 << 4);
    FAILS(bs_interest_remove_entity(interest, 0), NOT_FOUND, "no entity 0");

    // It is 250 m off, so with its height it is just within three times the view distance.
    BsEntity airship;
    OK(bs_entity_init(&airship, sizeof airship));
    airship.position = places[3], airship.view_scale = 3, airship.half_height = 11;
    OK(bs_interest_set_entity(interest, 3, &airship));
    OK(bs_interest_update(interest, 2 * BS_SECOND, level, NULL, NULL, NULL, NULL, 0));
    CHECK(bs_interest_visibility(interest, 0, 3, &visibility) == BS_OK && visibility == 0);
    OK(bs_interest_remove_observer(interest, 0));
    FAILS(bs_interest_visibility(interest, 0, 4, &visibility), NOT_FOUND, "observer 0");
    OK(bs_interest_destroy(interest));
    OK(bs_level_destroy(level));
}

static void a_slow_body_far_from_the_origin_moves_at_its_speed(void) {
    BsMotion motion = {.position = {500000.01, 0, 0}, .rotation = {0, 0, 0, 1}, .velocity = {0.1f, 0, 0}};
    BsMass mass;
    BsForces none;
    OK(bs_mass_of_shape(SPHERE(1), 1, &mass));
    OK(bs_forces_init(&none, sizeof none));
    OK(bs_predict(&motion, &mass, &none, 1.0f / 60, 600));
    AT(motion.position, 500001.01, 0, 0, 1e-6);
}

void test_parts(void) {
    a_slow_body_far_from_the_origin_moves_at_its_speed();
    a_dumbbell_has_the_inertia_of_the_parallel_axis_theorem();
    a_thrown_ball_follows_its_parabola_and_passes_on_its_speed();
    a_correction_replays_the_later_moves();
    two_engines_share_a_load_by_the_law_of_the_lever();
    a_gimbal_and_a_wheel_keep_to_their_limits();
    each_cause_of_hiding_is_told_apart();
}
