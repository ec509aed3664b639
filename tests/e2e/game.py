"""A well-behaved game, in a process of its own so that no other client's Python delays it."""

import math
import multiprocessing
import socket
import struct
import time
from types import SimpleNamespace

from protos import Method
from raw_grpc import RawConnection, frame
from scenes import volley

TICK = Method("StreamBatches").encode({"queries": [{"volley": volley(200)}]})
SO_TIMESTAMPNS = 35


def timed_tick(server, connection, stream, message):
    """The reply, and the server's CPU seconds that it waited for, on a server that has one core.

    That is at most the time until the kernel had the reply, and at most the server's CPU time until
    this process saw it. Other programs on the machine add to each, so the lesser is taken.
    """
    connection.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    cpu_clock = ~server.pid << 3 | 2  # As clock_getcpuclockid makes it.
    stream.data.clear()
    connection.send(stream, frame(message))
    sent, cpu = time.time(), time.clock_gettime(cpu_clock)
    arrived = math.inf
    while len(stream.data) < 5 + int.from_bytes(stream.data[1:5], "big"):
        assert not stream.over, stream.headers
        for _, _, stamp in connection.socket.recvmsg(1, 64, socket.MSG_PEEK)[1]:
            seconds, nanoseconds = struct.unpack("ll", stamp)
            arrived = seconds + nanoseconds / 1e9
        waited = time.clock_gettime(cpu_clock) - cpu
        assert connection.read()
    return bytes(stream.data[5:]), min(max(arrived - sent, 0), waited)


def _play(server, hertz, pipe):
    with RawConnection(server) as connection:
        stream = connection.start("StreamBatches", ends=False)
        right, _ = timed_tick(server, connection, stream, TICK)
        assert set(Method("StreamBatches").response.FromString(right).answers[0].volley.outcomes)
        pipe.send("ready")
        waits = []
        while not pipe.poll(1 / hertz):
            reply, wait = timed_tick(server, connection, stream, TICK)
            assert reply == right
            waits.append(wait)
        pipe.send(sorted(waits))


def _host(address, pid, hertz, pipe):
    host, _, port = address.rpartition(":")
    connect = lambda _: socket.create_connection((host, int(port)), timeout=30)  # noqa: E731
    _play(SimpleNamespace(address=address, pid=pid, socket=connect), hertz, pipe)


class Game:
    """Sends 200 shots a tick, and checks every answer against its first."""

    def __init__(self, server, hertz):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        arguments = (server.address, server.process.pid, hertz, theirs)
        context.Process(target=_host, args=arguments, daemon=True).start()
        theirs.close()
        self._pipe.recv()

    def stop(self):
        """How long each tick waited, sorted. It raises if any got no answer, or a wrong one."""
        self._pipe.send("stop")
        return self._pipe.recv()
