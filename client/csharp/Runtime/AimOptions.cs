using System;
using System.Net.Http;

namespace Deadeye
{
    public sealed class AimOptions
    {
        /// <summary>For each call, retries included. A call can have its own.</summary>
        public TimeSpan Timeout = TimeSpan.FromSeconds(2);
        /// <summary>For putting a level, the first time or again.</summary>
        public TimeSpan LevelTimeout = TimeSpan.FromMinutes(2);
        /// <summary>How often to try while a server is unavailable; from 1 to 5.</summary>
        public int MaxAttempts = 3;
        /// <summary>A server's bearer token.</summary>
        public string Token;
        /// <summary>For a server with its own certificates, or a proxy. The caller disposes of it.</summary>
        public HttpMessageHandler HttpHandler;
    }
}
