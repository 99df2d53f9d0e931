// Hulls as bodies, parts, pieces and the volumes of queries.
#include "check.h"

#define HULL(handle) (&(BsVolume){.hull = handle})

// A base of 2 m by 2 m about the origin, an apex 2 m above it, and a point inside.
static const BsVec3 PYRAMID[] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 2, 0}, {0, 1, 0}};

static BsHull *new_pyramid(void) {
    BsHull *hull = NULL;
    OK(bs_hull_create(PYRAMID, 6, NULL, &hull));
    return hull;
}

static void a_pyramid_has_its_corners_faces_and_mass(void) {
    BsHull *hull = new_pyramid();
    BsVec3 corners[BS_MAX_HULL_CORNERS];
    uint32_t count, indices[6 * BS_MAX_HULL_CORNERS];
    FAILS(bs_hull_corners(hull, NULL, 0, &count), BUFFER_TOO_SHORT, "needs it for 5");
    OK(bs_hull_corners(hull, corners, BS_MAX_HULL_CORNERS, &count));
    CHECK(count == 5 && !memcmp(corners, PYRAMID, 5 * sizeof *corners));

    // Only faces that are whole and anticlockwise add up to the volume.
    float volume = 0;
    OK(bs_hull_triangles(hull, indices, 6 * BS_MAX_HULL_CORNERS, &count));
    for (uint32_t i = 0; i < count; i += 3)
        volume += bs_vec3_dot(corners[indices[i]], bs_vec3_cross(corners[indices[i + 1]], corners[indices[i + 2]])) / 6;
    CHECK(count == 18);
    NEAR(volume, 8.0 / 3, 1e-5);

    // The centre is at h / 4. The moments are m a^2 / 10 about the axis, and m (a^2 / 20 + 3 h^2 / 80) across it.
    BsMass mass;
    OK(bs_mass_of_hull(hull, 10, &mass));
    AT(mass.center, 0, 0.5, 0, 1e-6);
    AT(mass.inertia.x_axis, 3.5, 0, 0, 1e-5);
    AT(mass.inertia.y_axis, 0, 4, 0, 1e-5);
    FAILS(bs_mass_of_hull(hull, 0, &mass), INVALID, "mass");
    OK(bs_hull_destroy(hull));
}

static void bad_hulls_are_refused_by_name(void) {
    BsHull *hull = NULL;
    BsBuilder *builder = new_builder();
    BsLevel *level = new_floor(), *unmade;
    BsVec3 cone[BS_MAX_HULL_CORNERS + 1] = {{0, 1, 0}};
    BsPiece piece;
    BsHit hit;
    uint32_t count;
    for (int i = 1; i <= BS_MAX_HULL_CORNERS; i++) cone[i] = V(bs_cos((float)i * PI / 32), 0, bs_sin((float)i * PI / 32));
    FAILS(bs_hull_create(cone, BS_MAX_HULL_CORNERS + 1, NULL, &hull), INVALID, "at most 64");
    FAILS(bs_hull_create(PYRAMID, 4, NULL, &hull), INVALID, "not flat");
    FAILS(bs_hull_create(PYRAMID, 3, NULL, &hull), INVALID, "from 4 to 65,536");
    cone[0].y = NAN;
    FAILS(bs_hull_create(cone, 9, NULL, &hull), INVALID, "finite");
    FAILS(bs_hull_create(NULL, 5, NULL, &hull), POINTER, "null");
    FAILS(bs_hull_create(PYRAMID, 5, NULL, NULL), POINTER, "null");
    CHECK(!hull);
    FAILS(bs_hull_corners(NULL, NULL, 0, &count), POINTER, "BsHull is null");
    FAILS(bs_builder_hull(builder, NULL, 1), POINTER, "BsHull is null");
    FAILS(bs_builder_add_hull(builder, NULL, POSE(0, 0, 0), 1), POINTER, "BsHull is null");
    FAILS(bs_level_sweep(level, NULL, PLACED(0, 5, 0), P(0, 0, 0), 1, &hit), POINTER, "BsVolume");
    FAILS(bs_level_sweep(level, HULL((BsHull *)builder), PLACED(0, 5, 0), P(0, 0, 0), 1, &hit), POINTER, "not a BsHull");
    OK(bs_piece_init(&piece, sizeof piece));
    piece.kind = BS_PIECE_HULL;
    FAILS(bs_level_create(&piece, 1, NULL, &unmade), POINTER, "BsHull is null");
    OK(bs_builder_destroy(builder) | bs_level_destroy(level));
}

static void a_hull_is_a_body_a_part_and_a_piece_once_its_handle_is_gone(void) {
    BsHull *hull = new_pyramid();
    BsBuilder *rock = new_builder(), *compound = new_builder();
    BsPiece pieces[2];
    BsLevel *level;
    BsWorld *world;
    BsHit hit;
    uint32_t slots[2], count;
    OK(bs_piece_init(pieces, sizeof *pieces) | bs_piece_init(pieces + 1, sizeof *pieces));
    pieces[1].kind = BS_PIECE_HULL, pieces[1].hull = hull, pieces[1].pose = POSE(20, 0, 0);
    OK(bs_level_create(pieces, 2, NULL, &level));
    OK(bs_builder_hull(rock, hull, 10));
    OK(bs_builder_compound(compound, &(BsPart){*SPHERE(1), POSE(0, 0, 0), 1}, 1));
    OK(bs_builder_add_hull(compound, hull, POSE(4, 0, 0), 3));
    OK(bs_hull_destroy(hull));

    OK(bs_level_cast_ray(level, P(20.5, 9, 0), P(20.5, -1, 0), 1, &hit));
    CHECK(hit.piece == 1);
    AT(hit.point, 20.5, 1, 0, 1e-3);
    AT(hit.normal, 2 / sqrt(5), 1 / sqrt(5), 0, 1e-4);

    OK(bs_builder_part_slots(rock, slots) | bs_builder_part_slots(compound, slots + 1));
    CHECK(slots[1] == slots[0] + 1);
    OK(bs_world_create(NULL, 3, slots[0] + slots[1], NULL, &world));
    OK(bs_world_insert(world, 0, rock, REST(0, 0.2, 0)));
    OK(bs_world_insert(world, 1, compound, REST(0, 5, 9)));
    FAILS(bs_world_insert(world, 2, rock, REST(9, 0, 0)), FULL, "part slots");
    AT(body_of(world, 1).mass.center, 3, 0.375, 0, 1e-5);
    CHECK(bs_world_cast_ray(world, level, P(4.5, 9, 9), P(4.5, 0, 9), NULL, &hit) == BS_OK && hit.body == 1 && hit.part == 1);

    BsPose pose;
    BsVec3 corners[5];
    OK(bs_world_hull(world, 1, 0, &pose, corners, 5, &count));
    CHECK(count == 5 && !memcmp(corners, PYRAMID, sizeof corners));
    AT(pose.position, 4, 0, 0, 0);
    NONE(bs_world_hull(world, 1, 1, &pose, corners, 5, &count));
    FAILS(bs_world_hull(world, 2, 0, &pose, corners, 5, &count), NOT_FOUND, "2");
    FAILS(bs_world_hull(world, 1, 0, NULL, corners, 5, &count), POINTER, "null");

    run(world, level, 40);
    AT(body_of(world, 0).motion.position, 0, 0, 0, 5e-3);
    CHECK(body_of(world, 0).mass.mass == 10);
    OK(bs_world_destroy(world) | bs_level_destroy(level) | bs_builder_destroy(rock) | bs_builder_destroy(compound));
}

static void a_hull_is_swept_and_overlapped(void) {
    BsHull *hull = new_pyramid();
    BsLevel *level = new_floor();
    BsWorld *world = new_weightless_world();
    BsHit hit;
    uint32_t count;
    add_ball(world, 0, REST(0, 9, 0));
    OK(bs_level_sweep(level, HULL(hull), PLACED(0, 3, 0), P(0, -1, 0), 1, &hit));
    NEAR(hit.distance, 3, 2e-3);
    OK(bs_world_sweep(world, level, HULL(hull), PLACED(0, 3, 0), P(0, 20, 0), NULL, &hit));
    NEAR(hit.distance, 3.5, 2e-3);
    CHECK(bs_world_overlaps(world, level, HULL(hull), PLACED(0, 6.75, 0), NULL, &hit, 1, &count) == BS_OK && count == 1);
    NEAR(hit.distance, -0.25, 2e-3);
    OK(bs_world_destroy(world) | bs_level_destroy(level) | bs_hull_destroy(hull));
}

static void be_the_hull(void *hull, BsBuilder *builder, const void *kind, const void *state) {
    OK(bs_builder_hull(builder, hull, 10));
}

static void feel_for_the_floor(void *hull, BsView *view, const void *kind, void *state, const void *input) {
    BsHit hit;
    uint32_t count;
    OK(bs_view_sweep(view, HULL(hull), PLACED(9, 3, 0), P(9, -1, 0), NULL, &hit));
    NEAR(hit.distance, 3, 2e-3);
    OK(bs_view_overlaps(view, HULL(hull), PLACED(9, -0.25, 0), NULL, &hit, 1, &count));
    *(float *)state = hit.distance;
}

static void a_game_has_hulls_on_its_server_and_its_client(void) {
    BsHull *hull = new_pyramid();
    BsGame game = drifting_balls();
    game.user = hull, game.body = be_the_hull, game.control = feel_for_the_floor;
    Match match = start_match(&game);
    BsHit hit;
    float depth = 0;
    play(&match, 30);
    AT(on_server(&match, match.player).mass.center, 0, 0.5, 0, 1e-6);
    AT(on_client(&match, match.player).mass.center, 0, 0.5, 0, 1e-6);
    OK(bs_client_state(match.client, match.player, &depth, sizeof depth));
    NEAR(depth, -0.25, 2e-3);
    OK(bs_server_rewind_sweep(match.server, match.peer, match.level, HULL(hull), PLACED(0, 10, 0), P(0, 1, 0), NULL, &hit));
    NEAR(hit.distance, 3, 0.01);
    check_in_step(&match);
    end_match(&match);
    OK(bs_hull_destroy(hull));
}

static void sweep_for_a_swept_body(void *hull, uint32_t index, BsView *view) {
    BsFilter filter;
    BsHit hit;
    OK(bs_filter_init(&filter, sizeof filter));
    FAILS(bs_view_sweep(view, HULL(hull), PLACED(9, 3, 0), P(9, -1, 0), &filter, &hit), INVALID, "for bodies only");
    filter.bodies_only = 1;
    NONE(bs_view_sweep(view, HULL(hull), PLACED(9, 3, 0), P(9, -1, 0), &filter, &hit));
}

static void the_hosts_collision_is_never_asked_about_a_hull(void) {
    const BsCollision floor = host_floor();
    BsHull *hull = new_pyramid();
    BsBuilder *builder = new_builder();
    BsSweeper *sweeper;
    BsSweptBody swept;
    OK(bs_sweeper_create(NULL, 1, NULL, &sweeper));
    OK(bs_swept_body_init(0, builder, REST(0, 1, 0), &swept));
    OK(bs_sweeper_advance(sweeper, &swept, 1, &floor, sweep_for_a_swept_body, hull));
    OK(bs_builder_hull(builder, hull, 1));
    FAILS(bs_swept_body_redefine(&swept, builder), INVALID, "no hull");
    OK(bs_sweeper_destroy(sweeper) | bs_builder_destroy(builder) | bs_hull_destroy(hull));
}

void test_hulls(void) {
    a_pyramid_has_its_corners_faces_and_mass();
    bad_hulls_are_refused_by_name();
    a_hull_is_a_body_a_part_and_a_piece_once_its_handle_is_gone();
    a_hull_is_swept_and_overlapped();
    a_game_has_hulls_on_its_server_and_its_client();
    the_hosts_collision_is_never_asked_about_a_hull();
}
