using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Deadeye
{
    internal sealed class HttpTransport : ITransport
    {
        private const int FirstBackoffMilliseconds = 50;

        private readonly HttpClient http;
        private readonly int maxAttempts;

        internal HttpTransport(string url, AimOptions options)
        {
            if (!Uri.TryCreate(url?.TrimEnd('/') + "/v1/", UriKind.Absolute, out Uri root) || (root.Scheme != "http" && root.Scheme != "https"))
                throw new ArgumentException("must start with http:// or https://", nameof(url));
            maxAttempts = options.MaxAttempts;
            if (maxAttempts < 1 || maxAttempts > 5)
                throw new ArgumentOutOfRangeException(nameof(options), "MaxAttempts: must be from 1 to 5");
            http = options.HttpHandler == null ? new HttpClient() : new HttpClient(options.HttpHandler, disposeHandler: false);
            http.BaseAddress = root;
            http.Timeout = Timeout.InfiniteTimeSpan;
            http.DefaultRequestHeaders.ExpectContinue = false;
            if (!string.IsNullOrEmpty(options.Token))
                http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", options.Token);
        }

        public void Dispose() => http.Dispose();

        // On the thread pool from the start: HttpClient may look up a name or a proxy before it yields.
        public Task<string> Send(string rpc, string request, TimeSpan timeout, CancellationToken cancellation) =>
            Task.Run(() => Retry(rpc, request, timeout, cancellation), cancellation);

        private async Task<string> Retry(string rpc, string request, TimeSpan timeout, CancellationToken cancellation)
        {
            using (var deadline = CancellationTokenSource.CreateLinkedTokenSource(cancellation))
            {
                deadline.CancelAfter(timeout);
                try
                {
                    for (int attempt = 1; ; ++attempt)
                    {
                        try
                        {
                            return await Post(rpc, request, deadline.Token).ConfigureAwait(false);
                        }
                        catch (AimException error) when (error.Code == StatusCode.Unavailable && attempt < maxAttempts)
                        {
                            await Task.Delay(FirstBackoffMilliseconds << (attempt - 1), deadline.Token).ConfigureAwait(false);
                        }
                    }
                }
                catch (Exception) when (deadline.IsCancellationRequested)
                {
                    cancellation.ThrowIfCancellationRequested();
                    throw new AimException(StatusCode.DeadlineExceeded, "the call's timeout has passed");
                }
            }
        }

        private async Task<string> Post(string rpc, string request, CancellationToken deadline)
        {
            try
            {
                using (var body = new StringContent(request, Encoding.UTF8, "application/json"))
                using (HttpResponseMessage response = await http.PostAsync(rpc, body, deadline).ConfigureAwait(false))
                {
                    string reply = await response.Content.ReadAsStringAsync().ConfigureAwait(false);
                    return response.IsSuccessStatusCode ? reply : throw ErrorOf((int)response.StatusCode, reply);
                }
            }
            catch (Exception error) when (error is HttpRequestException || error is WebException || error is IOException)
            {
                throw new AimException(StatusCode.Unavailable, "cannot reach " + http.BaseAddress, error);
            }
        }

        private static AimException ErrorOf(int status, string body)
        {
            try
            {
                V1.Error error = JsonReader.Read(body, new V1.Error(), skipUnknown: true);
                if (error.Code != 0) return new AimException((StatusCode)error.Code, error.Message);
            }
            catch (FormatException)
            {
                // A proxy's own page.
            }
            return new AimException(status >= 502 && status <= 504 ? StatusCode.Unavailable : StatusCode.Unknown, "HTTP status " + status);
        }
    }
}
