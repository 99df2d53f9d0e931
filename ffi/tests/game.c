// A game's callbacks, and what they can see and do.
#include "check.h"

static BsMotion motion_of(const Match *match, BsBodyId id) { return on_server(match, id).motion; }

static void step(Match *match, int ticks) {
    while (ticks--) OK(bs_server_step(match->server, 0, match->level));
}

static float two_metres(void *user, const void *kind) { return 2; }

// Body 0 is at (0, 5, 0), with body 1 within its reach and body 2 beyond it.
static void look_and_push(void *user, BsView *view, const void *kind, void *state, const void *input) {
    BsBody body;
    OK(bs_view_body(view, &body, sizeof body));
    if (body.id != 0) return;
    BsTick tick;
    BsHit hits[2];
    uint32_t ids[2], count, shared;
    float number;
    CHECK(bs_view_tick(view, &tick) == BS_OK && tick == 0);
    CHECK(bs_view_dt(view, &number) == BS_OK && number == 1.0f / 60);
    CHECK(bs_view_shared(view, &shared, sizeof shared) == BS_OK && shared == 42);
    CHECK(bs_view_neighbours(view, ids, 2, &count) == BS_OK && count == 1 && ids[0] == 1);
    CHECK(bs_view_neighbour(view, 1, &body, sizeof body) == BS_OK && body.motion.position.x == 3);
    CHECK(bs_view_neighbour_kind(view, 1, &number, sizeof number) == BS_OK && number == 1);
    CHECK(bs_view_neighbour_state(view, 1, &shared, sizeof shared) == BS_OK && shared == 17);
    FAILS(bs_view_neighbour(view, 2, &body, sizeof body), NOT_FOUND, "neighbour 2");
    FAILS(bs_view_events(view, NULL, 0, &count), STATE, "react");

    CHECK(bs_view_cast_ray(view, P(1, 5, 0), P(9, 5, 0), NULL, hits) == BS_OK && hits->body == 1);
    NONE(bs_view_cast_ray(view, P(5, 5, 0), P(99, 5, 0), NULL, hits));
    OK(bs_view_sweep(view, VOLUME(SPHERE(1)), PLACED(0, 5, 0), P(0, 0, 0), &(BsFilter){12, .solid_to = 0}, hits));
    NEAR(hits->distance, 4, 1e-3);
    CHECK(bs_view_overlaps(view, VOLUME(SPHERE(1)), PLACED(2, 5, 0), NULL, hits, 2, &count) == BS_OK && count == 1);

    OK(bs_view_set_gravity(view, &V(0, 0, 0)));
    CHECK(bs_view_body(view, &body, sizeof body) == BS_OK && body.has_own_gravity);
    OK(bs_view_push(view, BS_PUSH_IMPULSE, V(0, 1, 0)));
    OK(bs_view_push_at(view, BS_PUSH_IMPULSE, V(0, 0, 1), P(0.5f, 5, 0)));
    OK(bs_view_push_neighbour(view, 1, V(2, 0, 0)));
    OK(bs_view_push_neighbour_at(view, 1, V(0, 1, 0), P(4, 5, 0)));
    FAILS(bs_view_push_neighbour(view, 2, V(1, 0, 0)), INVALID, "reach");
}

static void a_view_shows_and_pushes_only_neighbours(void) {
    BsGame game = drifting_balls();
    game.control = look_and_push, game.reach = two_metres;
    Match match = start_match(&game);
    spawn_ball(&match, 1, REST(3, 5, 0));
    spawn_ball(&match, 1, REST(20, 5, 0));
    OK(bs_server_set_state(match.server, 1, &(uint32_t){17}, 4));
    OK(bs_server_set_shared(match.server, &(uint32_t){42}, 4));
    step(&match, 1);
    AT(motion_of(&match, 0).velocity, 0, 1, 1, 1e-6);
    AT(motion_of(&match, 0).spin, 0, -5, 0, 1e-4);
    AT(motion_of(&match, 1).velocity, 2, 1, 0, 1e-6);
    AT(motion_of(&match, 1).spin, 0, 0, 2.5f, 1e-4);
    end_match(&match);
}

static uint32_t parts_by_radius(void *user, const void *kind) { return *(const float *)kind > 1 ? 6 : 0; }

static void part_slots_are_reserved_at_a_spawn(void) {
    BsGame game = drifting_balls();
    game.max_parts = parts_by_radius;
    Match match = start_match(&game);
    BsBodyId id;
    spawn_ball(&match, 2, REST(9, 5, 0));
    FAILS(bs_server_spawn(match.server, &(float){2}, 4, NULL, 0, REST(19, 5, 0), &id), FULL, "12 part slots");
    spawn_ball(&match, 1, REST(19, 5, 0));
    end_match(&match);
}

// Each of these is a kind, and is the radius too.
static const float PLAYER = 0.5f, SKATER = 0.4f, ROCKET = 1, CRUSHER = 2, RESTLESS_CRUSHER = 3;
static const BsModule ROCKET_MODULE = {{{.radius = 1}, {.rotation = {0, 0, 0, 1}}, 10}, {.direction = {0, 0, 1}, .max_thrust = 60}};
static const BsShip ROCKET_SHIP = {sizeof(BsShip), 1, .modules = &ROCKET_MODULE};

static void build_by_kind(void *user, BsBuilder *builder, const void *kind, const void *state) {
    const float which = *(const float *)kind;
    if (which == SKATER) OK(bs_builder_skater(builder, NULL));
    if (which == ROCKET) OK(bs_builder_ship(builder, &ROCKET_SHIP));
    if (which >= CRUSHER) OK(bs_builder_crusher(builder, PLACED(2 * (which - 1) * (which - 1), 5, 0), V(0, -1, 0), 2, 99, 2));
}

static float reach_by_kind(void *user, const void *kind) {
    float reach = 2;
    if (*(const float *)kind == SKATER) OK(bs_skater_reach(NULL, &reach));
    return reach;
}

static void drive_by_kind(void *user, BsView *view, const void *kind, void *state, const void *input) {
    const float which = *(const float *)kind;
    const BsFlightCommand ahead = {sizeof ahead, .goal = {0, 0, 1}};
    const BsSkaterInput push = bs_skater_input(0, 1);
    if (which == PLAYER) OK(bs_view_trigger_neighbour(view, 1));
    if (which == RESTLESS_CRUSHER) OK(bs_view_trigger(view));
    if (which == SKATER) OK(bs_view_drive_skater(view, NULL, state, &push));
    if (which == ROCKET) OK(bs_view_drive_ship(view, NULL, &ROCKET_SHIP, &ahead, NULL, 0));
}

static void rules_can_use_the_controllers_and_movers(void) {
    BsGame game = drifting_balls();
    game.body = build_by_kind, game.control = drive_by_kind, game.reach = reach_by_kind;
    Match match = start_match(&game);
    const BsBodyId crusher = spawn_ball(&match, CRUSHER, REST(0, 0, 0));
    const BsBodyId rocket = spawn_ball(&match, ROCKET, REST(-9, 5, 0));
    const BsBodyId skater = spawn_ball(&match, SKATER, REST(-20, 0.9f, 0));
    step(&match, 10);
    AT(motion_of(&match, crusher).position, 2, 4, 0, 1e-5);
    AT(motion_of(&match, rocket).velocity, 0, 0, 1, 1e-3);
    CHECK(motion_of(&match, skater).velocity.z > 0);

    OK(bs_server_despawn(match.server, rocket));
    const BsBodyId restless = spawn_ball(&match, RESTLESS_CRUSHER, REST(0, 0, 0));
    step(&match, 5);
    AT(motion_of(&match, restless).position, 8, 4, 0, 1e-5);
    end_match(&match);
}

static void add_up_inputs(void *user, BsView *view, const void *kind, void *state, const void *input) {
    *(uint32_t *)state += *(const uint32_t *)input;
}

static void fade(void *user, void *input, uint32_t age) { *(uint32_t *)input = age < 3 ? age * 100 : 0; }

static uint32_t sum_after_one_input(BsGuessFn guess) {
    BsGame game = drifting_balls();
    game.control = add_up_inputs, game.guess = guess;
    Match match = start_match(&game);
    uint32_t sum = 0;
    OK(bs_server_set_input(match.server, match.player, &(uint32_t){1}, 4));
    step(&match, 40);
    OK(bs_server_state(match.server, match.player, &sum, sizeof sum));
    end_match(&match);
    return sum;
}

static void a_missing_input_is_held_for_thirty_ticks_unless_the_game_guesses(void) {
    CHECK(sum_after_one_input(NULL) == 31);
    CHECK(sum_after_one_input(fade) == 301);
}

typedef struct { uint32_t is_stealthed, is_marked, secret; } Spy;

static void sight(void *user, const void *kind, const void *state, BsSight *sight) {
    CHECK(sight->size == sizeof *sight && sight->team == BS_NO_ID);
    sight->is_stealthed = ((const Spy *)state)->is_stealthed;
}

static BsRuling reveal_the_marked(void *user, const void *shared, const void *viewer_kind, const void *viewer,
                                  const void *target_kind, const void *target) {
    return ((const Spy *)target)->is_marked ? BS_RULING_SHOW : BS_RULING_USUAL;
}

static void keep_the_secret(void *user, const void *kind, void *state) { ((Spy *)state)->secret = 0; }

static void a_game_decides_what_a_player_is_told(void) {
    BsGame game = drifting_balls();
    game.sight = sight, game.reveals = reveal_the_marked, game.redact = keep_the_secret;
    Match match = start_match(&game);
    const BsBodyId id = spawn_ball(&match, 1, REST(500, 5, 0));
    BsRelevance told, known;
    Spy spy = {1, 0, 7};
    OK(bs_server_set_state(match.server, id, &spy, sizeof spy));
    play(&match, 20);
    OK(bs_server_relevance(match.server, match.peer, id, &told));
    OK(bs_client_relevance(match.client, id, &known));
    CHECK(told == BS_RELEVANCE_HIDDEN && known == BS_RELEVANCE_HIDDEN);
    FAILS(bs_client_state(match.client, id, &spy, sizeof spy), NOT_FOUND, "body 1");

    spy.is_marked = 1;
    OK(bs_server_set_state(match.server, id, &spy, sizeof spy));
    play(&match, 20);
    OK(bs_client_relevance(match.client, id, &known));
    OK(bs_client_state(match.client, id, &spy, sizeof spy));
    CHECK(known == BS_RELEVANCE_SEEN && spy.is_marked && spy.secret == 0);

    OK(bs_server_set_state(match.server, id, &(Spy){1, 0, 0}, sizeof spy));
    OK(bs_server_set_all_seeing(match.server, match.peer, 1));
    play(&match, 40);
    OK(bs_client_relevance(match.client, id, &known));
    CHECK(known != BS_RELEVANCE_HIDDEN);
    end_match(&match);
}

static void hide_all(void *user, void *input) { *(uint32_t *)input = 0; }

static void stow(void *user, BsView *view, const void *kind, void *state, const void *input) {
    ((Spy *)state)->secret += *(const uint32_t *)input;
}

static void a_secret_reaches_only_its_owner(void) {
    BsGame game = drifting_balls();
    game.control = stow, game.conceal = keep_the_secret, game.conceal_input = hide_all;
    Match match = start_match(&game);
    const BsBodyId other = spawn_ball(&match, 1, REST(5, 5, 0));
    BsRelevance known;
    Spy spy;
    play(&match, 20);
    match.input = 1;
    OK(bs_server_set_input(match.server, other, &(uint32_t){9}, 4));
    play(&match, 20);
    CHECK(bs_client_relevance(match.client, other, &known) == BS_OK && known == BS_RELEVANCE_PREDICTED);
    CHECK(bs_server_state(match.server, other, &spy, sizeof spy) == BS_OK && spy.secret == 9 * 20);
    CHECK(bs_client_state(match.client, other, &spy, sizeof spy) == BS_OK && spy.secret == 0);
    CHECK(bs_client_state(match.client, match.player, &spy, sizeof spy) == BS_OK && spy.secret >= 19);
    check_in_step(&match);
    end_match(&match);
}

static void shrink_to_nothing(void *user, BsBuilder *builder, const void *kind, const void *state) {
    OK(bs_builder_shape(builder, SPHERE(*(const uint32_t *)state ? 0 : 1), 1));
}

static void count_outside_the_state(void *hidden, BsView *view, const void *kind, void *state, const void *input) {
    *(uint32_t *)state = ++*(uint32_t *)hidden;
}

static void note_difference(void *text, BsBodyId body, const char *what) { strcat(strcat(text, what), "; "); }

static void a_live_match_names_a_desync(void) {
    uint32_t hidden = 0;
    BsGame game = drifting_balls();
    game.user = &hidden, game.control = count_outside_the_state;
    Match match = start_match(&game);
    BsTick wrong, repaired, confirmed;
    BsPeerStats stats;
    char text[100] = "";
    NONE(bs_client_poll_desync(match.client, NULL, NULL, &wrong));
    play(&match, 20);
    OK(bs_client_poll_desync(match.client, note_difference, text, &wrong));
    OK(bs_client_poll_desync(match.client, note_difference, text, &repaired));
    OK(bs_client_confirmed_tick(match.client, &confirmed));
    CHECK(!strcmp(text, "hash of body 0; state of body 0; ") && wrong < repaired && repaired <= confirmed);
    CHECK(bs_server_peer_stats(match.server, match.peer, &stats, sizeof stats) == BS_OK && stats.repairs > 0);
    end_match(&match);
}

static void faults_in_the_rules_are_found(void) {
    uint32_t hidden = 0;
    uint64_t undone;
    BsGame game = drifting_balls();
    game.user = &hidden, game.control = count_outside_the_state;
    Match match = start_match(&game);
    OK(bs_server_start_self_check(match.server, 2, 1 << 14, NULL));
    OK(bs_server_self_check(match.server));
    step(&match, 3);
    FAILS(bs_server_self_check(match.server), DESYNC, "state of body 0");
    end_match(&match);

    game.body = shrink_to_nothing;
    match = start_match(&game);
    OK(bs_server_last_undone_change(match.server));
    step(&match, 3);
    CHECK(bs_server_undone_changes(match.server, &undone) == BS_OK && undone == 3);
    FAILS(bs_server_last_undone_change(match.server), INVALID, "body 0 was undone: radius");
    end_match(&match);
}

void test_game(void) {
    a_view_shows_and_pushes_only_neighbours();
    part_slots_are_reserved_at_a_spawn();
    rules_can_use_the_controllers_and_movers();
    a_missing_input_is_held_for_thirty_ticks_unless_the_game_guesses();
    a_game_decides_what_a_player_is_told();
    a_secret_reaches_only_its_owner();
    a_live_match_names_a_desync();
    faults_in_the_rules_are_found();
}
