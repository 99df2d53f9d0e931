#include <pthread.h>

#include "check.h"

static void a_client_joins_talks_and_is_sent_away(void) {
    BsGame game = drifting_balls();
    Match match = start_match(&game);
    BsConnection connection;
    BsPeerId peer;
    BsBodyId id;
    CHECK(bs_client_connection(match.client, &connection) == BS_OK && connection == BS_CONNECTION_JOINING);
    NONE(bs_client_body(match.client, &id));
    NONE(bs_client_step(match.client, 0, match.level, NULL, 0));
    play(&match, 10);
    CHECK(bs_client_connection(match.client, &connection) == BS_OK && connection == BS_CONNECTION_JOINED);
    CHECK(bs_server_poll_event(match.server, &peer, &connection) == BS_OK && connection == BS_CONNECTION_JOINED);
    NONE(bs_server_poll_event(match.server, &peer, &connection));
    CHECK(bs_client_body(match.client, &id) == BS_OK && id == match.player);
    CHECK(bs_server_body_of(match.server, peer, &id) == BS_OK && id == match.player);
    CHECK(bs_server_peer_of(match.server, id, &peer) == BS_OK && peer.serial == match.peer.serial);
    NONE(bs_server_peer_of(match.server, id + 1, &peer));
    FAILS(bs_server_handle_packet(match.server, match.now, peer, "garbage!", 8), PACKET, "checksum");
    FAILS(bs_client_handle_packet(match.client, match.now, NULL, 0), PACKET, "short");

    char message[BS_MAX_MESSAGE_LEN];
    uint32_t len;
    OK(bs_client_send_message(match.client, "up", 3));
    OK(bs_server_send_message(match.server, peer, "down", 5));
    play(&match, 10);
    CHECK(bs_server_poll_message(match.server, &peer, message, sizeof message, &len) == BS_OK && !strcmp(message, "up"));
    CHECK(bs_client_poll_message(match.client, message, sizeof message, &len) == BS_OK && len == 5);
    NONE(bs_client_poll_message(match.client, message, sizeof message, &len));

    BsPeerStats theirs;
    BsClientStats ours;
    OK(bs_server_peer_stats(match.server, peer, &theirs, sizeof theirs));
    OK(bs_client_stats(match.client, &ours, sizeof ours));
    CHECK(theirs.bytes_sent == ours.bytes_received && ours.bytes_sent == theirs.bytes_received && theirs.inputs_used > 0);

    OK(bs_server_send_message(match.server, peer, "bye", 4));
    CHECK(bs_server_peer_stats(match.server, peer, &theirs, sizeof theirs) == BS_OK && theirs.undelivered_messages == 1);
    CHECK(ours.undelivered_messages == 0 && !theirs.is_loading);
    OK(bs_server_disconnect(match.server, peer));
    play(&match, 1);
    CHECK(bs_client_poll_message(match.client, message, sizeof message, &len) == BS_OK && !strcmp(message, "bye"));
    CHECK(bs_client_connection(match.client, &connection) == BS_OK && connection == BS_CONNECTION_CLOSED_BY_SERVER);
    FAILS(bs_client_send_message(match.client, "up", 3), STATE, "");
    end_match(&match);
}

static void a_client_with_its_own_loop_steps_and_leaves(void) {
    BsGame game = drifting_balls();
    Match match = start_match(&game);
    BsConnection connection;
    BsPeerId peer;
    uint32_t due, left;
    play(&match, 60);
    OK(bs_client_ticks_due(match.client, match.now + BS_SECOND / 30, &due));
    OK(bs_client_step(match.client, match.now + BS_SECOND / 30, match.level, NULL, 0));
    OK(bs_client_ticks_due(match.client, match.now + BS_SECOND / 30, &left));
    CHECK(due >= 1 && left == due - 1);
    OK(bs_client_disconnect(match.client));
    play(&match, 1);
    OK(bs_server_poll_event(match.server, &peer, &connection));
    CHECK(bs_server_poll_event(match.server, &peer, &connection) == BS_OK && connection == BS_CONNECTION_CLOSED_BY_CLIENT);
    end_match(&match);
}

static void a_client_learns_what_the_server_has(void) {
    BsGame game = drifting_balls();
    Match match = start_match(&game);
    BsBodyPose poses[2];
    BsBodyId id;
    BsViewEventKind change;
    uint32_t count, shared;
    float radius;
    const BsBodyId other = spawn_ball(&match, 2, REST(0, 5, 9));
    OK(bs_server_set_shared(match.server, &(uint32_t){42}, 4));
    play(&match, 30);
    CHECK(bs_server_shared(match.server, &shared, sizeof shared) == BS_OK && shared == 42);
    CHECK(bs_client_shared(match.client, &shared, sizeof shared) == BS_OK && shared == 42);
    CHECK(bs_client_kind(match.client, other, &radius, sizeof radius) == BS_OK && radius == 2);
    for (int i = 0; i < 2; i++) CHECK(bs_client_poll_view_event(match.client, &id, &change) == BS_OK && change == BS_VIEW_EVENT_ENTERED);
    NONE(bs_client_poll_view_event(match.client, &id, &change));
    CHECK(bs_client_poses(match.client, match.now, poses, 2, &count) == BS_OK && count == 2);
    AT(poses[1].pose.position, 0, 5, 9, 0.01);
    CHECK(bs_server_poses(match.server, match.now, poses, 2, &count) == BS_OK && count == 2);
    AT(poses[0].pose.position, 0, 5, 0, 0);

    BsWorldPose seen;
    BsHit hit;
    OK(bs_server_rewind_pose(match.server, match.peer, other, &seen));
    AT(seen.position, 0, 5, 9, 0.01);
    OK(bs_server_rewind_cast_ray(match.server, match.peer, match.level, P(0, 5, 1), P(0, 5, 20), NULL, &hit));
    NEAR(hit.distance, 6, 0.01);
    OK(bs_server_rewind_sweep(match.server, match.peer, match.level, VOLUME(SPHERE(1)), PLACED(0, 5, 2), P(0, 5, 20), NULL, &hit));
    NEAR(hit.distance, 4, 0.01);

    BsMotion dive = *REST(0, 5, 0);
    dive.velocity.y = -9;
    OK(bs_server_set_motion(match.server, match.player, &dive));
    int hits = 0;
    for (int frame = 0; frame < 60; frame++) {
        BsEvent events[6];
        play(&match, 1);
        OK(bs_client_events(match.client, events, 6, &count));
        while (count--) hits += events[count].kind == BS_EVENT_HIT;
    }
    CHECK(hits == 1);
    end_match(&match);
}

static void a_spectator_sees_what_is_near_its_focus(void) {
    BsGame game = drifting_balls();
    BsInterestConfig interest;
    BsServerConfig config;
    BsInterestStats stats;
    OK(bs_interest_config_init(&interest, sizeof interest));
    OK(bs_server_config_init(&config, sizeof config));
    config.interest = &interest;
    Match match = {.level = new_floor()};
    OK(bs_server_create(&game, &config, NULL, NULL, &match.server));
    OK(bs_client_create(&game, NULL, NULL, NULL, &match.client));
    OK(bs_server_add_peer(match.server, &match.peer));
    spawn_ball(&match, 1, REST(500, 1, 0));
    for (uint32_t is_near_it = 0; is_near_it < 2; is_near_it++) {
        OK(bs_server_set_focus(match.server, match.peer, P(490 * (float)is_near_it, 2, 0)));
        play(&match, 10);
        CHECK(bs_server_interest_stats(match.server, &stats, sizeof stats) == BS_OK && stats.visible == is_near_it);
    }
    end_match(&match);
}

static void a_false_hit_is_withdrawn_and_a_far_body_can_be_drawn_in_the_present(void) {
    BsGame game = drifting_balls();
    Match match = start_match(&game);
    BsMotion charge = *REST(0, 5, -20), passing = *REST(900, 5, -20);
    charge.velocity.z = passing.velocity.z = 12;
    const BsBodyId bullet = spawn_ball(&match, 1, &charge);
    spawn_ball(&match, 1, &passing);
    BsEvent events[6];
    BsBodyPose poses[3];
    uint32_t count, withdrawn = 0;
    play(&match, 60);
    OK(bs_client_poses(match.client, match.now, poses, 3, &count));
    CHECK(poses[2].pose.position.z < poses[1].pose.position.z - 0.5);
    OK(bs_client_set_extrapolation(match.client, 1));
    OK(bs_client_poses(match.client, match.now, poses, 3, &count));
    NEAR(poses[2].pose.position.z, poses[1].pose.position.z, 0.02);

    for (count = 0; count == 0 && match.now < 9 * BS_SECOND; OK(bs_client_events(match.client, events, 6, &count))) play(&match, 1);
    OK(bs_server_teleport(match.server, bullet, REST(9, 5, 0)));
    for (int frame = 0; frame < 30; frame++) {
        play(&match, 1);
        OK(bs_client_withdrawn_events(match.client, events, 6, &count));
        while (count--) withdrawn += events[count].kind == BS_EVENT_HIT;
    }
    CHECK(withdrawn == 1);
    end_match(&match);
}

static void *run_first_job(void *jobs) { return bs_jobs_run(jobs, 0) == BS_OK ? jobs : NULL; }

static void use_two_threads(void *calls, const BsJobs *jobs, uint32_t count) {
    pthread_t thread;
    void *result;
    CHECK(pthread_create(&thread, NULL, run_first_job, (void *)jobs) == 0);
    for (uint32_t index = 1; index < count; index++) OK(bs_jobs_run(jobs, index));
    CHECK(pthread_join(thread, &result) == 0 && result == jobs);
    FAILS(bs_jobs_run(jobs, 0), NOT_FOUND, "job 0");
    FAILS(bs_jobs_run(jobs, count), NOT_FOUND, "job");
    ++*(int *)calls;
}

static void a_server_works_on_the_hosts_threads(void) {
    BsGame game = drifting_balls();
    BsServerConfig config;
    BsCapacity capacity;
    BsBodyId id;
    int calls = 0;
    OK(bs_server_config_init(&config, sizeof config));
    OK(bs_capacity_init(&capacity, sizeof capacity));
    config.workers = use_two_threads, config.workers_user = &calls, config.max_datagram = 512;
    capacity.bodies = capacity.visible = capacity.kinds = capacity.threads = 2;
    Match match = {.level = new_floor()};
    OK(bs_server_create(&game, &config, &capacity, NULL, &match.server));
    OK(bs_client_create(&game, NULL, &capacity, NULL, &match.client));
    OK(bs_server_add_peer(match.server, &match.peer));
    OK(bs_server_assign(match.server, match.peer, spawn_ball(&match, 1, REST(0, 1, 0))));
    play(&match, 10);
    CHECK(calls >= 4 && bs_client_body(match.client, &id) == BS_OK);
    end_match(&match);
}

static void a_link_delays_and_overflows(void) {
    BsLink *link;
    BsLinkConfig config;
    char datagram[BS_MAX_DATAGRAM];
    uint32_t len;
    uint64_t overflowed;
    OK(bs_link_create(NULL, 1, NULL, &link));
    OK(bs_link_config_init(&config, sizeof config));
    config.delay = BS_SECOND;
    OK(bs_link_set_config(link, &config));
    OK(bs_link_send(link, 0, "a", 1));
    OK(bs_link_send(link, 0, "b", 1));
    NONE(bs_link_receive(link, BS_SECOND - 1, datagram, sizeof datagram, &len));
    CHECK(bs_link_receive(link, BS_SECOND, datagram, sizeof datagram, &len) == BS_OK && datagram[0] == 'a');
    CHECK(bs_link_overflowed(link, &overflowed) == BS_OK && overflowed == 1);
    OK(bs_link_destroy(link));
}

void test_net(void) {
    a_client_joins_talks_and_is_sent_away();
    a_client_with_its_own_loop_steps_and_leaves();
    a_client_learns_what_the_server_has();
    a_spectator_sees_what_is_near_its_focus();
    a_false_hit_is_withdrawn_and_a_far_body_can_be_drawn_in_the_present();
    a_server_works_on_the_hosts_threads();
    a_link_delays_and_overflows();
}
