#include "check.h"

static void scalars_agree_with_the_c_library(void) {
    const float x = 0.3f, y = -1.7f;
    NEAR(bs_sqrt(x), sqrt(x), 1e-6);
    NEAR(bs_sin(x), sin(x), 1e-6);
    NEAR(bs_cos(x), cos(x), 1e-6);
    NEAR(bs_tan(x), tan(x), 1e-6);
    NEAR(bs_asin(x), asin(x), 1e-6);
    NEAR(bs_acos(x), acos(x), 1e-6);
    NEAR(bs_atan2(y, x), atan2(y, x), 1e-6);
    NEAR(bs_exp(x), exp(x), 1e-6);
    NEAR(bs_ln(x), log(x), 1e-6);
    NEAR(bs_pow(x, y), pow(x, y), 1e-5);
    CHECK(bs_floor(y) == -2 && bs_ceil(y) == -1 && bs_round(2.5f) == 3);
    CHECK(bs_min(x, y) == y && bs_max(x, y) == x);
    CHECK(bs_clamp(5, 1, 2) == 2 && bs_clamp(NAN, 1, 2) == 1 && bs_lerp(2, 6, 0.25f) == 3);
}

static void vectors_are_right_handed(void) {
    const BsVec3 a = {1, 2, 2}, b = {4, 0, -3};
    AT(bs_vec3_add(a, b), 5, 2, -1, 0);
    AT(bs_vec3_sub(a, b), -3, 2, 5, 0);
    AT(bs_vec3_scale(a, 2), 2, 4, 4, 0);
    AT(bs_vec3_cross(a, b), -6, 11, -8, 0);
    CHECK(bs_vec3_dot(a, b) == -2 && bs_vec3_length(a) == 3);
    AT(bs_vec3_normalize_or(b, a), 0.8f, 0, -0.6f, 1e-6);
    AT(bs_vec3_normalize_or(V(0, 0, 0), a), 1, 2, 2, 0);
    AT(bs_vec3_clamp_length(a, 1.5f), 0.5f, 1, 1, 1e-6);
    AT(bs_vec3_reject_from(a, V(0, 1, 0)), 1, 0, 2, 0);
    AT(bs_vec3_lerp(a, b, 0.25f), 1.75f, 1.5f, 0.75f, 1e-6);
}

static void rotations_compose_from_the_right(void) {
    const BsQuat yaw = bs_quat_from_axis_angle(V(0, 2, 0), PI / 2);
    const BsQuat roll = bs_quat_from_rotation_arc(V(1, 0, 0), V(0, 1, 0));
    AT(bs_quat_rotate(yaw, V(1, 0, 0)), 0, 0, -1, 1e-6);
    AT(bs_quat_rotate(bs_quat_inverse(yaw), V(1, 0, 0)), 0, 0, 1, 1e-6);
    AT(bs_quat_rotate(bs_quat_mul(yaw, roll), V(1, 0, 0)), 0, 1, 0, 1e-6);
    AT(bs_quat_to_scaled_axis(bs_quat_slerp(UNTURNED, roll, 0.25f)), 0, 0, PI / 8, 1e-6);
    CHECK(bs_quat_normalize_or((BsQuat){0, 0, 0, 4}, yaw).w == 1);
    const BsPose pose = {{10, 0, 0}, yaw};
    AT(bs_pose_to_world(pose, V(1, 0, 0)), 10, 0, -1, 1e-6);
    AT(bs_pose_to_local(pose, V(10, 0, -1)), 1, 0, 0, 1e-6);
}

// A float has steps of 3 cm here.
static void positions_keep_millimetres_far_from_the_origin(void) {
    const BsPosition far = P(500000.01, 0, 0), further = bs_position_add(far, V(0.002f, 0, 0));
    AT(further, 500000.012, 0, 0, 1e-9);
    AT(bs_position_sub(further, far), 0.002, 0, 0, 1e-9);
    AT(bs_position_lerp(far, further, 0.5f), 500000.011, 0, 0, 1e-9);
    const BsWorldPose pose = {far, bs_quat_from_axis_angle(V(0, 1, 0), PI / 2)};
    AT(bs_world_pose_to_world(pose, V(0, 0, 0.002f)), 500000.012, 0, 0, 1e-8);
    AT(bs_world_pose_to_local(pose, further), 0, 0, 0.002, 1e-8);
}

// The numbers are the first two of SplitMix64 from a seed of zero.
static void the_generator_goes_on_from_its_seed(void) {
    BsRng rng = {0};
    uint64_t first, second;
    uint32_t die;
    float number;
    BsVec3 direction;
    OK(bs_rng_next(&rng, &first));
    OK(bs_rng_next(&rng, &second));
    CHECK(first == UINT64_C(0xE220A8397B1DCDAF) && second == UINT64_C(0x6E789E6AA1B965F4));
    OK(bs_rng_below(&rng, 6, &die));
    OK(bs_rng_range(&rng, 4, 5, &number));
    OK(bs_rng_direction(&rng, &direction));
    CHECK(die < 6 && number >= 4 && number <= 5);
    NEAR(bs_vec3_length(direction), 1, 1e-6);
}

void test_math(void) {
    scalars_agree_with_the_c_library();
    vectors_are_right_handed();
    rotations_compose_from_the_right();
    positions_keep_millimetres_far_from_the_origin();
    the_generator_goes_on_from_its_seed();
}
