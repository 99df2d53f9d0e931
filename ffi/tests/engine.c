// The parts for another engine. The C++ movement host plays a whole match with them.
#include "check.h"

#define FRAME (10 * BS_MILLISECOND)

static void shove(void *user, uint32_t index, BsView *view) {
    BsTick tick;
    FAILS(bs_view_tick(view, &tick), STATE, "has no game");
    FAILS(bs_view_despawn(view), STATE, "has no game");
    OK(bs_view_push(view, BS_PUSH_IMPULSE, V(0, -4, 0)));
}

static void test_sweeper(void) {
    BsCollision floor, level;
    BsBuilder *builder;
    BsSweeper *sweeper;
    BsSweptBody balls[2], before;
    BsBody body;
    BsEvent event;
    uint32_t count;
    OK(bs_collision_init(&floor, sizeof floor));
    level = floor;
    OK(bs_builder_create(NULL, &builder));
    OK(bs_builder_material(builder, (BsMaterial){0.5f, 0.5f}));
    OK(bs_builder_gravity_scale(builder, 0));
    OK(bs_sweeper_create(NULL, 1, NULL, &sweeper));
    FAILS(bs_swept_body_init(1u << 28, builder, REST(0, 0, 0), balls), INVALID, "id");
    OK(bs_swept_body_init(3, builder, REST(0, 0.55, 0), balls));
    FAILS(bs_sweeper_advance(sweeper, balls, 1, &floor, NULL, NULL), POINTER, "callback is null");
    floor = host_floor();
    FAILS(bs_sweeper_advance(sweeper, balls, 2, &floor, NULL, NULL), FULL, "room for 1");
    FAILS(bs_sweeper_advance(sweeper, NULL, 1, &floor, NULL, NULL), POINTER, "null");

    BsVec3 nonsense = V(0, NAN, 0);
    floor.user = &nonsense, before = balls[0];
    FAILS(bs_sweeper_advance(sweeper, balls, 1, &floor, shove, NULL), INVALID, "a hit's normal");
    CHECK(!memcmp(balls, &before, sizeof before));
    BsMap *map;
    BsInterest *interest;
    BsEntity entity;
    BsObserver observer;
    OK(bs_map_create(NULL, &map));
    OK(bs_map_begin(map, NULL, P(0, 0.6, 0), V(0, 0, 0)));
    FAILS(bs_map_avoid_obstacles_in(map, &floor), INVALID, "a hit's normal");
    FAILS(bs_map_avoid_ledges_in(map, &floor), INVALID, "a hit's normal");
    OK(bs_interest_create(NULL, 1, 1, 1, NULL, &interest));
    OK(bs_entity_init(&entity, sizeof entity));
    OK(bs_observer_init(&observer, sizeof observer));
    entity.position = P(20, -9, 0), observer.eye = P(0, 9, 0);
    OK(bs_interest_set_entity(interest, 0, &entity));
    OK(bs_interest_set_observer(interest, 0, &observer));
    FAILS(bs_interest_update_in(interest, 0, &floor, NULL, NULL, NULL, NULL, 0), INVALID, "a hit's normal");
    floor.user = NULL;
    BsInterestStats stats;
    OK(bs_interest_update_in(interest, BS_SECOND, &floor, NULL, NULL, NULL, &stats, sizeof stats));
    CHECK(stats.nearby == 1 && stats.visible == 0);

    OK(bs_sweeper_advance(sweeper, balls, 1, &floor, shove, NULL));
    OK(bs_swept_body_read(balls, &body, sizeof body));
    AT(body.motion.velocity, 0, 2, 0, 1e-4);
    OK(bs_sweeper_events(sweeper, &event, 1, &count));
    CHECK(count == 1 && event.kind == BS_EVENT_HIT && event.body == 3 && event.piece == 77);

    BsLevel *own = new_floor();
    level.level = own;
    OK(bs_swept_body_set_motion(balls, REST(5, 0.3, 0), 1));
    for (int tick = 0; tick < 30; tick++) OK(bs_sweeper_advance(sweeper, balls, 1, &level, NULL, NULL));
    OK(bs_swept_body_read(balls, &body, sizeof body));
    AT(body.motion.position, 5, 0.5, 0, 1e-3);
    CHECK(body.teleports == 1);
    memset(balls, 0, sizeof balls);
    FAILS(bs_swept_body_read(balls, &body, sizeof body), INVALID, "not a BsSweptBody");
    OK(bs_level_destroy(own) | bs_interest_destroy(interest) | bs_map_destroy(map) | bs_sweeper_destroy(sweeper) |
       bs_builder_destroy(builder));
}

static void stride(void *user, BsTick tick, void *input) { *(uint64_t *)input = 0x100000002; }

static void walk(void *replays, void *state, const void *input, BsTick tick, BsBool is_replay) {
    *(uint32_t *)state += *(const uint32_t *)input;
    *(uint32_t *)replays += is_replay;
}

static void test_prediction(void) {
    BsPredictionConfig config;
    BsAuthority *authority;
    BsPredictor *predictor;
    BsPredictorStatus status;
    BsTick tick;
    BsRoute route;
    uint32_t len, place = 0, input, replays = 0, before, after;
    unsigned char datagram[BS_MAX_DATAGRAM];
    OK(bs_prediction_config_init(&config, sizeof config));
    config.horizon = 0;
    FAILS(bs_predictor_create(&config, NULL, &predictor), INVALID, "horizon");
    config.horizon = BS_SECOND, config.first_tick = 1000;
    OK(bs_predictor_create(&config, NULL, &predictor));
    OK(bs_authority_create(&config, 1, NULL, &authority));
    FAILS(bs_authority_handle_packet(authority, 0, 0, "junk", 4), NOT_FOUND, "peer 0");
    OK(bs_authority_connect(authority, 0));
    FAILS(bs_predictor_handle_packet(predictor, 0, "junk, junk", 10), PACKET, "checksum");
    NONE(bs_predictor_status(predictor, &status, sizeof status));
    for (BsTime now = 0; now <= BS_SECOND; now += FRAME) {
        OK(bs_predictor_advance(predictor, now, stride, walk, &replays));
        while (bs_predictor_poll_transmit(predictor, datagram, sizeof datagram, &len) == BS_OK)
            OK(bs_authority_handle_packet(authority, now, 0, datagram, len));
        while (bs_authority_next_tick(authority, now, &tick) == BS_OK) {
            // The client sends more bytes than the server's struct has.
            OK(bs_authority_input(authority, 0, &input, sizeof input));
            place += input;
        }
        if (bs_authority_write_verdict(authority, now, 0, &place, sizeof place, datagram, sizeof datagram, &len) == BS_OK)
            OK(bs_predictor_handle_packet(predictor, now, datagram, len));
    }
    OK(bs_route_of(datagram, len, &route));
    OK(bs_authority_tick(authority, &tick));
    OK(bs_authority_coming_input(authority, 0, 0, &input, sizeof input));
    CHECK(route == BS_ROUTE_MOVES && tick == 1060 && input == 2 && replays == 0 && place > 100);
    NONE(bs_authority_coming_input(authority, 0, 50, &input, sizeof input));
    NONE(bs_predictor_correction(predictor, &before, &after, sizeof before));

    OK(bs_predictor_replay(predictor));
    OK(bs_predictor_advance(predictor, BS_SECOND, stride, walk, &replays));
    OK(bs_predictor_status(predictor, &status, sizeof status));
    OK(bs_predictor_correction(predictor, &before, &after, sizeof before));
    CHECK(replays == status.tick - status.verdict_tick && before == after && after == place + 2 * (status.tick - tick));
    OK(bs_authority_disconnect(authority, 0));
    NONE(bs_authority_disconnect(authority, 0));
    OK(bs_authority_destroy(authority) | bs_predictor_destroy(predictor));
}

static void count_entities(void *known, uint32_t id, BsBool has_entered) { *(int *)known += has_entered ? 1 : -1; }

static void test_replication(void) {
    BsReplicationConfig config;
    BsReplicator *replicator;
    BsReplica *replica;
    uint32_t len, count, ids[] = {7, 8}, fields[20] = {0}, copy[20];
    unsigned char datagram[BS_MAX_DATAGRAM];
    int known = 0;
    OK(bs_replication_config_init(&config, sizeof config));
    config.entities = 2, config.known = 1, config.kinds = 1;
    OK(bs_replicator_create(&config, 1, NULL, &replicator));
    OK(bs_replica_create(&config, NULL, &replica));
    OK(bs_replicator_connect(replicator, 0));
    OK(bs_replicator_spawn(replicator, 7, "crate", 6, REST(1, 2, 3), fields, sizeof fields));
    FAILS(bs_replicator_spawn(replicator, 7, "crate", 6, REST(0, 0, 0), NULL, 0), TAKEN, "entity 7");
    FAILS(bs_replicator_spawn(replicator, 8, "rock", 5, REST(0, 0, 0), NULL, 0), FULL, "kinds");
    OK(bs_replicator_spawn(replicator, 8, "crate", 6, REST(90, 0, 0), NULL, 0));
    FAILS(bs_replicator_set_importance(replicator, 7, 0), INVALID, "importance");
    OK(bs_replicator_teleport(replicator, 8));
    for (BsTick tick = 0; tick < 40; tick++) {
        BsTime now = tick * BS_SECOND / 60;
        fields[19] = tick < 10 ? tick : 10;
        if (tick < 30) OK(bs_replicator_update(replicator, 7, REST(1, 2, 3), fields, sizeof fields));
        if (bs_replicator_write_snapshot(replicator, now, tick, 0, P(0, 0, 0), ids, 2, datagram, sizeof datagram, &len) == BS_OK)
            OK(bs_replica_handle_packet(replica, now, datagram, len, count_entities, &known));
        if (bs_replica_poll_transmit(replica, now, datagram, sizeof datagram, &len) == BS_OK)
            OK(bs_replicator_handle_packet(replicator, now, 0, datagram, len));
        if (tick != 29) continue;

        char kind[6];
        BsWorldPose pose;
        BsMotion motion;
        OK(bs_replicator_crowded_out(replicator, 0, &count));
        OK(bs_replica_kind(replica, 7, kind, sizeof kind));
        OK(bs_replica_fields(replica, 7, copy, sizeof copy));
        CHECK(count == 1 && !strcmp(kind, "crate") && !memcmp(copy, fields, sizeof copy));
        OK(bs_replica_pose(replica, 7, now, &pose, NULL));
        AT(pose.position, 1, 2, 3, 1e-3);
        OK(bs_replica_newest(replica, 7, &motion, NULL));
        AT(motion.position, 1, 2, 3, 1e-3);
        FAILS(bs_replica_fields(replica, 8, copy, sizeof copy), NOT_FOUND, "entity 8");
        OK(bs_replicator_despawn(replicator, 7));
    }
    OK(bs_replica_entities(replica, ids, 2, &count));
    CHECK(known == 1 && count == 1 && ids[0] == 8);
    OK(bs_replicator_disconnect(replicator, 0));
    OK(bs_replicator_destroy(replicator) | bs_replica_destroy(replica));
}

static void test_clocks_and_drawing(void) {
    BsServerClock *server;
    BsClientClock *client;
    BsSchedule schedule;
    BsTickTime time;
    OK(bs_server_clock_create(60, NULL, &server));
    OK(bs_client_clock_create(60, 1, NULL, &client));
    NONE(bs_client_clock_update(client, 0, &schedule));
    // Each way takes 50 ms, and the server answers after 10.
    uint32_t stamp = bs_client_clock_stamp(7 * BS_SECOND);
    OK(bs_server_clock_time(server, 50 * BS_MILLISECOND, 600, &time));
    OK(bs_client_clock_observe(client, 7110 * BS_MILLISECOND, stamp, time, 10 * BS_MILLISECOND, 0));
    OK(bs_client_clock_update(client, 7110 * BS_MILLISECOND, &schedule));
    CHECK(schedule.ping == 100 * BS_MILLISECOND && schedule.landing == 607 && schedule.time.tick > 607);

    BsTimeline *timeline;
    BsInterpolator *interpolator;
    BsWorldPose pose;
    BsVec3 velocity;
    OK(bs_timeline_create(60, NULL, &timeline));
    OK(bs_interpolator_create(60, NULL, &interpolator));
    NONE(bs_timeline_time(timeline, 0, &time));
    NONE(bs_interpolator_pose(interpolator, time, &pose, NULL));
    for (BsTick tick = 0; tick <= 300; tick += 3) {
        BsMotion motion = *REST(tick / 60.0, 0, 0);
        motion.velocity.x = 1;
        OK(bs_timeline_observe(timeline, tick * BS_SECOND / 60, tick));
        OK(bs_interpolator_push(interpolator, tick, &motion, 0));
    }
    // Two snapshots behind.
    OK(bs_timeline_time(timeline, 5 * BS_SECOND, &time));
    OK(bs_interpolator_pose(interpolator, time, &pose, &velocity));
    AT(pose.position, 4.9, 0, 0, 2e-3);
    AT(velocity, 1, 0, 0, 1e-3);
    FAILS(bs_interpolator_pose(interpolator, (BsTickTime){0, NAN}, &pose, NULL), INVALID, "fraction");

    BsSmoother *smoother;
    OK(bs_smoother_create(BS_SECOND, NULL, &smoother));
    OK(bs_smoother_absorb(smoother, 0, &PLACED(1, 0, 0), &PLACED(0, 0, 0)));
    OK(bs_smoother_apply(smoother, BS_SECOND, &PLACED(0, 0, 0), &pose));
    AT(pose.position, exp(-1), 0, 0, 1e-5);
    OK(bs_smoother_clear(smoother));
    OK(bs_smoother_apply(smoother, BS_SECOND, &PLACED(0, 0, 0), &pose));
    AT(pose.position, 0, 0, 0, 0);
    OK(bs_server_clock_destroy(server) | bs_client_clock_destroy(client) | bs_timeline_destroy(timeline) |
       bs_interpolator_destroy(interpolator) | bs_smoother_destroy(smoother));
}

typedef struct {
    uint32_t len;
    char bytes[200000];
} File;

static void append(void *user, const void *bytes, uint32_t len) {
    File *file = user;
    CHECK(file->len + len <= sizeof file->bytes);
    memcpy(file->bytes + file->len, bytes, len);
    file->len += len;
}

static void test_state_recording(void) {
    static File file;
    static uint32_t state[BS_MAX_RECORDED_STATE_LEN / 4], input = 3;
    BsStateRecorder *recorder;
    BsStatePlayback *playback;
    BsRecordedPose pose = {5, 0, PLACED(1, 2, 3)};
    uint32_t replays = 0;
    BsTick tick;
    memset(state + 1, 9, sizeof state - sizeof *state);
    OK(bs_state_recorder_create(NULL, 1, NULL, &recorder));
    FAILS(bs_state_recorder_stop(recorder, state, sizeof state, append, &file), STATE, "no recording");
    OK(bs_state_recorder_start(recorder, 42, 60, 0, state, sizeof state, &pose, 1, append, &file));
    for (tick = 0; tick < 10; tick++) {
        state[0] += input;
        OK(bs_state_recorder_record(recorder, tick, &input, sizeof input, state, sizeof state, &pose, 1, append, &file));
    }
    uint32_t unflushed = file.len;
    OK(bs_state_recorder_flush(recorder, append, &file));
    CHECK(file.len > unflushed);
    OK(bs_state_recorder_stop(recorder, state, sizeof state, append, &file));

    FAILS(bs_state_playback_create(43, file.bytes, file.len, NULL, &playback), MISMATCH, "another game");
    OK(bs_state_playback_create(42, file.bytes, file.len, NULL, &playback));
    OK(bs_state_playback_seek(playback, 7, walk, &replays));
    OK(bs_state_playback_state(playback, state, sizeof state, &tick));
    CHECK(tick == 7 && replays == 7 && state[0] == 21 && state[16383] == 0x09090909);
    OK(bs_state_playback_seek(playback, 2, walk, &replays));
    OK(bs_state_playback_seek(playback, 3, walk, &replays));
    CHECK(replays == 9);
    FAILS(bs_state_playback_seek(playback, 11, walk, &replays), NOT_FOUND, "tick 11");
    OK(bs_state_recorder_destroy(recorder) | bs_state_playback_destroy(playback));
}

void test_engine(void) {
    test_sweeper();
    test_prediction();
    test_replication();
    test_clocks_and_drawing();
    test_state_recording();
}
