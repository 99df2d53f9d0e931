// An engine with its own collision, which takes only backspin's parts. Two players ram each other across a lossy link
// with a round trip of 200 ms, while an AI patrols. The server's recording is then played again.
#include <algorithm>
#include <cstring>

#include "BallMovementComponent.h"

namespace {

constexpr BsTime Frame = 7 * BS_MILLISECOND, Whistle = 20 * BS_SECOND, Settled = Whistle + 2 * BS_SECOND;

TOwned<BsLink> BadLink(uint64_t Seed) {
    BsLinkConfig Config = Defaults(bs_link_config_init);
    Config.delay = 100 * BS_MILLISECOND, Config.loss = 0.05f, Config.seed = Seed;
    return Make(bs_link_destroy, bs_link_create, &Config, 256u);
}

// A player charges the other and backs off by turns. It aims off for its own speed, so that it does not circle.
BsVec3 Wish(const FMatchState &State, uint32_t Player, BsTime Now) {
    const BsMotion Own = ReadBall(State, Player).motion;
    const BsPosition Corner{Player == 0 ? -3.0 : 3.0, 0, 0};
    const BsPosition Goal = Now / BS_SECOND % 4 < 2 ? ReadBall(State, 1 - Player).motion.position : Corner;
    const BsVec3 Way = bs_position_sub(Goal, bs_position_add(Own.position, bs_vec3_scale(Own.velocity, 0.3f)));
    return bs_vec3_scale(Way, Now < Whistle ? 1 / std::max(bs_vec3_length(Way), 1.0f) : 0);
}

// Whether the replay of `Recording` has this state before `Tick`.
bool ReplayHas(const std::vector<char> &Recording, FEngineWorld &World, BsTick Tick, const FMatchState &Expected) {
    UBallMovementComponent Movement(World);
    auto Playback = Make(bs_state_playback_destroy, bs_state_playback_create, GameIdentity, Recording.data(),
                         static_cast<uint32_t>(Recording.size()));
    const auto Simulate = [](void *User, void *State, const void *Inputs, BsTick, BsBool) {
        static_cast<UBallMovementComponent *>(User)->PerformMovement(*static_cast<FMatchState *>(State),
                                                                     *static_cast<const FTickInputs *>(Inputs));
    };
    for (BsTick Next = 1; Next <= Tick; Next++) Must(bs_state_playback_seek(Playback.get(), Next, Simulate, &Movement));
    FMatchState State;
    Must(bs_state_playback_state(Playback.get(), &State, sizeof State, nullptr));
    return std::memcmp(&State, &Expected, sizeof State) == 0;
}

}  // namespace

int main() {
    FEngineWorld World;
    UServerBallMovement Server(World);
    UClientBallMovement Clients[NumPlayers] = {{World, 0}, {World, 1}};
    TOwned<BsLink> Up[] = {BadLink(1), BadLink(2)}, Down[] = {BadLink(3), BadLink(4)};
    BsTime Now = 0;
    for (uint32_t Player = 0; Player < NumPlayers; Player++) {
        const auto Over = [&Now](BsLink *Link) {
            return [&Now, Link](const void *Bytes, uint32_t Len) { Must(bs_link_send(Link, Now, Bytes, Len)); };
        };
        Clients[Player].ServerMovePacked = Over(Up[Player].get());
        Server.ClientMoveResponsePacked[Player] = Over(Down[Player].get());
    }

    unsigned char Bytes[BS_MAX_DATAGRAM];
    // The server goes on a little longer, to reach the ticks that the clients have predicted.
    for (uint32_t Len; Now < Settled + BS_SECOND; Now += Frame) {
        for (uint32_t Player = 0; Player < NumPlayers; Player++)
            while (Must(bs_link_receive(Up[Player].get(), Now, Bytes, sizeof Bytes, &Len)))
                Server.ServerMovePacked_Implementation(Now, Player, Bytes, Len);
        Server.TickComponent(Now);
        for (uint32_t Player = 0; Player < NumPlayers && Now < Settled; Player++) {
            UClientBallMovement &Client = Clients[Player];
            while (Must(bs_link_receive(Down[Player].get(), Now, Bytes, sizeof Bytes, &Len)))
                Client.ClientMoveResponsePacked_Implementation(Now, Bytes, Len);
            if (Client.bHasJoined) Client.AddInputVector(Wish(Client.State, Player, Now));
            Client.TickComponent(Now);
        }
    }

    const std::vector<char> Recording = Server.StopRecording();
    bool bConverged = true;
    float Largest = 0;
    for (const UClientBallMovement &Client : Clients) {
        bConverged &= Client.bHasJoined && ReplayHas(Recording, World, Client.Tick, Client.State);
        Largest = std::max(Largest, Client.LargestCorrection);
    }
    std::printf("{\"converged\": %s, \"player_hits\": %u, \"largest_correction_m\": %.3f}\n", bConverged ? "true" : "false",
                Server.State.PlayerHits, static_cast<double>(Largest));
    return bConverged && Server.State.PlayerHits > 0 && Largest < 0.1f ? 0 : 1;
}
