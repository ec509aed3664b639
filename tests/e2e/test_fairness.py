"""Time budgets, and one client's work beside another's."""

import json
import time

import pytest
from grpc import StatusCode
from protos import Method
from scenes import (
    ENDLESS_VOLLEY,
    ENDLESS_VOLLEY_BYTES,
    LONG_VOLLEY,
    NO_WORK_LIMIT,
    RANGE,
    SHORT_AND_SLOW,
)
from test_overload import start_endless_calls

SLOW, CHEAP = {"volley": ENDLESS_VOLLEY}, {"range": RANGE}


def codes(reply):
    return [answer.error.code for answer in reply.answers]


@pytest.fixture
def one_core(start_server):
    return start_server(NO_WORK_LIMIT, "--threads=1", "--max_queued_calls=8")


def test_a_slow_query_fails_alone_at_the_end_of_the_time_budget(one_core):
    batch = {"queries": [SLOW, CHEAP, SLOW, CHEAP], "time_budget_seconds": 0.5}
    request = Method("ComputeBatch").encode(batch)
    start = time.monotonic()
    assert codes(one_core.call("ComputeBatch", request)) == [4, 0, 4, 0]
    assert time.monotonic() - start > 0.45

    answers = one_core.post("ComputeBatch", json.dumps(batch)).json()["answers"]
    assert answers[0]["error"]["message"].startswith("time_budget_seconds")
    assert answers[3]["range"]["range"] == pytest.approx(90)

    stream = one_core.stream()
    assert codes(stream.ask(batch)) == [4, 0, 4, 0]
    assert codes(stream.ask({"queries": [CHEAP]})) == [0]


def test_a_time_budget_ends_on_time_while_every_worker_is_taken(one_core):
    calls = [
        call for _ in range(5) for call in start_endless_calls(one_core, 1, one_core.connect())
    ]
    reply = one_core.stream().ask(
        {"queries": [{"volley": SHORT_AND_SLOW}, CHEAP], "time_budget_seconds": 1}
    )
    assert codes(reply) == [4, 0]
    assert not any(call.done() for call in calls)


def test_a_long_call_does_not_wait_for_another_clients_longer_ones(one_core):
    calls = start_endless_calls(one_core, 8, one_core.connect())
    assert len(one_core.call("ComputeVolley", LONG_VOLLEY).outcomes) == 100
    assert one_core.post("ComputeVolley", LONG_VOLLEY).status == 200
    assert not any(call.done() for call in calls)


def test_a_full_queue_sheds_the_client_that_fills_it(start_server):
    server = start_server(NO_WORK_LIMIT, "--threads=1", "--max_queued_calls=2")
    modest = server.connect()
    calls = start_endless_calls(server, 1, modest)
    greedy = start_endless_calls(server, 3)
    newcomer = server.start("ComputeVolley", ENDLESS_VOLLEY_BYTES, modest)
    assert greedy[2].code() == StatusCode.UNAVAILABLE
    assert "max_queued_calls" in greedy[2].details()
    assert not any(call.done() for call in (*calls, *greedy[:2], newcomer))
