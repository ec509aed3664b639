"""What each package does when its server stalls, goes or forgets."""

import signal
import socket
import threading
import time

import pytest
from drivers import COMMANDS, Driver

pytestmark = pytest.mark.parametrize(
    "key", [key for key in COMMANDS if key[1] != "local"], ids="-".join
)
RANGE = {"projectile": {"speed": 20}}
DEADLINE_EXCEEDED, NOT_FOUND, UNAVAILABLE, UNAUTHENTICATED = 4, 5, 14, 16


def ball(x):
    return {"name": f"ball {x}", "sphere": {"center": {"x": x, "y": 50}, "radius": 1}}


def once_back(driver, rpc, request):
    """A channel waits a moment before it connects again."""
    for _ in range(100):
        if (answer := driver.ask(rpc, request)).get("code") != UNAVAILABLE:
            return answer
        time.sleep(0.1)
    raise AssertionError(answer)


def test_lost_levels_are_put_again_with_those_under_them(key, start_server):
    server = start_server()
    with Driver(*key, server) as driver:
        world = {}
        for x in range(12):
            stored = driver.ask("PutLevel", {"world": world | {"obstacles": [ball(x)]}})
            world = {"level_id": stored["level_id"]}
        single = RANGE | {"world": world}
        for rpc, request in [
            ("ComputeRange", single),
            ("ComputeBatch", {"queries": [{"range": single}]}),
        ]:
            before = driver.ask(rpc, request)
            assert "OUTCOME_HIT" in str(before)
            server.stop()
            assert driver.ask(rpc, request)["code"] == UNAVAILABLE
            server.start()
            assert server.ask("ComputeRange", single)["code"] == NOT_FOUND
            assert once_back(driver, rpc, request) == before


def test_a_stalled_server_meets_the_deadline(key, start_server):
    server = start_server()
    server.process.send_signal(signal.SIGSTOP)
    with Driver(*key, server, timeout=0.3) as driver:
        assert driver.ask("ComputeRange", RANGE)["code"] == DEADLINE_EXCEEDED


def test_the_token_is_sent(key, start_server, tmp_path):
    (tmp_path / "token").write_text(token := "a-token-that-is-long-enough")
    server = start_server(f"--token_file={tmp_path / 'token'}")
    for server.token, code in (token, None), ("", UNAUTHENTICATED):
        with Driver(*key, server) as driver:
            assert driver.ask("ComputeRange", RANGE).get("code") == code


class Relay:
    """Stands before a server, and can cut the connection that carries the next request."""

    token = ""

    def __init__(self, address):
        host, _, port = address.rpartition(":")
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.grpc = self.http = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.cuts_left = 0
        threading.Thread(target=self.accept, args=[(host, int(port))], daemon=True).start()

    def accept(self, address):
        while True:
            pair = self.listener.accept()[0], socket.create_connection(address)
            for ends in (*pair, True), (*pair[::-1], False):
                threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, sink, from_client):
        while data := source.recv(65536):
            if from_client and self.cuts_left and b"cut here" in data:
                self.cuts_left -= 1
                source.shutdown(socket.SHUT_RDWR)
                break
            sink.sendall(data)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_broken_call_is_tried_again(key, server):
    relay = Relay(getattr(server, key[1]))
    request = RANGE | {"world": {"obstacles": [ball(0) | {"name": "cut here"}]}}
    with Driver(*key, relay) as driver:
        relay.cuts_left = 1
        assert driver.ask("ComputeRange", request)["outcome"] == "OUTCOME_HIT"
        assert relay.cuts_left == 0
        relay.cuts_left = 100
        assert driver.ask("ComputeRange", request)["code"] == UNAVAILABLE
        assert relay.cuts_left > 90
