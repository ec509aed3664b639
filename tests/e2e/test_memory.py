"""Small, valid requests that would have the server hold a great deal."""

import contextlib
import gzip
import struct

import grpc
import pytest
from grpc import StatusCode
from harness import failure, wait_until
from protos import Method
from raw_grpc import LARGEST_WINDOW, RawConnection, frame
from scenes import LONG_TRAJECTORY, RANGE, terrain, trajectory, volley

WATCH = "grpc.health.v1.Health.Watch"
REFLECTION = "grpc.reflection.v1alpha.ServerReflection.ServerReflectionInfo"
UNAVAILABLE, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED = 14, 4, 8
SMALL_BUFFER = "--max_buffered_bytes=20000000"


def is_well(server):
    return server.call("ComputeRange", RANGE, channel=server.connect()).range == pytest.approx(90)


def wait_for_calls(server, count):
    wait_until(lambda: server.metric("deadeye_calls_total") >= count)


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
@pytest.mark.parametrize("shots", [100, 20_000])
def test_compressed_calls_get_the_same_answers(server, compression, shots):
    request = Method("ComputeVolley").encode(volley(shots))
    plain = server.call("ComputeVolley", request)
    assert server.call("ComputeVolley", request, compression=compression) == plain
    stream = server.stream(compression=compression)
    assert stream.ask({"queries": [{"volley": volley(shots)}]}).answers[0].volley == plain
    stream.close()


def test_a_message_is_inflated_only_up_to_the_limit(start_server):
    server = start_server()
    bomb = frame(bytes(300_000_000), compress=True)
    with RawConnection(server) as client:
        for rpc in ("ComputeRange", "StreamBatches"):
            call = client.call(rpc, bomb, grpc_encoding="gzip")
            assert call.code == RESOURCE_EXHAUSTED
            assert "max_request_bytes" in call.message
        assert client.call("grpc.health.v1.Health.Check", bomb, grpc_encoding="gzip").code == 5
        assert client.call(REFLECTION, bomb, grpc_encoding="gzip").over
    assert server.peak_is_under(100)


def test_a_damaged_compressed_message_is_bad_input(server):
    body = gzip.compress(Method("ComputeRange").encode(RANGE))[:-6]
    with RawConnection(server) as client:
        data = struct.pack(">BI", 1, len(body)) + body
        call = client.call("ComputeRange", data, grpc_encoding="gzip")
    assert (call.code, call.message) == (3, "request: is marked as compressed, but is damaged")


@pytest.mark.parametrize("window", [0, LARGEST_WINDOW])
def test_answers_that_are_never_read_stay_within_the_budget(start_server, window):
    server = start_server(SMALL_BUFFER)
    with RawConnection(server, window) as hog:
        calls = [hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY)) for _ in range(60)]
        wait_for_calls(server, 60)
        assert 5e6 < server.metric("deadeye_buffered_bytes") < 12e6  # About half.
        assert server.peak_is_under(100)
        assert server.call("ComputeTrajectory", LONG_TRAJECTORY).points
        hog.read_until(lambda: any(call.code == UNAVAILABLE for call in calls))
    assert all("max_buffered_bytes" in c.message for c in calls if c.code == UNAVAILABLE)
    wait_until(lambda: server.metric("deadeye_buffered_bytes") == 0)


def test_small_calls_are_answered_while_many_clients_fill_the_budget(start_server):
    server = start_server(SMALL_BUFFER)
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            hog = stack.enter_context(RawConnection(server, window=0))
            hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY))
        wait_for_calls(server, 20)
        assert server.metric("deadeye_buffered_bytes") <= 20e6
        assert is_well(server)
        assert server.post("ComputeVolley", volley(200)).status == 200
        refused = server.post("ComputeTrajectory", trajectory(32_000))
        assert refused.status == 503
        assert "max_buffered_bytes" in refused.json()["message"]


@pytest.mark.parametrize(
    ("flag", "headers"), [("--grpc_timeout=1s", {}), ("--grpc_timeout=1h", {"grpc_timeout": "1S"})]
)
def test_an_unread_answer_is_dropped_in_time(start_server, flag, headers):
    server = start_server(flag)
    with RawConnection(server, window=0) as hog:
        call = hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY), **headers)
        hog.read_until(lambda: call.over)
        assert server.metric("deadeye_calls_total") == 1
        wait_until(lambda: server.metric("deadeye_buffered_bytes") == 0)


def test_a_request_that_never_comes_is_given_up(start_server):
    with RawConnection(start_server("--grpc_timeout=200ms")) as client:
        call = client.call("ComputeRange", frame(bytes(100))[:50], ends=False)
    assert call.code == UNAVAILABLE
    assert "grpc_timeout" in call.message


def test_an_oversized_message_is_refused_by_its_length(server):
    with RawConnection(server) as client:
        call = client.call("ComputeRange", struct.pack(">xI", 300_000_000), ends=False)
    assert call.code == RESOURCE_EXHAUSTED
    assert "max_request_bytes" in call.message


@pytest.mark.parametrize("unix", [False, True])
def test_unfinished_messages_cost_only_their_sender(start_server, tmp_path, unix):
    server = start_server(*([f"--listen=unix:{tmp_path}/grpc"] if unix else []))
    game = server.stream()
    game.ask({})
    data = frame(bytes(4_000_000))[:-1]
    with RawConnection(server) as hog:
        calls = [hog.start("ComputeRange", data, ends=False) for _ in range(60)]
        hog.read_until(lambda: all(call.over or not call.unsent for call in calls))
        hog.call("/nothing")  # Its answer follows the refusals.
        assert 40e6 < server.metric("deadeye_buffered_bytes") < 60e6  # About half.
    refused = [call for call in calls if call.over]
    assert refused
    assert all(c.code == UNAVAILABLE and "max_buffered_bytes" in c.message for c in refused)
    assert server.peak_is_under(150)
    assert game.ask({"tick_id": 2}).tick_id == 2


def test_a_stream_outlives_a_tick_that_finds_the_budget_full(start_server):
    server = start_server(SMALL_BUFFER)
    game = server.stream()
    tick = {"tick_id": 7, "world": terrain(724)}
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            hog = stack.enter_context(RawConnection(server, window=0))
            hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY))
        wait_for_calls(server, 20)
        refused = game.ask(tick)
        assert (refused.error.code, refused.tick_id) == (UNAVAILABLE, 7)
    wait_until(lambda: not game.ask(tick).HasField("error"))


def test_calls_without_a_token_leave_the_others_their_memory(start_server):
    server = start_server(SMALL_BUFFER)
    with contextlib.ExitStack() as stack:
        for _ in range(12):
            hog = stack.enter_context(RawConnection(server))
            for _ in range(4):
                hog.start(WATCH, frame(b"") + bytes(500_000), ends=False)
            for _ in range(240):
                hog.start(REFLECTION, ends=False)
            hog.call("/nothing")
        assert server.metric("deadeye_buffered_bytes") < 2e6
        assert server.call("ComputeTrajectory", LONG_TRAJECTORY).points
        assert server.health("deadeye.v1.AimService") == "SERVING"


def test_a_real_client_may_have_many_large_requests_under_way(server):
    request = Method("ComputeBatch").encode({"world": terrain(700)})
    calls = [server.start("ComputeBatch", request) for _ in range(20)]
    assert {call.code() for call in calls} == {StatusCode.OK}


def test_finished_messages_do_not_add_up(server):
    stream = server.stream(server.connect())
    for _ in range(40):
        assert stream.ask(bytes(4_000_000)).error.code == 3
    stream.close()


def test_streams_worlds_have_a_total(start_server):
    server = start_server("--max_stream_world_bytes=20000000")
    world = Method("StreamBatches").encode({"world": terrain(724), "tick_id": 3})
    streams = [server.stream(server.connect()) for _ in range(30)]
    replies = [stream.ask(world) for stream in streams]
    assert not replies[0].HasField("error")
    assert (replies[-1].error.code, replies[-1].tick_id) == (UNAVAILABLE, 3)
    assert "max_stream_world_bytes" in replies[-1].error.message
    assert 10e6 < server.metric("deadeye_stream_world_bytes") <= 20e6
    assert server.peak_is_under(100)

    # A refused stream goes on, a small world still fits, and a world may replace its like.
    assert not streams[-1].ask({"world": terrain(8)}).HasField("error")
    assert not streams[0].ask(world).HasField("error")
    streams[0].close()
    wait_until(lambda: not streams[-1].ask(world).HasField("error"))
    for stream in streams:
        stream.close()
    wait_until(lambda: server.metric("deadeye_stream_world_bytes") == 0)


@pytest.mark.parametrize(("rpc", "data"), [("StreamBatches", b""), (WATCH, frame(b""))])
def test_an_idle_call_ends_at_its_deadline(server, rpc, data):
    with RawConnection(server) as client:
        call = client.call(rpc, data, ends=bool(data), grpc_timeout="200m")
    assert call.code == DEADLINE_EXCEEDED


def test_health_watches_are_bounded_but_each_connection_may_have_one(start_server):
    server = start_server("--max_open_streams=5")
    with RawConnection(server) as hog:
        watches = [hog.start(WATCH, frame(b"")) for _ in range(12)]
        hog.read_until(lambda: all(watch.data or watch.over for watch in watches))
        refused = [watch for watch in watches if watch.over]
        assert len(refused) == 6
        assert all(w.code == UNAVAILABLE and "max_open_streams" in w.message for w in refused)
        watch = Method(WATCH).bind(server.channel.unary_stream)
        first = watch({})
        assert next(first).status == 1
        assert failure(next, watch({}))[0] == StatusCode.UNAVAILABLE
