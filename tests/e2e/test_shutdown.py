import contextlib
import json
import signal

import pytest
from bare_http2 import GOAWAY, Http2
from grpc import StatusCode
from harness import PATIENCE, HttpReply, failure, wait_until
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import (
    ENDLESS_VOLLEY_BYTES,
    LONG_TRAJECTORY,
    LONG_VOLLEY,
    MEDIUM_VOLLEY,
    NO_WORK_LIMIT,
    RANGE,
)


def test_sigterm_reports_not_serving_and_finishes_the_calls_in_flight(start_server):
    server = start_server("--shutdown_grace=1m", "--http_timeout=1m")
    watch = Method("grpc.health.v1.Health.Watch").bind(server.channel.unary_stream)({})
    first = next(watch)
    assert first.status == first.SERVING

    body = json.dumps(MEDIUM_VOLLEY).encode()
    upload = server.socket()
    upload.sendall(
        b"POST /v1/ComputeVolley HTTP/1.1\r\nExpect: 100-continue\r\n"
        b"Content-Length: %d\r\n\r\n" % len(body)
    )
    assert b"100 Continue" in upload.recv(100)
    long_call = server.start("ComputeVolley", LONG_VOLLEY)
    stream = server.stream()
    stream.send({"tick_id": 5, "queries": [{"volley": LONG_VOLLEY}]})
    wait_until(
        lambda: server.metric("deadeye_calls_total") + server.metric("deadeye_worker_calls") >= 2
    )

    server.process.terminate()
    assert next(watch).status == first.NOT_SERVING
    assert server.health() == "NOT_SERVING"
    assert server.http("GET", "/healthz").status == 503

    # Of the calls that come now, only those that cannot delay the exit are taken.
    assert server.call("ComputeRange", RANGE).range == pytest.approx(90)
    assert failure(server.call, "ComputeVolley", LONG_VOLLEY)[0] == StatusCode.UNAVAILABLE
    assert failure(server.stream().ask, {})[0] == StatusCode.UNAVAILABLE

    assert len(long_call.result().outcomes) == 100
    assert stream.receive().tick_id == 5
    assert failure(stream.receive)[0] == StatusCode.UNAVAILABLE
    with upload:
        upload.sendall(body)
        reply = HttpReply.read(upload)
    assert (reply.status, reply.headers["Connection"]) == (200, "close")
    assert server.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_idle_clients_are_not_waited_for(start_server, stop):
    server = start_server("--shutdown_grace=1h")
    stream = server.stream()
    stream.ask({})
    reflection = Method("grpc.reflection.v1alpha.ServerReflection.ServerReflectionInfo")
    questions = server.stream(method=reflection)
    questions.ask({"list_services": ""})
    with server.socket(), server.socket(server.address):
        server.process.send_signal(stop)
        code, message = failure(stream.receive)
        assert code == StatusCode.UNAVAILABLE
        assert "shutting down" in message
        assert server.process.wait(10) == 0


def test_a_call_that_outlasts_the_grace_is_cut_off_within_ten_seconds(start_server):
    server = start_server(NO_WORK_LIMIT)
    call = server.start("ComputeVolley", ENDLESS_VOLLEY_BYTES)
    wait_until(lambda: server.metric("deadeye_worker_calls"))
    server.process.terminate()
    assert server.process.wait(10) == 0
    assert call.code() == StatusCode.UNAVAILABLE
    assert "cut off at the end of --shutdown_grace: 1" in server.log()


def test_the_goodbye_blames_nobody(start_server):
    server = start_server()
    client = Http2(server)
    server.process.terminate()
    codes = []
    with contextlib.suppress(EOFError):
        while True:
            codes.append(client.receive(GOAWAY)[1][4:8])
    assert set(codes) == {bytes(4)}
    assert server.process.wait(PATIENCE) == 0


def test_a_client_that_has_stopped_reading_does_not_delay_the_exit(start_server):
    server = start_server("--shutdown_grace=200ms")
    with RawConnection(server) as deaf:
        for _ in range(12):
            deaf.start("ComputeTrajectory", frame(LONG_TRAJECTORY))
        wait_until(lambda: server.metric("deadeye_calls_total") == 12)
        server.process.terminate()
        assert server.process.wait(5) == 0
