"""Requests and logs of shots, as people save them."""

import json
import math
import re

import pytest
from cli import deadeye

NAME = "mur é €"
REQUEST = {
    "world": {"obstacles": [{"name": NAME, "sphere": {"center": {"x": 30}, "radius": 9}}]},
    "projectile": {"speed": 30},
    "targetPosition": {"x": 60},
}
UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
STEP = 1 / 60
SETTINGS = "--time_step=1/60 --gravity=0,-9.81,0"


def name_read_from(data):
    run = deadeye("call ComputeFiringSolution -", stdin=data)
    assert run.code == 0, run.err
    return run.json()["rejected_shots"][0]["contact"]["obstacle_name"]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", UNICODE)
def test_every_unicode_encoding_is_read(encoding, mark):
    text = json.dumps(REQUEST, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert name_read_from((mark + text.replace("€", "🎯")).encode(encoding)) == "mur é 🎯"


def test_what_is_not_unicode_is_read_as_windows_1252():
    assert name_read_from(json.dumps(REQUEST, ensure_ascii=False).encode("cp1252")) == NAME


def test_a_name_cannot_drive_the_terminal():
    name = "a\x1b\x9b\u202e\u2066é"
    request = json.dumps(REQUEST).replace(json.dumps(NAME), json.dumps(name))
    assert name_read_from(request.encode()) == name
    obstacles = json.dumps(json.loads(request)["world"]["obstacles"])
    for output in ("", "--json"):
        run = deadeye(f"solve --speed=30 --target=60,0,0 {output} --obstacles", obstacles)
        assert "\\u009b\\u202e\\u2066é" in run.out
        assert "\x1b" not in run.out


def test_a_null_number_is_warned_of():
    request = b'{"queries": [{"range": {"projectile": {"speed": 9}, "height": null}}]}'
    answer = deadeye("call ComputeBatch -", stdin=request).json()["answers"][0]
    assert answer["range"]["warnings"][0].startswith("height: is null")


def test_flags_change_a_request_from_a_file(tmp_path):
    (tmp_path / "a request.json").write_text('{"projectile": {"speed": 1}}')
    run = deadeye("call ComputeRange 'a request.json' --speed=20", cwd=tmp_path)
    assert run.json()["range"] == pytest.approx(20**2 / 9.81)


@pytest.mark.parametrize(
    ("file", "data", "message"),
    [
        ("missing.json", b"", "missing.json: No such file"),
        (".", b"", ".: Is a directory"),
        ("-", b"PK\x03\x04\x14\x00\x06\x00\x08\xff\xfe\xfd\xfc\xfb", "standard input: is not text"),
        ("-", "{}".encode("utf-16")[:-1], "UTF-16 that is damaged"),
        ("-", b'{\r"height": 1\r"projectile": {}}', "line 3"),
        ("-", b'{"height": 1,\n}', "comma"),
        ("-", b"// far\n{}", "comments"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, file, data, message):
    run = deadeye(f"call ComputeRange {file}", stdin=data, cwd=tmp_path)
    assert run.code == 2
    assert message in run.err


def fly(velocity, ticks, drag=0.0):
    """A loop that applies gravity, then a damping of 0.2, then moves."""
    positions = [[0.0, 0.0, 0.0]]
    for _ in range(ticks):
        kept = 1 - (0.2 + drag * math.hypot(*velocity)) * STEP
        velocity = [(v + g * STEP) * kept for v, g in zip(velocity, (0, -9.81, 0), strict=True)]
        positions.append([p + v * STEP for p, v in zip(positions[-1], velocity, strict=True)])
    return positions


def shot_log(drag=0.0):
    rows = ["shot,tick,x,y,z,vx,vy,vz"]
    for shot, velocity in enumerate([(20.5, 10, 0), (-4, 25, 12)]):
        for tick, position in enumerate(fly(velocity, 60, drag)):
            rows.append(",".join(map(str, [shot, tick, *position, *velocity])))
    return "\n".join(rows)


def test_both_forms_of_the_printed_settings_hit_in_the_logged_engine():
    run = deadeye(f"calibrate - {SETTINGS}", stdin=shot_log())
    assert run.code == 0, run.err
    assert re.search(r"\njolt +0\.2 ", run.out)
    world = re.search(r'"world": (\{.*?\n  \})', run.out, re.S)[1]
    flags = re.search(r"--engine.*", run.out)[0]

    solve = "solve --flight_time=3 --target=50,4,10 --json"
    answer = deadeye(f"{solve} {flags}").json()
    assert answer == deadeye(f"{solve} --world", world).json()
    velocity = answer["solutions"][0]["launch_velocity"].values()
    assert math.dist(fly(list(velocity), 180)[-1], (50, 4, 10)) < 1e-6


def test_a_spreadsheets_export_calibrates_the_same(server):
    export = "Schüsse\n\n" + shot_log().upper().replace(",", ";").replace(".", ",")
    expected = deadeye(f"calibrate - {SETTINGS}", stdin=shot_log())
    for encoding in ["cp1252", "utf-8-sig", "utf-16"]:
        data = export.replace("\n", "\r\n").encode(encoding)
        assert deadeye(f"calibrate - {SETTINGS} --server={server.address}", stdin=data) == expected


def test_a_log_that_no_rule_fits_exits_with_1():
    run = deadeye(f"calibrate - {SETTINGS}", stdin=shot_log(drag=0.02))
    assert run.code == 1
    assert run.out.startswith("no fit: ")


@pytest.mark.parametrize(
    ("flag", "missing"), [("--time_step=1/60", "--gravity="), ("--gravity=0,-9.81", "--time_step=")]
)
def test_calibrating_names_the_flag_that_is_missing(flag, missing):
    run = deadeye(f"calibrate - {flag}", stdin=shot_log())
    assert run.code == 2
    assert missing in run.err
