// The flat calls, behind the protocol of bench/compare.py.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using Deadeye;
using Deadeye.V1;

internal static class Bench
{
    internal static void Run()
    {
        Vector3d[] positions = ReadVectors(), velocities = ReadVectors();
        var weapon = new Weapon(new Projectile { Speed = 45 });
        var all = new Volley(positions.Length) { TargetPositions = positions, TargetVelocities = velocities };
        for (string job; (job = Console.ReadLine()) != null;)
        {
            int hits = 0;
            bool volley = job == "volley";
            var clock = Stopwatch.StartNew();
            for (int row = 0; row < all.Count; ++row)
            {
                if (volley) weapon.Solve(all);
                Outcome outcome = volley ? all.Outcomes[row] : weapon.Intercept(new InterceptQuery { TargetPosition = positions[row], TargetVelocity = velocities[row] }).Outcome;
                if (outcome == Outcome.Hit) ++hits;
            }
            Console.WriteLine(FormattableString.Invariant($"{clock.Elapsed.TotalSeconds / all.Count} {hits}"));
        }
    }

    private static Vector3d[] ReadVectors()
    {
        double[] n = Console.ReadLine().Split(' ').Select(word => double.Parse(word, CultureInfo.InvariantCulture)).ToArray();
        return Enumerable.Range(0, n.Length / 3).Select(i => new Vector3d(n[3 * i], n[(3 * i) + 1], n[(3 * i) + 2])).ToArray();
    }
}
