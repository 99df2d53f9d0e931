// Each test plays one recording: three seconds of a ball that drifts along x at 1 m/s, from (0, 5, 0).
#include "check.h"

static struct {
    unsigned char bytes[1 << 16];
    uint32_t len;
    BsKillCam *kill_cam;
    uint64_t last_digest;
} file;
static BsLevel *level;

static void append(void *user, const void *chunks, uint32_t len) {
    memcpy(file.bytes + file.len, chunks, len);
    file.len += len;
    OK(bs_kill_cam_push(file.kill_cam, chunks, len));
}

static void count_ticks(void *user, BsView *view, const void *kind, void *state, const void *input) { ++*(uint32_t *)state; }

static BsGame counting_balls(void) {
    BsGame game = drifting_balls();
    game.control = count_ticks, game.identity = 5;
    return game;
}

static void record(void) {
    BsGame game = counting_balls();
    Match match = start_match(&game);
    BsRecorderConfig config;
    OK(bs_recorder_config_init(&config, sizeof config));
    config.keyframe_interval = config.chunk_interval = BS_SECOND / 2;
    OK(bs_server_start_recording(match.server, match.level, &config, 1 << 16, NULL));
    FAILS(bs_server_start_recording(match.server, match.level, &config, 1 << 16, NULL), STATE, "record");
    OK(bs_server_shove(match.server, match.player, V(1, 0, 0)));
    OK(bs_server_set_shared(match.server, &(uint32_t){42}, 4));
    match.input = 9;
    play(&match, 100);
    OK(bs_server_record_note(match.server, "goal", 4));
    OK(bs_server_flush_recording(match.server));
    OK(bs_server_poll_recording(match.server, append, NULL));
    BsRecordingInfo info;
    CHECK(bs_recording_info(file.bytes, file.len, &info, sizeof info) == BS_OK && info.last_tick == 100);
    FAILS(bs_recording_check(file.bytes, file.len), FORMAT, "");

    play(&match, 80);
    OK(bs_server_stop_recording(match.server));
    OK(bs_server_poll_recording(match.server, append, NULL));
    OK(bs_server_digest(match.server, &file.last_digest));
    OK(bs_server_start_recording(match.server, match.level, NULL, 0, NULL));
    play(&match, 2);
    end_match(&match);
}

static void read_note(void *notes, BsTick tick, const void *note, uint32_t len) {
    CHECK(tick == 100 && len == 4 && !memcmp(note, "goal", 4));
    ++*(uint32_t *)notes;
}

static void read_input(void *nines, BsTick tick, const void *input) {
    CHECK(tick < 180);
    *(uint32_t *)nines += tick >= 80 && *(const uint32_t *)input == 9;
}

static void a_recording_describes_itself(void) {
    BsRecordingInfo info;
    BsMark marks[8];
    uint32_t count, edits = 0, notes = 0;
    uint64_t digest;
    OK(bs_recording_check(file.bytes, file.len));
    OK(bs_recording_info(file.bytes, file.len, &info, sizeof info));
    OK(bs_level_digest(level, &digest));
    CHECK(info.game_identity == 5 && info.level_digest == digest && info.revision == bs_simulation_revision());
    CHECK(info.duration == 3 * BS_SECOND && info.tick_rate == 60 && info.most_bodies == 1);
    uint64_t level_digest = 0;
    CHECK(bs_recording_levels(file.bytes, file.len, &level_digest, 1, &count) == BS_OK && count == 1);
    CHECK(level_digest == info.level_digest);
    OK(bs_recording_marks(file.bytes, file.len, marks, 8, &count));
    CHECK(marks[0].kind == BS_MARK_JOINED && marks[0].player == 0);
    while (count--) edits += marks[count].kind == BS_MARK_EDITED && marks[count].body == 0;
    OK(bs_recording_notes(file.bytes, file.len, read_note, &notes));
    CHECK(edits == 1 && notes == 1);
    uint32_t nines = 0;
    CHECK(bs_recording_inputs(file.bytes, file.len, 0, read_input, &nines) == BS_OK && nines == 100);
    FAILS(bs_recording_info("nonsense", 8, &info, sizeof info), FORMAT, "");
}

static void after_tick(void *ticks, const BsPlayback *playback) {
    BsProgress progress;
    CHECK(bs_playback_progress(playback, &progress, sizeof progress) == BS_OK && progress.tick == 60 + ++*(uint32_t *)ticks);
    FAILS(bs_playback_set_paused((BsPlayback *)playback, 1), BUSY, "BsPlayback");
}

static void a_playback_seeks_and_plays_at_any_speed(void) {
    BsGame game = counting_balls();
    BsPlayback *playback;
    BsProgress progress;
    BsBodyPose drawn;
    BsWorldPose eye;
    uint32_t number, ticks = 0;
    uint64_t digest;
    float radius;
    OK(bs_playback_create(&game, file.bytes, file.len, level, NULL, NULL, &playback));
    OK(bs_playback_seek(playback, 60, level));
    FAILS(bs_playback_seek(playback, 999, level), NOT_FOUND, "999");
    OK(bs_playback_set_speed(playback, 2));
    OK(bs_playback_advance(playback, BS_SECOND / 4, level, after_tick, &ticks));
    OK(bs_playback_set_paused(playback, 1));
    OK(bs_playback_advance(playback, BS_SECOND, level, NULL, NULL));
    CHECK(ticks == 30);
    OK(bs_playback_poses(playback, &drawn, 1, &number));
    AT(drawn.pose.position, 1.5f, 5, 0, 1e-4);
    OK(bs_playback_eye(playback, 0, &eye));
    AT(eye.position, 1.5f, 5, 0, 1e-4);
    CHECK(bs_playback_state(playback, 0, &number, sizeof number) == BS_OK && number == 90);
    CHECK(bs_playback_input(playback, 0, &number, sizeof number) == BS_OK && number == 9);
    CHECK(bs_playback_shared(playback, &number, sizeof number) == BS_OK && number == 42);
    CHECK(bs_playback_kind(playback, 0, &radius, sizeof radius) == BS_OK && radius == 0.5f);

    OK(bs_playback_seek_time(playback, 9 * BS_SECOND, level));
    OK(bs_playback_progress(playback, &progress, sizeof progress));
    CHECK(progress.is_at_end && progress.is_simulating && progress.time == 3 * BS_SECOND);
    CHECK(bs_playback_digest(playback, &digest) == BS_OK && digest == file.last_digest);
    uint64_t in_file = 0, given = 1;
    CHECK(bs_playback_level_digest(playback, &in_file) == BS_OK && bs_level_digest(level, &given) == BS_OK);
    CHECK(in_file == given);
    OK(bs_playback_fallback(playback));
    OK(bs_playback_destroy(playback));
}

static void note_difference(void *text, BsBodyId body, const char *what) { strcpy(text, what); }

static void weightless(void *user, BsBuilder *builder, const void *kind, const void *state) { OK(bs_builder_shape(builder, SPHERE(1), 0)); }

static void other_rules_are_found_out(void) {
    BsGame game = drifting_balls();
    BsPlayback *playback;
    char text[512] = "";
    OK(bs_playback_create(&game, file.bytes, file.len, level, NULL, NULL, &playback));
    FAILS(bs_playback_fallback(playback), MISMATCH, "game");
    uint32_t ticks_run;
    OK(bs_playback_seek_keyframe(playback, 75, level));
    CHECK(bs_playback_state(playback, 0, &ticks_run, sizeof ticks_run) == BS_OK && ticks_run == 60);
    OK(bs_playback_loss(playback, 0));
    OK(bs_playback_destroy(playback));

    BsGame broken = game;
    broken.body = weightless;
    OK(bs_playback_create(&broken, file.bytes, file.len, level, NULL, NULL, &playback));
    FAILS(bs_playback_loss(playback, 0), INVALID, "body 0 cannot be built: mass");
    OK(bs_playback_loss(playback, 1));
    OK(bs_playback_destroy(playback));

    game.identity = 5;
    OK(bs_playback_create(&game, file.bytes, file.len, level, NULL, NULL, &playback));
    FAILS(bs_playback_verify(playback, level, note_difference, text), DESYNC, "tick");
    CHECK(!strcmp(text, "state of body 0"));
    OK(bs_playback_destroy(playback));
}

static void a_ghost_follows_a_kill_cam_s_clip(void) {
    uint32_t len;
    BsRecordingInfo info;
    BsGhost *ghost;
    BsWorldPose pose;
    FAILS(bs_kill_cam_clip(file.kill_cam, NULL, 0, &len), BUFFER_TOO_SHORT, "");
    void *clip = malloc(len);
    OK(bs_kill_cam_clip(file.kill_cam, clip, len, &len));
    OK(bs_recording_info(clip, len, &info, sizeof info));
    CHECK(info.last_tick == 180 && info.duration >= BS_SECOND && info.duration <= 2 * BS_SECOND);
    FAILS(bs_ghost_create(clip, len, 1, NULL, &ghost), NOT_FOUND, "1");
    OK(bs_ghost_create(clip, len, 0, NULL, &ghost));
    free(clip);
    OK(bs_ghost_pose(ghost, info.duration - BS_SECOND / 2, &pose));
    AT(pose.position, 2.5f, 5, 0, 1e-3);
    OK(bs_ghost_destroy(ghost));
}

static void a_lap_is_cut_out_for_a_ghost(void) {
    unsigned char lap[2048];
    uint32_t len;
    BsGhost *ghost;
    BsWorldPose pose;
    OK(bs_ghost_create(file.bytes, file.len, 0, NULL, &ghost));
    FAILS(bs_ghost_cut(ghost, 60, 181, lap, sizeof lap, &len), NOT_FOUND, "181");
    FAILS(bs_ghost_cut(ghost, 60, 120, lap, 10, &len), BUFFER_TOO_SHORT, "");
    OK(bs_ghost_cut(ghost, 60, 120, lap, len, &len));
    OK(bs_ghost_destroy(ghost));
    OK(bs_ghost_create(lap, len, 0, NULL, &ghost));
    OK(bs_ghost_pose(ghost, BS_SECOND / 2, &pose));
    AT(pose.position, 1.5f, 5, 0, 1e-3);
    OK(bs_ghost_destroy(ghost));
}

static void count_moves(void *moves, BsView *view, const void *kind, void *state, const void *input) {
    ++*(uint32_t *)moves, ++*(uint32_t *)state;
}

// How many ticks it simulates to play from the end to the start.
static uint32_t moves_backward(const BsCapacity *capacity) {
    uint32_t moves;
    BsGame game = counting_balls();
    BsPlayback *playback;
    game.control = count_moves, game.user = &moves;
    OK(bs_playback_create(&game, file.bytes, file.len, level, capacity, NULL, &playback));
    OK(bs_playback_seek(playback, 180, level));
    OK(bs_playback_set_speed(playback, -1));
    moves = 0;
    for (int frame = 0; frame < 180; frame++) OK(bs_playback_advance(playback, BS_SECOND / 60 + 1, level, NULL, NULL));
    OK(bs_playback_fallback(playback));
    OK(bs_playback_destroy(playback));
    return moves;
}

static void checkpoints_make_a_rewind_cheap(void) {
    BsCapacity none;
    OK(bs_capacity_init(&none, sizeof none));
    none.checkpoints = 0;
    CHECK(moves_backward(NULL) < 4 * 180 && moves_backward(&none) > 14 * 180);
}

void test_replay(void) {
    level = new_floor();
    OK(bs_kill_cam_create(BS_SECOND, 1 << 16, NULL, &file.kill_cam));
    record();
    a_recording_describes_itself();
    a_playback_seeks_and_plays_at_any_speed();
    other_rules_are_found_out();
    a_ghost_follows_a_kill_cam_s_clip();
    a_lap_is_cut_out_for_a_ghost();
    checkpoints_make_a_rewind_cheap();
    OK(bs_kill_cam_destroy(file.kill_cam));
    OK(bs_level_destroy(level));
}
