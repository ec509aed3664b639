"""Scenes from games, whose answers come from code that shares nothing with Deadeye."""

import pytest
from answers import ask, cases, look_up


def named(case):
    return case["name"]


@pytest.mark.parametrize("case", cases("scenes.jsonl"), ids=named)
def test_a_scene_gets_its_known_answer(server, case):
    answer = ask(server, case)
    for path, expected in case["expect"].items():
        if isinstance(expected, list):
            expected = pytest.approx(expected[0], abs=expected[1])
        assert look_up(answer, path) == expected, path


@pytest.mark.parametrize("case", cases("lost-shots.jsonl"), ids=named)
def test_a_shot_that_needs_a_turret_is_found(server, case):
    known = case["a_shot_that_hits"]
    shots = ask(server, case)["solutions"]
    assert shots and all(shot["miss_distance"] < 1e-5 for shot in shots)
    speeds = case["request"]["projectile"].get("speed_range")
    digits = 1 + 1e-5
    if speeds and speeds.get("preference") == "PREFERENCE_LEAST_SPEED":
        assert shots[0]["launch_speed"] <= known["launch_speed"] * digits
    elif speeds:
        arrival = known["launch_time"] + known["flight_time"]
        assert shots[0]["launch_time"] + shots[0]["flight_time"] <= arrival * digits
    else:
        # With no gravity, a pitch leaves the speed free.
        keys = (
            list(known) if case["request"]["world"]["gravity"] else ["yaw_degrees", "launch_time"]
        )
        assert {key: known[key] for key in keys} in [
            pytest.approx({key: shot[key] for key in keys}, rel=1e-5) for shot in shots
        ]
        assert all(shot["flight_time"] < 60 for shot in shots)
