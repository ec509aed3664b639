using System;
using System.Runtime.InteropServices;

namespace Deadeye
{
    /// <summary>What changes from shot to shot.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct InterceptQuery
    {
        internal UIntPtr Size;
        public Vector3d ShooterPosition, ShooterVelocity, TargetPosition, TargetVelocity, TargetAcceleration;
        /// <summary>Zero: the weapon's.</summary>
        public Vector3d ShooterFacing;
        /// <summary>Where its turret points now. Zero: the weapon's.</summary>
        public Vector3d ShooterAim;
    }

    /// <summary>As V1.Solution.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Shot
    {
        public Vector3d LaunchPosition, LaunchVelocity, AimDirection, ImpactPosition, Gravity;
        public double YawDegrees, PitchDegrees, LaunchTime, FlightTime;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct InterceptResult
    {
        internal UIntPtr Size;
        internal int OutcomeNumber;
        /// <summary>How many usable shots there are. With none, both shots are zeros.</summary>
        public int ShotCount;
        /// <summary>The low arc.</summary>
        public Shot Soonest;
        /// <summary>The high arc, or the same shot if there is only one.</summary>
        public Shot Latest;

        public V1.Outcome Outcome => (V1.Outcome)OutcomeNumber;
    }
}
