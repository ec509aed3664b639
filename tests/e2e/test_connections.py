"""What the gRPC port promises in HTTP/2 itself."""

import contextlib
import resource
import time
from pathlib import Path

from bare_http2 import GOAWAY, MAX_CONCURRENT_STREAMS, Http2
from harness import wait_until
from raw_grpc import RawConnection, frame


def test_calls_on_one_connection_are_bounded(server):
    assert Http2(server).settings[MAX_CONCURRENT_STREAMS] == 256


def test_keepalive_pings_are_welcome_on_an_idle_connection_and_a_flood_is_not(server):
    client = Http2(server)
    for _ in range(4):  # gRPC's defaults hang up at the fourth.
        assert client.ping()
        time.sleep(1.3)
    assert client.ping()
    assert not all(client.ping() for _ in range(10))
    assert client.goodbye.endswith(b"too_many_pings")


def test_an_old_connection_is_told_to_reconnect_and_its_stream_goes_on(start_server):
    server = start_server("--max_connection_age=500ms")
    stream = server.stream()
    stream.ask({})
    time.sleep(0.2)  # So that the stream's connection is the older, whatever the jitter.
    with Http2(server) as client:
        assert GOAWAY in client.kinds_until_closed()
    assert server.health() == "SERVING"
    assert stream.ask({"tick_id": 2}).tick_id == 2


def test_the_quietest_connection_makes_way_for_a_new_one(start_server):
    server = start_server("--max_grpc_connections=4")
    game = server.stream()
    with contextlib.ExitStack() as stack:
        for tick_id in range(12):
            time.sleep(0.02)
            assert game.ask({"tick_id": tick_id}).tick_id == tick_id
            newest = stack.enter_context(server.socket(server.address))
            if tick_id == 0:
                oldest = newest
        assert server.health(channel=server.connect()) == "SERVING"
        while oldest.recv(100):
            pass


def test_grpc_accepts_again_once_descriptors_are_free(start_server):
    server = start_server()
    pid = server.process.pid
    descriptors = Path(f"/proc/{pid}/fd")
    limit = len(list(descriptors.iterdir())) + 10
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
    with contextlib.ExitStack() as stack:
        for _ in range(30):
            stack.enter_context(server.socket(server.address))
        wait_until(lambda: len(list(descriptors.iterdir())) >= limit - 1)
        time.sleep(0.2)
    assert server.health(wait_for_ready=True) == "SERVING"


def test_health_lists_every_service(server):
    with RawConnection(server) as client:
        call = client.call("/grpc.health.v1.Health/List", frame(b""))
    serving = b"\x12\x02\x08\x01"
    assert call.code == 0
    assert b"\x0a\x00" + serving in call.data
    assert b"\x0a\x15deadeye.v1.AimService" + serving in call.data


def test_an_unknown_method_is_unimplemented(server):
    with RawConnection(server) as client:
        for path in ("/", "/x", "/deadeye.v1.AimService/Nothing", "/grpc.health.v1.Health/"):
            assert client.call(path, frame(b"")).code == 12
