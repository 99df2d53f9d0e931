using System;
using System.Runtime.InteropServices;

namespace Backspin
{
    /// <summary>An error of the library, whose message names the cause.</summary>
    public sealed class BackspinException : Exception
    {
        /// <summary>One of the `BS_ERROR_` constants.</summary>
        public readonly int Status;

        BackspinException(int status, string cause) : base(cause) { Status = status; }

        /// <summary>
        /// Throws if `status` is an error, and otherwise returns whether there was something to give.
        /// In a callback, catch what it throws.
        /// </summary>
        public static unsafe bool Check(int status)
        {
            if (status < 0) throw new BackspinException(status, Marshal.PtrToStringAnsi((IntPtr)Native.bs_last_error()));
            return status == Native.BS_OK;
        }
    }
}
