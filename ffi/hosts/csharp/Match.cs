// The C++ host's match in C#, written as Unity's IL2CPP needs it: each callback is a static method,
// whose delegate a static field keeps alive, and which finds its object through `user`.
using System;
using System.Runtime.InteropServices;
using AOT;
using Backspin;
using static Backspin.BackspinException;
using static Backspin.Native;

struct Kind { public float radius; }
struct State { public BsBallState ball; public uint hits; }

static unsafe class Marbles
{
    static readonly BsBodyFn body = Body;
    static readonly BsControlFn control = Control;
    static readonly BsReactFn react = React;

    public static BsGame Game()
    {
        BsGame game;
        Check(bs_game_init(&game, (uint)sizeof(BsGame)));
        game.identity = 7;
        game.body = Marshal.GetFunctionPointerForDelegate(body);
        game.control = Marshal.GetFunctionPointerForDelegate(control);
        game.react = Marshal.GetFunctionPointerForDelegate(react);
        return game;
    }

    // No exception may leave a callback, so this ends the program. A game would log the error.
    static void Must(int status)
    {
        try { Check(status); } catch (BackspinException error) { Environment.FailFast(error.Message); }
    }

    [MonoPInvokeCallback(typeof(BsBodyFn))]
    static void Body(void* user, BsBuilder* builder, void* kind, void* state)
    {
        var ball = new BsShape { kind = BS_SHAPE_SPHERE, radius = ((Kind*)kind)->radius };
        Must(bs_builder_shape(builder, &ball, 1));
    }

    [MonoPInvokeCallback(typeof(BsControlFn))]
    static void Control(void* user, BsView* view, void* kind, void* state, void* input)
    {
        Must(bs_view_drive_ball(view, null, &((State*)state)->ball, (BsBallInput*)input));
    }

    [MonoPInvokeCallback(typeof(BsReactFn))]
    static void React(void* user, BsView* view, void* kind, void* state)
    {
        // A body in a crowd has many events. A call with no buffer counts them.
        uint count = 0;
        bs_view_events(view, null, 0, &count);
        BsEvent* events = stackalloc BsEvent[(int)count];
        Must(bs_view_events(view, events, count, &count));
        for (uint i = 0; i < count; i++)
            if (events[i].kind == BS_EVENT_HIT) ((State*)state)->hits++;
    }
}

sealed unsafe class Player
{
    static readonly BsInputFn input = Input;
    public static readonly IntPtr ReadStick = Marshal.GetFunctionPointerForDelegate(input);
    public float swerve;

    [MonoPInvokeCallback(typeof(BsInputFn))]
    static void Input(void* user, uint tick, void* input)
    {
        var player = (Player)GCHandle.FromIntPtr((IntPtr)user).Target;
        *(BsBallInput*)input = bs_ball_input(1, bs_sin((float)tick * 0.05f) * player.swerve);
    }
}

static unsafe class Match
{
    static uint Spawn(ServerHandle server, float radius, float x)
    {
        var kind = new Kind { radius = radius };
        var start = new BsMotion { position = new BsPosition { x = x, y = 1 }, rotation = new BsQuat { w = 1 } };
        uint id;
        Check(bs_server_spawn(server, &kind, (uint)sizeof(Kind), null, 0, &start, &id));
        return id;
    }

    static LinkHandle BadLink(ulong seed)
    {
        BsLinkConfig config;
        Check(bs_link_config_init(&config, (uint)sizeof(BsLinkConfig)));
        config.delay = 100 * BS_MILLISECOND;
        config.loss = 0.05f;
        config.seed = seed;
        Check(bs_link_create(&config, 256, null, out LinkHandle link));
        return link;
    }

    static void Main()
    {
        Ownership.Verify();
        BsGame game = Marbles.Game();
        BsPiece floor;
        Check(bs_piece_init(&floor, (uint)sizeof(BsPiece)));
        Check(bs_level_create(&floor, 1, null, out LevelHandle level));
        Check(bs_server_create(&game, null, null, null, out ServerHandle server));
        Check(bs_client_create(&game, null, null, null, out ClientHandle client));
        using (level) using (server) using (client) Play(level, server, client);
    }

    static void Play(LevelHandle level, ServerHandle server, ClientHandle client)
    {
        using LinkHandle up = BadLink(1), down = BadLink(2);
        GCHandle player = GCHandle.Alloc(new Player { swerve = 0.25f });

        BsPeerId peer, to;
        Check(bs_server_add_peer(server, &peer));
        uint ball = Spawn(server, 0.5f, 0), len;
        Spawn(server, 1, 5);
        Check(bs_server_assign(server, peer, ball));

        byte* datagram = stackalloc byte[(int)BS_MAX_DATAGRAM];
        for (ulong frame = 0; frame < 400; frame++)
        {
            ulong now = frame * 10 * BS_MILLISECOND;
            while (Check(bs_link_receive(up, now, datagram, BS_MAX_DATAGRAM, &len)))
                Check(bs_server_handle_packet(server, now, peer, datagram, len));
            if (frame == 250) Check(bs_server_shove(server, ball, new BsVec3 { y = 3, z = 1 }));
            Check(bs_server_advance(server, now, level, IntPtr.Zero, null, null));
            while (Check(bs_server_poll_transmit(server, &to, datagram, BS_MAX_DATAGRAM, &len)))
                Check(bs_link_send(down, now, datagram, len));

            while (Check(bs_link_receive(down, now, datagram, BS_MAX_DATAGRAM, &len)))
                Check(bs_client_handle_packet(client, now, datagram, len));
            Check(bs_client_advance(client, now, level, Player.ReadStick, (void*)GCHandle.ToIntPtr(player), null));
            while (Check(bs_client_poll_transmit(client, datagram, BS_MAX_DATAGRAM, &len)))
                Check(bs_link_send(up, now, datagram, len));
        }

        BsWorld* world;
        ulong digest;
        State state;
        BsClientStats stats;
        Check(bs_server_world(server, &world));
        Check(bs_world_digest(new WorldHandle(world, server), &digest));
        Check(bs_server_state(server, ball, &state, (uint)sizeof(State)));
        Console.WriteLine($"server {digest:x16}, {state.hits} hits");
        Check(bs_client_world(client, &world));
        Check(bs_world_digest(new WorldHandle(world, client), &digest));
        Check(bs_client_stats(client, &stats, (uint)sizeof(BsClientStats)));
        Console.WriteLine($"client {digest:x16}, {stats.approvals} approvals, {stats.corrections} corrections");

        player.Free();
    }
}

#if !UNITY_5_3_OR_NEWER
namespace AOT
{
    // Unity has this attribute. It makes IL2CPP compile a native entry point for the method.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}
#endif
