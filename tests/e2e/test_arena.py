"""The arena, as a process of its own beside a real server."""

import subprocess

import pytest
from harness import BIN


def arena(*flags):
    return subprocess.run(
        [BIN / "deadeye-arena", *flags], text=True, capture_output=True, timeout=300
    )


def table(done):
    assert done.returncode == 0, done.stderr
    head, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()
    )
    return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}


def test_best_shots_and_throws_do_half_as_much_damage_again_as_either_lead(server):
    rows = table(
        arena(f"--address={server.address}", f"--server_pid={server.process.pid}", "--matches=3")
    )
    best = rows.pop("Best shots and throws")
    assert len(rows) == 2
    for other in rows.values():
        # By the minute too, so that holding fire cannot make the figure.
        for column in ("Damage per shot", "Damage per minute"):
            assert float(best[column]) >= 1.5 * float(other[column]) > 0
    assert float(best["Server CPU per tick, µs"]) > 0


def test_one_seed_gives_one_match(server):
    flags = f"--address={server.address}", "--matches=1", "--seconds=5"
    assert table(arena(*flags)) == table(arena(*flags)) != table(arena(*flags, "--seed=2"))


@pytest.mark.parametrize("flag", ["--matches=0", "--seconds=nan", "--server_pid=-1", "--record=/"])
def test_a_bad_flag_is_named(server, flag):
    done = arena(f"--address={server.address}", flag)
    assert done.returncode == 1
    assert flag.split("=")[0] in done.stderr


def test_with_no_server_it_says_so(tmp_path):
    assert "no server answers" in arena(f"--address=unix:{tmp_path}/none").stderr
