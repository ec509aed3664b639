using System;

namespace Deadeye
{
    /// <summary>The gRPC status codes that a call can fail with.</summary>
    public enum StatusCode
    {
        Unknown = 2,
        InvalidArgument = 3,
        DeadlineExceeded = 4,
        NotFound = 5,
        PermissionDenied = 7,
        ResourceExhausted = 8,
        FailedPrecondition = 9,
        Unimplemented = 12,
        Internal = 13,
        Unavailable = 14,
        Unauthenticated = 16,
    }

    /// <summary>A call that failed. For bad input, the message starts with the field's path.</summary>
    public sealed class AimException : Exception
    {
        public AimException(StatusCode code, string message, Exception cause = null) : base(message, cause)
        {
            Code = code;
        }

        public StatusCode Code { get; }
    }
}
