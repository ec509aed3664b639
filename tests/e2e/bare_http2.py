"""HTTP/2 frame by frame, with none of a library's checks."""

import functools
import socket
import struct

import hpack
from protos import Method
from raw_grpc import frame

DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE, CONTINUATION = (
    0,
    1,
    3,
    4,
    6,
    7,
    8,
    9,
)
ACK, END_STREAM, END_HEADERS, PADDED = 1, 1, 4, 8
MAX_CONCURRENT_STREAMS, INITIAL_WINDOW_SIZE = 3, 4
CANCEL = struct.pack(">I", 8)
LARGEST_FRAME = 16_384


def http2_frame(kind, payload=b"", flags=0, stream=0):
    return struct.pack(">xHBBI", len(payload), kind, flags, stream) + payload


@functools.cache
def header_block(rpc, authority="test", **more):
    """It refers to no earlier header, so it can be sent any number of times."""
    headers = {":method": "POST", ":scheme": "http", ":authority": authority}
    headers |= {":path": Method(rpc).path, "content-type": "application/grpc", "te": "trailers"}
    literals = [hpack.NeverIndexedHeaderTuple(*header) for header in (headers | more).items()]
    return hpack.Encoder().encode(literals, huffman=False)


def call_frames(stream, rpc, data, **headers):
    """A whole call, which takes no notice of flow control."""
    frames = [http2_frame(HEADERS, header_block(rpc, **headers), END_HEADERS, stream)]
    for start in range(0, len(data), LARGEST_FRAME):
        end = start + LARGEST_FRAME
        frames.append(http2_frame(DATA, data[start:end], END_STREAM * (end >= len(data)), stream))
    return b"".join(frames)


class Http2:
    def __init__(self, server, window=65_535):
        self._socket = server.socket(server.address)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self._socket.makefile("rb")
        self._decoder = hpack.Decoder()
        self.send_bytes(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self.send(SETTINGS, struct.pack(">HI", INITIAL_WINDOW_SIZE, window))
        self.send(WINDOW_UPDATE, struct.pack(">I", 1 << 30))
        self.settings = dict(struct.iter_unpack(">HI", self.receive(SETTINGS)[1]))
        self.send(SETTINGS, flags=ACK)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._input.close()
        self._socket.close()

    def send_bytes(self, data):
        self._socket.sendall(data)

    def send(self, *parts, **more):
        self.send_bytes(http2_frame(*parts, **more))

    def receive(self, *kinds):
        """The kind, payload and stream of the next such frame. Headers come as a dict."""
        while head := self._input.read(9):
            size, kind, _, stream = struct.unpack(">xHBBI", head)
            payload = self._input.read(size)
            if kind == HEADERS:
                payload = dict(self._decoder.decode(payload))
            if kind in kinds or not kinds:
                return kind, payload, stream
        raise EOFError("the server closed the connection")

    def kinds_until_closed(self):
        kinds = set()
        try:
            while True:
                kinds.add(self.receive()[0])
        except EOFError:
            return kinds

    def answer(self, stream):
        """The status of a call, and what is left of its data."""
        data = b""
        while True:
            kind, payload, of = self.receive(HEADERS, DATA)
            if of == stream and kind == DATA:
                data += payload
            elif of == stream and "grpc-status" in payload:
                return int(payload["grpc-status"]), data

    def ping(self):
        """Whether the server answers it, rather than saying goodbye."""
        self.send(PING, b"keepaliv")
        while (reply := self.receive(PING, GOAWAY))[0] == PING:
            if reply[1] == b"keepaliv":
                return True
        self.goodbye = reply[1]
        return False


def in_one_write(rpc, request, count, cancelled=False):
    """A function that floods a server with frames made beforehand, faster than any real client."""
    data = frame(Method(rpc).encode(request))
    streams = range(1, 2 * count, 2)
    flood = b"".join(
        call_frames(i, rpc, data) + (http2_frame(RST_STREAM, CANCEL, stream=i) * cancelled)
        for i in streams
    )

    def once(server):
        with Http2(server, window=1 << 20) as hog:
            hog.send_bytes(flood + http2_frame(GOAWAY, bytes(8)))
            hog.kinds_until_closed()

    return once
