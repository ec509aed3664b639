import json

import grpc

from ._calls import Client
from ._error import Error
from ._level_parts import level_parts

_SERVICE = "deadeye.v1.AimService"


class Remote(Client):
    """Asks a server over gRPC. Threads may share it.

    Timeouts are in seconds, and cover all `max_attempts` tries while the server is UNAVAILABLE.
    `credentials` turns TLS on, and `token` is the server's bearer token.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        timeout: float = 2,
        level_timeout: float = 120,
        max_attempts: int = 3,
        credentials: grpc.ChannelCredentials | None = None,
        token: str = "",
    ) -> None:
        super().__init__(timeout=timeout, level_timeout=level_timeout)
        if not 1 <= max_attempts <= 5:
            raise ValueError(f"max_attempts: is {max_attempts}; must be from 1 to 5")
        retries = {
            "maxAttempts": max_attempts,
            "retryableStatusCodes": ["UNAVAILABLE"],
            "initialBackoff": "0.05s",
            "maxBackoff": "1s",
            "backoffMultiplier": 2,
        }
        methods = [{"name": [{"service": _SERVICE}], "retryPolicy": retries}]
        config = {"methodConfig": methods if max_attempts > 1 else []}
        options = [
            ("grpc.service_config", json.dumps(config)),
            ("grpc.per_rpc_retry_buffer_size", 16 << 20),  # A larger request is not tried again.
            ("grpc.max_receive_message_length", -1),  # The server has its own limit.
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 1000),
        ]
        #: For the generated stub, which has StreamBatches too.
        self.channel = (
            grpc.secure_channel(address, credentials, options)
            if credentials
            else grpc.insecure_channel(address, options)
        )
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()

    def close(self) -> None:
        super().close()
        self.channel.close()

    def _send(self, rpc: str, request: bytes, timeout: float) -> bytes:
        path = f"/{_SERVICE}/{rpc}"
        try:
            if rpc == "PutLevel":
                put: grpc.StreamUnaryMultiCallable[bytes, bytes] = self.channel.stream_unary(path)
                return put(iter(level_parts(request)), timeout, self._metadata)
            call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self.channel.unary_unary(path)
            return call(request, timeout, self._metadata)
        except grpc.RpcError as error:
            raise Error(error.code().value[0], error.details() or "") from None
