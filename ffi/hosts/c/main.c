// A C host with its own memory. A steered ball, a skater and a ship share a world, which is rolled
// back and played again. Then one ball is bounced with the parts alone.
#include <backspin.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void must(BsStatus status) {
    if (status < 0) {
        fprintf(stderr, "backspin: %s\n", bs_last_error());
        exit(1);
    }
}

// Every block comes from one array, and none is given back.
static unsigned char arena[1 << 18];

static void *allocate(void *user, size_t len, size_t alignment) {
    size_t *used = user;
    size_t start = *used + (-(uintptr_t)(arena + *used) & (alignment - 1));
    if (start > sizeof arena || len > sizeof arena - start) return NULL;
    *used = start + len;
    return arena + start;
}

static BsMotion at(float x, float y, float z) {
    return (BsMotion){.position = {x, y, z}, .rotation = {0, 0, 0, 1}};
}

enum { BALL, SKATER, SHIP };

// All that a rollback restores, besides the world.
typedef struct {
    BsBallState ball;
    BsSteeringState steering;
    BsSkaterState skater;
} Players;

static void tick(BsWorld *world, const BsLevel *level, BsMap *map, const BsShip *ship, Players *players) {
    BsBody ball, skater;
    BsCourse course;
    must(bs_world_body(world, BALL, &ball, sizeof ball));
    must(bs_world_body(world, SKATER, &skater, sizeof skater));
    must(bs_map_begin(map, NULL, ball.motion.position, ball.motion.velocity));
    must(bs_map_pursue(map, skater.motion.position, skater.motion.velocity, 1));
    must(bs_map_avoid_obstacles(map, level));
    must(bs_map_choose(map, &players->steering, ball.motion.rotation, &course, sizeof course));
    must(bs_world_drive_ball(world, BALL, NULL, &players->ball, &course.ball));

    BsTick now;
    must(bs_world_tick(world, &now));
    BsSkaterInput carve = bs_skater_input(bs_sin((float)now * 0.02f), bs_cos((float)now * 0.02f));
    must(bs_world_drive_skater(world, SKATER, level, NULL, &players->skater, &carve));

    BsFlightCommand command;
    must(bs_flight_command_init(&command, sizeof command));
    command.goal.y = now < 60 ? 1 : 0;
    must(bs_world_drive_ship(world, SHIP, NULL, ship, &command, NULL, 0));
    must(bs_world_step(world, level));
}

static void play_in_a_world(const BsMemory *memory) {
    static const BsVec3 ramp[] = {{-3, 0, 2}, {6, 0, 2}, {6, 1, 8}, {-3, 1, 8}};
    static const uint32_t corners[] = {0, 1, 2, 0, 2, 3};
    BsPiece pieces[2];
    must(bs_piece_init(&pieces[0], sizeof pieces[0]));
    pieces[1] = pieces[0];
    pieces[1].kind = BS_PIECE_MESH;
    pieces[1].vertices = ramp, pieces[1].vertex_count = 4;
    pieces[1].indices = corners, pieces[1].triangle_count = 2;

    static const BsModule rocket = {
        .part = {.shape = {.kind = BS_SHAPE_CUBOID, .half_extents = {1, 0.5f, 1}},
                 .pose = {.rotation = {0, 0, 0, 1}}, .mass = 100},
        .engine = {.direction = {0, 1, 0}, .max_thrust = 1500}};
    BsShip ship;
    must(bs_ship_init(&ship, sizeof ship));
    ship.modules = &rocket, ship.count = 1;

    BsLevel *level;
    BsWorld *world;
    BsBuilder *body;
    BsMap *map;
    must(bs_level_create(pieces, 2, memory, &level));
    must(bs_world_create(NULL, 3, 1, memory, &world));
    must(bs_builder_create(memory, &body));
    must(bs_map_create(memory, &map));
    const BsMotion starts[] = {at(-4, 0.5f, -4), at(0, 0.9f, 0), at(0, 0.5f, -8)};
    must(bs_world_insert(world, BALL, body, &starts[BALL]));
    must(bs_builder_skater(body, NULL));
    must(bs_world_insert(world, SKATER, body, &starts[SKATER]));
    must(bs_builder_reset(body));
    must(bs_builder_ship(body, &ship));
    must(bs_world_insert(world, SHIP, body, &starts[SHIP]));

    Players players = {0};
    for (int i = 0; i < 100; i++) tick(world, level, map, &ship, &players);
    unsigned char saved[2048];
    uint32_t len;
    must(bs_world_save(world, saved, sizeof saved, &len));
    for (int attempt = 0; attempt < 2; attempt++) {
        Players replayed = players;
        uint64_t digest;
        must(bs_world_restore(world, saved, len));
        for (int i = 0; i < 140; i++) tick(world, level, map, &ship, &replayed);
        must(bs_world_digest(world, &digest));
        printf("world %016" PRIx64 "\n", digest);
    }
    must(bs_map_destroy(map));
    must(bs_builder_destroy(body));
    must(bs_world_destroy(world));
    must(bs_level_destroy(level));
}

static void bounce_with_the_parts(void) {
    BsMass mass;
    BsForces forces;
    must(bs_mass_of_shape(&(BsShape){.kind = BS_SHAPE_SPHERE, .radius = 0.5f}, 2, &mass));
    must(bs_forces_init(&forces, sizeof forces));
    forces.gravity.y = -9.81f;
    BsMotion ball = at(0, 3, 0);
    ball.spin.z = 20;
    for (int i = 0; i < 240; i++) {
        must(bs_integrate(&ball, &mass, &forces, 1.0f / 60));
        BsContact floor = {bs_position_add(ball.position, (BsVec3){0, -0.5f, 0}), {0, 1, 0}, {0.7f, 0.5f}, 0};
        if (floor.point.y < 0) must(bs_resolve_static_contact(&ball, &mass, &floor, NULL));
    }
    uint64_t digest;
    must(bs_digest(&ball, sizeof ball, &digest));
    printf("parts %016" PRIx64 "\n", digest);
}

int main(void) {
    size_t used = 0;
    BsMemory memory;
    must(bs_self_test());
    must(bs_memory_init(&memory, sizeof memory));
    memory.user = &used, memory.allocate = allocate;
    play_in_a_world(&memory);
    bounce_with_the_parts();
    return 0;
}
