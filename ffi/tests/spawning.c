// A battle: ships that fire, break in two, collect coins and are refitted.
#include "check.h"

enum { SHIP = 1, SHOT, COIN };
enum { FIRE = 1, BREAK, SCUTTLE, THRUST };

typedef struct { uint32_t what, count; BsModule modules[BS_MAX_MODULES]; } Kind;
typedef struct { uint32_t coins, spawned, refusals; BsBodyId last_child; uint32_t detached[16]; } State;
// Rules must never read such a thing. One test does, to be caught.
static int is_jammed;

static BsShip ship_of(const Kind *kind, const State *state) {
    BsShip ship = {sizeof ship, kind->count, .modules = kind->modules};
    memcpy(ship.detached, state->detached, sizeof ship.detached);
    return ship;
}

static void build(void *user, BsBuilder *builder, const void *kind, const void *state) {
    const BsShip ship = ship_of(kind, state);
    const uint32_t what = ((const Kind *)kind)->what;
    if (what == SHIP) OK(bs_builder_ship(builder, &ship));
    if (what != SHIP) OK(bs_builder_shape(builder, SPHERE(0.1f), 0.01f));
    if (what == COIN) OK(bs_builder_sensor(builder));
}

static uint32_t max_parts(void *user, const void *kind) { return ((const Kind *)kind)->count; }

static BsBool child_kind(void *user, uint32_t index, void *kind) {
    ((Kind *)kind)->what = SHOT;
    return index == 0;
}

static void quota(void *user, const void *parent, const void *child, BsQuota *quota) {
    if (((const Kind *)parent)->what != SHIP) return;
    quota->count = 1;
    if (((const Kind *)child)->what == SHOT) quota->interval = 10, quota->lifetime = 30;
}

static void note_spawn(State *state, BsStatus status) {
    CHECK(status == BS_OK || (status == BS_ERROR_FULL && strstr(bs_last_error(), "quota")));
    state->spawned += status == BS_OK, state->refusals += status != BS_OK;
}

static void fire(BsView *view, State *state) {
    BsBody body;
    uint32_t left;
    const uint32_t before = state->spawned;
    OK(bs_view_body(view, &body, sizeof body));
    body.motion.position.z += 2, body.motion.velocity.z += 60;
    OK(bs_view_spawns_left(view, &(uint32_t){SHOT}, 4, &left));
    note_spawn(state, bs_view_spawn(view, &(uint32_t){SHOT}, 4, NULL, 0, &body.motion, &state->last_child));
    CHECK(state->spawned == before + left);
}

// The later half of the modules breaks away.
static void break_in_two(BsView *view, const Kind *kind, State *state) {
    State piece = {0}, rest = *state;
    for (uint32_t i = 0; i < kind->count; i++) (i < kind->count / 2 ? &piece : &rest)->detached[i / 32] |= 1u << i % 32;
    const BsStatus status = bs_view_split(view, &piece, sizeof piece, &rest.last_child);
    if (status == BS_OK) *state = rest;
    note_spawn(state, status);
}

static void control(void *user, BsView *view, const void *kind, void *state, const void *input) {
    const BsShip ship = ship_of(kind, state);
    const BsFlightCommand ahead = {sizeof ahead, .goal = {0, 0, 1}};
    const uint32_t order = *(const uint32_t *)input;
    if (order == FIRE && !is_jammed) fire(view, state);
    if (order == BREAK) break_in_two(view, kind, state);
    if (order == SCUTTLE) OK(bs_view_despawn(view));
    if (order == THRUST) OK(bs_view_drive_ship(view, NULL, &ship, &ahead, NULL, 0));
}

static void react(void *user, BsView *view, const void *kind, void *state) {
    BsEvent events[8];
    uint32_t count;
    OK(bs_view_events(view, events, 8, &count));
    for (BsEvent *event = events; event < events + count; event++) {
        if (event->kind != BS_EVENT_ENTERED_SENSOR) continue;
        const BsStatus status = bs_view_take(view, event->other);
        CHECK(status == BS_OK || strstr(bs_last_error(), "has not been taken"));
        ((State *)state)->coins += status == BS_OK;
    }
}

static BsGame battle(void) {
    BsGame game = drifting_balls();
    game.body = build, game.control = control, game.react = react;
    game.max_parts = max_parts, game.child_kind = child_kind, game.quota = quota;
    return game;
}

// So many 1 m cubes in layers of 8 x 8 behind the muzzle. Every fourth has an engine. It lasts until the next call.
static const Kind *blocks(uint32_t count, float mass) {
    static Kind kind;
    memset(&kind, 0, sizeof kind);
    kind.what = SHIP, kind.count = count;
    for (uint32_t i = 0; i < count; i++) {
        BsModule *module = &kind.modules[i];
        module->part.shape = (BsShape){.kind = BS_SHAPE_CUBOID, .half_extents = {0.5f, 0.5f, 0.5f}};
        module->part.pose = POSE((float)(i % 8), (float)(i / 8 % 8), -(float)(i / 64));
        module->part.mass = mass;
        if (i % 4 == i / 8 % 4) module->engine = (BsEngine){.direction = {0, 0, 1}, .max_thrust = 100};
    }
    return &kind;
}

static BsBodyId spawn_ship(Match *match, const Kind *kind, const BsMotion *motion) {
    BsBodyId id = BS_NO_ID;
    OK(bs_server_spawn(match->server, kind, sizeof *kind, NULL, 0, motion, &id));
    return id;
}

static Match start_battle(const BsGame *game, uint32_t modules) {
    Match match = start_empty_match(game, 16, 8 * modules);
    match.player = spawn_ship(&match, blocks(modules, 10), REST(0, 5, 0));
    OK(bs_server_assign(match.server, match.peer, match.player));
    return match;
}

static State state_of(const Match *match, BsBodyId id) {
    State state = {0};
    OK(bs_server_state(match->server, id, &state, sizeof state));
    return state;
}

static BsBody true_body(const Match *match, BsBodyId id) {
    const BsWorld *world = NULL;
    OK(bs_server_world(match->server, &world));
    return body_of(world, id);
}

// It takes all the client's view events, and counts those of one kind for one body.
static int count_view_events(const Match *match, BsBodyId body, BsViewEventKind wanted) {
    BsViewEventKind kind;
    BsBodyId id;
    int count = 0;
    while (bs_client_poll_view_event(match->client, &id, &kind) == BS_OK) count += id == body && kind == wanted;
    return count;
}

static BsClientStats stats_of(const Match *match) {
    BsClientStats stats = {0};
    OK(bs_client_stats(match->client, &stats, sizeof stats));
    return stats;
}

static void press(Match *match, uint32_t order) {
    match->input = order;
    play(match, 1);
    match->input = 0;
}

static void a_shot_is_drawn_before_the_server_has_it_and_keeps_its_id(void) {
    const BsGame game = battle();
    Match match = start_battle(&game, 2);
    State predicted;
    BsBodyId spawner;
    play(&match, 60);
    const uint64_t corrections = stats_of(&match).corrections;
    press(&match, FIRE);
    OK(bs_client_state(match.client, match.player, &predicted, sizeof predicted));
    const BsBodyId shot = predicted.last_child;
    CHECK(predicted.spawned == 1 && count_view_events(&match, shot, BS_VIEW_EVENT_ENTERED) == 1);
    FAILS(bs_server_spawner_of(match.server, shot, &spawner), NOT_FOUND, "no body");

    play(&match, 15);
    CHECK(bs_server_spawner_of(match.server, shot, &spawner) == BS_OK && spawner == match.player);
    NONE(bs_server_spawner_of(match.server, match.player, &spawner));
    AT(true_body(&match, shot).motion.velocity, 0, 0, 60, 1e-4);
    play(&match, 30);
    CHECK(count_view_events(&match, shot, BS_VIEW_EVENT_LEFT) == 1 && stats_of(&match).corrections == corrections);

    press(&match, SCUTTLE);
    play(&match, 15);
    NONE(bs_client_body(match.client, &spawner));
    end_match(&match);
}

static void a_piece_keeps_its_share_of_the_momentum(void) {
    const BsGame game = battle();
    Match match = start_battle(&game, 2);
    BsMotion spinning = *REST(0, 5, 0);
    spinning.spin = V(0, 0, 0.06f);
    OK(bs_server_set_motion(match.server, match.player, &spinning));
    OK(bs_server_set_input(match.server, match.player, &(uint32_t){BREAK}, 4));
    for (int tick = 0; tick < 2; tick++) OK(bs_server_step(match.server, 0, match.level));
    const State state = state_of(&match, match.player);
    CHECK(state.spawned == 1 && state.refusals == 1);
    // Each half is 0.5 m from the old centre of mass.
    AT(true_body(&match, match.player).motion.velocity, 0, -0.03, 0, 1e-3);
    AT(true_body(&match, state.last_child).motion.velocity, 0, 0.03, 0, 1e-3);
    end_match(&match);
}

static void a_coin_that_two_reach_together_is_taken_once(void) {
    const BsGame game = battle();
    Match match = start_battle(&game, 1);
    BsBodyId coin, other = spawn_ship(&match, blocks(1, 10), REST(1.1, 5, 0));
    play(&match, 20);
    OK(bs_server_spawn(match.server, &(uint32_t){COIN}, 4, NULL, 0, REST(0.55, 5, 0), &coin));
    play(&match, 20);
    CHECK(state_of(&match, match.player).coins == 1 && state_of(&match, other).coins == 0);
    FAILS(bs_server_despawn(match.server, coin), NOT_FOUND, "no body");
    end_match(&match);
}

static void ask_too_much(void *user, BsView *view, const void *kind, void *state, const void *input) {
    uint32_t left;
    FAILS(bs_view_spawn(view, &(uint32_t){COIN}, 4, NULL, 0, REST(0, 9, 0), NULL), NOT_FOUND, "child kinds");
    FAILS(bs_view_spawn(view, &(uint32_t){SHOT}, 4, NULL, 0, REST(NAN, 9, 0), NULL), INVALID, "position");
    FAILS(bs_view_take(view, 99), INVALID, "within reach");
    CHECK(bs_view_spawns_left(view, &(uint32_t){COIN}, 4, &left) == BS_OK && left == 0);
    OK(bs_view_spawn(view, kind, sizeof(Kind), NULL, 0, REST(0, 9, 0), NULL));
    FAILS(bs_view_split(view, NULL, 0, NULL), FULL, "quota");
}

static void endless_quota(void *user, const void *parent, const void *child, BsQuota *quota) {
    quota->count = 1, quota->generations = 257;
}

static BsBool endless_kinds(void *user, uint32_t index, void *kind) { return *(uint32_t *)kind = index + 1; }

static void each_refusal_names_its_cause(void) {
    BsGame game = battle();
    BsBodyId id;
    game.control = ask_too_much;
    Match match = start_battle(&game, 2);
    OK(bs_server_step(match.server, 0, match.level));
    // A ship reserves five bodies: itself, three shots and a piece.
    for (int ship = 1; ship < 3; ship++) spawn_ship(&match, blocks(2, 10), REST(9 * ship, 5, 0));
    FAILS(bs_server_spawn(match.server, blocks(2, 10), sizeof(Kind), NULL, 0, REST(50, 5, 0), &id), FULL, "quotas need 20");
    FAILS(bs_server_set_kind(match.server, 99, &(uint32_t){COIN}, 4, NULL, 0), NOT_FOUND, "99");
    end_match(&match);

    game.quota = endless_quota;
    match = start_empty_match(&game, 8, 8);
    FAILS(bs_server_spawn(match.server, &(uint32_t){COIN}, 4, NULL, 0, REST(0, 5, 0), &id), INVALID, "generations");
    end_match(&match);

    BsServer *server;
    game.child_kind = endless_kinds;
    FAILS(bs_server_create(&game, NULL, NULL, NULL, &server), INVALID, "child kinds");
}

static void note_difference(void *count, BsBodyId body, const char *what) {
    *(int *)count += body == BS_NO_ID && strstr(what, "spawned or despawned");
}

static void a_spawn_that_only_one_side_makes_is_reported(void) {
    const BsGame game = battle();
    Match match = start_battle(&game, 2);
    BsTick tick;
    int count = 0;
    const BsBodyId other = spawn_ship(&match, blocks(2, 10), REST(9, 5, 0));
    play(&match, 60);
    OK(bs_server_set_input(match.server, other, &(uint32_t){FIRE}, 4));
    OK(bs_server_step(match.server, match.now, match.level));
    is_jammed = 1;
    play(&match, 10);
    is_jammed = 0;
    while (bs_client_poll_desync(match.client, note_difference, &count, &tick) == BS_OK) {}
    CHECK(count == 1);
    end_match(&match);
}

static struct { unsigned char bytes[1 << 20]; uint32_t len; } file;

static void append(void *user, const void *chunks, uint32_t len) {
    memcpy(file.bytes + file.len, chunks, len);
    file.len += len;
}

static void play_until_the_client_has(Match *match, const Kind *kind) {
    static Kind known;
    int has_it = 0;
    for (int turn = 0; turn < 100 && !has_it; turn++) {
        play(match, 10);
        has_it = bs_client_kind(match->client, match->player, &known, sizeof known) == BS_OK && !memcmp(&known, kind, sizeof known);
    }
    CHECK(has_it);
}

// It runs in the stack that the manual asks for, as every test does.
static void a_ship_of_512_modules_is_sent_flown_refitted_broken_and_replayed(void) {
    const BsGame game = battle();
    Match match = start_battle(&game, BS_MAX_MODULES);
    static Kind played;
    BsPlayback *playback;
    uint64_t digest, played_digest;
    CHECK(sizeof(Kind) <= BS_MAX_KIND_LEN);
    OK(bs_server_start_recording(match.server, match.level, NULL, 0, NULL));
    play_until_the_client_has(&match, blocks(BS_MAX_MODULES, 10));
    CHECK(count_view_events(&match, match.player, BS_VIEW_EVENT_ENTERED) == 1);

    const Kind *heavier = blocks(BS_MAX_MODULES, 20);
    OK(bs_server_set_kind(match.server, match.player, heavier, sizeof *heavier, NULL, 0));
    play_until_the_client_has(&match, heavier);
    CHECK(count_view_events(&match, match.player, BS_VIEW_EVENT_REFITTED) == 1);
    play(&match, 20);
    OK(bs_server_start_self_check(match.server, 1, 1 << 18, NULL));
    press(&match, THRUST);
    press(&match, BREAK);
    play(&match, 10);
    OK(bs_server_self_check(match.server));
    const BsBodyId piece = state_of(&match, match.player).last_child;
    CHECK(true_body(&match, piece).motion.velocity.z > 0 && stats_of(&match).wrong_hashes == 0);

    OK(bs_server_stop_recording(match.server));
    OK(bs_server_poll_recording(match.server, append, NULL));
    OK(bs_server_digest(match.server, &digest));
    OK(bs_playback_create(&game, file.bytes, file.len, match.level, NULL, NULL, &playback));
    OK(bs_playback_verify(playback, match.level, NULL, NULL));
    CHECK(bs_playback_digest(playback, &played_digest) == BS_OK && played_digest == digest);
    CHECK(bs_playback_kind(playback, piece, &played, sizeof played) == BS_OK && !memcmp(&played, heavier, sizeof played));
    OK(bs_playback_destroy(playback));

    // Another game's identity leaves only the pose track, which has the kinds too.
    BsGame sequel = game;
    sequel.identity = 2;
    OK(bs_playback_create(&sequel, file.bytes, file.len, match.level, NULL, NULL, &playback));
    OK(bs_playback_advance(playback, 60 * BS_SECOND, match.level, NULL, NULL));
    CHECK(bs_playback_kind(playback, piece, &played, sizeof played) == BS_OK && !memcmp(&played, heavier, sizeof played));
    OK(bs_playback_destroy(playback));
    end_match(&match);
}

void test_spawning(void) {
    a_shot_is_drawn_before_the_server_has_it_and_keeps_its_id();
    a_piece_keeps_its_share_of_the_momentum();
    a_coin_that_two_reach_together_is_taken_once();
    each_refusal_names_its_cause();
    a_spawn_that_only_one_side_makes_is_reported();
    a_ship_of_512_modules_is_sent_flown_refitted_broken_and_replayed();
}
