// A C++ server and its predicted client, across a lossy link with a round trip of 200 ms. The player
// rolls into another ball and is shoved. The server records the match, which is then verified.
#include <backspin.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

namespace {

// Whether there was something to give. It ends the program on an error: never throw in a callback.
bool must(BsStatus status) {
    if (status < 0) {
        std::fprintf(stderr, "backspin: %s\n", bs_last_error());
        std::exit(1);
    }
    return status == BS_OK;
}

template <class T> using Owned = std::unique_ptr<T, BsStatus (*)(T *)>;

// Every `_create` function ends with an allocator and the new handle.
template <class T, class Create, class... Args>
Owned<T> make(BsStatus (*destroy)(T *), Create create, Args... args) {
    T *handle;
    must(create(args..., nullptr, &handle));
    return {handle, destroy};
}

template <class T> T defaults(BsStatus (*init)(T *, uint32_t)) {
    T value;
    must(init(&value, sizeof value));
    return value;
}

struct Kind { float radius; };
struct State { BsBallState ball; uint32_t hits; };

BsGame marbles() {
    BsGame game = defaults(bs_game_init);
    game.identity = 7;
    game.body = [](void *, BsBuilder *body, const void *kind, const void *) {
        BsShape ball{BS_SHAPE_SPHERE, static_cast<const Kind *>(kind)->radius, 0, {}, {}};
        must(bs_builder_shape(body, &ball, 1));
    };
    game.control = [](void *, BsView *view, const void *, void *state, const void *input) {
        must(bs_view_drive_ball(view, nullptr, &static_cast<State *>(state)->ball,
                                static_cast<const BsBallInput *>(input)));
    };
    game.react = [](void *, BsView *view, const void *, void *state) {
        // A body in a crowd has many events. A call with no buffer counts them.
        uint32_t count = 0;
        bs_view_events(view, nullptr, 0, &count);
        std::vector<BsEvent> events(count);
        must(bs_view_events(view, events.data(), count, &count));
        for (const BsEvent &event : events) static_cast<State *>(state)->hits += event.kind == BS_EVENT_HIT;
    };
    return game;
}

void read_stick(void *, BsTick tick, void *input) {
    *static_cast<BsBallInput *>(input) = bs_ball_input(1, bs_sin(static_cast<float>(tick) * 0.05f) * 0.25f);
}

void append(void *file, const void *chunks, uint32_t len) {
    auto &bytes = *static_cast<std::vector<char> *>(file);
    bytes.insert(bytes.end(), static_cast<const char *>(chunks), static_cast<const char *>(chunks) + len);
}

BsBodyId spawn(BsServer *server, Kind kind, float x) {
    BsMotion start{{x, 1, 0}, {0, 0, 0, 1}, {}, {}};
    BsBodyId id;
    must(bs_server_spawn(server, &kind, sizeof kind, nullptr, 0, &start, &id));
    return id;
}

Owned<BsLink> bad_link(uint64_t seed) {
    BsLinkConfig config = defaults(bs_link_config_init);
    config.delay = 100 * BS_MILLISECOND, config.loss = 0.05f, config.seed = seed;
    return make(bs_link_destroy, bs_link_create, &config, 256u);
}

uint64_t digest_of(const BsWorld *world) {
    uint64_t digest;
    must(bs_world_digest(world, &digest));
    return digest;
}

}  // namespace

int main() {
    const BsGame game = marbles();
    const BsPiece floor = defaults(bs_piece_init);
    auto level = make(bs_level_destroy, bs_level_create, &floor, 1u);
    auto server = make(bs_server_destroy, bs_server_create, &game, nullptr, nullptr);
    auto client = make(bs_client_destroy, bs_client_create, &game, nullptr, nullptr);
    auto up = bad_link(1), down = bad_link(2);

    BsPeerId peer;
    must(bs_server_add_peer(server.get(), &peer));
    const BsBodyId player = spawn(server.get(), {0.5f}, 0);
    spawn(server.get(), {1.0f}, 5);
    must(bs_server_assign(server.get(), peer, player));
    std::vector<char> recording;
    must(bs_server_start_recording(server.get(), level.get(), nullptr, 0, nullptr));

    unsigned char datagram[BS_MAX_DATAGRAM];
    uint32_t len;
    for (uint64_t frame = 0; frame < 400; frame++) {
        const BsTime now = frame * 10 * BS_MILLISECOND;
        while (must(bs_link_receive(up.get(), now, datagram, sizeof datagram, &len)))
            must(bs_server_handle_packet(server.get(), now, peer, datagram, len));
        if (frame == 250) must(bs_server_shove(server.get(), player, {0, 3, 1}));
        must(bs_server_advance(server.get(), now, level.get(), nullptr, nullptr, nullptr));
        for (BsPeerId to; must(bs_server_poll_transmit(server.get(), &to, datagram, sizeof datagram, &len));)
            must(bs_link_send(down.get(), now, datagram, len));
        must(bs_server_poll_recording(server.get(), append, &recording));

        while (must(bs_link_receive(down.get(), now, datagram, sizeof datagram, &len)))
            must(bs_client_handle_packet(client.get(), now, datagram, len));
        must(bs_client_advance(client.get(), now, level.get(), read_stick, nullptr, nullptr));
        while (must(bs_client_poll_transmit(client.get(), datagram, sizeof datagram, &len)))
            must(bs_link_send(up.get(), now, datagram, len));
    }
    must(bs_server_stop_recording(server.get()));
    must(bs_server_poll_recording(server.get(), append, &recording));

    const BsWorld *world;
    State state;
    BsClientStats stats;
    must(bs_server_world(server.get(), &world));
    must(bs_server_state(server.get(), player, &state, sizeof state));
    std::printf("server %016" PRIx64 ", %" PRIu32 " hits\n", digest_of(world), state.hits);
    must(bs_client_world(client.get(), &world));
    must(bs_client_stats(client.get(), &stats, sizeof stats));
    std::printf("client %016" PRIx64 ", %" PRIu64 " approvals, %" PRIu64 " corrections\n", digest_of(world),
                stats.approvals, stats.corrections);

    auto playback = make(bs_playback_destroy, bs_playback_create, &game, recording.data(),
                         static_cast<uint32_t>(recording.size()), level.get(), nullptr);
    must(bs_playback_verify(playback.get(), level.get(), nullptr, nullptr));
    must(bs_playback_world(playback.get(), &world));
    std::printf("replay %016" PRIx64 "\n", digest_of(world));
}
