"""What a program written against the last release asked, and the answers that it got."""

import math
import subprocess

import pytest
from answers import DATA, ask, cases
from harness import CLI, SERVER

# What the solver claims of a simulated shot, and of a search for a least value or an edge.
EXACT = 1e-5
SEARCHED = 2e-3


def differences(old, new, path, share, scale=0):
    """Each place where `new` does not keep what `old` said. It may say more."""
    if isinstance(old, dict):
        if old.keys() <= {"x", "y", "z"}:
            scale = math.hypot(*old.values())
        for key, value in old.items():
            if key not in new:
                yield f"{path}.{key} is gone"
            elif key == "nearest":
                # Very different tries can be all but equally near.
                if new[key]["miss_distance"] > value["miss_distance"] * (1 + SEARCHED) + EXACT:
                    yield f"{path}.nearest misses by more"
            else:
                own = SEARCHED if key in ("advice", "danger_zone") else share
                yield from differences(value, new[key], f"{path}.{key}", own, scale)
    elif isinstance(old, list) and path.endswith(("warnings", "engines", "presets")):
        yield from (
            f"{path} has lost {item}" for item in old if not any(kept(item, n) for n in new)
        )
    elif isinstance(old, list):
        if len(old) != len(new):
            yield f"{path} had {len(old)} items, and has {len(new)}"
        for i, pair in enumerate(zip(old, new, strict=False)):
            yield from differences(*pair, f"{path}.{i}", share)
    elif isinstance(old, str | bool):
        if old != new:
            yield f"{path} was {old}, and is {new}"
    elif abs(old - new) > share * max(abs(old), scale, 100 if path.endswith("degrees") else 10):
        yield f"{path} was {old}, and is {new}"


def kept(old, new):
    if isinstance(old, str):
        return old.split(":")[0] == new.split(":")[0]
    return not any(differences(old, new, "", EXACT))


def changes(case, answer):
    projectile = case["request"].get("projectile", {})
    searches = case["rpc"] == "ComputeRange" or {"least_speed", "speed_range"} & projectile.keys()
    return list(differences(case["answer"], answer, case["name"], SEARCHED if searches else EXACT))


def test_requests_get_the_same_answers(server):
    recorded = cases("release/answers.jsonl")
    assert len(recorded) > 100
    assert [change for case in recorded for change in changes(case, ask(server, case))] == []


@pytest.mark.parametrize("case", cases("release/commands.jsonl"), ids=lambda case: case["line"])
def test_command_lines_print_the_same(case):
    run = subprocess.run([CLI, *case["line"].split()], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout) == (case["exit_code"], case["output"])


def test_the_server_takes_every_flag(start_server):
    flags = (DATA / "release/server-flags.txt").read_text().split()
    listed = subprocess.run([SERVER, "--help"], capture_output=True, text=True, check=False).stdout
    assert [flag for flag in flags if flag.split("=")[0] not in listed] == []
    assert start_server(*[flag for flag in flags if "=" in flag]).health() == "SERVING"
