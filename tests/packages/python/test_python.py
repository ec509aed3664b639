"""What only the Python package has."""

import re
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import deadeye
import numpy as np
import pytest
from deadeye import v1

WEAPON = deadeye.Weapon({"speed": 30})


def test_the_manuals_programs_hit():
    page = Path(__file__).parents[3] / "docs/python.md"
    program = "".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
    assert "26.642" in subprocess.check_output([sys.executable, "-c", program], text=True)


def test_a_volley_copies_no_array():
    targets = np.full((100_000, 3), 10.0)
    targets.flags.writeable = False
    out = deadeye.Volley(len(targets))
    tracemalloc.start()
    assert WEAPON.volley(targets, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000
    assert (out.outcomes == v1.OUTCOME_HIT).all()


def test_every_column_is_the_one_of_the_message_call():
    random = np.random.default_rng(1)
    vectors = "target_velocities target_accelerations shooter_positions shooter_velocities"
    columns = {
        name: random.uniform(-1, 1, (5, 3))
        for name in [*vectors.split(), "shooter_facings", "shooter_aims"]
    }
    columns |= {
        "target_positions": random.uniform(5, 9, (5, 3)),
        "speeds": random.uniform(20, 30, 5),
        "launch_delays": random.uniform(0, 1, 5),
    }
    turret = {"aim_direction": {"x": 1}, "yaw_rate_degrees": 200}
    shooter = {"velocity_inheritance": 1, "hand_offset": {"side": 1}, "turret": turret}
    parts = {"projectile": {"lateral": {"speed": 9, "apex_height": 30}}, "shooter": shooter}
    asked = ["launch_positions", "launch_times", "aim_directions", "impact_positions"]
    wanted = deadeye.Local().compute_volley(
        parts
        | {name: column.ravel() for name, column in columns.items()}
        | {"outputs": dict.fromkeys(asked, True)}
    )
    # In Fortran's order, so that each must be converted.
    columns = {name: np.asfortranarray(column) for name, column in columns.items()}
    got = deadeye.Weapon(**parts).volley(**columns, out=deadeye.Volley(5, [*asked, "gravities"]))
    assert list(got.outcomes) == [v1.OUTCOME_HIT] * 5
    assert list(got.launch_velocities.ravel()) == list(wanted.launch_velocities)
    for name in [*asked, "gravities"]:
        assert list(got[name].ravel()) == list(getattr(wanted, name))


def test_wrong_shapes_are_refused_before_the_library_sees_them():
    with pytest.raises(ValueError, match="target_velocities"):
        WEAPON.volley(np.ones((4, 3)), np.ones((3, 3)))
    with pytest.raises(ValueError, match="target_positions"):
        WEAPON.volley([1, 2, 3])
    with pytest.raises(ValueError, match="out"):
        WEAPON.volley(np.ones((4, 3)), out=deadeye.Volley(3))
    with pytest.raises(ValueError, match="three numbers"):
        WEAPON.intercept((1, 2), (3, 4, 5, 6))
    with pytest.raises(TypeError, match="ComputeRangeRequest"):
        deadeye.Local().compute_range(v1.ComputeVolleyRequest())
    assert len(WEAPON.volley(np.ones((0, 3))).outcomes) == 0
    assert WEAPON.volley([[np.nan, 0, 0]]).row_error.startswith("target_positions")
    assert WEAPON.intercept((500, 0, 0)).soonest is None


def test_threads_share_a_level_and_a_weapon():
    aim = deadeye.Local()
    wall = {"box": {"center": {"x": 20}, "half_extents": {"x": 1, "y": 9, "z": 50}}}
    with ThreadPoolExecutor(1) as pool:
        level = pool.submit(aim.put_level, {"world": {"obstacles": [wall]}}).result()
    weapon = deadeye.Weapon({"speed": 30}, {"level_id": level.level_id})
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda z: weapon.intercept((40, 0, z / 50)).shot_count, range(200))
    assert set(counts) == {1}


def test_a_deadline_holds_in_process():
    request = {"projectile": {"speed": 30, "quadratic_drag": 0.01}, "target_positions": [9] * 900}
    with pytest.raises(deadeye.Error) as failure:
        deadeye.Local().compute_volley(request, timeout=1e-6)
    assert failure.value.code == deadeye.Code.DEADLINE_EXCEEDED


def test_the_stub_streams_on_the_clients_channel(server):
    from deadeye.v1.aim_service_pb2_grpc import AimServiceStub

    with deadeye.Remote(server.grpc) as aim:
        ticks = iter([v1.StreamBatchesRequest(tick_id=7)])
        assert [reply.tick_id for reply in AimServiceStub(aim.channel).StreamBatches(ticks)] == [7]
