// The walker, in a world, in a match and in the swept move.
#include "check.h"

static BsWalkerInput along_x(BsBool crouches) {
    BsWalkerInput input = bs_walker_input(0, 1, V(3, 0, 0));
    input.crouch = (uint8_t)crouches;
    return input;
}

// By default it is 1.8 m tall at 5 m/s, or 1.1 m tall at 2 m/s.
static void check_gait(BsBody body, const BsWalkerState *state, BsBool crouches) {
    const double speed = crouches ? 2 : 5, height = crouches ? 1.1 : 1.8;
    BsWalkerStance stance = {0};
    OK(bs_walker_stance(state, &stance, sizeof stance));
    CHECK(stance.is_grounded && stance.crouch == (float)crouches);
    NEAR(stance.speed, speed, 0.02);
    AT(body.motion.velocity, speed, 0, 0, 0.02);
    NEAR(body.motion.position.y, height / 2, 0.01);
    NEAR(body.bounding_radius, height / 2, 1e-5);
}

static void a_walker_walks_crouches_and_jumps_in_a_world(void) {
    BsLevel *level = new_floor();
    BsBuilder *builder = new_builder();
    BsWorld *world;
    BsWalker walker;
    BsWalkerState state = {0};
    OK(bs_walker_init(&walker, sizeof walker));
    walker.jump_speed = 3;
    OK(bs_world_create(NULL, 1, 0, NULL, &world));
    OK(bs_builder_walker(builder, &walker, &state));
    OK(bs_world_insert(world, 0, builder, REST(0, 0.9, 0)));
    for (BsBool phase = 0; phase < 3; phase++) {
        const BsWalkerInput input = along_x(phase == 1);
        for (int tick = 0; tick < 60; tick++) {
            OK(bs_world_drive_walker(world, 0, level, &walker, &state, &input));
            OK(bs_builder_walker(builder, &walker, &state));
            OK(bs_world_redefine(world, 0, builder));
            run(world, level, 1);
        }
        check_gait(body_of(world, 0), &state, phase == 1);
    }
    BsWalkerInput leap = along_x(0);
    leap.jump = 1;
    OK(bs_world_drive_walker(world, 0, level, &walker, &state, &leap));
    run(world, level, 1);
    AT(body_of(world, 0).motion.velocity, 5, 3 - 9.81 / 60, 0, 0.02);

    FAILS(bs_world_drive_walker(world, 0, level, &walker, NULL, &leap), POINTER, "BsWalkerState");
    FAILS(bs_world_drive_walker(world, 0, level, &walker, &state, NULL), POINTER, "BsWalkerInput");
    FAILS(bs_builder_walker(builder, &walker, NULL), POINTER, "BsWalkerState");
    walker.crouch_speed = -1;
    FAILS(bs_world_drive_walker(world, 0, level, &walker, &state, &leap), INVALID, "crouch speed");
    memset(&state, 255, sizeof state);
    FAILS(bs_builder_walker(builder, NULL, &state), INVALID, "not a BsWalkerState");
    OK(bs_world_destroy(world) | bs_builder_destroy(builder) | bs_level_destroy(level));
}

static void an_input_is_in_127ths(void) {
    const BsWalkerInput facing = bs_walker_input(-1, 0, V(0, 0, -9)), aimless = bs_walker_input(0, 1, V(0, 0, 0));
    CHECK(!memcmp(&facing, &(BsWalkerInput){.stick_right = -127, .facing = {0, 0, -127}}, sizeof facing));
    CHECK(!memcmp(&aimless, &(BsWalkerInput){.stick_forward = 127}, sizeof aimless));
}

static void be_a_walker(void *user, BsBuilder *builder, const void *kind, const void *state) {
    OK(bs_builder_walker(builder, NULL, state));
}

static float walkers_reach(void *user, const void *kind) {
    float reach = 0;
    OK(bs_walker_reach(NULL, &reach));
    return reach;
}

// The input says whether to crouch.
static void walk(void *user, BsView *view, const void *kind, void *state, const void *input) {
    const BsWalkerInput controls = along_x(*(const uint32_t *)input);
    OK(bs_view_set_gravity(view, &V(0, -9.81f, 0)));
    OK(bs_view_drive_walker(view, NULL, state, &controls));
}

static void a_client_predicts_its_walker(void) {
    BsGame game = drifting_balls();
    game.body = be_a_walker, game.control = walk, game.reach = walkers_reach;
    Match match = start_empty_match(&game, 2, 0);
    const BsBodyId id = spawn_ball(&match, 1, REST(0, 0.9, 0));
    BsWalkerState state;
    OK(bs_server_assign(match.server, match.peer, id));
    for (match.input = 0; match.input < 2; match.input++) {
        play(&match, 60);
        OK(bs_server_state(match.server, id, &state, sizeof state));
        check_gait(on_server(&match, id), &state, match.input);
        OK(bs_client_state(match.client, id, &state, sizeof state));
        check_gait(on_client(&match, id), &state, match.input);
    }
    check_in_step(&match);
    end_match(&match);
}

typedef struct {
    BsWalkerState state;
    BsWalkerInput input;
} Pawn;

static void walk_swept(void *user, uint32_t index, BsView *view) {
    Pawn *pawn = user;
    OK(bs_view_drive_walker(view, NULL, &pawn->state, &pawn->input));
}

static void a_swept_walker_walks_and_crouches_on_the_hosts_floor(void) {
    const BsCollision floor = host_floor();
    BsBuilder *builder = new_builder();
    BsSweeper *sweeper;
    BsSweptBody swept;
    BsBody body;
    Pawn pawn = {0};
    OK(bs_sweeper_create(NULL, 1, NULL, &sweeper));
    OK(bs_builder_walker(builder, NULL, &pawn.state));
    OK(bs_swept_body_init(0, builder, REST(0, 0.9, 0), &swept));
    for (BsBool crouches = 0; crouches < 2; crouches++) {
        pawn.input = along_x(crouches);
        for (int tick = 0; tick < 60; tick++) {
            OK(bs_sweeper_advance(sweeper, &swept, 1, &floor, walk_swept, &pawn));
            OK(bs_builder_walker(builder, NULL, &pawn.state));
            OK(bs_swept_body_redefine(&swept, builder));
        }
        OK(bs_swept_body_read(&swept, &body, sizeof body));
        check_gait(body, &pawn.state, crouches);
    }
    OK(bs_sweeper_destroy(sweeper) | bs_builder_destroy(builder));
}

void test_walker(void) {
    a_walker_walks_crouches_and_jumps_in_a_world();
    an_input_is_in_127ths();
    a_client_predicts_its_walker();
    a_swept_walker_walks_and_crouches_on_the_hosts_floor();
}
