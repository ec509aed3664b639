import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc import StatusCode
from harness import failure
from scenes import INTERCEPT, LONG_VOLLEY, RANGE, trajectory, volley

REFUSALS = {StatusCode.INVALID_ARGUMENT: 400, StatusCode.RESOURCE_EXHAUSTED: 413}
BALL = {"sphere": {"center": {"y": 99}, "radius": 1}}
PATH = {"speed": 1, "waypoints": [{"x": 9}, {"x": 9, "z": 9}, {"z": 9}]}
SHELL = {"projectile": {"speed": 30}}
SEEN = {
    "target": {"radius": 1},
    "observations": [{"time": t, "position": {"x": 9}} for t in (-2, -1, 0)],
}
BATCH = {"queries": [{"range": RANGE}] * 3}

# A limit, a value for it, and a request that passes that value but not the default.
CASES = [
    ("max_request_bytes", 1000, "ComputeVolley", volley(200)),
    ("max_response_bytes", 1000, "ComputeVolley", volley(200)),
    ("max_volley_shots", 2, "ComputeVolley", volley(3)),
    ("max_batch_queries", 2, "ComputeBatch", BATCH),
    ("max_obstacles", 2, "ComputeIntercept", {**INTERCEPT, "world": {"obstacles": [BALL] * 3}}),
    ("max_waypoints", 2, "ComputeIntercept", {**INTERCEPT, "target": {"path": PATH}}),
    ("max_trajectory_points", 50, "ComputeTrajectory", trajectory(100)),
    (
        "max_name_bytes",
        2,
        "ComputeIntercept",
        {**INTERCEPT, "world": {"obstacles": [{**BALL, "name": "ball"}]}},
    ),
    ("max_bodies", 2, "ComputeBestShot", {**SHELL, "enemies": [SEEN] * 3}),
    ("max_observations", 2, "ComputeBestShot", {**SHELL, "enemies": [SEEN]}),
    ("max_request_messages", 5, "ComputeBatch", BATCH),
    ("max_steps_per_call", 50_000, "ComputeVolley", LONG_VOLLEY),
]


def test_every_limit_is_a_flag(server, start_server):
    names = server.call("GetServerInfo", {}).limits
    chosen = {name: 100 + i for i, name in enumerate(names)} | {"max_response_bytes": 9999}
    limited = start_server(*(f"--{name}={value}" for name, value in chosen.items()))
    assert dict(limited.call("GetServerInfo", {}).limits) == chosen


@pytest.mark.parametrize(("limit", "value", "rpc", "request_"), CASES, ids=[c[0] for c in CASES])
def test_input_past_a_limit_is_refused_on_both_transports(
    server, start_server, limit, value, rpc, request_
):
    server.call(rpc, request_)
    limited = start_server(f"--{limit}={value}")
    code, message = failure(limited.call, rpc, request_)
    over_http = limited.post(rpc, request_)
    assert over_http.status == REFUSALS[code]
    assert str(value) in message
    assert str(value) in over_http.json()["message"]


def test_a_shot_past_its_own_budget_is_given_up_alone(start_server):
    reply = start_server("--max_steps_per_shot=5").post("ComputeVolley", LONG_VOLLEY)
    assert set(reply.json()["outcomes"]) == {"OUTCOME_NOT_CONVERGED"}


def test_json_nesting_is_bounded(server, start_server):
    reply = start_server("--max_json_depth=2").post("ComputeRange", RANGE)
    assert reply.status == 400
    assert "max_json_depth" in reply.json()["message"]
    assert server.post("ComputeRange", '{"world":' + "[" * 1_000_000).status == 400


@pytest.mark.parametrize("transport", ["gRPC", "HTTP"])
def test_sixteen_large_requests_of_empty_messages_take_little_memory(start_server, transport):
    server = start_server("--threads=16")
    empty_queries = b"\x12\x00" * 2_000_000
    as_json = json.dumps({"queries": [{}] * 1_000_000})

    def is_refused(_):
        if transport == "HTTP":
            return server.post("ComputeBatch", as_json).status in REFUSALS.values()
        code, _ = failure(server.call, "ComputeBatch", empty_queries, channel=server.connect())
        return code in REFUSALS

    with ThreadPoolExecutor(16) as clients:
        assert all(clients.map(is_refused, range(16)))
    assert server.peak_is_under(256)
