#include "BallMovementComponent.h"

#include <algorithm>

namespace {

constexpr BsPosition PatrolRoute[] = {{9, 0, 0}, {0, 0, 9}, {-9, 0, 0}, {0, 0, -9}};
// A thumb takes about half a second to push a stick all the way: this much a tick.
constexpr float ThumbSpeed = 1.0f / 30;

}  // namespace

BsBody ReadBall(const FMatchState &State, uint32_t Ball) {
    BsBody Body;
    Must(bs_swept_body_read(&State.Balls[Ball], &Body, sizeof Body));
    return Body;
}

UBallMovementComponent::UBallMovementComponent(FEngineWorld &World)
    : Collision(World.AsCollision()), Sweeper(Make(bs_sweeper_destroy, bs_sweeper_create, nullptr, NumBalls)),
      Map(Make(bs_map_destroy, bs_map_create)) {}

FMatchState UBallMovementComponent::InitialState() {
    constexpr BsPosition Starts[NumBalls] = {{-3, 0.6, 0.3}, {3, 0.6, 0}, {9, 0.6, -3}};
    auto Builder = Make(bs_builder_destroy, bs_builder_create);
    Must(bs_builder_material(Builder.get(), {0.5f, 0.9f}));
    FMatchState State{};
    for (uint32_t Ball = 0; Ball < NumBalls; Ball++) {
        const BsMotion Start{Starts[Ball], {0, 0, 0, 1}, {}, {}};
        Must(bs_swept_body_init(Ball, Builder.get(), &Start, &State.Balls[Ball]));
    }
    return State;
}

void UBallMovementComponent::PerformMovement(FMatchState &State, const FTickInputs &Inputs) {
    struct FMove {
        FMatchState &State;
        BsBallInput Sticks[NumBalls];
    } Current{State, {Inputs.Players[0], Inputs.Players[1], Patrol(State)}};
    const auto Control = [](void *User, uint32_t Ball, BsView *View) {
        auto &Move = *static_cast<FMove *>(User);
        BsBall Settings = Defaults(bs_ball_init);
        Settings.top_speed = 5, Settings.acceleration = 4;
        Must(bs_view_drive_ball(View, &Settings, &Move.State.Controllers[Ball], &Move.Sticks[Ball]));
    };
    Must(bs_sweeper_advance(Sweeper.get(), State.Balls, NumBalls, &Collision, Control, &Current));
    std::copy_n(Inputs.Players, NumPlayers, State.Inputs);

    BsEvent Events[32];
    uint32_t Count;
    Must(bs_sweeper_events(Sweeper.get(), Events, 32, &Count));
    for (uint32_t Index = 0; Index < Count; Index++)
        State.PlayerHits += Events[Index].kind == BS_EVENT_HIT && Events[Index].body == 0 && Events[Index].other == 1;
}

// The AI's input follows from the state, so clients predict the AI as they do the level.
BsBallInput UBallMovementComponent::Patrol(FMatchState &State) {
    const BsMotion Motion = ReadBall(State, NumPlayers).motion;
    const BsPosition Goal = PatrolRoute[State.Goal % 4];
    State.Goal += bs_vec3_length(bs_position_sub(Goal, Motion.position)) < 2;
    BsSteering Steering = Defaults(bs_steering_init);
    Steering.top_speed = 3;
    Must(bs_map_begin(Map.get(), &Steering, Motion.position, Motion.velocity));
    Must(bs_map_seek(Map.get(), Goal, 1));
    Must(bs_map_avoid_obstacles_in(Map.get(), &Collision));
    BsCourse Course;
    Must(bs_map_choose(Map.get(), &State.Steering, Motion.rotation, &Course, sizeof Course));
    return Course.ball;
}

UServerBallMovement::UServerBallMovement(FEngineWorld &World)
    : UBallMovementComponent(World), Authority(Make(bs_authority_destroy, bs_authority_create, nullptr, NumPlayers)),
      Recorder(Make(bs_state_recorder_destroy, bs_state_recorder_create, nullptr, 0u)) {
    for (uint32_t Player = 0; Player < NumPlayers; Player++) Must(bs_authority_connect(Authority.get(), Player));
    Must(bs_state_recorder_start(Recorder.get(), GameIdentity, 60, 0, &State, sizeof State, nullptr, 0, Append, this));
}

void UServerBallMovement::ServerMovePacked_Implementation(BsTime Now, uint32_t Player, const void *Bytes, uint32_t Len) {
    // A datagram that is refused changes nothing.
    bs_authority_handle_packet(Authority.get(), Now, Player, Bytes, Len);
}

void UServerBallMovement::TickComponent(BsTime Now) {
    for (BsTick Tick; Must(bs_authority_next_tick(Authority.get(), Now, &Tick));) {
        FTickInputs Inputs;
        for (uint32_t Player = 0; Player < NumPlayers; Player++)
            Must(bs_authority_input(Authority.get(), Player, &Inputs.Players[Player], sizeof(BsBallInput)));
        PerformMovement(State, Inputs);
        Must(bs_state_recorder_record(Recorder.get(), Tick, &Inputs, sizeof Inputs, &State, sizeof State, nullptr, 0, Append, this));
    }
    unsigned char Bytes[BS_MAX_DATAGRAM];
    for (uint32_t Player = 0, Len; Player < NumPlayers; Player++)
        if (Must(bs_authority_write_verdict(Authority.get(), Now, Player, &State, sizeof State, Bytes, sizeof Bytes, &Len)))
            ClientMoveResponsePacked[Player](Bytes, Len);
}

std::vector<char> UServerBallMovement::StopRecording() {
    Must(bs_state_recorder_stop(Recorder.get(), &State, sizeof State, Append, this));
    return std::move(Recording);
}

void UServerBallMovement::Append(void *Self, const void *Bytes, uint32_t Len) {
    auto &File = static_cast<UServerBallMovement *>(Self)->Recording;
    File.insert(File.end(), static_cast<const char *>(Bytes), static_cast<const char *>(Bytes) + Len);
}

UClientBallMovement::UClientBallMovement(FEngineWorld &World, uint32_t InPlayer)
    : UBallMovementComponent(World), Player(InPlayer), Predictor(Make(bs_predictor_destroy, bs_predictor_create, nullptr)) {
    for (uint32_t Ball = 0; Ball < NumBalls; Ball++)
        Smoothers.push_back(Make(bs_smoother_destroy, bs_smoother_create, 100 * BS_MILLISECOND));
}

void UClientBallMovement::ClientMoveResponsePacked_Implementation(BsTime Now, const void *Bytes, uint32_t Len) {
    bs_predictor_handle_packet(Predictor.get(), Now, Bytes, Len);
}

void UClientBallMovement::TickComponent(BsTime Now) {
    const auto ConsumeInputVector = [](void *User, BsTick, void *Input) {
        auto &Self = *static_cast<UClientBallMovement *>(User);
        Self.Stick.x += std::clamp(Self.PendingInput.x - Self.Stick.x, -ThumbSpeed, ThumbSpeed);
        Self.Stick.z += std::clamp(Self.PendingInput.z - Self.Stick.z, -ThumbSpeed, ThumbSpeed);
        *static_cast<BsBallInput *>(Input) = bs_ball_input(Self.Stick.x, Self.Stick.z);
    };
    const auto MoveAutonomous = [](void *User, void *Predicted, const void *Input, BsTick, BsBool) {
        auto &Self = *static_cast<UClientBallMovement *>(User);
        auto &Match = *static_cast<FMatchState *>(Predicted);
        // The rival is taken to hold its stick where the last verdict had it.
        FTickInputs Inputs{{Match.Inputs[0], Match.Inputs[1]}};
        Inputs.Players[Self.Player] = *static_cast<const BsBallInput *>(Input);
        Self.PerformMovement(Match, Inputs);
    };
    Must(bs_predictor_advance(Predictor.get(), Now, ConsumeInputVector, MoveAutonomous, this));
    unsigned char Bytes[BS_MAX_DATAGRAM];
    for (uint32_t Len; Must(bs_predictor_poll_transmit(Predictor.get(), Bytes, sizeof Bytes, &Len));)
        ServerMovePacked(Bytes, Len);
    SmoothCorrection(Now);
    SmoothClientPosition(Now);
}

void UClientBallMovement::SmoothCorrection(BsTime Now) {
    FMatchState Before, After;
    if (!Must(bs_predictor_correction(Predictor.get(), &Before, &After, sizeof Before))) return;
    for (uint32_t Ball = 0; Ball < NumBalls; Ball++) {
        const BsMotion Old = ReadBall(Before, Ball).motion, New = ReadBall(After, Ball).motion;
        const BsWorldPose From{Old.position, Old.rotation}, To{New.position, New.rotation};
        Must(bs_smoother_absorb(Smoothers[Ball].get(), Now, &From, &To));
        LargestCorrection = std::max(LargestCorrection, bs_vec3_length(bs_position_sub(New.position, Old.position)));
    }
}

void UClientBallMovement::SmoothClientPosition(BsTime Now) {
    FMatchState Previous;
    BsPredictorStatus Status;
    float Fraction;
    bHasJoined = Must(bs_predictor_states(Predictor.get(), Now, &Previous, &State, sizeof State, &Fraction));
    if (!bHasJoined) return;
    Must(bs_predictor_status(Predictor.get(), &Status, sizeof Status));
    Tick = Status.tick;
    for (uint32_t Ball = 0; Ball < NumBalls; Ball++) {
        const BsMotion From = ReadBall(Previous, Ball).motion, To = ReadBall(State, Ball).motion;
        const BsWorldPose Between{bs_position_lerp(From.position, To.position, Fraction),
                                  bs_quat_slerp(From.rotation, To.rotation, Fraction)};
        Must(bs_smoother_apply(Smoothers[Ball].get(), Now, &Between, &DrawnPoses[Ball]));
    }
}
