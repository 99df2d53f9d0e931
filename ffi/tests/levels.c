// Height fields, origins, level files and chunks.

#include "check.h"

static const BsPosition FAR = {0.5, 1e8, -3e7};

// A slope 8 m square that rises by one in four along x. Its second cell is a hole.
static BsLevel *slope(uint32_t index) {
    static const float heights[] = {0, 1, 2, 0, 1, 2};
    static const uint8_t cells[] = {0, BS_HOLE};
    const BsMaterial palette[] = {{0.25f, 0.75f}};
    BsPiece piece;
    OK(bs_piece_init(&piece, sizeof piece));
    piece.kind = BS_PIECE_HEIGHT_FIELD;
    piece.heights = heights;
    piece.cells = cells;
    piece.palette = palette;
    piece.palette_count = 1;
    piece.columns = 3;
    piece.rows = 2;
    piece.column_spacing = 4;
    piece.row_spacing = 8;
    BsLevel *level = NULL;
    OK(bs_level_create(&piece, 1, NULL, &level));
    OK(bs_level_set_origin(level, (BsPosition){FAR.x + 8 * index, FAR.y, FAR.z}));
    return level;
}

static BsStatus drop_ray(const BsLevel *level, double x, BsHit *hit) {
    const BsPosition from = {FAR.x + x, FAR.y + 4, FAR.z + 1}, to = {FAR.x + x, FAR.y - 4, FAR.z + 1};
    return bs_level_cast_ray(level, from, to, 1, hit);
}

static void a_far_height_field_is_saved_and_loaded(void) {
    BsLevel *built = slope(0), *loaded = NULL;
    uint8_t file[512];
    uint32_t len = 0;
    CHECK(bs_level_save(built, file, 8, &len) == BS_ERROR_BUFFER_TOO_SHORT);
    OK(bs_level_save(built, file, sizeof file, &len));
    CHECK(bs_level_load(file, len - 1, NULL, &loaded) == BS_ERROR_FORMAT);
    OK(bs_level_load(file, len, NULL, &loaded));

    uint64_t digests[2];
    OK(bs_level_digest(built, &digests[0]));
    OK(bs_level_digest(loaded, &digests[1]));
    CHECK(digests[0] == digests[1]);
    BsHit hit;
    OK(drop_ray(loaded, 2, &hit));
    CHECK(hit.distance == 3.5f && hit.material.friction == 0.75f);
    CHECK(drop_ray(loaded, 6, &hit) == BS_NONE);

    CHECK(bs_level_set_origin(loaded, (BsPosition){1e9, 0, 0}) == BS_ERROR_INVALID);
    BsPosition origin;
    OK(bs_level_origin(loaded, &origin));
    CHECK(origin.x == FAR.x && origin.y == FAR.y);
    OK(bs_level_destroy(built));
    OK(bs_level_destroy(loaded));
}

static void chunks_are_lent_and_a_body_waits_for_one(void) {
    BsLevel *chunks[2] = {slope(0), slope(1)}, *level = NULL;
    BsChunkEntry manifest[2];
    for (int i = 0; i < 2; i++) OK(bs_level_chunk_entry(chunks[i], &manifest[i]));
    OK(bs_level_create_chunked(manifest, 2, NULL, &level));

    const BsPosition above = {FAR.x + 10, FAR.y + 3, FAR.z + 1};
    BsWorldConfig config;
    OK(bs_world_config_init(&config, sizeof config));
    config.bounds = (BsAabb){{-2e8f, -2e8f, -2e8f}, {2e8f, 2e8f, 2e8f}};
    BsWorld *world = NULL;
    BsBuilder *builder = NULL;
    OK(bs_world_create(&config, 1, 0, NULL, &world));
    OK(bs_builder_create(NULL, &builder));
    const BsMotion motion = {above, {0, 0, 0, 1}, {0, 0, 0}, {0, 0, 0}};
    OK(bs_world_insert(world, 7, builder, &motion));
    BsAwaitedChunk awaited;
    uint32_t count = 0, index = 9, piece = 9;
    OK(bs_world_awaited_chunks(world, level, &awaited, 1, &count));
    CHECK(count == 1 && awaited.body == 7 && awaited.chunk == 1);

    float distance = 0;
    OK(bs_level_nearest_missing(level, above, 5, &index));
    OK(bs_level_chunk_distance(level, index, above, &distance));
    CHECK(index == 1 && distance == 1);
    CHECK(bs_level_load_chunk(level, 1, chunks[0]) == BS_ERROR_MISMATCH);
    CHECK(bs_level_load_chunk(level, 1, level) == BS_ERROR_BUSY);
    CHECK(bs_level_load_chunk(chunks[0], 0, chunks[1]) == BS_ERROR_STATE);
    for (int twice = 0; twice < 2; twice++) OK(bs_level_load_chunk(level, 1, chunks[1]));
    OK(bs_level_load_chunk(level, 0, chunks[0]));
    CHECK(bs_level_nearest_missing(level, above, 5, &index) == BS_NONE);
    OK(bs_world_awaited_chunks(world, level, &awaited, 1, &count));
    CHECK(count == 0);

    BsHit hit;
    OK(drop_ray(level, 10, &hit));
    OK(bs_level_chunk_of(level, hit.piece, &index, &piece));
    CHECK(hit.distance == 3.5f && index == 1 && piece == 0);

    CHECK(bs_level_destroy(chunks[1]) == BS_ERROR_BUSY);
    CHECK(bs_level_set_origin(chunks[1], FAR) == BS_ERROR_BUSY);
    OK(bs_level_unload_chunk(level, 1));
    OK(bs_level_destroy(chunks[1]));
    OK(bs_level_destroy(level));
    OK(bs_level_destroy(chunks[0]));
    OK(bs_world_destroy(world));
    OK(bs_builder_destroy(builder));
}

static void no_input(void *user, BsTick tick, void *input) {}

static void a_client_waits_for_the_servers_level(void) {
    const BsGame game = drifting_balls();
    Match match = start_match(&game);
    play(&match, 30);
    uint64_t digest = 0, awaited = 0;
    NONE(bs_client_awaited_level(match.client, &awaited));

    BsLevel *other = slope(0);
    uint32_t ticks = 0;
    OK(bs_client_advance(match.client, match.now, other, no_input, NULL, &ticks));
    OK(bs_level_digest(match.level, &digest));
    CHECK(bs_client_awaited_level(match.client, &awaited) == BS_OK && awaited == digest);
    OK(bs_level_destroy(other));
    end_match(&match);
}

void test_levels(void) {
    a_client_waits_for_the_servers_level();
    a_far_height_field_is_saved_and_loaded();
    chunks_are_lent_and_a_body_waits_for_one();
}
