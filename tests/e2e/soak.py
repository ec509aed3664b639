"""Ten minutes of every kind of call and of greedy client, with a well-behaved game beside them.

Pytest collects it only by name: tests/e2e/run -s soak.py
"""

import contextlib
import json
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bare_http2 import in_one_write
from game import Game
from grpc import StatusCode
from harness import failure
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import (
    DANGER_ZONE,
    ENDLESS_VOLLEY_BYTES,
    EXAMPLES,
    LONG_TRAJECTORY,
    MEDIUM_VOLLEY,
    RANGE,
    SHORT_AND_SLOW,
    heap_of_triangles,
    terrain,
    trajectory,
    volley,
)

MINUTES = 10
HERTZ = 30
CAP_MIB = 1024  # The Deployment's.
MAX_GROWTH_MIB = 32  # At rest, from the first half to the second. The levels fill up in the first.

REQUESTS = [
    (rpc, Method(rpc).encode(request), json.dumps(request))
    for rpc, request in [
        *(
            (e["rpc"], e["request"])
            for e in EXAMPLES
            if e["rpc"] not in ("StreamBatches", "PutLevel")
        ),
        ("ComputeVolley", volley(200)),
        ("ComputeVolley", volley(4000)),
        ("ComputeVolley", MEDIUM_VOLLEY),
    ]
]
TERRAIN = {"origin": {"y": -9}, "cell_size": 1, "columns": 64, "heights": [0, 1] * 2048}
WORLD = Method("StreamBatches").encode({"world": {"obstacles": [{"height_field": TERRAIN}]}})
TICK = Method("StreamBatches").encode({"queries": [{"volley": volley(50)}]})
SLOW_TICK = Method("StreamBatches").encode(
    {"queries": [{"volley": SHORT_AND_SLOW}, {"range": RANGE}], "time_budget_seconds": 0.005}
)
LARGE_WORLD = Method("StreamBatches").encode({"world": terrain(724)})
FLOODS = [
    in_one_write("ComputeVolley", volley(1000), 256),
    in_one_write("ComputeRange", RANGE, 20_000, cancelled=True),
]
HEAP = heap_of_triangles("ComputeBatch", 1_300_000, "VIEW_SIDE")
UP = {"y": 1}
BOMB = frame(bytes(1_200_000_000), compress=True)


def one_round(server, long_stream):
    """Every kind of call, and every way for one to end."""
    for rpc, wire, text in REQUESTS:
        server.call(rpc, wire)
        assert server.post(rpc, text).status == 200
        assert long_stream.ask(TICK).answers
    long_stream.ask(WORLD)

    assert failure(server.call, "ComputeRange", {})[0] == StatusCode.INVALID_ARGUMENT
    assert server.post("ComputeRange", "{").status == 400
    code, _ = failure(server.call, "ComputeVolley", ENDLESS_VOLLEY_BYTES, timeout=0.02)
    assert code == StatusCode.DEADLINE_EXCEEDED
    with server.socket() as quitter:
        quitter.sendall(b"POST /v1/ComputeRange HTTP/1.1\r\nContent-Length: 99999\r\n\r\n{")
    with server.connect() as channel:
        assert server.health(channel=channel) == "SERVING"
        cut_off = server.stream(channel)
        cut_off.ask(WORLD)
        cut_off.close()
        cut_off.call.cancel()


def inflate(server):
    with RawConnection(server) as client:
        assert client.call("ComputeRange", BOMB, grpc_encoding="gzip").code == 8


def never_read(server):
    with RawConnection(server, window=0) as one, RawConnection(server) as other:
        for _ in range(250):
            for hog in (one, other):
                hog.start("ComputeTrajectory", frame(LONG_TRAJECTORY), grpc_timeout="10S")
            time.sleep(0.01)
        time.sleep(12)


def hoard_worlds(server):
    with contextlib.ExitStack() as stack:
        channels = [stack.enter_context(server.connect()) for _ in range(6)]
        for i in range(174):
            stream = server.stream(channels[i % 6], timeout=None)
            stack.callback(stream.close)
            error = stream.ask(LARGE_WORLD).error
            assert error.code == 0 or "overloaded" in error.message
            time.sleep(0.05)


def watch_health(server):
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            hog = stack.enter_context(RawConnection(server))
            for _ in range(250):
                hog.start("grpc.health.v1.Health.Watch", frame(b""))
            time.sleep(0.3)
        time.sleep(8)


def work_hard(server):
    with server.connect() as channel:
        zones = [server.start("ComputeRange", DANGER_ZONE, channel, timeout=2) for _ in range(8)]
        paths = [server.start("ComputeTrajectory", LONG_TRAJECTORY, channel) for _ in range(16)]
        for path in paths:
            assert path.code() == StatusCode.UNAVAILABLE or len(path.result().points) > 32_000
        assert {zone.code() for zone in zones} <= {StatusCode.OK, StatusCode.DEADLINE_EXCEEDED}
    assert server.post("ComputeTrajectory", trajectory(32_000)).status in (200, 503)


def run_out_of_time(server):
    with server.connect() as channel:
        stream = server.stream(channel)
        for _ in range(50):
            slow, cheap = stream.ask(SLOW_TICK).answers
            assert slow.error.code == 4
            assert cheap.error.code == 4 or cheap.range.range == pytest.approx(90)
            time.sleep(0.1)
        stream.close()


def put_levels(server):
    """Each is new, so after some minutes the store is full."""
    with server.connect() as channel:
        for _ in range(5):
            name = {"world": {"obstacles": [{"name": str(time.time()), "plane": {"normal": UP}}]}}
            assert server.put_level([LARGE_WORLD] * 5 + [name], channel=channel)
            time.sleep(3)


def index_meshes(server):
    """Together they would take 2 GiB."""
    time.sleep(5)
    with contextlib.ExitStack() as stack:
        channels = [stack.enter_context(server.connect()) for _ in range(5)]
        for call in [server.start("ComputeBatch", HEAP, channel) for channel in channels]:
            assert call.code() == StatusCode.OK or "overloaded" in call.details()


def flood(server):
    for _ in range(20):
        for once in FLOODS:
            once(server)
        time.sleep(1)


HOGS = [
    flood,
    put_levels,
    index_meshes,
    inflate,
    never_read,
    hoard_worlds,
    watch_health,
    work_hard,
    run_out_of_time,
]


def limit_data():
    """Stricter than a container's limit, which counts only the pages that are resident."""
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_MIB << 20, CAP_MIB << 20))


@pytest.mark.parametrize("limit", [None, limit_data], ids=["resident", "mapped"])
def test_memory_is_flat_and_a_game_is_on_time_under_mixed_load(start_server, limit):
    server = start_server(preexec_fn=limit)
    long_stream = server.stream(timeout=None)
    game = Game(server, HERTZ)
    descriptors = Path(f"/proc/{server.process.pid}/fd")
    rests = []
    for minute in range(1, MINUTES + 1):
        end = time.monotonic() + 60
        samples = []
        with ThreadPoolExecutor(len(HOGS)) as threads:
            hogs = [threads.submit(hog, server) for hog in HOGS]
            while time.monotonic() < end:
                one_round(server, long_stream)
                samples.append(server.memory_mib())
                time.sleep(1)
        for hog in hogs:
            hog.result()
        rests.append(samples[-1])
        open_files = len(list(descriptors.iterdir()))
        calls = server.metric("deadeye_calls_total")
        print(
            f"minute {minute}: {calls:.0f} calls, {max(samples):.0f} MiB at most and "
            f"{rests[-1]:.0f} at rest, {server.memory_mib('VmData'):.0f} mapped, {open_files} files"
        )
        assert open_files < 32
    waits = game.stop()
    print(
        f"peak {server.memory_mib('VmHWM'):.0f} MiB; of {len(waits)} ticks, p99 waited "
        f"{1e3 * waits[len(waits) * 99 // 100]:.1f} ms and the slowest {1e3 * waits[-1]:.1f}"
    )
    assert server.peak_is_under(CAP_MIB)
    assert max(rests[MINUTES // 2 :]) - max(rests[: MINUTES // 2]) < MAX_GROWTH_MIB
    assert waits[-1] < 1 / HERTZ
