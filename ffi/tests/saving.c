// The host opens a door, and the server is saved and restored while that is on its way.
#include "check.h"

// A kind of zero is a door, which slides 6 m along x in a second.
static void ball_or_door(void *user, BsBuilder *builder, const void *kind, const void *state) {
    const BsLeg legs[] = {{PLACED(6, 5, 9), 60, BS_EASING_STEADY}, {PLACED(0, 5, 9), 60, BS_EASING_STEADY}};
    const float radius = *(const float *)kind;
    OK(bs_builder_shape(builder, radius > 0 ? SPHERE(radius) : CUBOID(1, 1, 0.1f), 1));
    if (radius == 0) OK(bs_builder_path(builder, PLACED(0, 5, 9), legs, 2, 1, 0));
}

void test_saving(void) {
    BsGame game = drifting_balls();
    game.body = ball_or_door, game.identity = 3;
    Match old = start_match(&game);
    const BsBodyId door = spawn_ball(&old, 0, REST(0, 0, 0));
    FAILS(bs_server_trigger(old.server, old.player), INVALID, "trigger");
    // A second peer has lost its body, whose kind is saved too.
    BsPeerId peers[2];
    const BsBodyId fallen = spawn_ball(&old, 0.3f, REST(-9, 5, 0));
    OK(bs_server_add_peer(old.server, &peers[1]));
    OK(bs_server_assign(old.server, peers[1], fallen));
    OK(bs_server_despawn(old.server, fallen));
    play(&old, 10);
    OK(bs_server_trigger(old.server, door));
    play(&old, 20);

    unsigned char saved[2048];
    uint32_t len, count;
    BsSavedServerInfo info;
    FAILS(bs_server_save(old.server, old.level, saved, 8, &len), BUFFER_TOO_SHORT, "");
    OK(bs_server_save(old.server, old.level, saved, sizeof saved, &len));
    OK(bs_saved_server_info(saved, len, &info, sizeof info));
    CHECK(info.game_identity == 3 && info.revision == bs_simulation_revision());
    FAILS(bs_server_restore(old.server, saved, len, old.level, 0), STATE, "new server");

    // After a patch of the rules.
    game.identity = 4;
    Match new = start_empty_match(&game, 8, 8);
    BsWorldConfig world;
    BsServerConfig config;
    OK(bs_world_config_init(&world, sizeof world));
    OK(bs_server_config_init(&config, sizeof config));
    world.gravity = V(0, 0, 0), config.world = &world;
    OK(bs_server_destroy(new.server));
    OK(bs_server_create(&game, &config, NULL, NULL, &new.server));
    FAILS(bs_server_restore(new.server, saved, len - 1, new.level, 1), FORMAT, "cut short");
    FAILS(bs_server_restore(new.server, saved, len, new.level, 0), MISMATCH, "another game");
    OK(bs_server_restore(new.server, saved, len, new.level, 1));
    OK(bs_server_peers(new.server, peers, 2, &count));
    new.peer = peers[0];
    CHECK(count == 2 && new.peer.index == old.peer.index && new.peer.serial == old.peer.serial);

    uint64_t digests[2];
    play(&old, 30), play(&new, 30);
    OK(bs_server_digest(old.server, &digests[0]));
    OK(bs_server_digest(new.server, &digests[1]));
    CHECK(digests[0] == digests[1]);
    AT(on_server(&new, door).motion.position, 5, 5, 9, 1e-5);
    AT(on_client(&new, old.player).motion.position, 0, 5, 0, 0);
    check_in_step(&new);
    end_match(&old), end_match(&new);
}
