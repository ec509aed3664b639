"""Reads the cases in tests/data, and looks into the answers that they get."""

import json

from protos import ROOT

DATA = ROOT / "tests/data"


def cases(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def ask(server, case):
    reply = server.post(case["rpc"], case["request"])
    assert reply.status == 200, reply.body
    return reply.json()


def look_up(answer, path):
    """The value at a path such as "solutions.0.pitch_degrees"."""
    for part in path.split("."):
        answer = answer[int(part) if isinstance(answer, list) else part]
    return answer
