"""A gRPC client on bare HTTP/2, for what a real one would not do."""

import gzip
import socket
import struct
from dataclasses import dataclass, field
from urllib.parse import unquote

from h2 import connection, events, settings
from protos import Method

LARGEST_WINDOW = 2**31 - 1


def frame(message, compress=False):
    body = gzip.compress(message) if compress else message
    return struct.pack(">BI", compress, len(body)) + body


@dataclass
class RawCall:
    id: int
    unsent: memoryview
    ends: bool
    headers: dict = field(default_factory=dict)
    data: bytearray = field(default_factory=bytearray)
    over: bool = False

    @property
    def code(self):
        return int(self.headers.get("grpc-status", -1))

    @property
    def message(self):
        return unquote(self.headers.get("grpc-message", ""))


class RawConnection:
    """It reads only when asked to. With a `window` of 0 the server can send it no message."""

    def __init__(self, server, window=LARGEST_WINDOW):
        self.socket = server.socket(server.address)
        if self.socket.family != socket.AF_UNIX:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.calls = {}
        self._h2 = connection.H2Connection()
        self._h2.initiate_connection()
        self._h2.update_settings({settings.SettingCodes.INITIAL_WINDOW_SIZE: window})
        self._h2.increment_flow_control_window(LARGEST_WINDOW - 2**16)
        self._flush()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def start(self, rpc, data=b"", ends=True, **headers):
        """Sends as much of `data` as the server has room for. Reading sends the rest."""
        call = RawCall(self._h2.get_next_available_stream_id(), memoryview(data), ends)
        self.calls[call.id] = call
        self._h2.send_headers(
            call.id,
            [
                (":method", "POST"),
                (":scheme", "http"),
                (":authority", "test"),
                (":path", rpc if rpc.startswith("/") else Method(rpc).path),
                ("content-type", "application/grpc"),
                ("te", "trailers"),
                *((name.replace("_", "-"), value) for name, value in headers.items()),
            ],
        )
        self._send(call)
        self._flush()
        return call

    def send(self, call, data):
        call.unsent = memoryview(bytes(call.unsent) + data)
        self._send(call)
        self._flush()

    def open_window(self, call, size):
        self._h2.increment_flow_control_window(size, call.id)
        self._flush()

    def call(self, *args, **options):
        call = self.start(*args, **options)
        self.read_until(lambda: call.over)
        return call

    def read_until(self, condition):
        while not condition():
            assert self.read(), "the server closed the connection"

    def read(self):
        """False at the end of the connection."""
        data = self.socket.recv(1 << 16)
        for event in self._h2.receive_data(data):
            call = self.calls.get(getattr(event, "stream_id", None))
            if isinstance(event, events.ResponseReceived | events.TrailersReceived):
                call.headers |= {name.decode(): value.decode() for name, value in event.headers}
            elif isinstance(event, events.DataReceived):
                call.data += event.data
            elif isinstance(event, events.StreamEnded | events.StreamReset):
                call.over = True
        for call in self.calls.values():
            self._send(call)
        self._flush()
        return bool(data)

    def _send(self, call):
        while call.unsent and not call.over:
            size = min(self._h2.local_flow_control_window(call.id), 16384)
            if size <= 0:
                return
            self._h2.send_data(call.id, bytes(call.unsent[:size]))
            call.unsent = call.unsent[size:]
        if call.ends and not call.over:
            call.ends = False
            self._h2.end_stream(call.id)

    def _flush(self):
        if data := self._h2.data_to_send():
            self.socket.sendall(data)
