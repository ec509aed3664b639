"""Long calls, and too many of them."""

import contextlib
import json
import select
import statistics
import struct
import subprocess
import time

import pytest
from grpc import StatusCode
from harness import PATIENCE, HttpReply, failure, wait_until
from scenes import ENDLESS_VOLLEY, ENDLESS_VOLLEY_BYTES, MEDIUM_VOLLEY, NO_WORK_LIMIT, RANGE


@pytest.fixture
def small_server(start_server):
    """In each pool, it works on one call of each client and lets two wait."""
    return start_server(NO_WORK_LIMIT, "--threads=1", "--max_queued_calls=2")


def wait_for_workers(server, calls):
    wait_until(lambda: server.metric("deadeye_worker_calls") == calls)


def start_endless_calls(server, count, channel=None):
    calls = []
    before = server.metric("deadeye_worker_calls")
    for _ in range(count):
        calls.append(server.start("ComputeVolley", ENDLESS_VOLLEY_BYTES, channel))
        wait_for_workers(server, before + len(calls))
        # A pool takes one client's calls in order, so the call has now passed the medium one.
        server.call("ComputeVolley", MEDIUM_VOLLEY, channel=channel)
    return calls


def test_a_long_call_stops_at_its_deadline_even_if_the_client_does_not_cancel(small_server):
    url = f"http://{small_server.address}/deadeye.v1.AimService/ComputeVolley"
    headers = ["content-type: application/grpc", "te: trailers", "grpc-timeout: 300m"]
    reply = subprocess.check_output(
        ["curl", "-sSi", "--noproxy", "*", "--http2-prior-knowledge", "--data-binary", "@-", url]
        + [f"-H{header}" for header in headers],
        input=struct.pack(">xI", len(ENDLESS_VOLLEY_BYTES)) + ENDLESS_VOLLEY_BYTES,
        timeout=PATIENCE,
    )
    assert b"grpc-status: 4\r\n" in reply
    wait_until(lambda: small_server.metric("deadeye_calls_total", status="DEADLINE_EXCEEDED"))
    wait_for_workers(small_server, 0)


def test_a_long_call_stops_when_cancelled(small_server):
    start_endless_calls(small_server, 1)[0].cancel()
    wait_until(lambda: small_server.metric("deadeye_calls_total", status="CANCELLED"))
    wait_for_workers(small_server, 0)


def test_a_long_tick_stops_when_its_stream_is_cancelled(small_server):
    stream = small_server.stream()
    stream.send({"queries": [{"volley": ENDLESS_VOLLEY}]})
    wait_for_workers(small_server, 1)
    stream.call.cancel()
    wait_for_workers(small_server, 0)


def test_a_long_http_call_stops_when_its_client_leaves(small_server):
    body = json.dumps(ENDLESS_VOLLEY)
    with small_server.socket() as client:
        head = f"POST /v1/ComputeVolley HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n"
        client.sendall((head + body).encode())
        wait_for_workers(small_server, 1)
    wait_for_workers(small_server, 0)


def test_overload_is_shed_as_retryable_while_smaller_calls_are_answered(small_server):
    calls = start_endless_calls(small_server, 3)

    code, message = failure(small_server.call, "ComputeVolley", ENDLESS_VOLLEY_BYTES)
    assert code == StatusCode.UNAVAILABLE
    assert "overloaded" in message

    assert small_server.health() == "SERVING"
    assert small_server.http("GET", "/healthz").status == 200
    assert small_server.call("ComputeRange", RANGE).range == pytest.approx(90)
    assert small_server.post("ComputeVolley", MEDIUM_VOLLEY).status == 200
    assert small_server.stream().ask({"queries": [{"volley": MEDIUM_VOLLEY}]}).answers
    assert not any(call.done() for call in calls)


def test_overload_is_shed_as_retryable_over_http(start_server):
    server = start_server(NO_WORK_LIMIT, "--threads=1", "--max_queued_calls=0")
    with contextlib.ExitStack() as stack:
        body = json.dumps(ENDLESS_VOLLEY)
        head = f"POST /v1/ComputeVolley HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n"
        clients = [stack.enter_context(server.socket()) for _ in range(5)]
        for client in clients:
            client.sendall((head + body).encode())
        shed = HttpReply.read(select.select(clients, [], [], PATIENCE)[0][0])
    assert (shed.status, shed.headers["Retry-After"]) == (503, "1")


def test_a_call_cancelled_while_it_waits_gives_up_its_place(small_server):
    calls = start_endless_calls(small_server, 3)
    calls[2].cancel()
    newcomer = small_server.start("ComputeVolley", ENDLESS_VOLLEY_BYTES)
    wait_until(lambda: small_server.metric("deadeye_calls_total", status="CANCELLED"))
    small_server.call("ComputeVolley", MEDIUM_VOLLEY)
    assert not newcomer.done()


def test_a_call_after_a_second_of_silence_does_not_stall(start_server):
    """The stall to avoid is a thread's sleep of 100 ms after 1 s idle. It would hold most of these
    calls for 70 ms, where a busy machine delays a few."""
    server = start_server()
    server.call("ComputeRange", RANGE)
    latencies = []
    for _ in range(5):
        time.sleep(1.03)
        start = time.monotonic()
        server.call("ComputeRange", RANGE)
        latencies.append(time.monotonic() - start)
    assert statistics.median(latencies) < 0.04
