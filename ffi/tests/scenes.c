#include "check.h"

int is_at(BsPosition position, BsPosition expected, double tolerance) {
    return fabs(position.x - expected.x) <= tolerance && fabs(position.y - expected.y) <= tolerance &&
           fabs(position.z - expected.z) <= tolerance;
}

int is_near(BsVec3 vector, BsPosition expected, double tolerance) {
    return is_at(P(vector.x, vector.y, vector.z), expected, tolerance);
}

BsLevel *new_floor(void) {
    BsPiece floor;
    BsLevel *level = NULL;
    OK(bs_piece_init(&floor, sizeof floor));
    OK(bs_level_create(&floor, 1, NULL, &level));
    return level;
}

static BsWorldConfig weightless(void) {
    BsWorldConfig config;
    OK(bs_world_config_init(&config, sizeof config));
    config.gravity = V(0, 0, 0);
    return config;
}

BsWorld *new_weightless_world(void) {
    BsWorldConfig config = weightless();
    BsWorld *world = NULL;
    OK(bs_world_create(&config, 8, 32, NULL, &world));
    return world;
}

BsBody body_of(const BsWorld *world, BsBodyId id) {
    BsBody body = {0};
    OK(bs_world_body(world, id, &body, sizeof body));
    return body;
}

void add_ball(BsWorld *world, BsBodyId id, const BsMotion *motion) {
    BsBuilder *ball;
    OK(bs_builder_create(NULL, &ball));
    OK(bs_world_insert(world, id, ball, motion));
    OK(bs_builder_destroy(ball));
}

void run(BsWorld *world, const BsLevel *level, int ticks) {
    while (ticks--) OK(bs_world_step(world, level));
}

static void ball(void *user, BsBuilder *builder, const void *kind, const void *state) {
    OK(bs_builder_shape(builder, SPHERE(*(const float *)kind), 1));
}

static void drift(void *user, BsView *view, const void *kind, void *state, const void *input) {}

BsGame drifting_balls(void) {
    BsGame game;
    OK(bs_game_init(&game, sizeof game));
    game.body = ball, game.control = drift;
    return game;
}

Match start_empty_match(const BsGame *game, uint32_t bodies, uint32_t parts) {
    BsWorldConfig world = weightless();
    BsServerConfig server;
    BsClientConfig client;
    BsCapacity capacity;
    OK(bs_server_config_init(&server, sizeof server));
    OK(bs_client_config_init(&client, sizeof client));
    OK(bs_capacity_init(&capacity, sizeof capacity));
    server.world = client.world = &world;
    server.prediction_range = 50;
    capacity.bodies = bodies, capacity.parts = parts, capacity.kinds = 8, capacity.peers = 2;

    Match match = {.level = new_floor()};
    OK(bs_server_create(game, &server, &capacity, NULL, &match.server));
    OK(bs_client_create(game, &client, &capacity, NULL, &match.client));
    OK(bs_server_add_peer(match.server, &match.peer));
    return match;
}

Match start_match(const BsGame *game) {
    Match match = start_empty_match(game, 8, 8);
    match.player = spawn_ball(&match, 0.5f, REST(0, 5, 0));
    OK(bs_server_assign(match.server, match.peer, match.player));
    return match;
}

BsBodyId spawn_ball(Match *match, float radius, const BsMotion *motion) {
    BsBodyId id = BS_NO_ID;
    OK(bs_server_spawn(match->server, &radius, sizeof radius, NULL, 0, motion, &id));
    return id;
}

static void give_input(void *match, BsTick tick, void *input) {
    *(uint32_t *)input = ((Match *)match)->input;
}

void play(Match *match, int frames) {
    unsigned char datagram[BS_MAX_DATAGRAM];
    uint32_t len;
    BsPeerId to;
    while (frames--) {
        match->now += BS_SECOND / 60 + 1;
        OK(bs_server_step(match->server, match->now, match->level));
        while (bs_server_poll_transmit(match->server, &to, datagram, sizeof datagram, &len) == BS_OK)
            OK(bs_client_handle_packet(match->client, match->now, datagram, len));
        OK(bs_client_advance(match->client, match->now, match->level, give_input, match, NULL));
        while (bs_client_poll_transmit(match->client, datagram, sizeof datagram, &len) == BS_OK)
            OK(bs_server_handle_packet(match->server, match->now, match->peer, datagram, len));
    }
}

void end_match(Match *match) {
    OK(bs_client_destroy(match->client));
    OK(bs_server_destroy(match->server));
    OK(bs_level_destroy(match->level));
}
