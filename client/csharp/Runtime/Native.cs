using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Deadeye
{
    // The C library, as deadeye/c.h declares it.
    internal static unsafe class Native
    {
        private const string Library = "deadeye";
        private const CallingConvention C = CallingConvention.Cdecl;

        internal sealed class Context : SafeHandle
        {
            private Context(IntPtr opened) : base(IntPtr.Zero, ownsHandle: true) => SetHandle(opened);

            public override bool IsInvalid => handle == IntPtr.Zero;

            internal static Context Open()
            {
                var context = new Context(deadeye_open());
                return context.IsInvalid ? throw new AimException(StatusCode.ResourceExhausted, "out of memory") : context;
            }

            internal string Error() => Text(deadeye_error(this));

            internal void Check(int code)
            {
                if (code != 0) throw new AimException((StatusCode)code, Error());
            }

            protected override bool ReleaseHandle()
            {
                deadeye_close(handle);
                return true;
            }
        }

        internal sealed class WeaponHandle : SafeHandle
        {
            internal WeaponHandle(IntPtr opened) : base(IntPtr.Zero, ownsHandle: true) => SetHandle(opened);

            public override bool IsInvalid => handle == IntPtr.Zero;

            protected override bool ReleaseHandle()
            {
                deadeye_weapon_close(handle);
                return true;
            }
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct VolleyQuery
        {
            internal UIntPtr Size, Count, ShooterCount, Arc;
            internal void* TargetPositions, TargetVelocities, TargetAccelerations, ShooterPositions, ShooterVelocities;
            internal void* ShooterFacings, ShooterAims, Speeds, LaunchDelays;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct VolleyResult
        {
            internal UIntPtr Size;
            internal void* Outcomes, LaunchVelocities, FlightTimes, LaunchPositions, LaunchTimes;
            internal void* AimDirections, ImpactPositions, Gravities;
        }

        internal static string Text(byte* text)
        {
            int length = 0;
            while (text[length] != 0) ++length;
            return length == 0 ? "" : Encoding.UTF8.GetString(text, length);
        }

        [DllImport(Library, CallingConvention = C)]
        internal static extern int deadeye_set_timeout(Context context, double seconds);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int deadeye_call_json(Context context, byte[] rpc, byte[] request, UIntPtr size, out IntPtr reply, out UIntPtr replySize);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int deadeye_weapon_open(Context context, byte[] json, UIntPtr size, out IntPtr weapon);
        [DllImport(Library, CallingConvention = C)]
        internal static extern byte* deadeye_weapon_warnings(WeaponHandle weapon);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int deadeye_intercept(Context context, WeaponHandle weapon, InterceptQuery* query, InterceptResult* result);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int deadeye_volley(Context context, WeaponHandle weapon, VolleyQuery* query, VolleyResult* result);
        [DllImport(Library, CallingConvention = C)]
        private static extern IntPtr deadeye_open();
        [DllImport(Library, CallingConvention = C)]
        private static extern void deadeye_close(IntPtr context);
        [DllImport(Library, CallingConvention = C)]
        private static extern byte* deadeye_error(Context context);
        [DllImport(Library, CallingConvention = C)]
        private static extern void deadeye_weapon_close(IntPtr weapon);
    }
}
