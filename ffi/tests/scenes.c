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

static BsBool meet_floor(void *user, float depth, BsPosition from, BsPosition to, BsSurfaceHit *hit) {
    double start = from.y - (double)depth, end = to.y - (double)depth;
    double share = start <= 0 ? 0 : start / (start - end);
    hit->distance = bs_vec3_length(bs_position_sub(to, from)) * (float)share;
    hit->point = P(from.x + (to.x - from.x) * share, 0, from.z + (to.z - from.z) * share);
    hit->normal = user ? *(BsVec3 *)user : V(0, 1, 0);
    hit->material.restitution = 0.5f, hit->id = 77;
    return start <= 0 || end <= 0;
}

static BsBool ray(void *user, const BsPosition *from, const BsPosition *to, uint32_t mask, BsSurfaceHit *hit) {
    return meet_floor(user, 0, *from, *to, hit);
}

static BsBool sweep(void *user, const BsShape *shape, const BsWorldPose *from, const BsPosition *to, uint32_t mask,
                    BsSurfaceHit *hit) {
    const float depth = shape->half_height + (shape->kind == BS_SHAPE_CYLINDER ? 0 : shape->radius);
    return meet_floor(user, depth, from->position, *to, hit);
}

BsCollision host_floor(void) {
    BsCollision floor;
    OK(bs_collision_init(&floor, sizeof floor));
    floor.cast_ray = ray, floor.sweep = sweep;
    return floor;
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

BsBuilder *new_builder(void) {
    BsBuilder *builder = NULL;
    OK(bs_builder_create(NULL, &builder));
    return builder;
}

BsBody body_of(const BsWorld *world, BsBodyId id) {
    BsBody body = {0};
    OK(bs_world_body(world, id, &body, sizeof body));
    return body;
}

void add_ball(BsWorld *world, BsBodyId id, const BsMotion *motion) {
    BsBuilder *ball = new_builder();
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

BsBody on_server(const Match *match, BsBodyId id) {
    const BsWorld *world = NULL;
    OK(bs_server_world(match->server, &world));
    return body_of(world, id);
}

BsBody on_client(const Match *match, BsBodyId id) {
    const BsWorld *world = NULL;
    OK(bs_client_world(match->client, &world));
    return body_of(world, id);
}

void check_in_step(const Match *match) {
    BsClientStats stats;
    CHECK(bs_client_stats(match->client, &stats, sizeof stats) == BS_OK && stats.wrong_hashes == 0);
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
