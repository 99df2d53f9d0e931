// Checks that a safe handle frees what it owns once, however it ends. The library's blocks are counted through its allocator.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Backspin;
using static Backspin.BackspinException;
using static Backspin.Native;

static unsafe class Ownership
{
    static readonly BsAllocateFn allocate = Allocate;
    static readonly BsFreeFn free = Free;
    static int blocks;

    public static void Verify()
    {
        LevelHandle level = Floor();
        Require(blocks > 0, "a level takes memory");
        level.Dispose();
        level.Dispose();
        Require(blocks == 0, "disposing frees it once");
        Require(Throws<ObjectDisposedException>(() => { ulong digest; bs_level_digest(level, &digest); }), "it cannot be used then");
        Require(Throws<BackspinException>(() => Check(bs_level_load(null, 0, null, out LevelHandle _))), "an error throws");

        Forget();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Require(blocks == 0, "the garbage collector frees a forgotten one");

        BsChunkEntry entry;
        BsMemory memory = Memory();
        LevelHandle chunk = Floor();
        Check(bs_level_chunk_entry(chunk, &entry));
        Check(bs_level_create_chunked(&entry, 1, &memory, out LevelHandle whole));
        Check(bs_level_load_chunk(whole, 0, chunk));
        chunk.Dispose();
        whole.Dispose();
        Require(blocks == 0, "a chunk that is disposed while it is loaded goes with its level");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Forget() => Floor();

    static LevelHandle Floor()
    {
        BsPiece floor;
        BsMemory memory = Memory();
        Check(bs_piece_init(&floor, (uint)sizeof(BsPiece)));
        Check(bs_level_create(&floor, 1, &memory, out LevelHandle level));
        return level;
    }

    static BsMemory Memory() => new BsMemory
    {
        size = (uint)sizeof(BsMemory),
        allocate = Marshal.GetFunctionPointerForDelegate(allocate),
        free = Marshal.GetFunctionPointerForDelegate(free),
    };

    static void* Allocate(void* user, UIntPtr size, UIntPtr align)
    {
        Interlocked.Increment(ref blocks);
        return NativeMemory.AlignedAlloc(size, align);
    }

    static void Free(void* user, void* block, UIntPtr size, UIntPtr align)
    {
        Interlocked.Decrement(ref blocks);
        NativeMemory.AlignedFree(block);
    }

    static bool Throws<T>(Action action) where T : Exception
    {
        try { action(); } catch (T) { return true; }
        return false;
    }

    static void Require(bool holds, string what)
    {
        if (!holds) throw new InvalidOperationException("It is not so that " + what);
    }
}
