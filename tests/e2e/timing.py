"""How long a tick waits on one core. It prints figures, and being slow never fails it.

Pytest collects it only by name: tests/e2e/run -s timing.py
"""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from bare_http2 import in_one_write
from game import Game, timed_tick
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import (
    DANGER_ZONE,
    LONG_TRAJECTORY,
    RANGE,
    SHORT_AND_SLOW,
    heap_of_triangles,
    terrain,
    trajectory,
    volley,
)

SECONDS = 10


@pytest.fixture
def one_core(start_server):
    """The clients keep to the other cores."""
    cores = os.sched_getaffinity(0)
    first = {min(cores)}
    os.sched_setaffinity(0, cores - first or cores)
    yield start_server("--threads=1", preexec_fn=lambda: os.sched_setaffinity(0, first))
    os.sched_setaffinity(0, cores)


def report(name, waits):
    p50, p99, most = (1e3 * sorted(waits)[int(p * (len(waits) - 1))] for p in (0.5, 0.99, 1))
    print(f"\n{name}: p50 {p50:.2f}, p99 {p99:.2f}, most {most:.2f} ms of {len(waits)}", end="")


def over_grpc(rpc, request, count, messages=1, **headers):
    data = frame(Method(rpc).encode(request)) * messages

    def once(server):
        with RawConnection(server) as hog:
            calls = [hog.start(rpc, data, **headers) for _ in range(count)]
            hog.read_until(lambda: all(call.over for call in calls))

    return once


def over_http(rpc, request, count):
    body = json.dumps(request)

    def once(server):
        with ThreadPoolExecutor(count) as threads:
            assert set(threads.map(lambda _: server.post(rpc, body).status, range(count))) == {200}

    return once


NEIGHBOURS = {
    "nobody": lambda _: time.sleep(0.1),
    "16 long trajectories": over_grpc("ComputeTrajectory", LONG_TRAJECTORY, 16),
    "8 danger zones": over_grpc("ComputeRange", DANGER_ZONE, 8, grpc_timeout="2S"),
    "256 volleys of 1,000": over_grpc("ComputeVolley", volley(1000), 256),
    "a flood of small calls": in_one_write("ComputeRange", RANGE, 256),
    "a flood of volleys": in_one_write("ComputeVolley", volley(1000), 256),
    "a flood of cancellations": in_one_write("ComputeRange", RANGE, 20_000, cancelled=True),
    "4 worlds of 4 MB": over_grpc("ComputeBatch", {"world": terrain(724)}, 4),
    "a stream of 4 MB worlds": over_grpc("StreamBatches", {"world": terrain(724)}, 1, messages=8),
    "4 meshes of 4 MB": over_grpc(
        "ComputeBatch", heap_of_triangles("ComputeBatch", 1_300_000, "VIEW_SIDE"), 4
    ),
    "long trajectories as JSON": over_http("ComputeTrajectory", trajectory(32_000), 1),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_light_tick_beside(one_core, name):
    game = Game(one_core, hertz=200)
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        NEIGHBOURS[name](one_core)
    report(f"beside {name}", game.stop())


@pytest.mark.parametrize(
    ("name", "slow"),
    [
        ("a slow volley", [{"volley": SHORT_AND_SLOW}]),
        ("100 danger zones", [{"range": DANGER_ZONE}] * 100),
        ("long trajectories", [{"trajectory": trajectory(15_000)}] * 4),
    ],
)
def test_a_reply_after_its_time_budget(one_core, name, slow):
    budget = 0.005
    method = Method("StreamBatches")
    tick = method.encode({"queries": [*slow, {"range": RANGE}], "time_budget_seconds": budget})
    server = SimpleNamespace(pid=one_core.process.pid)
    overruns, answered = [], 0
    with RawConnection(one_core) as connection:
        stream = connection.start("StreamBatches", ends=False)
        for _ in range(200):
            reply, wait = timed_tick(server, connection, stream, tick)
            answered += method.response.FromString(reply).answers[-1].HasField("range")
            overruns.append(wait - budget)
            time.sleep(0.01)
    report(f"past 5 ms with {name}, {answered} cheap queries answered", overruns)
