// The tests' assertions, and the values that several of them start from.
#include <backspin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void check(int holds, const char *text, const char *file, int line);

#define CHECK(holds) check(!!(holds), #holds, __FILE__, __LINE__)
#define OK(call) CHECK((call) == BS_OK)
#define NONE(call) CHECK((call) == BS_NONE)
// The call gives this error, with a message that has these words.
#define FAILS(call, status, words) CHECK((call) == BS_ERROR_##status && strstr(bs_last_error(), words))
#define NEAR(value, expected, tolerance) CHECK(fabs((double)(value) - (double)(expected)) <= (tolerance))
// It takes a vector or a position.
#define AT(place, ex, ey, ez, tolerance) \
    CHECK(_Generic(place, BsVec3: is_near, BsPosition: is_at)(place, P(ex, ey, ez), tolerance))

#define V(x, y, z) ((BsVec3){x, y, z})
#define P(x, y, z) ((BsPosition){x, y, z})
#define UNTURNED ((BsQuat){0, 0, 0, 1})
#define POSE(x, y, z) ((BsPose){V(x, y, z), UNTURNED})
#define PLACED(x, y, z) ((BsWorldPose){P(x, y, z), UNTURNED})
#define REST(x, y, z) (&(BsMotion){.position = {x, y, z}, .rotation = {0, 0, 0, 1}})
#define SPHERE(r) (&(BsShape){.kind = BS_SHAPE_SPHERE, .radius = r})
#define CUBOID(x, y, z) (&(BsShape){.kind = BS_SHAPE_CUBOID, .half_extents = {x, y, z}})
#define CYLINDER(r, h) (&(BsShape){.kind = BS_SHAPE_CYLINDER, .radius = r, .half_height = h})
#define VOLUME(of) (&(BsVolume){.shape = *of})
#define PI 3.14159265f

int is_near(BsVec3 vector, BsPosition expected, double tolerance);
int is_at(BsPosition position, BsPosition expected, double tolerance);
BsLevel *new_floor(void);
// A floor at y = 0 as the host's callbacks, for balls, and for capsules and cylinders that stand upright. If `user` is
// not null, its normal is that.
BsCollision host_floor(void);
BsWorld *new_weightless_world(void);
BsBuilder *new_builder(void);
BsBody body_of(const BsWorld *world, BsBodyId id);
void add_ball(BsWorld *world, BsBodyId id, const BsMotion *motion);
void run(BsWorld *world, const BsLevel *level, int ticks);

// A server and its client on a perfect link, at 60 frames a second.
typedef struct {
    BsLevel *level;
    BsServer *server;
    BsClient *client;
    BsPeerId peer;
    BsBodyId player;
    BsTime now;
    uint32_t input;
} Match;

// Bodies of 1 kg whose kind is their radius, and that nothing drives.
BsGame drifting_balls(void);
// With no gravity, and the player's ball at (0, 5, 0).
Match start_match(const BsGame *game);
// The same with room for more, and as yet no body.
Match start_empty_match(const BsGame *game, uint32_t bodies, uint32_t parts);
BsBody on_server(const Match *match, BsBodyId id);
BsBody on_client(const Match *match, BsBodyId id);
// No state that the client predicted has differed from the server's hash of it.
void check_in_step(const Match *match);
BsBodyId spawn_ball(Match *match, float radius, const BsMotion *motion);
void play(Match *match, int frames);
void end_match(Match *match);
