"""gRPC's messages and headers, however a client cuts them into HTTP/2's frames."""

import contextlib
import random
import re
import signal
import struct

import pytest
from bare_http2 import (
    CANCEL,
    CONTINUATION,
    DATA,
    END_HEADERS,
    END_STREAM,
    GOAWAY,
    HEADERS,
    PADDED,
    RST_STREAM,
    WINDOW_UPDATE,
    Http2,
    call_frames,
    header_block,
    http2_frame,
)
from harness import wait_until
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import RANGE, terrain, trajectory, volley

INVALID_ARGUMENT, UNIMPLEMENTED, UNAVAILABLE = 3, 12, 14
REACH = frame(Method("ComputeRange").encode(RANGE))


def tick(tick_id, shots=1):
    request = {"tick_id": tick_id, "queries": [{"volley": volley(shots)}]}
    return frame(Method("StreamBatches").encode(request))


def messages_of(data):
    while data:
        end = 5 + int.from_bytes(data[1:5], "big")
        yield bytes(data[5:end])
        data = data[end:]


@pytest.mark.parametrize("seed", range(5))
def test_frames_may_cut_messages_anywhere(server, seed):
    dice = random.Random(seed)
    data = b"".join(tick(i, dice.choice([1, 1, 30])) + frame(b"") for i in range(20))
    with RawConnection(server) as client:
        whole = client.call("StreamBatches", data)
    assert len(list(messages_of(whole.data))) == 40

    with Http2(server) as client:
        client.send(HEADERS, header_block("StreamBatches"), END_HEADERS, stream=1)
        while data:
            size, padding = dice.choice([0, 1, 2, 3, 7, 500]), dice.randrange(9)
            client.send(DATA, bytes([padding]) + data[:size] + bytes(padding), PADDED, stream=1)
            data = data[size:]
        client.send(DATA, flags=END_STREAM, stream=1)
        assert client.answer(1) == (0, whole.data)


def test_an_answer_may_be_taken_a_byte_at_a_time(server):
    with RawConnection(server) as client:
        whole = client.call("ComputeRange", REACH).data
    with Http2(server, window=0) as client:
        client.send_bytes(call_frames(1, "ComputeRange", REACH))
        for byte in whole:
            client.send(WINDOW_UPDATE, struct.pack(">I", 1), stream=1)
            assert client.receive(DATA)[1] == bytes([byte])
        assert client.answer(1) == (0, b"")


def test_a_client_that_sends_ahead_and_does_not_read_is_held_back(start_server):
    server = start_server()
    data = tick(1, 1000) * 200
    with RawConnection(server, window=0) as client:
        stream = client.start("StreamBatches", data)
        client.call("/nothing")
        client.call("/nothing")  # By now it has been given all the room that it will get.
        # A distant game needs room for the ticks of a whole round trip.
        assert 4_000_000 < len(data) - len(stream.unsent) < 4_400_000
        client.open_window(stream, len(data))
        client.read_until(lambda: stream.over)
    assert (stream.code, len(list(messages_of(stream.data)))) == (0, 200)


def test_large_messages_in_a_row_fit_the_smallest_budget(start_server):
    server = start_server(f"--max_buffered_bytes={4 << 20}")
    world = frame(Method("PutLevel").encode({"world": terrain(700)}))
    with RawConnection(server) as client:
        assert client.call("PutLevel", world * 3).code == 0


def test_a_large_message_may_come_while_the_last_is_in_hand(server):
    data = tick(1, 5_000) + tick(2, 30_000) + tick(3)
    with RawConnection(server, window=0) as client:
        stream = client.start("StreamBatches", data)
        client.read_until(lambda: not stream.unsent)
        client.open_window(stream, 1 << 30)
        client.read_until(lambda: stream.over)
    replies = map(Method("StreamBatches").response.FromString, messages_of(stream.data))
    assert [len(reply.answers[0].volley.outcomes) for reply in replies] == [5_000, 30_000, 1]


def test_an_idle_stream_may_wait_but_not_inside_a_message(start_server):
    with RawConnection(start_server("--grpc_timeout=200ms")) as client:
        idle = client.start("StreamBatches", ends=False)
        stalled = client.call("StreamBatches", tick(1)[:-1], ends=False)
        client.send(idle, tick(2))
        client.read_until(lambda: idle.data or idle.over)
    assert not idle.over
    assert stalled.code == UNAVAILABLE
    assert "grpc_timeout" in stalled.message


@pytest.mark.parametrize(
    ("data", "headers", "code", "field"),
    [
        (b"", {}, INVALID_ARGUMENT, "request"),
        (b'{"json": 1}', {}, INVALID_ARGUMENT, "request"),
        (REACH, {"grpc_encoding": "snappy"}, UNIMPLEMENTED, "grpc-encoding"),
        *(
            (REACH, {"grpc_timeout": timeout}, INVALID_ARGUMENT, "grpc-timeout")
            for timeout in ("", "S", "5", "5s", "-5S", "1.5S", "9" * 30 + "H")
        ),
    ],
)
def test_a_call_that_is_not_grpc_fails_alone_and_says_why(server, data, headers, code, field):
    with RawConnection(server) as client:
        call = client.call("ComputeRange", data, **headers)
        assert (call.code, call.message.partition(":")[0]) == (code, field)
        assert client.call("ComputeRange", REACH).code == 0


@pytest.mark.parametrize("timeout", ["99999999H", "1M", "60S", "60000m", "60000000u"])
def test_a_timeout_may_have_any_unit(server, timeout):
    with RawConnection(server) as client:
        request = frame(Method("ComputeTrajectory").encode(trajectory(5_000)))
        assert client.call("ComputeTrajectory", request, grpc_timeout=timeout).code == 0


def test_the_authority_may_be_the_path_of_a_socket(server):
    with Http2(server) as client:
        client.send_bytes(call_frames(1, "ComputeRange", REACH, authority="/run/deadeye/a b.sock"))
        assert client.answer(1)[0] == 0


def test_endless_headers_cost_only_their_connection(server):
    block = header_block("ComputeRange", note="x" * 60_000)
    with Http2(server) as client:
        client.send(HEADERS, block[:16_000], stream=1)
        for start in (16_000, 32_000):
            client.send(CONTINUATION, block[start : start + 16_000], stream=1)
        assert HEADERS not in client.kinds_until_closed()
    assert server.health() == "SERVING"


def test_a_client_may_cancel_any_number_of_calls(start_server):
    server = start_server()
    cancelled = b"".join(
        call_frames(i, "ComputeRange", REACH) + http2_frame(RST_STREAM, CANCEL, stream=i)
        for i in range(1, 100_001, 2)
    )
    with Http2(server) as client:
        client.send_bytes(cancelled + call_frames(100_001, "ComputeRange", REACH))
        assert client.answer(100_001)[0] == 0
    assert server.peak_is_under(60)


def test_a_flood_that_came_first_does_not_go_first(start_server):
    server = start_server("--threads=1", "--log_level=debug")
    with Http2(server) as hog, Http2(server) as game:
        assert hog.ping() and game.ping()
        server.process.send_signal(signal.SIGSTOP)
        wait_until(server.is_stopped)
        hog.send_bytes(b"".join(call_frames(i, "ComputeRange", REACH) for i in range(1, 500, 2)))
        game.send_bytes(call_frames(1, "GetServerInfo", frame(b"")))
        server.process.send_signal(signal.SIGCONT)
        wait_until(lambda: server.log().count(": OK") == 251)
    assert re.findall(r"(\w+): OK", server.log()).index("GetServerInfo") < 125


def test_a_new_call_does_not_wait_for_the_ticks_that_its_connection_sent_ahead(start_server):
    server = start_server("--log_level=debug")
    ticks = frame(b"") * 3_000
    with Http2(server, window=1 << 20) as client:
        client.send_bytes(call_frames(1, "StreamBatches", ticks + frame(bytes(40_000))))
        client.send_bytes(call_frames(3, "GetServerInfo", frame(b"")))
        assert client.answer(1)[0] == 0
    assert re.findall(r"(\w+): OK", server.log()).index("GetServerInfo") < 1_500


def test_random_frames_leave_the_server_well_and_holding_nothing(start_server):
    server = start_server()
    dice = random.Random(1)
    rpcs = ["ComputeRange", "StreamBatches", "PutLevel", "grpc.health.v1.Health.Watch"]
    rpcs.append("grpc.reflection.v1.ServerReflection.ServerReflectionInfo")
    pieces = [REACH, tick(1), tick(2, 300), REACH[:3], frame(b""), frame(b"x", compress=True)]

    def any_frame(opened):
        stream = dice.choice(opened or [1])
        kind = dice.choices([HEADERS, DATA, RST_STREAM, WINDOW_UPDATE, None], [6, 20, 2, 3, 1])[0]
        if kind == HEADERS or not opened:
            opened.append(2 * len(opened) + 1)
            return http2_frame(HEADERS, header_block(dice.choice(rpcs)), END_HEADERS, opened[-1])
        if kind == DATA:
            return http2_frame(DATA, dice.choice(pieces), int(dice.random() < 0.05), stream)
        if kind is None:
            payload = dice.randbytes(dice.choice([0, 4, 6, 8]))
            return http2_frame(dice.randrange(11), payload, dice.randrange(64), stream)
        return http2_frame(kind, struct.pack(">I", dice.choice([1, 8, 1000])), stream=stream)

    for _ in range(300):
        with Http2(server, window=dice.choice([0, 10, 65_535])) as client:
            opened = []
            client.send_bytes(b"".join(any_frame(opened) for _ in range(40)))
            with contextlib.suppress(EOFError):
                client.ping()
                client.send(GOAWAY, bytes(8))
    assert server.call("ComputeRange", RANGE).range == pytest.approx(90)
    wait_until(lambda: server.metric("deadeye_buffered_bytes") == 0)
    wait_until(lambda: server.metric("deadeye_open_streams") == 0)
