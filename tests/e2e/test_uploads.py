"""PutLevel on both transports."""

import json

import pytest
from grpc import StatusCode
from harness import HttpReply, failure, wait_until
from protos import Method
from scenes import terrain

SIDE = 1025  # Twice the size of any other request.
SHOT = {"projectile": {}, "launch_velocity": {"x": 5, "y": 1, "z": 5}}


def parts(side, rows=205):
    world = terrain(side)
    field = world["obstacles"][0]["height_field"]
    heights = field["heights"]
    for start in range(0, len(heights), rows * side):
        field["heights"] = heights[start : start + rows * side]
        yield Method("PutLevel").encode({"world": world, "continues": start > 0})


def test_a_level_is_the_same_however_it_comes(start_server):
    server = start_server()
    messages = list(parts(SIDE))
    level_id = server.put_level(messages)
    assert server.metric("deadeye_calls_total", rpc="PutLevel") == 1
    flight = server.call("ComputeTrajectory", {**SHOT, "world": {"level_id": level_id}})
    assert flight.ending.position.y == pytest.approx(-8.5)

    assert server.put_level(messages, compression=2) == level_id
    body = json.dumps({"world": terrain(SIDE)}).encode()
    for sent in (body, iter([body[:99], body[99:]])):
        assert server.post("PutLevel", sent).json()["level_id"] == level_id


def test_a_bad_upload_names_its_fault(start_server):
    server = start_server("--max_level_bytes=5000000")
    assert failure(server.put_level, [])[0] == StatusCode.INVALID_ARGUMENT
    assert failure(server.put_level, [{"continues": True}])[1].startswith("continues: ")
    assert "max_level_bytes" in failure(server.put_level, parts(SIDE))[1]
    refusal = server.post("PutLevel", b" " * 5_000_001)
    assert refusal.status == 413
    assert "max_level_bytes" in refusal.json()["message"]


def test_levels_on_their_way_in_share_the_stores_memory(start_server):
    server = start_server("--max_level_bytes=60000000", "--http_timeout=1h")
    small = {"level_id": server.put_level([{"world": terrain(200)}])}
    head = b"POST /v1/PutLevel HTTP/1.1\r\nContent-Length: 60000000\r\n\r\n"
    with server.socket() as first, server.socket() as second, server.socket() as third:
        for client in (first, second):
            client.sendall(head + bytes(59_000_000))
        assert server.call("ComputeTrajectory", {**SHOT, "world": small}).HasField("ending")
        third.sendall(head + bytes(59_000_000))
        refusal = HttpReply.read(third)
    assert refusal.status == 503
    assert "max_level_bytes" in refusal.json()["message"]
    code, _ = failure(server.call, "ComputeTrajectory", {**SHOT, "world": small})
    assert code == StatusCode.NOT_FOUND
    wait_until(lambda: server.post("PutLevel", {"world": terrain(200)}).status == 200)
