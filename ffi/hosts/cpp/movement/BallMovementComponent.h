// Predicted balls, laid out as an Unreal movement component is. The names are those of UCharacterMovementComponent.
#pragma once

#include <functional>
#include <vector>

#include "EngineWorld.h"
#include "Handles.h"

constexpr uint32_t NumPlayers = 2, NumBalls = NumPlayers + 1;
constexpr uint64_t GameIdentity = 0x6d6f7665;

// All that a move reads and changes: the players' balls, and then the AI's. It has no padding.
struct FMatchState {
    BsSweptBody Balls[NumBalls];
    BsBallState Controllers[NumBalls];
    // Each player's last input, which the other's client takes to go on.
    BsBallInput Inputs[NumPlayers];
    BsSteeringState Steering;
    uint32_t Goal, PlayerHits;
};

struct FTickInputs {
    BsBallInput Players[NumPlayers];
};

BsBody ReadBall(const FMatchState &State, uint32_t Ball);

// What the server, the clients and the replay share.
class UBallMovementComponent {
public:
    explicit UBallMovementComponent(FEngineWorld &World);

    static FMatchState InitialState();
    void PerformMovement(FMatchState &State, const FTickInputs &Inputs);

private:
    BsBallInput Patrol(FMatchState &State);

    BsCollision Collision;
    TOwned<BsSweeper> Sweeper;
    TOwned<BsMap> Map;
};

// Stands for an unreliable RPC that takes an array of bytes.
using FUnreliableRpc = std::function<void(const void *Bytes, uint32_t Len)>;

// ROLE_Authority.
class UServerBallMovement : public UBallMovementComponent {
public:
    explicit UServerBallMovement(FEngineWorld &World);

    void TickComponent(BsTime Now);
    void ServerMovePacked_Implementation(BsTime Now, uint32_t Player, const void *Bytes, uint32_t Len);
    std::vector<char> StopRecording();

    FUnreliableRpc ClientMoveResponsePacked[NumPlayers];
    FMatchState State = InitialState();

private:
    static void Append(void *Self, const void *Bytes, uint32_t Len);

    TOwned<BsAuthority> Authority;
    TOwned<BsStateRecorder> Recorder;
    std::vector<char> Recording;
};

// ROLE_AutonomousProxy. It predicts the other balls too.
class UClientBallMovement : public UBallMovementComponent {
public:
    UClientBallMovement(FEngineWorld &World, uint32_t Player);

    // Where the player wants to go, up to unit length.
    void AddInputVector(BsVec3 Direction) { PendingInput = Direction; }
    void TickComponent(BsTime Now);
    void ClientMoveResponsePacked_Implementation(BsTime Now, const void *Bytes, uint32_t Len);

    FUnreliableRpc ServerMovePacked;
    // Valid once it has joined. The meshes go at `DrawnPoses`, and `State` stands before `Tick`.
    bool bHasJoined = false;
    BsWorldPose DrawnPoses[NumBalls];
    FMatchState State;
    BsTick Tick = 0;
    float LargestCorrection = 0;

private:
    void SmoothCorrection(BsTime Now);
    void SmoothClientPosition(BsTime Now);

    uint32_t Player;
    BsVec3 PendingInput{}, Stick{};
    TOwned<BsPredictor> Predictor;
    std::vector<TOwned<BsSmoother>> Smoothers;
};
