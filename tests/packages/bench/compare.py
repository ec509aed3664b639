"""Prints what each package's flat calls cost beside the C++ call. Usage: compare.py NAME=COMMAND...

Each program reads 1,024 targets' positions on one line, and their velocities on the next. Then, for
each line `intercept` or `volley`, it makes 1,024 such calls, and prints the seconds for one and how
many rows hit. The programs take turns, so that all meet the same machine, and each keeps its best.
"""

import math
import shlex
import subprocess
import sys
import time

import ballistic_solver
import deadeye
import numpy as np

ROWS, SPEED, ROUNDS, DRAG = 1024, 45, 100, 0.004
random = np.random.default_rng(1)
bearings, distances = random.uniform(0, 2 * math.pi, ROWS), random.uniform(20, 75, ROWS)
POSITIONS = np.stack(
    [distances * np.cos(bearings), random.uniform(-5, 5, ROWS), distances * np.sin(bearings)],
    axis=1,
)
VELOCITIES = random.uniform(-4, 4, (ROWS, 3)) * [1, 0, 1]
TARGETS = list(zip(POSITIONS.tolist(), VELOCITIES.tolist(), strict=True))


def program(command):
    process = subprocess.Popen(
        shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    for column in POSITIONS, VELOCITIES:
        print(*column.ravel().tolist(), file=process.stdin)

    def run(job):
        print(job, file=process.stdin, flush=True)
        return tuple(map(float, process.stdout.readline().split()))

    return run


def timed(call, rows):
    start = time.perf_counter()
    results = [call(row) for row in rows]
    return (time.perf_counter() - start) / len(rows), results


def python():
    weapon, out = deadeye.Weapon({"speed": SPEED}), deadeye.Volley(ROWS)

    def run(job):
        if job == "volley":
            seconds, _ = timed(lambda _: weapon.volley(POSITIONS, VELOCITIES, out=out), TARGETS)
            return seconds, np.sum(out.outcomes == deadeye.v1.OUTCOME_HIT)
        seconds, outcomes = timed(lambda target: weapon.intercept(*target).outcome, TARGETS)
        return seconds, outcomes.count(deadeye.v1.OUTCOME_HIT)

    return run


def beside_cpp(runners):
    for job in "intercept", "volley":
        best = dict.fromkeys(runners, math.inf)
        for _ in range(ROUNDS):
            for name, run in runners.items():
                seconds, hits = run(job)
                assert hits == ROWS, (name, job, hits)
                best[name] = min(best[name], seconds)
        for name, seconds in best.items():
            print(f"{job:10} {name:8} {seconds * 1e6:8.2f} us {seconds / best['C++']:6.2f} x C++")


def beside_peer():
    """Both arcs under drag, down to their flight times. The peer has Z up, and its own defaults."""
    weapon = deadeye.Weapon({"speed": SPEED, "quadratic_drag": DRAG}, {"gravity": {"z": -9.80665}})
    targets = [((x, z, y), (u, w, v)) for (x, y, z), (u, v, w) in TARGETS[:128]]
    arcs = ballistic_solver.ArcMode.Low, ballistic_solver.ArcMode.High

    def ours(target):
        both = weapon.intercept(*target)
        return [both.soonest.flight_time, both.latest.flight_time]

    def theirs(target):
        results = [ballistic_solver.solve(*target, SPEED, DRAG, arc) for arc in arcs]
        return [result["tStar"] if result["success"] else math.nan for result in results]

    rounds = [(timed(ours, targets), timed(theirs, targets)) for _ in range(20)]
    (our_time, our_arcs), (their_time, their_arcs) = map(min, zip(*rounds, strict=True))
    agreed = np.isclose(our_arcs, their_arcs, rtol=1e-2)
    assert agreed.mean() > 0.9, "the two are not solving the same shots"
    print(
        f"both arcs under drag: {our_time * 1e6:.1f} us, and ballistic-solver "
        f"{ballistic_solver.__version__} {their_time * 1e6:.1f} us: {their_time / our_time:.1f} x "
        f"as fast; {agreed.sum()} of {agreed.size} arcs agree"
    )


commands = dict(argument.split("=", 1) for argument in sys.argv[1:])
beside_cpp({name: program(command) for name, command in commands.items()} | {"Python": python()})
beside_peer()
