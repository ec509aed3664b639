using System;
using System.Collections.Generic;
using System.Text;

namespace Deadeye
{
    /// <summary>
    /// What stays the same from shot to shot, for a frame's hot loop. Its calls run in this process and make no
    /// garbage. They take turns, so give each thread its own.
    /// </summary>
    public sealed unsafe class Weapon : IDisposable
    {
        private readonly Native.Context context = Native.Context.Open();
        private readonly Native.WeaponHandle handle;

        /// <summary>The world may name a level that a local AimClient put.</summary>
        public Weapon(V1.Projectile projectile, V1.World world = null, V1.Shooter shooter = null)
        {
            byte[] json = Encoding.UTF8.GetBytes(JsonWriter.Write(new Parts { Projectile = projectile, World = world, Shooter = shooter }));
            context.Check(Native.deadeye_weapon_open(context, json, (UIntPtr)json.Length, out IntPtr opened));
            handle = new Native.WeaponHandle(opened);
            Warnings = Native.Text(Native.deadeye_weapon_warnings(handle)).Split("\n".ToCharArray(), StringSplitOptions.RemoveEmptyEntries);
        }

        /// <summary>The fields that were valid but have no effect.</summary>
        public IReadOnlyList<string> Warnings { get; }

        public void Dispose()
        {
            handle.Dispose();
            context.Dispose();
        }

        /// <summary>As ComputeIntercept.</summary>
        public InterceptResult Intercept(InterceptQuery query)
        {
            query.Size = (UIntPtr)sizeof(InterceptQuery);
            var result = new InterceptResult { Size = (UIntPtr)sizeof(InterceptResult) };
            lock (context) context.Check(Native.deadeye_intercept(context, handle, &query, &result));
            return result;
        }

        /// <summary>As ComputeVolley. It reads and fills the arrays where they lie.</summary>
        public void Solve(Volley volley)
        {
            int count = (volley ?? throw new ArgumentNullException(nameof(volley))).Count;
            if (count < 0) throw new ArgumentException("Count: must be 0 or more", nameof(volley));
            bool oneShooter = volley.ShooterPosition.HasValue;
            if (oneShooter && volley.ShooterPositions != null)
                throw new ArgumentException("ShooterPosition: is given with ShooterPositions; only one of them may be", nameof(volley));
            Vector3d shooter = volley.ShooterPosition.GetValueOrDefault();
            fixed (Vector3d* targets = Rows(volley.TargetPositions, count, nameof(volley.TargetPositions)),
                velocities = Rows(volley.TargetVelocities, count, nameof(volley.TargetVelocities)),
                accelerations = Rows(volley.TargetAccelerations, count, nameof(volley.TargetAccelerations)),
                shooters = Rows(volley.ShooterPositions, count, nameof(volley.ShooterPositions)),
                shooterVelocities = Rows(volley.ShooterVelocities, count, nameof(volley.ShooterVelocities)),
                facings = Rows(volley.ShooterFacings, count, nameof(volley.ShooterFacings)),
                aims = Rows(volley.ShooterAims, count, nameof(volley.ShooterAims)),
                launches = Rows(volley.LaunchVelocities, count, nameof(volley.LaunchVelocities)),
                muzzles = Rows(volley.LaunchPositions, count, nameof(volley.LaunchPositions)),
                directions = Rows(volley.AimDirections, count, nameof(volley.AimDirections)),
                impacts = Rows(volley.ImpactPositions, count, nameof(volley.ImpactPositions)),
                gravities = Rows(volley.Gravities, count, nameof(volley.Gravities)))
            fixed (double* speeds = Rows(volley.Speeds, count, nameof(volley.Speeds)),
                delays = Rows(volley.LaunchDelays, count, nameof(volley.LaunchDelays)),
                flightTimes = Rows(volley.FlightTimes, count, nameof(volley.FlightTimes)),
                launchTimes = Rows(volley.LaunchTimes, count, nameof(volley.LaunchTimes)))
            fixed (V1.Outcome* outcomes = Rows(volley.Outcomes, count, nameof(volley.Outcomes)))
            {
                var query = new Native.VolleyQuery
                {
                    Size = (UIntPtr)sizeof(Native.VolleyQuery),
                    Count = (UIntPtr)count,
                    ShooterCount = (UIntPtr)(oneShooter ? 1 : 0),
                    Arc = (UIntPtr)(int)volley.Arc,
                    TargetPositions = targets,
                    TargetVelocities = velocities,
                    TargetAccelerations = accelerations,
                    ShooterPositions = oneShooter ? &shooter : shooters,
                    ShooterVelocities = shooterVelocities,
                    ShooterFacings = facings,
                    ShooterAims = aims,
                    Speeds = speeds,
                    LaunchDelays = delays,
                };
                var result = new Native.VolleyResult
                {
                    Size = (UIntPtr)sizeof(Native.VolleyResult),
                    Outcomes = outcomes,
                    LaunchVelocities = launches,
                    FlightTimes = flightTimes,
                    LaunchPositions = muzzles,
                    LaunchTimes = launchTimes,
                    AimDirections = directions,
                    ImpactPositions = impacts,
                    Gravities = gravities,
                };
                lock (context)
                {
                    context.Check(Native.deadeye_volley(context, handle, &query, &result));
                    volley.RowError = context.Error();
                }
            }
        }

        private static T[] Rows<T>(T[] column, int count, string name) =>
            column == null || column.Length >= count ? column : throw new ArgumentException("has fewer rows than Count", name);

        // A volley's request would write its other fields too, as zeros.
        private sealed class Parts : ApiMessage
        {
            internal object Projectile, World, Shooter;

            internal override void Write(JsonWriter json)
            {
                json.Field("projectile", Projectile);
                json.Field("world", World);
                json.Field("shooter", Shooter);
            }

            internal override bool Read(string name, JsonReader json) => false;
        }
    }
}
