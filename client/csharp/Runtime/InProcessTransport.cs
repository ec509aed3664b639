using System;
using System.Collections.Concurrent;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Deadeye
{
    internal sealed class InProcessTransport : ITransport
    {
        // Each call takes one, so that no thread waits for another.
        private readonly ConcurrentStack<Native.Context> idle = new ConcurrentStack<Native.Context>();
        private volatile bool disposed;

        internal InProcessTransport() => idle.Push(Native.Context.Open());

        public void Dispose()
        {
            disposed = true;
            while (idle.TryPop(out Native.Context context)) context.Dispose();
        }

        public unsafe Task<string> Send(string rpc, string request, TimeSpan timeout, CancellationToken cancellation)
        {
            if (disposed) throw new ObjectDisposedException(nameof(AimClient));
            cancellation.ThrowIfCancellationRequested();
            if (!idle.TryPop(out Native.Context context)) context = Native.Context.Open();
            try
            {
                byte[] bytes = Encoding.UTF8.GetBytes(request);
                context.Check(Native.deadeye_set_timeout(context, timeout.TotalSeconds));
                context.Check(Native.deadeye_call_json(context, Encoding.UTF8.GetBytes(rpc + "\0"), bytes, (UIntPtr)bytes.Length, out IntPtr reply, out UIntPtr size));
                return Task.FromResult(Encoding.UTF8.GetString((byte*)reply, (int)size));
            }
            finally
            {
                idle.Push(context);
            }
        }
    }
}
