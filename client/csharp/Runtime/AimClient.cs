using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

namespace Deadeye
{
    /// <summary>The API's calls, in this process or on a server. Threads may share it.</summary>
    public sealed partial class AimClient : IDisposable
    {
        // For one call. Each replica that takes a turn may need its own.
        private const int MostRestores = 8;
        // How NOT_FOUND starts. In a batch it lies among the answers.
        private static readonly Regex MissingLevel = new Regex(@"world\.level_id: is \\?""([0-9a-f]+)");

        private readonly ConcurrentDictionary<string, Level> levels = new ConcurrentDictionary<string, Level>();
        private readonly ITransport transport;
        private readonly TimeSpan usualTimeout;
        private readonly TimeSpan levelTimeout;

        private AimClient(AimOptions options, Func<AimOptions, ITransport> open)
        {
            options = options ?? new AimOptions();
            usualTimeout = Checked(nameof(options.Timeout), options.Timeout);
            levelTimeout = Checked(nameof(options.LevelTimeout), options.LevelTimeout);
            transport = open(options);
        }

        /// <summary>Solves on the calling thread, so each task is done when it is returned.</summary>
        public static AimClient Local(AimOptions options = null) => new AimClient(options, given => new InProcessTransport());

        /// <summary>Asks a server over HTTP. No Async call blocks: await it, or poll IsCompleted each frame.</summary>
        public static AimClient Remote(string url = "http://127.0.0.1:8080", AimOptions options = null) =>
            new AimClient(options, given => new HttpTransport(url, given));

        /// <summary>Frees the copy that is kept to put it again, once no level on top of it needs that.</summary>
        public void ForgetLevel(string levelId) => levels.TryRemove(levelId, out Level _);

        public void Dispose() => transport.Dispose();

        private static TimeSpan Checked(string name, TimeSpan timeout) =>
            timeout > TimeSpan.Zero && timeout <= TimeSpan.FromDays(1) ? timeout : throw new ArgumentOutOfRangeException(name, "must be above 0, and at most a day");

        // The request is read before this first yields, so the caller may then change it.
        private async Task<T> Call<T>(string rpc, ApiMessage request, T response, TimeSpan? timeout, CancellationToken cancellation)
            where T : ApiMessage
        {
            string text = (request ?? throw new ArgumentNullException(nameof(request))).ToJson();
            var put = request as V1.PutLevelRequest;
            levels.TryGetValue(put?.World?.LevelId ?? "", out Level under);
            TimeSpan time = Checked(nameof(timeout), timeout ?? (put != null ? levelTimeout : usualTimeout));
            JsonReader.Read(await SendWithLevels(rpc, text, time, cancellation).ConfigureAwait(false), response, skipUnknown: true);
            if ((ApiMessage)response is V1.PutLevelResponse stored) levels.TryAdd(stored.LevelId, new Level { Request = text, Base = under });
            return response;
        }

        private async Task<string> SendWithLevels(string rpc, string request, TimeSpan timeout, CancellationToken cancellation)
        {
            for (int restores = 0; restores < MostRestores; ++restores)
            {
                HashSet<Level> missing;
                try
                {
                    string reply = await transport.Send(rpc, request, timeout, cancellation).ConfigureAwait(false);
                    missing = Missing(reply);
                    if (missing.Count == 0) return reply;
                }
                catch (AimException error)
                {
                    missing = Missing(error.Message);
                    if (missing.Count == 0) throw;
                }
                foreach (Level level in missing)
                {
                    // Calls that lack the same level share one upload, which none of them cancels.
                    Task restoring;
                    lock (level) restoring = level.Restoring = level.Restoring.IsCompleted ? Restore(level) : level.Restoring;
                    if (!restoring.IsCompleted) await restoring.ContinueWith(done => { }, cancellation, TaskContinuationOptions.None, TaskScheduler.Default).ConfigureAwait(false);
                    await restoring.ConfigureAwait(false);
                }
            }
            return await transport.Send(rpc, request, timeout, cancellation).ConfigureAwait(false);
        }

        private HashSet<Level> Missing(string reply)
        {
            var missing = new HashSet<Level>();
            if (levels.IsEmpty) return missing;
            foreach (Match match in MissingLevel.Matches(reply))
            {
                if (levels.TryGetValue(match.Groups[1].Value, out Level level)) missing.Add(level);
            }
            return missing;
        }

        // Goes down to the first level whose base the server still has, and then up again.
        private async Task Restore(Level level)
        {
            var clock = Stopwatch.StartNew();
            var pending = new Stack<Level>(new[] { level });
            bool descending = true;
            while (pending.Count > 0)
            {
                try
                {
                    TimeSpan left = TimeSpan.FromMilliseconds(Math.Max((levelTimeout - clock.Elapsed).TotalMilliseconds, 1));
                    await transport.Send("PutLevel", pending.Peek().Request, left, CancellationToken.None).ConfigureAwait(false);
                    pending.Pop();
                    descending = false;
                }
                catch (AimException error) when (error.Code == StatusCode.NotFound && pending.Peek().Base != null)
                {
                    if (!descending) return;  // Another replica took this turn.
                    pending.Push(pending.Peek().Base);
                }
            }
        }

        private sealed class Level
        {
            internal string Request;
            internal Level Base;
            internal Task Restoring = Task.CompletedTask;
        }
    }
}
