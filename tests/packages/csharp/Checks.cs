// What only the C# package has.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Deadeye;
using Deadeye.V1;

#if UNITY_5_3_OR_NEWER
namespace UnityEngine
{
    // Stands in for Unity's, to compile the conversions.
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }
}
#endif

internal static class Checks
{
    internal static void Run()
    {
        FlatCallsMakeNoGarbage();
        EveryColumnIsTheOneOfTheMessageCall();
        BadInputIsRefusedByName();
        ARemoteCallReturnsBeforeItsAnswerAndCanBeCancelled();
#if UNITY_5_3_OR_NEWER
        var request = new ComputeInterceptRequest { Projectile = new Projectile { Speed = 30 }, Target = new Target { Position = new UnityEngine.Vector3(40, 0, 10) } };
        UnityEngine.Vector3 asked = AimClient.Local().ComputeIntercept(request).Solutions[0].LaunchVelocity;
        UnityEngine.Vector3 flat = new Weapon(request.Projectile).Intercept(new InterceptQuery { TargetPosition = new UnityEngine.Vector3(40, 0, 10) }).Soonest.LaunchVelocity;
        Require(asked.Equals(flat) && Math.Abs(flat.x - (4 * flat.z)) < 1e-4 && flat.y > 1, "Vector3 converts both ways");
#endif
    }

    private static void FlatCallsMakeNoGarbage()
    {
        var weapon = new Weapon(new Projectile { Speed = 30 });
        var query = new InterceptQuery { TargetPosition = new Vector3d(40, 0, 10) };
        var volley = new Volley(1) { TargetPositions = new[] { query.TargetPosition } };
        long before = 0;
        for (int i = 0; i < 1000; ++i)
        {
            if (i == 100) before = GC.GetAllocatedBytesForCurrentThread();
            weapon.Solve(volley);
            Require(weapon.Intercept(query).Outcome == Outcome.Hit && volley.Outcomes[0] == Outcome.Hit, "it hits");
        }
        Require(GC.GetAllocatedBytesForCurrentThread() == before, "flat calls make no garbage");
    }

    private static void EveryColumnIsTheOneOfTheMessageCall()
    {
        var request = new ComputeVolleyRequest();
        request.ReadJson(@"{""projectile"": {""lateral"": {""speed"": 9, ""apex_height"": 30}},
            ""shooter"": {""velocity_inheritance"": 1, ""hand_offset"": {""side"": 1}, ""turret"": {""aim_direction"": {""x"": 1}, ""yaw_rate_degrees"": 200}},
            ""outputs"": {""launch_positions"": true, ""launch_times"": true, ""aim_directions"": true, ""impact_positions"": true}}");
        var random = new Random(1);
        Vector3d[] Column(List<double> list, double least)
        {
            list.AddRange(new[] { least + random.NextDouble(), least + random.NextDouble(), least + random.NextDouble() });
            return new[] { new Vector3d(list[0], list[1], list[2]) };
        }
        request.Speeds.Add(20);
        request.LaunchDelays.Add(0.5);
        var volley = new Volley(1)
        {
            TargetPositions = Column(request.TargetPositions, 9),
            TargetVelocities = Column(request.TargetVelocities, 0),
            TargetAccelerations = Column(request.TargetAccelerations, 0),
            ShooterPositions = Column(request.ShooterPositions, 0),
            ShooterVelocities = Column(request.ShooterVelocities, 0),
            ShooterFacings = Column(request.ShooterFacings, 0),
            ShooterAims = Column(request.ShooterAims, -1),
            Speeds = request.Speeds.ToArray(),
            LaunchDelays = request.LaunchDelays.ToArray(),
            LaunchPositions = new Vector3d[1],
            LaunchTimes = new double[1],
            AimDirections = new Vector3d[1],
            ImpactPositions = new Vector3d[1],
            Gravities = new Vector3d[1],
        };
        new Weapon(request.Projectile, null, request.Shooter).Solve(volley);
        ComputeVolleyResponse wanted = AimClient.Local().ComputeVolley(request);
        IEnumerable<double> got = new[] { volley.LaunchVelocities, volley.LaunchPositions, volley.AimDirections, volley.ImpactPositions, volley.Gravities }
            .SelectMany(column => new[] { column[0].X, column[0].Y, column[0].Z }).Concat(volley.FlightTimes).Concat(volley.LaunchTimes);
        var columns = new[] { wanted.LaunchVelocities, wanted.LaunchPositions, wanted.AimDirections, wanted.ImpactPositions, wanted.Gravities, wanted.FlightTimes, wanted.LaunchTimes };
        Require(volley.Outcomes[0] == Outcome.Hit && got.SequenceEqual(columns.SelectMany(column => column)), "the columns agree");
    }

    private static void BadInputIsRefusedByName()
    {
        var weapon = new Weapon(new Projectile { Speed = 30 });
        Throws<ArgumentException>("TargetVelocities", () => weapon.Solve(new Volley(2) { TargetVelocities = new Vector3d[1] }));
        Throws<AimException>("target.position", () => weapon.Intercept(new InterceptQuery { TargetPosition = new Vector3d(double.NaN, 0, 0) }));
        Throws<AimException>("projectile", () => new Weapon(null));
        weapon.Dispose();
        Throws<ObjectDisposedException>("", () => weapon.Intercept(new InterceptQuery()));
        Throws<ArgumentException>("http://", () => AimClient.Remote("localhost:8080"));
        Throws<FormatException>("sped", () => new Projectile().ReadJson(@"{""sped"": 1}"));
        const string Whole = @"{""ignore"": [""a\u0062\n""], ""gravity"": {""y"": -1e1}, ""view"": ""VIEW_SIDE""}";
        for (int size = 0; size < Whole.Length; ++size) Throws<FormatException>("", () => new World().ReadJson(Whole.Substring(0, size)));
    }

    private static void ARemoteCallReturnsBeforeItsAnswerAndCanBeCancelled()
    {
        var silent = new TcpListener(IPAddress.Loopback, 0);
        silent.Start();
        using (AimClient aim = AimClient.Remote("http://" + silent.LocalEndpoint))
        using (var cancel = new CancellationTokenSource())
        {
            Task call = aim.GetServerInfoAsync(new GetServerInfoRequest(), TimeSpan.FromMinutes(1), cancel.Token);
            using (silent.AcceptSocket())
            {
                Require(!call.IsCompleted, "the call is pending");
                cancel.Cancel();
                Throws<OperationCanceledException>("", () => call.GetAwaiter().GetResult());
            }
        }
        silent.Stop();
    }

    private static void Require(bool condition, string what)
    {
        if (!condition) throw new InvalidOperationException("not so: " + what);
    }

    private static void Throws<T>(string text, Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error) when (error.Message.Contains(text))
        {
            return;
        }
        Require(false, "it throws " + typeof(T).Name + " " + text);
    }
}
