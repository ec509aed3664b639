"""Work that takes far more memory than its request, against the ceiling of the whole process."""

import contextlib

import grpc
import pytest
from grpc import StatusCode
from harness import SANITIZED, failure, wait_until
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import LONG_TRAJECTORY, RANGE, heap_of_triangles, terrain

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer's own memory passes the ceiling")

CEILING_MIB = 128
MOST_MIB = CEILING_MIB + 32  # With the reserve for those that hold little.
UNAVAILABLE = 14


@pytest.fixture
def server(start_server):
    return start_server(f"--max_memory_bytes={CEILING_MIB << 20}", "--http_timeout=1m")


def holds(server, level_id):
    call = server.start("ComputeRange", {**RANGE, "world": {"level_id": level_id}})
    return call.code() == StatusCode.OK


def fill_with_levels(server, count):
    """Each takes 6 MiB."""
    field = Method("PutLevel").encode({"world": terrain(700)})
    marks = [
        {"world": {"obstacles": [{"name": str(i), "plane": {"normal": {"y": 1}}}]}}
        for i in range(count)
    ]
    return [server.put_level([field, mark]) for mark in marks]


def test_the_default_is_the_budgets_and_room_for_the_workers(start_server):
    assert f"--max_memory_bytes={736 << 20}" in start_server("--threads=2").log()
    larger = start_server("--threads=1", f"--max_level_bytes={1384 << 20}")
    assert f"--max_memory_bytes={1720 << 20}" in larger.log()


def test_calls_whose_worlds_do_not_fit_are_refused_and_cost_no_level(server):
    levels = fill_with_levels(server, 3)
    request = heap_of_triangles("ComputeBatch", 1_300_000, "VIEW_SIDE")
    calls = [server.start("ComputeBatch", request, server.connect()) for _ in range(5)]
    while not all(call.done() for call in calls):
        assert server.call("ComputeRange", RANGE).range == pytest.approx(90)
    for call in calls:
        assert call.code() == StatusCode.UNAVAILABLE
        assert "max_memory_bytes" in call.details()
    assert server.peak_is_under(MOST_MIB)
    assert all(holds(server, level) for level in levels)
    assert server.start("ComputeBatch", heap_of_triangles("ComputeBatch", 100_000)).result()


@pytest.mark.parametrize("compression", [None, grpc.Compression.Gzip])
def test_a_stream_outlives_a_world_that_does_not_fit(server, compression):
    stream = server.stream(compression=compression)
    stream.ask({"world": RANGE["world"]})
    tick_id = Method("StreamBatches").encode({"tick_id": 7})
    refused = stream.ask(heap_of_triangles("StreamBatches", 1_300_000, "VIEW_SIDE") + tick_id)
    assert (refused.error.code, refused.tick_id) == (UNAVAILABLE, 7)
    assert "max_memory_bytes" in refused.error.message
    tick = stream.ask({"queries": [{"range": {"projectile": RANGE["projectile"]}}]})
    assert tick.answers[0].range.range == pytest.approx(90)
    stream.close()


def test_levels_are_dropped_to_index_a_new_one(server):
    levels = fill_with_levels(server, 30)
    assert not holds(server, levels[0])
    assert holds(server, levels[-10])
    large = server.put_level([heap_of_triangles("PutLevel", 400_000)])
    assert holds(server, large)
    assert holds(server, levels[-1])
    assert server.peak_is_under(MOST_MIB)


def test_levels_are_dropped_for_a_levels_json(server):
    fill_with_levels(server, 30)
    assert holds(server, server.post("PutLevel", {"world": terrain(1400)}).json()["level_id"])
    assert server.peak_is_under(MOST_MIB)


def test_a_refusal_while_inflating_leaves_nothing_behind(start_server):
    server = start_server("--max_memory_bytes=1", "--http_timeout=1m")
    message = frame(bytes(5_000_000), compress=True)
    sizes = []
    with RawConnection(server) as client, contextlib.ExitStack() as stack:
        for _ in range(400):  # These use up the reserve, so that each refusal comes early.
            stack.enter_context(server.socket()).sendall(b"GET / HTTP/1.1\r\nA: " + b"a" * 30_000)
        for _ in range(6):
            for _ in range(200):
                call = client.call("ComputeRange", message, grpc_encoding="gzip")
                assert call.code == UNAVAILABLE
            sizes.append(server.memory_mib())
    assert sizes[-1] - sizes[0] < 16  # zlib's state is 40 KB.


def test_a_level_that_cannot_be_indexed_under_it_is_refused(server):
    code, message = failure(server.put_level, [heap_of_triangles("PutLevel", 1_300_000)] * 2)
    assert code == StatusCode.UNAVAILABLE
    assert "max_memory_bytes" in message
    assert server.peak_is_under(MOST_MIB)
    assert holds(server, *fill_with_levels(server, 1))


@pytest.mark.parametrize("length", [80_000_000, 200_000_000], ids=["parsed", "arriving"])
def test_a_levels_json_counts(server, length):
    refusal = server.post("PutLevel", b'{"world": {"level_id": "' + b"a" * length + b'"}}')
    assert refusal.status == 503
    assert "max_memory_bytes" in refusal.json()["message"]
    assert server.peak_is_under(MOST_MIB)


def test_budgets_stop_at_it_and_small_calls_go_on(server):
    fill_with_levels(server, 12)
    with contextlib.ExitStack() as stack:
        hogs = [stack.enter_context(RawConnection(server, window=0)) for _ in range(4)]
        for hog in hogs:
            for _ in range(20):
                hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY))
        wait_until(lambda: server.metric("deadeye_calls_total", rpc="ComputeTrajectory") == 80)
        assert server.metric("deadeye_buffered_bytes") < 60e6
        assert server.call("ComputeRange", RANGE).range == pytest.approx(90)
    assert server.peak_is_under(MOST_MIB)


def test_at_default_flags_everything_at_once_fits_in_the_deployments_gibibyte(start_server):
    server = start_server("--threads=2")
    game = server.stream(timeout=None)
    fill_with_levels(server, 70)
    world = Method("StreamBatches").encode({"world": terrain(724)})
    heap = heap_of_triangles("ComputeBatch", 1_390_000, "VIEW_SIDE")
    part = heap_of_triangles("PutLevel", 1_000_000)
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            stream = server.stream(server.connect(), timeout=None)
            stack.callback(stream.close)
            stream.ask(world)
        calls = [server.start("ComputeBatch", heap, server.connect()) for _ in range(5)]
        calls.append(server.start_upload([part] * 14, server.connect()))
        for _ in range(24):
            hog = stack.enter_context(RawConnection(server, window=0))
            for _ in range(5):
                hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY))
            hog.start("ComputeRange", frame(bytes(4_000_000))[:-1], ends=False)
        for call in calls:
            assert not game.ask({"queries": [{"range": RANGE}]}).answers[0].HasField("error")
            assert call.code() in (StatusCode.OK, StatusCode.UNAVAILABLE)
    assert server.peak_is_under(736 + 32)
    game.close()
