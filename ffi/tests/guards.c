// What a host's mistakes get: an error that names the cause, and no change.
#include <fenv.h>
#include <pthread.h>

#include "check.h"

static void null_and_wrong_pointers_are_refused(void) {
    BsWorld *world = new_weightless_world();
    BsLevel *level = new_floor();
    uint64_t words[2];
    FAILS(bs_world_step(NULL, level), POINTER, "BsWorld is null");
    FAILS(bs_world_step(world, NULL), POINTER, "BsLevel is null");
    FAILS(bs_world_step((BsWorld *)level, level), POINTER, "not a BsWorld");
    FAILS(bs_world_digest((BsWorld *)level, words), POINTER, "not a BsWorld");
    FAILS(bs_world_digest(world, NULL), POINTER, "output is null");
    FAILS(bs_world_digest(world, (void *)((char *)words + 1)), POINTER, "misaligned");
    FAILS(bs_world_set_motion(world, 0, NULL), POINTER, "Motion input is null");
    FAILS(bs_world_restore(world, NULL, 9), POINTER, "saved world is null");
    FAILS(bs_world_poses(world, 1, NULL, 1, &(uint32_t){0}), POINTER, "BsBodyPose buffer");
    FAILS(bs_level_create(NULL, 1, NULL, &level), POINTER, "BsPiece");
    FAILS(bs_world_create(NULL, 1, 0, NULL, NULL), POINTER, "BsWorld");
    BsGame game = drifting_balls();
    game.control = NULL;
    FAILS(bs_server_create(&game, NULL, NULL, NULL, &(BsServer *){0}), POINTER, "`control`");
    OK(bs_world_destroy(NULL));
    OK(bs_world_destroy(world));
    OK(bs_level_destroy(level));
}

static void a_call_with_nowhere_to_put_its_result_does_nothing(void) {
    BsGame game = drifting_balls();
    Match match = start_match(&game);
    float radius = 1;
    FAILS(bs_server_spawn(match.server, &radius, sizeof radius, NULL, 0, REST(9, 9, 9), NULL), POINTER, "null");
    CHECK(spawn_ball(&match, 1, REST(9, 9, 9)) == 1);
    end_match(&match);
}

static void values_out_of_range_are_refused(void) {
    BsWorld *world = new_weightless_world(), *other;
    add_ball(world, 0, REST(0, 0, 0));
    uint64_t before, after;
    OK(bs_world_digest(world, &before));
    FAILS(bs_world_push(world, 0, 99, V(1, 0, 0)), INVALID, "99 is not a BsPush");
    FAILS(bs_world_push_at(world, 0, BS_PUSH_TORQUE, V(1, 0, 0), P(0, 0, 0)), INVALID, "at a point");
    FAILS(bs_world_push(world, 0, BS_PUSH_FORCE, V(NAN, 0, 0)), INVALID, "force");
    FAILS(bs_world_restore(world, "nonsense", 8), FORMAT, "");
    OK(bs_world_digest(world, &after));
    CHECK(before == after);

    FAILS(bs_mass_of_shape(&(BsShape){.kind = 4}, 1, &(BsMass){0}), INVALID, "4 is not a BsShapeKind");
    FAILS(bs_world_create(NULL, UINT32_MAX, 0, NULL, &other), INVALID, "capacity");
    // It would be 60 if it were cut to 16 bits.
    FAILS(bs_world_create(&(BsWorldConfig){.size = 8, .tick_rate = 65596}, 1, 0, NULL, &other), INVALID, "tick rate");
    FAILS(bs_level_create(&(BsPiece){.size = 8, .kind = 8}, 1, NULL, &(BsLevel *){0}), INVALID, "BsPieceKind");
    BsBallState garbage = {{9, 9, 9, 9}};
    FAILS(bs_world_drive_ball(world, 0, NULL, &garbage, &(BsBallInput){0}), INVALID, "BsBallState");
    OK(bs_world_destroy(world));
}

static void stale_ids_are_refused(void) {
    BsGame game = drifting_balls();
    Match match = start_match(&game);
    BsPeerId successor;
    OK(bs_server_despawn(match.server, match.player));
    FAILS(bs_server_shove(match.server, match.player, V(1, 0, 0)), NOT_FOUND, "0");
    OK(bs_server_remove_peer(match.server, match.peer));
    OK(bs_server_add_peer(match.server, &successor));
    CHECK(successor.index == match.peer.index);
    FAILS(bs_server_assign(match.server, match.peer, BS_NO_ID), NOT_FOUND, "peer");
    FAILS(bs_server_disconnect(match.server, (BsPeerId){UINT64_MAX, 0}), NOT_FOUND, "peer");
    OK(bs_server_assign(match.server, successor, BS_NO_ID));
    end_match(&match);
}

// Each buffer is on the heap and no longer than is claimed, so that valgrind sees any overrun.
static void short_buffers_are_refused_and_nothing_is_lost(void) {
    BsWorld *world = new_weightless_world();
    add_ball(world, 3, REST(0, 0, 0));
    add_ball(world, 4, REST(2, 0, 0));
    uint32_t count, len;
    BsBodyPose *one = malloc(sizeof *one);
    FAILS(bs_world_poses(world, 1, one, 1, &count), BUFFER_TOO_SHORT, "room for 1");
    CHECK(count == 2 && one->id == 3);
    FAILS(bs_world_save(world, NULL, 0, &len), BUFFER_TOO_SHORT, "room for 0");
    void *saved = malloc(len);
    FAILS(bs_world_save(world, saved, len - 1, &len), BUFFER_TOO_SHORT, "");
    OK(bs_world_save(world, saved, len, &len));

    BsLink *link;
    char datagram[BS_MAX_DATAGRAM];
    OK(bs_link_create(NULL, 1, NULL, &link));
    OK(bs_link_send(link, 0, "kept", 5));
    FAILS(bs_link_receive(link, 0, datagram, 5, &len), BUFFER_TOO_SHORT, "1200");
    FAILS(bs_link_receive(link, 0, datagram, sizeof datagram, NULL), POINTER, "null");
    OK(bs_link_receive(link, 0, datagram, sizeof datagram, &len));
    CHECK(len == 5 && !strcmp(datagram, "kept"));

    BsGame game = drifting_balls();
    Match match = start_match(&game);
    FAILS(bs_server_kind(match.server, match.player, datagram, 3), BUFFER_TOO_SHORT, "for 4");
    FAILS(bs_server_set_input(match.server, match.player, datagram, 32), INVALID, "input must be at most 31");
    end_match(&match);
    free(one), free(saved);
    OK(bs_link_destroy(link));
    OK(bs_world_destroy(world));
}

// How far a ball falls in the first tick of a world with these settings.
static float first_fall(const void *config) {
    BsWorld *world;
    BsLevel *level = new_floor();
    OK(bs_world_create(config, 1, 0, NULL, &world));
    add_ball(world, 0, REST(0, 2, 0));
    run(world, level, 1);
    float fall = (float)(2 - body_of(world, 0).motion.position.y);
    OK(bs_world_destroy(world));
    OK(bs_level_destroy(level));
    return fall;
}

static void a_shorter_struct_gets_the_defaults_for_the_rest(void) {
    struct { uint32_t size, tick_rate; } *older = malloc(sizeof *older);
    OK(bs_world_config_init((BsWorldConfig *)older, sizeof *older));
    CHECK(older->size == 8 && older->tick_rate == 60);
    older->tick_rate = 20;
    NEAR(first_fall(older), 9.81 / 2 / 400, 1e-6);
    free(older);
}

static void a_longer_struct_works_until_it_uses_its_new_fields(void) {
    struct { BsWorldConfig known; uint32_t added[2]; } newer = {.added = {1, 1}};
    OK(bs_world_config_init(&newer.known, sizeof newer));
    CHECK(newer.known.size == sizeof newer && newer.added[0] == 0 && newer.added[1] == 0);
    NEAR(first_fall(&newer), 9.81 / 2 / 3600, 1e-6);
    newer.added[1] = 1;
    FAILS(bs_world_create(&newer.known, 1, 0, NULL, &(BsWorld *){0}), STRUCT_SIZE, "later release");
}

static void an_array_of_structs_goes_by_their_size(void) {
    struct { BsPiece known; uint64_t added; } pieces[2];
    BsLevel *level;
    BsHit hit;
    for (int i = 0; i < 2; i++) OK(bs_piece_init(&pieces[i].known, sizeof pieces[i]));
    pieces[1].known.pose.position.y = 3;
    OK(bs_level_create(&pieces[0].known, 2, NULL, &level));
    OK(bs_level_cast_ray(level, P(0, 5, 0), P(0, -5, 0), BS_ALL_LAYERS, &hit));
    CHECK(hit.piece == 1 && hit.distance == 2);
    OK(bs_level_destroy(level));
    pieces[1].known.size = sizeof(BsPiece);
    FAILS(bs_level_create(&pieces[0].known, 2, NULL, &level), STRUCT_SIZE, "BsPiece 1");
}

static void an_impossible_size_is_refused(void) {
    const uint32_t sizes[] = {0, 6, 0xCCCCCCCC};
    for (int i = 0; i < 3; i++) {
        BsWorldConfig config = {.size = sizes[i]};
        FAILS(bs_world_create(&config, 1, 0, NULL, &(BsWorld *){0}), STRUCT_SIZE, "BsWorldConfig");
        FAILS(bs_world_config_init(&config, sizes[i]), STRUCT_SIZE, "BsWorldConfig");
    }
}

typedef struct { int allowed, held; size_t skew; } Ledger;

static void *allocate(void *user, size_t len, size_t alignment) {
    Ledger *ledger = user;
    if (ledger->allowed-- <= 0) return NULL;
    ledger->held++;
    return (char *)aligned_alloc(alignment, (len / alignment + 2) * alignment) + ledger->skew;
}

static void release(void *user, void *block, size_t len, size_t alignment) {
    Ledger *ledger = user;
    ledger->held--;
    free((char *)block - ledger->skew);
}

static void memory_may_run_out_at_any_block_and_all_comes_back(void) {
    Ledger ledger = {0};
    BsMemory memory = {sizeof memory, 0, &ledger, allocate, release};
    BsCapacity capacity = {sizeof capacity, 2, 1, 2, 1, 0, 2, 1, 8};
    BsGame game = drifting_balls();
    BsServer *server;
    BsStatus status;
    int blocks = 0;
    while (ledger.allowed = blocks, (status = bs_server_create(&game, NULL, &capacity, &memory, &server)) != BS_OK) {
        CHECK(status == BS_ERROR_OUT_OF_MEMORY && ledger.held == 0);
        if (++blocks > 99) return;
    }
    CHECK(blocks > 10 && ledger.held == blocks);

    // A second self-check takes the place of the first.
    ledger.allowed = 2;
    OK(bs_server_start_self_check(server, 1, 4096, &memory));
    OK(bs_server_start_self_check(server, 1, 4096, &memory));
    CHECK(ledger.held == blocks + 1);
    OK(bs_server_destroy(server));
    CHECK(ledger.held == 0);

    ledger = (Ledger){.allowed = 9, .skew = 1};
    FAILS(bs_builder_create(&memory, &(BsBuilder *){0}), OUT_OF_MEMORY, "aligned");
    CHECK(ledger.held == 0);
    memory.allocate = NULL;
    FAILS(bs_builder_create(&memory, &(BsBuilder *){0}), INVALID, "needs `allocate`");
}

typedef struct { Match match; const BsWorld *world; int calls; } Meddler;

static void *read_from_another_thread(void *user) {
    Match *match = user;
    CHECK(!strcmp(bs_last_error(), ""));
    FAILS(bs_server_digest(match->server, &(uint64_t){0}), BUSY, "BsServer");
    OK(bs_level_digest(match->level, &(uint64_t){0}));
    return NULL;
}

static void meddle_in_control(void *user, BsView *view, const void *kind, void *state, const void *input) {
    Meddler *meddler = user;
    Match *match = &meddler->match;
    pthread_t thread;
    meddler->calls++;
    FAILS(bs_server_despawn(match->server, 0), BUSY, "BsServer is in use");
    FAILS(bs_server_step(match->server, 0, match->level), BUSY, "BsServer");
    FAILS(bs_world_digest(meddler->world, &(uint64_t){0}), BUSY, "BsServer");
    FAILS(bs_server_destroy(match->server), BUSY, "BsServer");
    FAILS(bs_level_destroy(match->level), BUSY, "BsLevel");
    CHECK(!pthread_create(&thread, NULL, read_from_another_thread, match) && !pthread_join(thread, NULL));
}

static void meddle_after_tick(void *user, BsServer *lent) {
    Meddler *meddler = user;
    meddler->calls++;
    FAILS(bs_server_destroy(lent), STATE, "only lent");
    FAILS(bs_server_start_self_check(lent, 1, 4096, NULL), STATE, "only lent");
    FAILS(bs_server_shove(meddler->match.server, 0, V(1, 0, 0)), BUSY, "BsServer");
    OK(bs_server_teleport(lent, 0, REST(7, 8, 9)));
}

static void a_callback_that_calls_back_in_gets_an_error(void) {
    Meddler meddler = {0};
    Match *match = &meddler.match;
    BsGame game = drifting_balls();
    game.user = &meddler, game.control = meddle_in_control;
    *match = start_match(&game);
    OK(bs_server_world(match->server, &meddler.world));
    uint32_t ticks;
    OK(bs_server_advance(match->server, 0, match->level, NULL, NULL, NULL));
    OK(bs_server_advance(match->server, 20 * BS_MILLISECOND, match->level, meddle_after_tick, &meddler, &ticks));
    CHECK(ticks == 1 && meddler.calls == 2);
    AT(body_of(meddler.world, 0).motion.position, 7, 8, 9, 0);

    FAILS(bs_world_clear((BsWorld *)meddler.world), POINTER, "not a BsWorld itself");
    FAILS(bs_world_destroy((BsWorld *)meddler.world), POINTER, "not a BsWorld itself");
    end_match(match);
}

static void the_self_test_names_a_wrong_rounding_mode(void) {
    fesetround(FE_UPWARD);
    // Valgrind rounds to nearest whatever the mode is.
    volatile float tiny = 1e-10f, sum = 1 + tiny;
    if (sum > 1) FAILS(bs_self_test(), DESYNC, "round");
    fesetround(FE_TONEAREST);
}

void test_guards(void) {
    CHECK(bs_abi_version() == BS_ABI_VERSION && bs_simulation_revision() >= 1);
    CHECK(10 * BS_SECOND == UINT64_C(10000000000));
    the_self_test_names_a_wrong_rounding_mode();
    null_and_wrong_pointers_are_refused();
    a_call_with_nowhere_to_put_its_result_does_nothing();
    values_out_of_range_are_refused();
    stale_ids_are_refused();
    short_buffers_are_refused_and_nothing_is_lost();
    a_shorter_struct_gets_the_defaults_for_the_rest();
    a_longer_struct_works_until_it_uses_its_new_fields();
    an_array_of_structs_goes_by_their_size();
    an_impossible_size_is_refused();
    memory_may_run_out_at_any_block_and_all_comes_back();
    a_callback_that_calls_back_in_gets_an_error();
}
