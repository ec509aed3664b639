"""Each package gives the server's answers, in process and remote, and its shots land."""

import json
import math
import re
import sys

import pytest
from drivers import COMMANDS, ROOT, Driver

LOCAL = [key for key in COMMANDS if key[1] == "local"]
# Another processor or maths library rounds otherwise, and a search may then stop elsewhere within
# its tolerance. All others must give the very same numbers.
FOREIGN = {"arm", "windows", "js"}
WALL = {
    "name": 'a "wall" \\ é 城',
    "box": {"center": {"x": 20}, "half_extents": {"x": 1, "y": 9, "z": 50}},
}
SHOT = {"projectile": {"speed": 30}, "target_position": {"x": 40}}


@pytest.fixture(scope="module", params=COMMANDS, ids="-".join)
def driver(request, server):
    with Driver(*request.param, server) as started:
        yield started


@pytest.fixture(scope="module")
def shared_requests(server):
    cases = [
        json.loads(line)
        for name in ("examples", "pitfalls", "scenes", "lost-shots", "release/answers")
        for line in (ROOT / f"tests/data/{name}.jsonl").read_text().splitlines()
    ]
    cases = [case for case in cases if case["rpc"] not in ("StreamBatches", "GetServerInfo")]
    assert len(cases) > 300
    return [(case, server.ask(case["rpc"], case["request"])) for case in cases]


def differences(wanted, got, share, path, scale=10):
    if isinstance(wanted, dict) and isinstance(got, dict) and wanted.keys() == got.keys():
        if wanted.keys() == {"x", "y", "z"}:
            scale = max(scale, math.hypot(*wanted.values()))
        for key in wanted:
            yield from differences(wanted[key], got[key], share, f"{path}.{key}", scale)
    elif isinstance(wanted, list) and isinstance(got, list) and len(wanted) == len(got):
        for i, pair in enumerate(zip(wanted, got, strict=True)):
            yield from differences(*pair, share, f"{path}.{i}", scale)
    elif type(wanted) in (int, float) and type(got) in (int, float):
        if not abs(wanted - got) <= share * max(abs(wanted), scale):
            yield f"{path}: is {got}, not {wanted}"
    elif wanted != got:
        yield f"{path}: is {got}, not {wanted}"


def test_shared_requests_get_the_servers_answers(driver, shared_requests):
    share = 1e-5 if driver.name in FOREIGN and driver.mode == "local" else 0
    if driver.name == "mono":
        share = sys.float_info.epsilon  # Its double.Parse now and then gets the last bit wrong.
    assert [
        difference
        for case, answer in shared_requests
        for difference in differences(
            answer, driver.ask(case["rpc"], case["request"]), share, case["name"]
        )
    ] == []


def test_every_call_with_one_answer_is_there(driver, server):
    service = (ROOT / "proto/deadeye/v1/aim_service.proto").read_text()
    calls = re.findall(r"rpc (\w+)\(.*returns \((?!stream)", service)
    assert "PutLevel" in calls
    for rpc in calls:
        wanted, got = server.ask(rpc, {}), driver.ask(rpc, {})
        if "simd_target" in wanted and driver.mode == "local":
            wanted["simd_target"] = {"arm": "NEON", "js": "WASM"}.get(
                driver.name, wanted["simd_target"]
            )
        assert got == wanted


@pytest.mark.parametrize("speed", [-1, "NaN", "Infinity"])
def test_bad_input_gets_the_servers_error(driver, server, speed):
    request = {"projectile": {"speed": speed}}
    answer = driver.ask("ComputeRange", request)
    assert answer["message"].startswith("projectile.speed")
    assert answer == server.ask("ComputeRange", request)


def test_a_level_has_the_servers_id_and_blocks_shots(driver, server):
    # More than gRPC takes in one message.
    heights = [-5 - i % 7 for i in range(750 * 750)]
    hills = {"height_field": {"cell_size": 1, "columns": 750, "heights": heights}}
    level = {"world": {"obstacles": [WALL, hills]}}
    stored = driver.ask("PutLevel", level)
    answer = driver.ask("ComputeFiringSolution", SHOT | {"world": {"level_id": stored["level_id"]}})
    assert answer["rejected_shots"][0]["contact"]["obstacle_name"] == WALL["name"]
    assert stored == server.ask("PutLevel", level)
    assert driver.ask("ComputeFiringSolution", SHOT | {"world": {"level_id": "ab"}})["code"] == 5


def fly(position, velocity, time, drag):
    """By the midpoint rule, which shares nothing with the solver."""

    def push(v):
        return [g - drag * math.hypot(*v) * c for g, c in zip((0, -9.81, 0), v, strict=True)]

    def moved(start, rate, span):
        return [a + b * span for a, b in zip(start, rate, strict=True)]

    step = time / 2000
    for _ in range(2000):
        middle = moved(velocity, push(velocity), step / 2)
        position, velocity = moved(position, middle, step), moved(velocity, push(middle), step)
    return position


@pytest.mark.parametrize("key", LOCAL, ids="-".join)
def test_flat_shots_land(key, server):
    shooter, target, walk = (1, 2, 3), (40, 5, 10), (-1, 0, 4)
    numbers = " ".join(map(str, shooter + target + walk))
    with Driver(*key, server) as driver:
        for drag in 0, 0.004:
            shots = driver.ask(
                "Flat", {"projectile": {"speed": 35, "quadratic_drag": drag}}, numbers
            )
            assert shots[0][3] + 1 < shots[1][3] == pytest.approx(shots[2][3], rel=1e-4)
            for *velocity, time in shots:
                there = [p + v * time for p, v in zip(target, walk, strict=True)]
                assert math.dist(fly(shooter, velocity, time, drag), there) < 1e-3
        assert driver.ask("Flat", {"projectile": {"speed": -1}}, numbers)["code"] == 3
