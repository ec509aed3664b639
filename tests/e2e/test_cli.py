"""The commands, their output and their exit codes."""

import json
import math
import re
import signal
import subprocess

import pytest
from cli import deadeye
from harness import CLI
from protos import ROOT

INTERCEPT = "intercept --speed=30 --target=40,0,10 --target_velocity=0,0,5"
REQUEST = {
    "projectile": {"speed": 30},
    "target": {"position": {"x": 40, "z": 10}, "velocity": {"z": 5}},
}


def test_the_range_from_a_cliff_is_the_textbooks():
    run = deadeye("range --speed=20 --height=50")
    impact_speed = math.sqrt(20**2 + 2 * 9.81 * 50)
    reach, pitch = map(float, run.out.splitlines()[1].split()[:2])
    assert reach == pytest.approx(20 * impact_speed / 9.81, rel=1e-5)
    assert pitch == pytest.approx(math.degrees(math.atan(20 / impact_speed)), rel=1e-5)
    assert (run.code, run.err) == (0, "")


def test_each_shot_in_the_table_meets_the_target():
    rows = [line.split() for line in deadeye(INTERCEPT).out.splitlines()[2:]]
    assert len(rows) == 2
    for row in rows:
        (x, y, z), time = map(float, row[1].split(",")), float(row[5])
        shell = (x * time, y * time - 9.81 * time**2 / 2, z * time)
        assert math.dist(shell, (40, 0, 10 + 5 * time)) < 1e-3


def test_json_is_the_same_in_process_over_grpc_and_over_http(server):
    expected = server.post("ComputeIntercept", REQUEST).json()
    assert deadeye(f"{INTERCEPT} --json").json() == expected
    assert deadeye(f"{INTERCEPT} --json --server={server.address}").json() == expected


@pytest.mark.parametrize(
    ("line", "code", "shown"),
    [
        ("solve --speed=10 --target=100,0,0", 1, r"out of reach: .* is 31\.3209\n.*\nnearest"),
        ("solve --speed=30 --target=60,0,0 --max_pitch=5", 1, r"out of limits(?s:.*)max pitch"),
        ("solve --speed=30 --target=0,0,0", 1, "point blank"),
        ("range --speed=5 --height=-50", 1, "^out of reach\n$"),
        (f"{INTERCEPT} --method=cosines_3d", 1, "^miss\n.* miss"),
        (f"{INTERCEPT} --advice", 0, "advice: shoot"),
        (f"{INTERCEPT} --launch_delay=1", 0, "launch time"),
        ("solve --view=side --gravity=0,980 --speed=700 --target=400,-50", 0, r"-36\.8699"),
        ("trajectory --launch_velocity=10,9.81,0", 0, r"apex +1 +10,4\.905,0.*\nlanding +2 +20,0"),
        ("trajectory --launch_velocity=4,10 --engine=semi_implicit_euler --time_step=1 "
         "--gravity=0,-0.5", 0, r"landing \(tick 39\)"),
        ("info", 0, r"max_obstacles +1024(?s:.*)jolt"),
        ("--version", 0, r"^deadeye \d+\.\d+"),
    ],
)  # fmt: skip
def test_the_table_and_the_exit_code_tell_the_outcome(line, code, shown):
    run = deadeye(line)
    assert run.code == code, run.err
    assert re.search(shown, run.out), run.out


def test_a_warning_goes_to_standard_error():
    run = deadeye(f"{INTERCEPT} --wind=3,0,0")
    assert run.code == 0
    assert run.err.startswith("deadeye: warning: world.wind")


def test_a_name_cannot_drive_the_terminal():
    ball = {"name": "ball\x1b[2J", "sphere": {"center": {"x": 30}, "radius": 9}}
    run = deadeye("solve --speed=30 --target=60,0,0 --obstacles", json.dumps(ball))
    assert "blocked by ball\\x1b[2J" in run.out


def test_bad_input_reads_the_same_here_and_from_a_server(server):
    here = deadeye("range --speed=-1 --json")
    assert here == deadeye(f"range --speed=-1 --json --server={server.address}")
    assert here.code == 2
    assert here.json() == server.post("ComputeRange", {"projectile": {"speed": -1}}).json()


@pytest.mark.parametrize("rpc", ["ComputeBatch", "StreamBatches"])
@pytest.mark.parametrize(("speed", "code"), [(30, 0), (1, 1), (-1, 2)])
def test_a_batch_exits_as_its_worst_answer(server, rpc, speed, code):
    other = REQUEST | {"projectile": {"speed": speed}}
    batch = json.dumps({"queries": [{"intercept": other}, {"intercept": REQUEST}]})
    run = deadeye(f"call {rpc} -", stdin=batch)
    assert run.code == code
    assert run.json()["answers"][1]["intercept"]["outcome"] == "OUTCOME_HIT"
    assert run == deadeye(f"call {rpc} - --server={server.address}", stdin=batch)


def test_sizes_are_for_the_server_to_limit(start_server):
    batch = json.dumps({"queries": [{"range": {"projectile": {"speed": 1}}}] * 4097})
    assert deadeye("call ComputeBatch -", stdin=batch).code == 2
    roomy = start_server("--max_batch_queries=5000")
    assert deadeye(f"call ComputeBatch - --server={roomy.address}", stdin=batch).code == 0


@pytest.mark.parametrize("line", ["health", "info", INTERCEPT, "call StreamBatches --tick_id=1"])
def test_no_server_exits_with_3(tmp_path, line):
    run = deadeye(f"{line} --server=unix:{tmp_path}/nobody")
    assert (run.code, run.out) == (3, "")
    assert f"unix:{tmp_path}/nobody" in run.err


def test_health_tells_a_serving_server_from_a_stuck_one(start_server):
    server = start_server()
    assert deadeye(f"health --server={server.address}") == (0, "serving\n", "")
    server.process.send_signal(signal.SIGSTOP)
    assert deadeye(f"health --server={server.address} --timeout=200ms").code == 3


def test_tls_and_the_token(start_server, certificates, tmp_path):
    token = "a-token-for-this-test"
    (tmp_path / "token").write_text(token + "\n")
    (tmp_path / "utf16").write_text(token + "\r\n", encoding="utf-16")
    server = start_server(
        f"--tls_cert={certificates}/server.pem",
        f"--tls_key={certificates}/server.key",
        f"--tls_client_ca={certificates}/ca.pem",
        f"--token_file={tmp_path}/token",
    )
    plain = f"{INTERCEPT} --server={server.address}"
    secure = f"{plain} --tls_ca=ca.pem --tls_cert=client.pem --tls_key=client.key"
    assert deadeye(f"{secure} --token_file={tmp_path}/utf16", cwd=certificates).code == 0
    assert deadeye(secure, cwd=certificates, DEADEYE_TOKEN=token).code == 0
    assert deadeye(plain, DEADEYE_TOKEN=token).code == 3
    refused = deadeye(secure, cwd=certificates)
    assert refused.code == 3
    assert "--token_file" in refused.err


def test_output_that_is_lost_is_an_error():
    with open("/dev/full", "w") as full:
        assert subprocess.run([CLI, "info"], stdout=full, stderr=subprocess.DEVNULL).returncode == 2


@pytest.mark.parametrize("command", ["range", "solve", "intercept", "trajectory", "call", "info"])
def test_the_examples_in_the_help_hit(command):
    examples = re.findall(
        r"^  (?:echo '(.*)' \| )?deadeye (.*)", deadeye(f"{command} -h").out, re.M
    )
    assert examples
    for stdin, line in examples:
        if "--server" not in line:
            run = deadeye(line, stdin=stdin)
            assert (run.code, run.err) == (0, ""), line


def test_the_request_shown_for_unreal_hits_with_z_up():
    request = re.search(r"```json\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)[1]
    run = deadeye("call ComputeIntercept -", stdin=request)
    assert run.code == 0
    assert run.json()["physics"]["gravity"] == {"x": 0, "y": 0, "z": -980}
