namespace Deadeye
{
    /// <summary>
    /// A volley's columns, in and out. Keep one from frame to frame. A column may be your own array, or null;
    /// only its first Count rows are used.
    /// </summary>
    public sealed class Volley
    {
        public int Count;
        public V1.Arc Arc;
        /// <summary>For every row, in place of ShooterPositions.</summary>
        public Vector3d? ShooterPosition;
        public Vector3d[] TargetPositions, TargetVelocities, TargetAccelerations;
        public Vector3d[] ShooterPositions, ShooterVelocities, ShooterFacings, ShooterAims;
        public double[] Speeds, LaunchDelays;

        /// <summary>A row with no shot holds zeros in the other columns.</summary>
        public V1.Outcome[] Outcomes;
        public Vector3d[] LaunchVelocities, LaunchPositions, AimDirections, ImpactPositions;
        public double[] FlightTimes, LaunchTimes;
        /// <summary>Only for a weapon whose gravity is solved for.</summary>
        public Vector3d[] Gravities;
        /// <summary>What is wrong with the first invalid row, or "".</summary>
        public string RowError = "";

        /// <summary>With the targets' positions and velocities, outcomes, launch velocities and flight times.</summary>
        public Volley(int count)
        {
            Count = count;
            TargetPositions = new Vector3d[count];
            TargetVelocities = new Vector3d[count];
            Outcomes = new V1.Outcome[count];
            LaunchVelocities = new Vector3d[count];
            FlightTimes = new double[count];
        }
    }
}
