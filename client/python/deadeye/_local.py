import ctypes

from ._calls import Client
from ._library import Context, PerThread, library


class Local(Client):
    """Solves in this process. Threads may share it. Timeouts are in seconds."""

    def __init__(self, *, timeout: float = 2, level_timeout: float = 120) -> None:
        super().__init__(timeout=timeout, level_timeout=level_timeout)
        self._keeps_levels = Context()  # They go with the last context, and threads may end.
        self._thread = PerThread()

    def _send(self, rpc: str, request: bytes, timeout: float) -> bytes:
        context = self._thread.context
        reply, size = ctypes.c_void_p(), ctypes.c_size_t()
        library.deadeye_set_timeout(context.handle, timeout)
        if code := library.deadeye_call_binary(
            context.handle,
            rpc.encode(),
            request,
            len(request),
            ctypes.byref(reply),
            ctypes.byref(size),
        ):
            raise context.error(code)
        return ctypes.string_at(reply, size.value)
