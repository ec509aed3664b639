"""Flags become the request that they name, and mistakes are explained."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from cli import deadeye
from google.protobuf import json_format
from protos import Method

RPCS = {
    "range": "ComputeRange",
    "solve": "ComputeFiringSolution",
    "intercept": "ComputeIntercept",
    "trajectory": "ComputeTrajectory",
    "throw": "ComputeThrow",
    "best-shot": "ComputeBestShot",
    "call ComputeVolley": "ComputeVolley",
}


@pytest.fixture(scope="module")
def sent():
    """The request that a command line sends. A real server would not say what it was asked."""
    requests = []

    class Recorder(grpc.GenericRpcHandler):
        def service(self, _):
            return grpc.unary_unary_rpc_method_handler(lambda wire, _: requests.append(wire) or b"")

    recorder = grpc.server(ThreadPoolExecutor(1), [Recorder()])
    port = recorder.add_insecure_port("127.0.0.1:0")
    recorder.start()

    def send(command, flags, *words, **options):
        run = deadeye(f"{command} --server=127.0.0.1:{port} {flags}", *words, **options)
        assert run.code < 2, run.err
        request = Method(RPCS[command]).request.FromString(requests.pop())
        return json_format.MessageToDict(request, preserving_proto_field_name=True)

    yield send
    recorder.stop(None)


def sample(field):
    """A flag's text, and the JSON that it stands for."""
    number = field.number
    if field.enum_type:
        return (field.enum_type.values[-1].name,) * 2
    if field.message_type and field.message_type.name == "Vec3":
        return f"{number},-2,0.5", {"x": number, "y": -2, "z": 0.5}
    if field.message_type:
        return "{}", {}
    if field.type == field.TYPE_BOOL:
        return "true", True
    if field.type in (field.TYPE_STRING, field.TYPE_UINT64):
        return (str(number),) * 2
    return str(number), number


def leaves(message, path=()):
    for field in message.fields:
        inner = field.message_type
        if inner and inner.fields and inner.name != "Vec3" and field.label != field.LABEL_REPEATED:
            yield from leaves(inner, (*path, field))
        else:
            yield (*path, field)


@pytest.mark.parametrize("command", RPCS)
def test_every_field_has_a_flag_and_help(sent, command):
    by_choice = defaultdict(list)  # Fields that do not exclude each other go in one call.
    for path in leaves(Method(RPCS[command]).request.DESCRIPTOR):
        choice = [f.name for f in path if f.containing_oneof and len(f.containing_oneof.fields) > 1]
        by_choice[tuple(choice)].append(path)
    help_text = deadeye(f"{command} --help").out
    assert "A fixed launch speed" in help_text
    for paths in by_choice.values():
        flags, expected = [], {}
        for path in paths:
            text, value = sample(path[-1])
            name = "--" + ".".join(field.name for field in path)
            assert name in help_text
            flags.append(f"{name}={text}")
            parent = expected
            for field in path[:-1]:
                parent = parent.setdefault(field.name, {})
            parent[path[-1].name] = [value] if path[-1].label == path[-1].LABEL_REPEATED else value
        assert sent(command, "", *flags) == expected


@pytest.mark.parametrize(
    ("command", "short", "full"),
    [
        ("range", "--speed 20 -height -5", "--projectile.speed=20 --height=-5"),
        ("range", "--pitch=30 --timeStep=1/4", "--pitch_degrees=30 --world.time_step=0.25"),
        ("range", "--engine=Godot-3-2D", "--world.engine=ENGINE_GODOT_3_2D"),
        ("solve", "--target='(1, 2, 3)'", "--target_position=1,2,3"),
        ("solve", "--target=9,9,9 --target=1,2", "--target_position=1,2,0"),
        ("solve", "--shooter=1,2,3 --yaw-rate=9", "--shooter.position=1,2,3 --turret.yaw_rate=9"),
        ("solve", "--lateral=20,5", "--lateral.speed=20 --lateral.apex_height=5"),
        ("solve", "--least_speed --whole_ticks", "--least_speed={} --whole_ticks=true"),
        ("intercept", "--waypoints='1,2;3,4'", "--waypoints=1,2,0 --waypoints=3,4,0"),
        ("intercept", "--samples=2,3,4", """--samples='[{"time":2,"position":{"x":3,"y":4}}]'"""),
        ("trajectory", "--times=1,2", "--times=[1] --times=2"),
    ],
)
def test_short_forms_mean_the_full_ones(sent, command, short, full):
    assert sent(command, short) == sent(command, full) != {}


@pytest.mark.parametrize("gravity", ["1,0,0", '{"x": 1, "y": 0}'])
def test_a_part_goes_on_top_of_its_whole_zeros_included(sent, tmp_path, gravity):
    (tmp_path / "level.json").write_text(json.dumps({"gravity": {"y": -5}, "timeStep": 2}))
    request = sent("range", f"--gravity='{gravity}' --world=@level.json", cwd=tmp_path)
    assert request == {"world": {"gravity": {"x": 1}, "time_step": 2}}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a command"),
        ("intercpet", "did you mean intercept?"),
        ("call ComputeRnage -", "did you mean ComputeRange?"),
        ("call ComputeRange", "usage: deadeye call RPC"),
        ("range --sped=20", "--sped: no such flag; did you mean --speed?"),
        ("range --damping=1", "did you mean --linear_damping?"),
        ("range --speed=20 --jsno", "did you mean --json?"),
        ("range --speed=20 --engine=jlot", "did you mean jolt?"),
        ("range --speed=20 --tls", "--tls: needs --server"),
        ("range --speed", "projectile.speed: has no value"),
        ("range --speed=20,5", 'projectile.speed: is "20,5"; give a number'),
        ("range --speed=nan", "projectile.speed: "),
        ("range --speed=1/0", "projectile.speed: "),
        ("range --speed=20 --gravity=9.81", "world.gravity: is \"9.81\"; give X,Y,Z"),
        ("range --speed=20 --substeps=1.5", "world.substeps: is \"1.5\"; give a whole number"),
        ("range --speed=20 --world=0,1,0", "world: is \"0,1,0\"; give JSON"),
        ("range --speed=20 --world={", "world: "),
        ("range --speed=20 --world=@missing.json", "missing.json: No such file"),
        ("""range --speed=20 --world='{"gravty":{}}'""", "world.gravty: "),
        ("solve --speed=20 --flight_time=2", "projectile.flight_time: cannot be given with speed"),
        ("""solve --projectile='{"speed":2}' --lateral='{"speed":2}'""", "with speed"),
        ("solve --speed=20 --target=1, 2, 3", "2,: is not a flag"),
        ("intercept --speed=20", "target: "),
        ("intercept --speed=20 --target", "target: has no value"),
        ("intercept --speed=20 --target=", "target: has nothing"),
        ("intercept --speed=20 --target=1,5,2,5", 'target: is "1,5,2,5"'),
        ("intercept --velocity=1,2,3", "--shooter.velocity or --target.velocity"),
        ("health --speed=1 --server=unix:nobody", "--speed: no such flag"),
        ("info --server=", "--server: has no value"),
        ("info --server=unix:nobody --timeout=soon", "--timeout: "),
    ],
)  # fmt: skip
def test_a_mistake_exits_with_2_and_says_what_to_do(tmp_path, line, message):
    run = deadeye(line, cwd=tmp_path)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
