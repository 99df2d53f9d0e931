#include "check.h"

// Each test starts with these: no gravity, a floor at y = 0, and the default ball.
static BsWorld *world;
static BsLevel *level;
static BsBuilder *builder;

static void each_push_has_its_own_effect(void) {
    // The ball's mass is 1 kg, and its inertia 0.1 kg m^2.
    for (BsBodyId id = 0; id < 7; id++) add_ball(world, id, REST(0, 5, 9 * (float)id));
    for (BsPush kind = 0; kind < 6; kind++) OK(bs_world_push(world, kind, kind, V(0.6f, 0, 0)));
    OK(bs_world_push_at(world, 6, BS_PUSH_IMPULSE, V(1, 0, 0), P(0, 5.5f, 54)));
    run(world, level, 1);
    NEAR(body_of(world, BS_PUSH_FORCE).motion.velocity.x, 0.01, 1e-6);
    NEAR(body_of(world, BS_PUSH_IMPULSE).motion.velocity.x, 0.6, 1e-6);
    NEAR(body_of(world, BS_PUSH_TORQUE).motion.spin.x, 0.1, 1e-6);
    NEAR(body_of(world, BS_PUSH_ANGULAR_IMPULSE).motion.spin.x, 6, 1e-5);
    NEAR(body_of(world, BS_PUSH_SPIN).motion.spin.x, 0.6, 1e-6);
    NEAR(body_of(world, BS_PUSH_SHIFT).motion.position.x, 0.6, 1e-5);
    AT(body_of(world, 6).motion.spin, 0, 0, -5, 1e-4);

    BsBodyPose poses[7];
    uint32_t count;
    OK(bs_world_poses(world, 0.5f, poses, 7, &count));
    NEAR(poses[BS_PUSH_IMPULSE].pose.position.x, 0.005, 1e-6);
}

static void a_body_is_what_its_builder_said(void) {
    const BsPart parts[] = {{*SPHERE(1), POSE(-2, 0, 0), 1}, {{BS_SHAPE_CAPSULE, 0.5f, 1, {0, 0, 0}, {0}}, POSE(2, 0, 0), 3}};
    OK(bs_builder_compound(builder, parts, 2));
    OK(bs_builder_material(builder, (BsMaterial){0.25f, 2}));
    OK(bs_builder_layers(builder, (BsLayers){4, 8}));
    OK(bs_builder_damping(builder, 1, 0));
    OK(bs_builder_gravity_scale(builder, 0));
    OK(bs_builder_lock_rotation(builder, 0, 1, 0));

    BsWorld *heavy;
    BsMotion thrown = *REST(0, 5, 0);
    thrown.velocity.x = 1;
    OK(bs_world_create(NULL, 1, 2, NULL, &heavy));
    OK(bs_world_insert(heavy, 7, builder, &thrown));
    FAILS(bs_world_insert(heavy, 7, builder, &thrown), TAKEN, "7");
    FAILS(bs_world_insert(heavy, 8, builder, &thrown), FULL, "");
    FAILS(bs_world_insert(heavy, BS_NO_ID, builder, &thrown), INVALID, "BS_NO_ID");
    OK(bs_world_push(heavy, 7, BS_PUSH_ANGULAR_IMPULSE, V(0, 9, 0)));
    run(heavy, level, 60);
    BsBody body = body_of(heavy, 7);
    CHECK(body.id == 7 && body.mass.mass == 4 && body.mass.center.x == 1 && body.zones[0] == BS_NO_ID);
    CHECK(body.material.restitution == 0.25f && body.layers.member_of == 4 && body.layers.collides_with == 8);
    AT(body.motion.velocity, expf(-1), 0, 0, 0.01);
    AT(body.motion.spin, 0, 0, 0, 0);

    BsPart drawn[2];
    uint32_t count;
    OK(bs_world_parts(heavy, 7, drawn, 2, &count));
    CHECK(count == 2 && drawn[1].shape.kind == BS_SHAPE_CAPSULE && drawn[1].shape.half_height == 1);
    OK(bs_builder_reset(builder));
    OK(bs_world_redefine(heavy, 7, builder));
    CHECK(body_of(heavy, 7).mass.mass == 1);
    OK(bs_world_destroy(heavy));
}

static void movers_follow_their_paths(void) {
    const BsLeg legs[] = {{PLACED(4, 5, 0), 20, BS_EASING_STEADY}, {PLACED(0, 5, 0), 20, BS_EASING_SMOOTH}};
    FAILS(bs_builder_path(builder, PLACED(0, 5, 0), &(BsLeg){.easing = 3}, 1, 0, 0), INVALID, "BsEasing");
    OK(bs_builder_path(builder, PLACED(0, 5, 0), legs, 2, 0, 5));
    OK(bs_world_insert(world, 0, builder, REST(0, 0, 0)));
    OK(bs_builder_lift(builder, PLACED(0, 5, 0), V(0, 2, 0), 6, 4, 0));
    OK(bs_world_insert(world, 1, builder, REST(0, 0, 0)));
    OK(bs_builder_turntable(builder, PLACED(0, 5, 0), V(0, 1, 0), 80, 0));
    OK(bs_world_insert(world, 2, builder, REST(0, 0, 0)));
    OK(bs_builder_flipper(builder, PLACED(0, 5, 0), V(1, 0, 0), 1, 5, 20));
    OK(bs_world_insert(world, 3, builder, REST(0, 0, 0)));
    OK(bs_builder_crusher(builder, PLACED(0, 5, 0), V(0, -3, 0), 5, 20, 30));
    OK(bs_world_insert(world, 4, builder, REST(0, 0, 0)));
    OK(bs_world_insert(world, 5, builder, REST(0, 0, 0)));
    OK(bs_world_trigger(world, 3));
    OK(bs_world_trigger(world, 4));
    run(world, level, 10);
    AT(body_of(world, 0).motion.position, 3, 5, 0, 1e-5);
    AT(body_of(world, 1).motion.position, 0, 7, 0, 1e-5);
    AT(bs_quat_to_scaled_axis(body_of(world, 2).motion.rotation), 0, PI / 4, 0, 1e-5);
    AT(bs_quat_to_scaled_axis(body_of(world, 3).motion.rotation), 1, 0, 0, 1e-5);
    AT(body_of(world, 4).motion.position, 0, 2, 0, 1e-5);
    AT(body_of(world, 5).motion.position, 0, 5, 0, 0);
    CHECK(body_of(world, 5).is_mover);
}

static void zones_act_and_hits_are_reported(void) {
    BsPiece pieces[4];
    BsLevel *course;
    for (uint32_t i = 0; i < 4; i++) {
        OK(bs_piece_init(&pieces[i], sizeof pieces[i]));
        pieces[i].kind = BS_PIECE_SOLID + i, pieces[i].shape = *SPHERE(1), pieces[i].pose = POSE(0, 0, 10 * (float)i);
        pieces[i].boost = V(0, 2, 0), pieces[i].drag = 6;
        BsMotion start = *REST(i == 0 ? -1.55f : 0, 0, 10 * (float)i);
        start.velocity.x = 6;
        add_ball(world, i, &start);
    }
    OK(bs_level_create(pieces, 4, NULL, &course));
    run(world, course, 1);

    BsEvent events[8];
    uint32_t count;
    OK(bs_world_events(world, events, 8, &count));
    CHECK(count == 4 && events[0].kind == BS_EVENT_HIT && events[0].other == BS_NO_ID && events[0].piece == 0);
    AT(events[0].normal, -1, 0, 0, 1e-4);
    NEAR(events[0].speed, 6, 1e-3);
    OK(bs_world_events_of(world, 1, events, 8, &count));
    CHECK(count == 1 && events[0].kind == BS_EVENT_ENTERED && events[0].piece == 1 && events[0].tick == 1);
    FAILS(bs_world_events_of(world, 9, events, 8, &count), NOT_FOUND, "9");
    const float speed_in_mud = body_of(world, 3).motion.velocity.x;
    run(world, course, 1);
    CHECK(body_of(world, 1).zones[0] == 1);
    AT(body_of(world, 2).motion.velocity, 6, 2, 0, 1e-5);
    NEAR(body_of(world, 3).motion.velocity.x / speed_in_mud, exp(-6.0 / 60), 1e-3);

    BsAabb bounds;
    NONE(bs_level_bounds(level, &bounds));
    OK(bs_level_bounds(course, &bounds));
    AT(bounds.max, 1, 1, 1, 0.1);
    OK(bs_level_destroy(course));
}

static void a_body_lists_all_eight_of_its_zones(void) {
    BsPiece zones[8];
    BsLevel *nest;
    for (uint32_t i = 0; i < 8; i++) {
        OK(bs_piece_init(&zones[i], sizeof zones[i]));
        zones[i].kind = BS_PIECE_ZONE, zones[i].shape = *SPHERE(1);
    }
    OK(bs_level_create(zones, 8, NULL, &nest));
    add_ball(world, 0, REST(0, 0, 0));
    run(world, nest, 1);

    const BsBody body = body_of(world, 0);
    for (uint32_t i = 0; i < 8; i++) CHECK(body.zones[i] == i);
    uint32_t count;
    FAILS(bs_world_events_of(world, 0, NULL, 0, &count), BUFFER_TOO_SHORT, "8");
    CHECK(count == 8);
    OK(bs_level_destroy(nest));
}

static void queries_find_what_their_filters_allow(void) {
    BsHit hits[2];
    BsFilter filter;
    uint32_t count;
    add_ball(world, 4, REST(0, 2, 0));
    OK(bs_world_cast_ray(world, level, P(0, 5, 0), P(0, -1, 0), NULL, hits));
    CHECK(hits->body == 4 && hits->piece == BS_NO_ID && hits->distance == 2.5f);
    OK(bs_filter_init(&filter, sizeof filter));
    filter.solid_to = 4;
    OK(bs_world_sweep(world, level, VOLUME(SPHERE(1)), PLACED(0, 5, 0), P(0, -1, 0), &filter, hits));
    CHECK(hits->body == BS_NO_ID && hits->piece == 0);
    NEAR(hits->distance, 4, 1e-3);
    filter.solid_to = BS_NO_ID, filter.ignored = 4, filter.bodies_only = 1;
    NONE(bs_world_cast_ray(world, level, P(0, 5, 0), P(0, -1, 0), &filter, hits));
    OK(bs_world_overlaps(world, level, VOLUME(SPHERE(1)), PLACED(0, 0.75f, 0), NULL, hits, 2, &count));
    CHECK(count == 2 && hits[1].body == 4);
    NEAR(hits[0].distance, -0.25, 1e-5);

    OK(bs_level_sweep(level, VOLUME(SPHERE(2)), PLACED(0, 5, 0), P(0, -1, 0), 1, hits));
    NEAR(hits->distance, 3, 1e-3);
    OK(bs_level_nearest(level, P(1, 3, 2), 4, 1, hits));
    AT(hits->point, 1, 0, 2, 1e-6);
    NONE(bs_level_nearest(level, P(1, 3, 2), 4, 2, hits));
}

static void plateau(void *height, BsSink *sink, const BsAabb *bounds) {
    const float y = *(float *)height;
    if (bounds->min.y <= y) OK(bs_sink_push(sink, V(-9, y, -9), V(9, y, -9), V(0, y, 9), (BsMaterial){1, 0}, 1));
}

static void a_ball_bounces_off_streamed_terrain(void) {
    BsLevel *streamed;
    BsMotion falling = *REST(0, 4, 0);
    float height = 3;
    falling.velocity.y = -2;
    OK(bs_level_create_streamed(NULL, 0, plateau, &height, NULL, &streamed));
    add_ball(world, 0, &falling);
    run(world, streamed, 30);
    AT(body_of(world, 0).motion.velocity, 0, 2, 0, 1e-4);
    AT(body_of(world, 0).motion.position, 0, 4, 0, 0.01);
    OK(bs_level_destroy(streamed));
}

static void note_difference(void *text, BsBodyId body, const char *what) {
    CHECK(body == 1);
    strcpy(text, what);
}

static void a_saved_world_comes_back_and_names_what_differs(void) {
    char saved[1024], text[512] = "";
    uint32_t len, count;
    BsTick tick;
    add_ball(world, 0, REST(0, 2, 0));
    add_ball(world, 1, REST(5, 2, 0));
    OK(bs_world_set_tick(world, 77));
    OK(bs_world_save(world, saved, sizeof saved, &len));
    OK(bs_world_set_motion(world, 1, REST(6, 2, 0)));
    OK(bs_world_diff(world, saved, len, note_difference, text, &count));
    CHECK(count == 1 && !strcmp(text, "position of body 1"));

    OK(bs_world_teleport(world, 0, REST(9, 9, 9)));
    CHECK(body_of(world, 0).teleports == 1);
    OK(bs_world_remove(world, 0));
    FAILS(bs_world_remove(world, 0), NOT_FOUND, "0");
    OK(bs_world_clear(world));
    FAILS(bs_world_remove(world, 1), NOT_FOUND, "1");
    OK(bs_world_restore(world, saved, len));
    OK(bs_world_diff(world, saved, len, NULL, NULL, &count));
    OK(bs_world_tick(world, &tick));
    CHECK(count == 0 && tick == 77);
}

static void a_hit_names_the_last_of_512_parts(void) {
    static BsPart row[513];
    BsWorld *space;
    for (uint32_t i = 0; i < 513; i++) row[i] = (BsPart){*SPHERE(0.5f), POSE((float)i - 256, 0, 0), 1};
    OK(bs_world_create(NULL, 2, 600, NULL, &space));
    OK(bs_builder_compound(builder, row, 513));
    FAILS(bs_world_insert(space, 0, builder, REST(0, 5, 0)), INVALID, "512");
    OK(bs_builder_compound(builder, row, 512));
    OK(bs_world_insert(space, 0, builder, REST(0, 5, 0)));
    BsMotion shot = *REST(255, 5, 4);
    shot.velocity.z = -900;
    add_ball(space, 1, &shot);
    run(space, level, 1);

    BsEvent hit;
    uint32_t count;
    OK(bs_world_events_of(space, 1, &hit, 1, &count));
    CHECK(count == 1 && hit.kind == BS_EVENT_HIT && hit.part == 0 && hit.other_part == 511);
    AT(hit.local_point, 0, 0, -0.5, 0.005);
    AT(hit.other_local_point, 255, 0, 0.5, 0.005);
    OK(bs_world_destroy(space));
}

static void a_body_falls_by_its_own_gravity(void) {
    add_ball(world, 0, REST(0, 5, 0));
    FAILS(bs_world_set_gravity(world, 0, &V(NAN, 0, 0)), INVALID, "gravity");
    OK(bs_world_set_gravity(world, 0, &V(3, 0, 0)));
    run(world, level, 60);
    CHECK(body_of(world, 0).has_own_gravity && body_of(world, 0).own_gravity.x == 3);
    OK(bs_world_set_gravity(world, 0, NULL));
    run(world, level, 60);
    CHECK(!body_of(world, 0).has_own_gravity);
    AT(body_of(world, 0).motion.velocity, 3, 0, 0, 1e-4);
}

static void sensors_report_who_comes_and_goes(void) {
    BsWorld *space;
    OK(bs_world_create(NULL, 3, 1, NULL, &space));
    OK(bs_builder_sensor(builder));
    OK(bs_world_insert(space, 1, builder, REST(0, 5, 0.7)));
    OK(bs_builder_reset(builder));
    OK(bs_builder_sensor_parts(builder, &(BsPart){*SPHERE(1), POSE(-4, 0, 0), 0}, 1));
    OK(bs_world_insert(space, 2, builder, REST(4, 5, 0)));
    add_ball(space, 0, REST(0, 5, 0));
    run(space, level, 1);

    BsEvent events[2];
    uint32_t count;
    OK(bs_world_events(space, events, 2, &count));
    CHECK(count == 2 && events[1].kind == BS_EVENT_BODY_ENTERED && events[1].body == 2 && events[1].other == 0);
    const BsBody visitor = body_of(space, 0);
    CHECK(visitor.sensors[0] == 1 && visitor.sensors[1] == 2 && visitor.sensors[2] == BS_NO_ID);
    CHECK(body_of(space, 1).is_sensor && !body_of(space, 2).is_sensor);

    OK(bs_world_teleport(space, 0, REST(0, 50, 0)));
    run(space, level, 1);
    OK(bs_world_events_of(space, 0, events, 2, &count));
    CHECK(count == 2 && events[0].kind == BS_EVENT_LEFT_SENSOR && events[0].other == 1);

    BsHit hit;
    BsFilter filter;
    OK(bs_filter_init(&filter, sizeof filter));
    NONE(bs_world_cast_ray(space, level, P(0, 5, 3), P(0, 5, 0), &filter, &hit));
    filter.with_sensors = 1;
    OK(bs_world_cast_ray(space, level, P(0, 5, 3), P(0, 5, 0), &filter, &hit));
    CHECK(hit.body == 1);
    OK(bs_world_destroy(space));
}

void test_world(void) {
    void (*const tests[])(void) = {
        each_push_has_its_own_effect,          a_body_is_what_its_builder_said,
        movers_follow_their_paths,             zones_act_and_hits_are_reported,
        queries_find_what_their_filters_allow, a_saved_world_comes_back_and_names_what_differs,
        a_ball_bounces_off_streamed_terrain,   a_body_lists_all_eight_of_its_zones,
        a_hit_names_the_last_of_512_parts,     a_body_falls_by_its_own_gravity,
        sensors_report_who_comes_and_goes,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        world = new_weightless_world(), level = new_floor();
        OK(bs_builder_create(NULL, &builder));
        tests[i]();
        OK(bs_builder_destroy(builder));
        OK(bs_world_destroy(world));
        OK(bs_level_destroy(level));
    }
}
