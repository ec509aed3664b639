import time

import pytest
from grpc import StatusCode
from harness import failure, wait_until
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import LONG_VOLLEY, MEDIUM_VOLLEY, terrain, trajectory, volley

REACH = [{"range": {"projectile": {"speed": 30}}}]


def reach(stream, **message):
    return stream.ask({"queries": REACH, **message}).answers[0].range.range


def test_a_stream_keeps_its_world_until_a_message_replaces_it(server):
    stream, other = server.stream(), server.stream()
    assert reach(stream, world={"gravity": {"y": -10}}) == pytest.approx(90)
    assert reach(other, world={"gravity": {"y": -1}}) == pytest.approx(900)
    assert reach(stream) == pytest.approx(90)
    assert reach(stream, world={"gravity": {"y": -20}}) == pytest.approx(45)
    for each in (stream, other):
        each.close()
        assert each.call.code() == StatusCode.OK


def test_a_bad_message_gets_an_error_and_the_stream_goes_on_in_its_old_world(server):
    stream = server.stream()
    reach(stream, world={"gravity": {"y": -10}})
    reply = stream.ask({"tick_id": 7, "world": {"gravity": {"y": "NaN"}}})
    assert (reply.tick_id, reply.error.code) == (7, 3)
    assert reply.error.message.startswith("world.gravity.y")
    assert stream.ask(b"\xff").error.code == 3
    assert reach(stream) == pytest.approx(90)
    stream.close()


@pytest.mark.parametrize("kept", [1, 4, 5, 6, -1])
def test_a_message_that_is_cut_short_fails_its_call_after_the_whole_ones(server, kept):
    whole = frame(Method("StreamBatches").encode({"tick_id": 7, "queries": REACH}))
    level = frame(Method("PutLevel").encode({"world": terrain(4)}))
    with RawConnection(server) as client:
        alone = client.call("StreamBatches", whole)
        followed = client.call("StreamBatches", whole + whole[:kept])
        upload = client.call("PutLevel", level + level[:kept])
        unary = client.call("ComputeRange", frame(bytes(100))[:kept])
    assert (alone.code, followed.data, upload.data) == (0, alone.data, b"")
    assert alone.data
    for call in (followed, upload, unary):
        assert call.code == StatusCode.INVALID_ARGUMENT.value[0]
        assert "cut short" in call.message


def test_a_refused_message_counts_as_a_failed_call(start_server):
    server = start_server()
    stream = server.stream()
    stream.ask(b"\xff")
    reach(stream)
    stream.close()
    assert server.metric("deadeye_calls_total", status="INVALID_ARGUMENT") == 1
    assert server.metric("deadeye_calls_total", status="OK") == 1


def test_replies_keep_their_order_whichever_thread_works_on_them(server):
    ticks = [volley(1), LONG_VOLLEY, volley(2), MEDIUM_VOLLEY, volley(5000), volley(3)]
    stream = server.stream()
    for tick_id, tick in enumerate(ticks):
        stream.send({"tick_id": tick_id, "queries": [{"volley": tick}]})
    stream.close()
    assert [(reply.tick_id, len(reply.answers[0].volley.outcomes)) for reply in stream.call] == [
        (tick_id, len(tick["target_positions"]) // 3) for tick_id, tick in enumerate(ticks)
    ]


def test_a_slow_reader_is_held_back(start_server):
    server = start_server()
    stream = server.stream()
    sent = 400  # With replies of half a megabyte.
    for tick_id in range(sent):
        stream.send({"tick_id": tick_id, "queries": [{"trajectory": trajectory(8000)}]})

    def answered():
        return int(server.metric("deadeye_calls_total", rpc="StreamBatches"))

    def has_stalled():
        before = answered()
        time.sleep(0.3)
        return answered() == before > 0 and server.metric("deadeye_worker_calls") == 0

    wait_until(has_stalled)
    stalled_at = answered()
    assert stalled_at < sent / 4
    assert [stream.receive().tick_id for _ in range(stalled_at + 3)] == list(range(stalled_at + 3))
    stream.call.cancel()


def test_streams_are_counted_and_bounded(start_server):
    server = start_server("--max_open_streams=2")
    streams = [server.stream(), server.stream()]
    for stream in streams:
        stream.call.initial_metadata()
    assert server.metric("deadeye_open_streams") == 2
    code, message = failure(server.stream().ask, {})
    assert code == StatusCode.UNAVAILABLE
    assert "max_open_streams" in message

    streams[0].close()
    streams[1].call.cancel()
    wait_until(lambda: server.metric("deadeye_open_streams") == 0)
    assert server.stream().ask({"tick_id": 1}).tick_id == 1
