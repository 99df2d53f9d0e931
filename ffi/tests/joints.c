// Joints, in a world and in a match.
#include "check.h"

// Between its owner's origin and (0, 5, 0) in the level, about or along y.
static BsJoint joint_of(BsJointKind kind) {
    BsJoint joint;
    OK(bs_joint_init(&joint, sizeof joint));
    joint.kind = kind, joint.anchor = PLACED(0, 5, 0), joint.axis = V(0, 1, 0);
    return joint;
}

// A door whose middle is 1 m from its post, and which opens at 2 rad/s to 1.5 radians.
static BsJoint door_hinge(void) {
    BsJoint hinge = joint_of(BS_JOINT_HINGE);
    hinge.own = POSE(-1, 0, 0);
    hinge.has_limits = 1, hinge.lower = 0, hinge.upper = 1.5f;
    hinge.has_motor = 1, hinge.motor_speed = 2, hinge.motor_effort = 500;
    return hinge;
}

// A ball of 1 kg under gravity, which is body 0 and owns the joints.
typedef struct {
    BsWorld *world;
    BsLevel *level;
} Rig;

static BsStatus hang(Rig *rig, const BsJoint *joints, uint32_t count, const BsMotion *motion) {
    BsBuilder *builder = new_builder();
    uint32_t slots;
    for (uint32_t i = 0; i < count; i++) OK(bs_builder_joint(builder, joints + i));
    OK(bs_builder_part_slots(builder, &slots));
    CHECK(slots == count * BS_JOINT_PART_SLOTS);
    rig->level = new_floor();
    OK(bs_world_create(NULL, 2, slots, NULL, &rig->world));
    const BsStatus status = bs_world_insert(rig->world, 0, builder, motion);
    OK(bs_builder_destroy(builder));
    return status;
}

static BsJointReading reading_after(Rig rig, int ticks) {
    BsJointReading reading = {0};
    uint32_t count;
    run(rig.world, rig.level, ticks);
    CHECK(bs_world_joints(rig.world, 0, &reading, 1, &count) == BS_OK && count == 1);
    return reading;
}

static void take_down(Rig rig) { OK(bs_world_destroy(rig.world) | bs_level_destroy(rig.level)); }

static void a_motor_turns_a_hinge_to_its_limit(void) {
    const BsJoint hinge = door_hinge();
    Rig rig;
    OK(hang(&rig, &hinge, 1, REST(1, 5, 0)));
    NEAR(reading_after(rig, 30).coordinate, 1, 0.02);
    const BsJointReading open = reading_after(rig, 60);
    NEAR(open.coordinate, 1.5, 1e-3);
    CHECK(open.partner == BS_NO_ID && !open.is_partner_missing);
    AT(open.own.position, 0, 5, 0, 1e-3);
    AT(open.anchor.position, 0, 5, 0, 0);
    AT(body_of(rig.world, 0).motion.position, cos(1.5), 5, -sin(1.5), 2e-3);
    take_down(rig);
}

static void a_spring_sags_by_the_weight_over_its_stiffness(void) {
    BsJoint slider = joint_of(BS_JOINT_SLIDER);
    Rig rig;
    slider.has_spring = 1, slider.spring_rest = 0.5f, slider.spring_stiffness = 100, slider.spring_damping = 20;
    OK(hang(&rig, &slider, 1, REST(0, 5, 0)));
    NEAR(reading_after(rig, 120).coordinate, 0.5 - 9.81 / 100, 2e-3);
    take_down(rig);
}

static void a_rope_is_slack_until_it_is_taut(void) {
    BsJoint rope = joint_of(BS_JOINT_DISTANCE);
    Rig rig;
    rope.upper = 2;
    OK(hang(&rig, &rope, 1, REST(0, 4, 0)));
    NEAR(reading_after(rig, 12).coordinate, 1 + 9.81 * 0.2 * 0.2 / 2, 0.02);
    NEAR(reading_after(rig, 60).coordinate, 2, 2e-3);
    take_down(rig);
}

static void a_ball_joint_topples_to_its_swing_limit(void) {
    BsJoint shoulder = joint_of(BS_JOINT_BALL);
    BsMotion nudged = *REST(0, 6, 0);
    Rig rig;
    shoulder.own = POSE(0, -1, 0), shoulder.has_swing_limit = 1, shoulder.swing_limit = 0.5f;
    nudged.velocity.x = 0.5f, nudged.spin.z = -0.5f;
    OK(hang(&rig, &shoulder, 1, &nudged));
    run(rig.world, rig.level, 90);
    AT(body_of(rig.world, 0).motion.position, sin(0.5), 5 + cos(0.5), 0, 5e-3);
    take_down(rig);
}

// The second joint bears the whole weight of 9.81 N, since the first is slack.
static int breaks_of_a_weld(float strength) {
    BsJoint joints[] = {joint_of(BS_JOINT_DISTANCE), joint_of(BS_JOINT_WELD)};
    Rig rig;
    int breaks = 0;
    joints[0].upper = 2, joints[1].breaking_force = strength;
    OK(hang(&rig, joints, 2, REST(0, 5, 0)));
    for (int tick = 0; tick < 90; tick++) {
        BsEvent event;
        uint32_t count;
        run(rig.world, rig.level, 1);
        OK(bs_world_events(rig.world, &event, 1, &count));
        if (count) CHECK(event.kind == BS_EVENT_JOINT_BROKE && event.body == 0 && event.other == BS_NO_ID && event.joint == 1);
        breaks += (int)count;
    }
    CHECK(body_of(rig.world, 0).broken_joints == (breaks ? 1u << 1 : 0));
    AT(body_of(rig.world, 0).motion.position, 0, breaks ? 3 : 5, 0, 2e-3);
    take_down(rig);
    return breaks;
}

static void a_joint_breaks_once_and_only_under_more_than_it_can_bear(void) {
    CHECK(breaks_of_a_weld(9) == 1);
    CHECK(breaks_of_a_weld(11) == 0);
}

// The owner's frame starts 0.25 m above its partner's, which is 0.5 m above that ball's centre on the floor.
static float slide_onto_a_partner(BsBool collides) {
    BsJoint slider = joint_of(BS_JOINT_SLIDER);
    Rig rig;
    slider.partner = 1, slider.anchor = PLACED(0, 0.5, 0), slider.own = POSE(0, -0.5f, 0), slider.collides = collides;
    slider.has_limits = 1, slider.lower = -0.5f, slider.upper = 1;
    OK(hang(&rig, &slider, 1, REST(0, 1.75, 0)));
    const BsJointReading alone = reading_after(rig, 0);
    CHECK(alone.partner == 1 && alone.is_partner_missing && alone.coordinate == 0);
    AT(alone.anchor.position, 0, 1.25, 0, 0);
    add_ball(rig.world, 1, REST(0, 0.5, 0));
    NEAR(reading_after(rig, 0).coordinate, 0.25, 1e-6);
    const float coordinate = reading_after(rig, 40).coordinate;
    take_down(rig);
    return coordinate;
}

static void joined_bodies_collide_only_if_asked_to(void) {
    NEAR(slide_onto_a_partner(0), -0.5, 5e-3);
    NEAR(slide_onto_a_partner(1), 0, 5e-3);
}

static void check_refused(const BsJoint *joints, uint32_t count, const char *words) {
    Rig rig;
    FAILS(hang(&rig, joints, count, REST(0, 5, 0)), INVALID, words);
    take_down(rig);
}

static void senseless_joints_are_refused_by_name(void) {
    BsJoint joints[9], joint = door_hinge();
    BsBuilder *builder = new_builder();
    BsWorld *world = new_weightless_world();
    uint32_t count;
    joint.axis = V(0, 0, 0);
    check_refused(&joint, 1, "a joint's axis");
    joint = door_hinge(), joint.lower = 2;
    check_refused(&joint, 1, "at most its upper limit");
    joint = door_hinge(), joint.kind = BS_JOINT_WELD;
    check_refused(&joint, 1, "a joint with a motor");
    joint = door_hinge(), joint.partner = 0;
    check_refused(&joint, 1, "another body than its owner");
    joint = door_hinge(), joint.breaking_torque = NAN;
    check_refused(&joint, 1, "breaking torque");
    for (int i = 0; i < 9; i++) joints[i] = door_hinge();
    check_refused(joints, 9, "at most 8");
    joint.kind = 5;
    FAILS(bs_builder_joint(builder, &joint), INVALID, "5 is not a BsJointKind");
    FAILS(bs_builder_joint(builder, NULL), POINTER, "BsJoint");
    FAILS(bs_builder_joint(NULL, joints), POINTER, "BsBuilder");
    FAILS(bs_builder_part_slots(builder, NULL), POINTER, "null");
    FAILS(bs_world_joints(world, 7, NULL, 0, &count), NOT_FOUND, "7");
    OK(bs_builder_destroy(builder) | bs_world_destroy(world));
}

static void be_a_door(void *hinge, BsBuilder *builder, const void *kind, const void *state) {
    OK(bs_builder_joint(builder, hinge));
}

// The state is the angle. Any input kicks the door along its axis.
static void watch_the_hinge(void *hinge, BsView *view, const void *kind, void *state, const void *input) {
    BsJointReading reading;
    FAILS(bs_view_joint(view, 7, hinge, &reading), NOT_FOUND, "neighbour 7");
    OK(bs_view_joint(view, 0, hinge, &reading));
    *(float *)state = reading.coordinate;
    if (*(const uint32_t *)input) OK(bs_view_push(view, BS_PUSH_FORCE, V(0, 2000, 0)));
}

static void a_client_predicts_a_door_and_hears_once_that_it_broke(void) {
    BsJoint hinge = door_hinge();
    BsGame game = drifting_balls();
    hinge.breaking_force = 1000;
    game.user = &hinge, game.body = be_a_door, game.control = watch_the_hinge;
    Match match = start_empty_match(&game, 2, 2 * BS_JOINT_PART_SLOTS);
    const BsBodyId door = spawn_ball(&match, 0.5f, REST(1, 5, 0));
    float angles[2] = {0};
    int breaks = 0;
    OK(bs_server_assign(match.server, match.peer, door));
    play(&match, 90);
    OK(bs_server_state(match.server, door, angles, sizeof *angles));
    OK(bs_client_state(match.client, door, angles + 1, sizeof *angles));
    NEAR(angles[0], 1.5, 1e-3);
    NEAR(angles[1], 1.5, 1e-3);
    for (int frame = 0; frame < 30; frame++) {
        BsEvent events[4];
        uint32_t count;
        match.input = frame < 3;
        play(&match, 1);
        OK(bs_client_events(match.client, events, 4, &count));
        while (count--) breaks += events[count].kind == BS_EVENT_JOINT_BROKE;
    }
    CHECK(breaks == 1 && on_server(&match, door).broken_joints == 1 && on_client(&match, door).broken_joints == 1);
    check_in_step(&match);
    end_match(&match);
}

void test_joints(void) {
    a_motor_turns_a_hinge_to_its_limit();
    a_spring_sags_by_the_weight_over_its_stiffness();
    a_rope_is_slack_until_it_is_taut();
    a_ball_joint_topples_to_its_swing_limit();
    a_joint_breaks_once_and_only_under_more_than_it_can_bear();
    joined_bodies_collide_only_if_asked_to();
    senseless_joints_are_refused_by_name();
    a_client_predicts_a_door_and_hears_once_that_it_broke();
}
