// Cylinders, a body's own mass and locks, and conveyors.
#include "check.h"

// Of 12 kg, radius 0.5 m and length 2 m: m r^2 / 2 about its axis, and m (3 r^2 + l^2) / 12 across it.
static void check_drum(BsMass mass) {
    CHECK(mass.mass == 12);
    AT(mass.inertia.x_axis, 4.75, 0, 0, 1e-5);
    AT(mass.inertia.y_axis, 0, 1.5, 0, 1e-5);
    AT(mass.inertia.z_axis, 0, 0, 4.75, 1e-5);
}

static void a_cylinder_has_its_inertia_alone_and_as_a_module(void) {
    const BsModule module = {.part = {*CYLINDER(0.5f, 1), POSE(0, 0, 0), 12}};
    BsMass mass;
    OK(bs_mass_of_shape(&module.part.shape, 12, &mass));
    check_drum(mass);
    OK(bs_ship_mass(&(BsShip){sizeof(BsShip), 1, .modules = &module}, &mass));
    check_drum(mass);
    FAILS(bs_mass_of_shape(CYLINDER(0.5f, 0), 12, &mass), INVALID, "half height");
}

static void a_cylinder_stands_on_its_flat_end(void) {
    BsLevel *level = new_floor();
    BsBuilder *builder = new_builder();
    BsWorld *world;
    BsPart part;
    BsHit hit;
    uint32_t count;
    OK(bs_world_create(NULL, 1, 0, NULL, &world));
    OK(bs_builder_shape(builder, CYLINDER(0.5f, 1), 12));
    OK(bs_world_insert(world, 0, builder, REST(0, 1.2, 0)));
    run(world, level, 60);
    AT(body_of(world, 0).motion.position, 0, 1, 0, 5e-3);
    check_drum(body_of(world, 0).mass);
    OK(bs_world_parts(world, 0, &part, 1, &count));
    CHECK(count == 1 && !memcmp(&part.shape, CYLINDER(0.5f, 1), sizeof part.shape));
    OK(bs_world_sweep(world, level, VOLUME(CYLINDER(1, 0.25f)), PLACED(1.2, 5, 0), P(1.2, 0, 0), NULL, &hit));
    CHECK(hit.body == 0);
    NEAR(hit.distance, 2.75, 0.01);
    OK(bs_world_destroy(world) | bs_builder_destroy(builder) | bs_level_destroy(level));
}

static int cylinders_swept;

static BsBool count_cylinders(void *user, const BsShape *shape, const BsWorldPose *from, const BsPosition *to,
                              uint32_t mask, BsSurfaceHit *hit) {
    cylinders_swept += shape->kind == BS_SHAPE_CYLINDER;
    return host_floor().sweep(user, shape, from, to, mask, hit);
}

static void a_swept_ball_becomes_a_cylinder_on_the_hosts_floor(void) {
    BsCollision floor = host_floor();
    BsBuilder *builder = new_builder();
    BsSweeper *sweeper;
    BsSweptBody swept;
    BsBody body;
    BsMass drum;
    floor.sweep = count_cylinders;
    OK(bs_sweeper_create(NULL, 1, NULL, &sweeper));
    OK(bs_swept_body_init(0, builder, REST(0, 1.2, 0), &swept));
    OK(bs_mass_of_shape(CYLINDER(0.5f, 1), 12, &drum));
    OK(bs_builder_shape(builder, CYLINDER(2, 1), 1) | bs_builder_lock_rotation(builder, 1, 1, 1));
    OK(bs_builder_mass_properties(builder, &drum));
    OK(bs_swept_body_redefine(&swept, builder));
    for (int tick = 0; tick < 90; tick++) OK(bs_sweeper_advance(sweeper, &swept, 1, &floor, NULL, NULL));
    OK(bs_swept_body_read(&swept, &body, sizeof body));
    AT(body.motion.position, 0, 1, 0, 0.01);
    check_drum(body.mass);
    CHECK(cylinders_swept > 0);
    FAILS(bs_swept_body_redefine(NULL, builder), POINTER, "BsSweptBody");
    FAILS(bs_swept_body_redefine(&swept, NULL), POINTER, "BsBuilder");
    OK(bs_sweeper_destroy(sweeper) | bs_builder_destroy(builder));
}

static void a_body_takes_the_mass_and_the_locks_that_it_is_given(void) {
    const BsMass hollow = {2, {0, 0, 0}, {{4, 0, 0}, {0, 4, 0}, {0, 0, 4}}};
    BsLevel *level = new_floor();
    BsWorld *world = new_weightless_world();
    BsBuilder *builder = new_builder();
    FAILS(bs_builder_mass_properties(builder, NULL), POINTER, "BsMass");
    FAILS(bs_builder_mass_properties(builder, &(BsMass){0}), INVALID, "mass");
    OK(bs_builder_mass_properties(builder, &hollow) | bs_builder_lock_translation(builder, 0, 0, 1));
    OK(bs_world_insert(world, 0, builder, REST(0, 5, 0)));
    OK(bs_world_push_at(world, 0, BS_PUSH_IMPULSE, V(2, 4, 6), P(1, 5, 0)));
    run(world, level, 1);
    AT(body_of(world, 0).motion.velocity, 1, 2, 0, 1e-5);
    AT(body_of(world, 0).motion.spin, 0, -1.5, 1, 1e-4);
    OK(bs_world_destroy(world) | bs_builder_destroy(builder) | bs_level_destroy(level));
}

static void a_conveyor_brings_a_crate_up_to_its_speed(void) {
    BsBuilder *builder = new_builder();
    BsPiece belt;
    BsLevel *level;
    BsWorld *world;
    OK(bs_piece_init(&belt, sizeof belt));
    belt.conveyor = V(301, 0, 0);
    FAILS(bs_level_create(&belt, 1, NULL, &level), INVALID, "a conveyor's velocity");
    belt.conveyor = V(2, 7, 0);
    OK(bs_level_create(&belt, 1, NULL, &level));
    OK(bs_world_create(NULL, 1, 0, NULL, &world));
    OK(bs_builder_shape(builder, CUBOID(0.5f, 0.25f, 0.5f), 3));
    OK(bs_world_insert(world, 0, builder, REST(0, 0.25, 0)));
    run(world, level, 12);
    AT(body_of(world, 0).motion.velocity, 0.5 * 9.81 * 0.2, 0, 0, 0.02);
    run(world, level, 48);
    AT(body_of(world, 0).motion.velocity, 2, 0, 0, 1e-3);
    OK(bs_world_destroy(world) | bs_builder_destroy(builder) | bs_level_destroy(level));
}

void test_shapes(void) {
    a_cylinder_has_its_inertia_alone_and_as_a_module();
    a_cylinder_stands_on_its_flat_end();
    a_swept_ball_becomes_a_cylinder_on_the_hosts_floor();
    a_body_takes_the_mass_and_the_locks_that_it_is_given();
    a_conveyor_brings_a_crate_up_to_its_speed();
}
