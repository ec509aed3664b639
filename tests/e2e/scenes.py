"""Requests, from the smallest to one that never ends."""

import json

from protos import ROOT, Method

# At 45 degrees it lands 30 * 30 / 10 = 90 away.
RANGE = {"world": {"gravity": {"y": -10}}, "projectile": {"speed": 30}}
INTERCEPT = {
    "projectile": {"speed": 30},
    "target": {"position": {"x": 40, "z": 10}, "velocity": {"z": 5}},
}

# Between them, these use every RPC and every field.
EXAMPLES = [
    json.loads(line) for line in (ROOT / "tests/data/examples.jsonl").read_text().splitlines()
]


def volley(shots, **projectile):
    return {
        "projectile": {"speed": 50, **projectile},
        "target_positions": [c for i in range(shots) for c in (30 + i % 40, i % 5, i % 17)],
        "target_velocities": [1, 0, 2] * shots,
    }


def trajectory(points):
    """A short request with a response of about 60 bytes a point."""
    return {
        "world": {"gravity": {"y": -10}},
        "projectile": {},
        "launch_velocity": {"x": 3, "y": 5, "z": 4},
        "landing_height": 0,
        "interval": 1 / points,
    }


def terrain(side):
    """A world of 8 bytes for each of side * side heights."""
    heights = {"origin": {"y": -9}, "cell_size": 1, "columns": side, "heights": [0.5] * side**2}
    return {"obstacles": [{"height_field": heights}]}


def heap_of_triangles(rpc, count, view="VIEW_UNSPECIFIED"):
    """A request of 3 bytes a triangle. Indexing one takes over 100, and in a 2D view over 300."""
    mesh = {"vertices": [5, 0, 0, 6, 0, 0, 5, 1, 0]}
    request = Method(rpc).request.FromString(
        Method(rpc).encode({"world": {"view": view, "obstacles": [{"mesh": mesh}]}})
    )
    request.world.obstacles[0].mesh.indices.extend([0, 1, 2] * count)
    return request.SerializeToString()


LONG_TRAJECTORY = Method("ComputeTrajectory").encode(trajectory(32_000))

# By their work: too much for a transport's thread, and too much for the first pool of workers.
MEDIUM_VOLLEY = volley(500, quadratic_drag=0.01)
LONG_VOLLEY = {
    **volley(100, quadratic_drag=0.01, spin={"y": 30}, magnus=0.01),
    "world": {"engine": "ENGINE_BULLET", "time_step": 1e-4},
}

# Minutes of work, on a server that has NO_WORK_LIMIT.
ENDLESS_VOLLEY = {
    **volley(4000, quadratic_drag=0.01),
    "world": {"engine": "ENGINE_BULLET", "time_step": 5e-6},
}
ENDLESS_VOLLEY_BYTES = Method("ComputeVolley").encode(ENDLESS_VOLLEY)
# As slow, but short enough to start in the light lane.
SHORT_AND_SLOW = {**ENDLESS_VOLLEY, "target_positions": [40, 1, 1] * 2000, "target_velocities": []}
DANGER_ZONE = {
    "projectile": {"speed": 90, "quadratic_drag": 0.002, "spin": {"y": 30}, "magnus": 0.001},
    "world": {"engine": "ENGINE_BULLET", "time_step": 1e-3},
    "danger_zone_bearings": 360,
}
NO_WORK_LIMIT = "--max_steps_per_call=1000000000000"
