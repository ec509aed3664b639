using System;
using System.Threading;
using System.Threading.Tasks;

namespace Deadeye
{
    internal interface ITransport : IDisposable
    {
        // JSON in and out. A failure is an AimException.
        Task<string> Send(string rpc, string request, TimeSpan timeout, CancellationToken cancellation);
    }
}
