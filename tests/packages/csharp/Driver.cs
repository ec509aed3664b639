// The installed package, behind the protocol of drivers.py.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Deadeye;
using Deadeye.V1;

internal static class Driver
{
    private static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

    private static void Main(string[] args)
    {
        // A player's own settings must not reach the JSON.
        var commas = (CultureInfo)Plain.Clone();
        commas.NumberFormat.NumberDecimalSeparator = ",";
        commas.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = commas;
        if (args[0] == "check") Checks.Run();
        else if (args[0] == "bench") Bench.Run();
        else Serve(args);
    }

    private static void Serve(string[] args)
    {
        var options = new AimOptions { Timeout = TimeSpan.FromSeconds(args.Length > 1 ? double.Parse(args[1], Plain) : 60), Token = args.Last() };
        using (AimClient aim = args[0] == "local" ? AimClient.Local(options) : AimClient.Remote(args[0], options))
        using (var input = new StreamReader(Console.OpenStandardInput()))
        using (var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true })
        {
            for (string line; (line = input.ReadLine()) != null;)
            {
                string[] parts = line.Split('\t');
                try
                {
                    output.WriteLine(parts[0] == "Flat" ? Flat(parts[1], parts[2]) : Call(aim, parts[0], parts[1]));
                }
                catch (Exception thrown) when ((thrown is TargetInvocationException ? thrown.InnerException : thrown) is AimException)
                {
                    var error = thrown as AimException ?? (AimException)thrown.InnerException;
                    output.WriteLine(new Error { Code = (int)error.Code, Message = error.Message });
                }
            }
        }
    }

    private static string Call(AimClient aim, string rpc, string json)
    {
        MethodInfo method = typeof(AimClient).GetMethod(rpc);
        var request = (ApiMessage)Activator.CreateInstance(method.GetParameters()[0].ParameterType);
        request.ReadJson(json);
        return method.Invoke(aim, new object[] { request, null }).ToString();
    }

    private static string Flat(string json, string numbers)
    {
        var parts = new ComputeVolleyRequest();
        parts.ReadJson(json);
        double[] n = numbers.Split(' ').Select(word => double.Parse(word, Plain)).ToArray();
        Vector3d shooter = new Vector3d(n[0], n[1], n[2]), target = new Vector3d(n[3], n[4], n[5]), walk = new Vector3d(n[6], n[7], n[8]);
        using (var weapon = new Weapon(parts.Projectile))
        {
            InterceptResult both = weapon.Intercept(new InterceptQuery { ShooterPosition = shooter, TargetPosition = target, TargetVelocity = walk });
            var rows = new Volley(1) { Arc = Arc.Latest, ShooterPosition = shooter, TargetPositions = new[] { target }, TargetVelocities = new[] { walk } };
            weapon.Solve(rows);
            return "[" + Show(both.Soonest.LaunchVelocity, both.Soonest.FlightTime) + "," + Show(both.Latest.LaunchVelocity, both.Latest.FlightTime) + "," + Show(rows.LaunchVelocities[0], rows.FlightTimes[0]) + "]";
        }
    }

    private static string Show(Vector3d v, double time) => FormattableString.Invariant($"[{v.X},{v.Y},{v.Z},{time}]");
}
