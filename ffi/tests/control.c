#include "check.h"

static void a_ball_and_a_skater_reach_their_own_top_speeds(void) {
    BsLevel *level = new_floor();
    BsWorld *world;
    BsBuilder *builder;
    BsBall ball;
    BsSkater skater;
    OK(bs_ball_init(&ball, sizeof ball));
    OK(bs_skater_init(&skater, sizeof skater));
    ball.top_speed = 2, skater.top_speed = 3;
    OK(bs_world_create(NULL, 2, 0, NULL, &world));
    OK(bs_builder_create(NULL, &builder));
    OK(bs_builder_skater(builder, &skater));
    add_ball(world, 0, REST(5, 0.5f, 0));
    OK(bs_world_insert(world, 1, builder, REST(0, 0.9f, 0)));

    BsBallState rolling = {0};
    BsSkaterState skating = {0};
    const BsBallInput roll = bs_ball_input(1, 0);
    const BsSkaterInput push = bs_skater_input(0, 1);
    for (int tick = 0; tick < 120; tick++) {
        OK(bs_world_drive_ball(world, 0, &ball, &rolling, &roll));
        OK(bs_world_drive_skater(world, 1, level, &skater, &skating, &push));
        run(world, level, 1);
    }
    BsSkaterStance stance;
    OK(bs_skater_stance(&skating, &stance, sizeof stance));
    AT(body_of(world, 0).motion.velocity, 2, 0, 0, 0.1);
    AT(body_of(world, 0).ground, 0, 1, 0, 1e-6);
    AT(body_of(world, 1).motion.velocity, 0, 0, 3, 0.1);
    CHECK(stance.is_grounded);
    NEAR(stance.speed, 3, 0.1);
    OK(bs_builder_destroy(builder));
    OK(bs_world_destroy(world));
    OK(bs_level_destroy(level));
}

static void a_ship_has_the_mass_and_thrust_of_its_attached_modules(void) {
    const BsEngine engine = {.direction = {0, 0, 1}, .max_thrust = 100, .min_throttle = -1};
    BsModule modules[34];
    for (int i = 0; i < 34; i++) modules[i] = (BsModule){.part = {*SPHERE(0.5f), POSE(0, 0, 0), 1}};
    modules[0].part.pose = POSE(-2, 0, 0), modules[1].part.pose = POSE(2, 0, 0);
    modules[0].engine = modules[1].engine = modules[33].engine = engine;
    BsShip ship = {sizeof ship, 34, modules, .detached = {0, 1 << 1}};
    BsMass mass;
    float most;
    OK(bs_ship_mass(&ship, &mass));
    CHECK(mass.mass == 33);
    OK(bs_ship_max_force(&ship, V(0, 0, 1), &most));
    NEAR(most, 200, 0.01);
    OK(bs_ship_max_torque(&ship, V(0, 1, 0), &most));
    NEAR(most, 400, 0.01);

    // The same mass with one engine, turned so that its nose is along x.
    BsFlight flight;
    BsFlightCommand command;
    BsBurn burn;
    BsMotion motion = *REST(0, 0, 0);
    motion.rotation = bs_quat_from_axis_angle(V(0, 1, 0), PI / 2);
    ship = (BsShip){sizeof ship, 1, .mass = &mass, .engines = &engine};
    const BsFlightInput input = bs_flight_input(V(0, 0, 0), V(0, 0, 0), V(0, 0, 1), 0);
    OK(bs_flight_init(&flight, sizeof flight));
    OK(bs_flight_command_of(&input, &command, sizeof command));
    OK(bs_fly(&motion, &flight, &ship, &command, 1.0f / 60, &burn, sizeof burn));
    AT(burn.force, 100, 0, 0, 0.01);
    // It is about to overshoot the destination, while the world's origin is still far ahead.
    BsMotion arriving = motion;
    arriving.position = P(500001, 0, 0), arriving.velocity = V(-50, 0, 0);
    command.travel = BS_TRAVEL_TO, command.origin = P(500000, 0, 0), command.goal = V(0, 0, 0), command.max_speed = 99;
    OK(bs_fly(&arriving, &flight, &ship, &command, 1.0f / 60, &burn, sizeof burn));
    AT(burn.force, 100, 0, 0, 0.01);
    command.travel = 5;
    FAILS(bs_fly(&motion, &flight, &ship, &command, 1.0f / 60, &burn, sizeof burn), INVALID, "BsTravel");
}

static void the_longest_ship_breaks_in_two_and_a_longer_one_is_refused(void) {
    static BsModule modules[BS_MAX_MODULES + 1];
    for (int i = 0; i <= BS_MAX_MODULES; i++) modules[i] = (BsModule){.part = {*SPHERE(0.5f), POSE((float)i, 0, 0), 1}};
    BsShip ship = {sizeof ship, BS_MAX_MODULES, modules, .detached = {[15] = 1u << 20}};
    BsShipPiece tail;
    BsMass mass;
    uint32_t index;
    OK(bs_ship_module_of_part(&ship, 500, &index));
    CHECK(index == 501);
    FAILS(bs_ship_module_of_part(&ship, 511, &index), INVALID, "no part 511");
    OK(bs_ship_piece(&ship, 511, 0.05f, &tail));
    memcpy(ship.detached, tail.detached, sizeof ship.detached);
    OK(bs_ship_mass(&ship, &mass));
    CHECK(tail.count == 11 && mass.mass == 11);
    ship.count++;
    FAILS(bs_ship_mass(&ship, &mass), INVALID, "at most 512");
}

static void a_slow_engine_spools_up_within_its_power_towards_a_port(void) {
    const BsEngine turbine = {.direction = {0, 0, 1}, .max_thrust = 90, .min_throttle = -1, .spool_time = 0.3f, .power = 10};
    const BsModule module = {{*SPHERE(0.5f), POSE(0, 0, 0), 100}, turbine};
    BsBurn burn = {0};
    BsShip ship = {sizeof ship, 1, &module, .spool = &burn.spool, .has_power_limit = 1, .power_limit = 8};
    BsMotion station = *REST(0, 0, 500);
    BsFlightCommand command;
    station.spin = V(0, 0.5f, 0);
    OK(bs_flight_command_dock(&ship, &POSE(0, 0, -1), &station, V(0, 0, 0), &POSE(0, 0, 9), 20, &command, sizeof command));
    AT(command.origin, 0, 0, 510, 1e-4);
    AT(command.velocity, 5, 0, 0, 1e-5);
    AT(command.acceleration, 0, 0, -2.5, 1e-5);
    command.aim = V(0, 0, 0);
    const float thrusts[] = {30, 60, 72};
    for (int tick = 0; tick < 3; tick++) {
        OK(bs_fly(REST(0, 0, 0), NULL, &ship, &command, 0.1f, &burn, sizeof burn));
        NEAR(burn.force.z, thrusts[tick], 0.1);
    }
    NEAR(burn.power, 8, 1e-3);
}

static BsCourse choose(BsMap *map) {
    BsCourse course = {0};
    OK(bs_map_choose(map, &(BsSteeringState){0}, UNTURNED, &course, sizeof course));
    OK(bs_map_begin(map, NULL, P(0, 0.5f, 0), V(0, 0, 0)));
    return course;
}

// How far the agent can go along +x.
static float clearance(BsMap *map) {
    BsBearing bearings[24];
    uint32_t count = 0;
    OK(bs_map_bearings(map, bearings, 24, &count));
    choose(map);
    while (count--)
        if (bearings[count].direction.x > 0.999f) return bearings[count].clearance;
    return NAN;
}

static float like_z(void *user, const BsVec3 *direction) { return bs_max(direction->z, 0); }
static float block_x(void *user, const BsVec3 *direction) { return direction->x > 0.9f ? 2 : INFINITY; }

static void each_behaviour_steers_its_own_way(void) {
    BsMap *map;
    BsSteering steering;
    OK(bs_map_create(NULL, &map));
    OK(bs_steering_init(&steering, sizeof steering));
    steering.up = V(0, 0, 0), steering.top_speed = 7;
    OK(bs_map_begin(map, &steering, P(0, 0, 0), V(0, 0, 0)));
    OK(bs_map_seek(map, P(0, 99, 0), 1));
    BsCourse course = choose(map);
    AT(course.direction, 0, 1, 0, 0.2);
    NEAR(course.speed, 7, 0.5);

    OK(bs_map_arrive(map, P(1, 0.5f, 0), 1));
    course = choose(map);
    CHECK(course.speed > 0 && course.speed <= sqrtf(2 * 4 * 1) && course.ball.stick_x > 0 && course.skater.stick_x > 0);
    OK(bs_map_keep_distance(map, P(1, 0.5f, 0), 9, 1));
    AT(choose(map).direction, -1, 0, 0, 0.01);
    OK(bs_map_flee(map, P(0, 0.5f, 1), 9, 1));
    AT(choose(map).direction, 0, 0, -1, 0.01);
    OK(bs_map_add_interest(map, like_z, NULL));
    AT(choose(map).direction, 0, 0, 1, 0.01);
    OK(bs_map_add_danger(map, block_x, NULL));
    CHECK(clearance(map) == 2);

    // The gap is 4 m less both radii and the margin.
    BsWorld *world = new_weightless_world();
    add_ball(world, 0, REST(4, 0.5f, 0));
    OK(bs_map_avoid_neighbour(map, P(4, 0.5f, 0), V(0, 0, 0), 0.5f));
    NEAR(clearance(map), 2.8, 0.01);
    OK(bs_map_avoid_bodies(map, world, NULL, 0));
    NEAR(clearance(map), 2.8, 0.01);
    OK(bs_map_avoid_bodies(map, world, &(BsBodyId){0}, 1));
    CHECK(isinf(clearance(map)));

    BsPiece table;
    BsLevel *level;
    OK(bs_piece_init(&table, sizeof table));
    table.kind = BS_PIECE_SOLID, table.pose = POSE(0, -1, 0);
    table.shape = (BsShape){.kind = BS_SHAPE_CUBOID, .half_extents = {4, 1, 4}};
    OK(bs_level_create(&table, 1, NULL, &level));
    OK(bs_map_avoid_ledges(map, level));
    NEAR(clearance(map), 3.5, 0.75);
    OK(bs_level_destroy(level));
    OK(bs_world_destroy(world));
    OK(bs_map_destroy(map));
}

void test_control(void) {
    a_ball_and_a_skater_reach_their_own_top_speeds();
    a_ship_has_the_mass_and_thrust_of_its_attached_modules();
    the_longest_ship_breaks_in_two_and_a_longer_one_is_refused();
    a_slow_engine_spools_up_within_its_power_towards_a_port();
    each_behaviour_steers_its_own_way();
}
