using System;
using System.Runtime.InteropServices;

namespace Deadeye
{
    /// <summary>A vector that makes no garbage. It converts to and from V1.Vec3, and Unity's Vector3.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vector3d
    {
        public double X, Y, Z;

        public Vector3d(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public static implicit operator V1.Vec3(Vector3d v) => new V1.Vec3(v.X, v.Y, v.Z);
        public static implicit operator Vector3d(V1.Vec3 v) => v == null ? default(Vector3d) : new Vector3d(v.X, v.Y, v.Z);
#if UNITY_5_3_OR_NEWER
        public static implicit operator Vector3d(UnityEngine.Vector3 v) => new Vector3d(v.x, v.y, v.z);
        public static implicit operator UnityEngine.Vector3(Vector3d v) => new UnityEngine.Vector3((float)v.X, (float)v.Y, (float)v.Z);
#endif

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}

namespace Deadeye.V1
{
    public sealed partial class Vec3
    {
        public Vec3() { }

        public Vec3(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

#if UNITY_5_3_OR_NEWER
        public static implicit operator Vec3(UnityEngine.Vector3 v) => new Vec3(v.x, v.y, v.z);
        public static implicit operator UnityEngine.Vector3(Vec3 v) => (Vector3d)v;
#endif
    }
}
