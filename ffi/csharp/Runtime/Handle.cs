using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Backspin
{
    /// <summary>
    /// Owns one of the library's objects. Disposing it destroys that, and so does the garbage collector if nobody did.
    /// It stays alive through each call that it is passed to, and passing it after it is disposed throws.
    /// </summary>
    public abstract class Handle : SafeHandle
    {
        // A chunk cannot be destroyed while a level holds it, and the garbage collector keeps no order.
        static readonly List<Handle> refused = new List<Handle>();

        /// <summary>What a lent object belongs to, which the garbage collector must not take while this is in use.</summary>
        public Handle Lender { get; }

        protected Handle() : base(IntPtr.Zero, true) { }

        protected Handle(IntPtr lent, Handle lender) : base(IntPtr.Zero, false)
        {
            SetHandle(lent);
            Lender = lender;
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>Calls the object's `_destroy` function, and returns its status.</summary>
        protected abstract int Destroy();

        protected override bool ReleaseHandle()
        {
            lock (refused)
            {
                if (Destroy() < 0) refused.Add(this);
                else refused.RemoveAll(waiting => waiting.Destroy() >= 0);
            }
            return true;
        }
    }
}
