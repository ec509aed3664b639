import ssl
import time

import grpc
import pytest
from cli import deadeye
from grpc import StatusCode
from harness import failure
from protos import Method
from raw_grpc import RawConnection, frame
from scenes import LONG_TRAJECTORY, LONG_VOLLEY, RANGE, terrain

TOKEN = "s3cret-t0ken"


@pytest.fixture
def token_flag(tmp_path):
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    return f"--token_file={tmp_path / 'token'}"


@pytest.fixture
def tls_flags(certificates):
    return [f"--tls_cert={certificates}/server.pem", f"--tls_key={certificates}/server.key"]


def grpc_tls(certificates, identity=None):
    names = ["ca.pem", *([f"{identity}.key", f"{identity}.pem"] if identity else [])]
    return grpc.ssl_channel_credentials(*((certificates / name).read_bytes() for name in names))


def http_tls(certificates, identity=None):
    context = ssl.create_default_context(cafile=certificates / "ca.pem")
    if identity:
        context.load_cert_chain(certificates / f"{identity}.pem", certificates / f"{identity}.key")
    return context


def test_tls_serves_both_transports_and_plain_text_is_refused(
    start_server, tls_flags, certificates
):
    server = start_server(*tls_flags)
    assert failure(server.call, "ComputeRange", RANGE)[0] == StatusCode.UNAVAILABLE
    with pytest.raises(OSError):
        server.post("ComputeRange", RANGE)

    channel = server.connect(grpc_tls(certificates))
    assert server.call("ComputeRange", RANGE, channel=channel).range == pytest.approx(90)
    assert server.post("ComputeVolley", LONG_VOLLEY, tls=http_tls(certificates)).status == 200
    assert server.post("ComputeRange", b" " * 5_000_000, tls=http_tls(certificates)).status == 413
    assert server.log().splitlines()[-1].endswith("is ready")


def test_mutual_tls_admits_only_clients_that_the_authority_signed(
    start_server, tls_flags, certificates
):
    server = start_server(*tls_flags, f"--tls_client_ca={certificates}/ca.pem")
    for identity in (None, "stranger"):
        channel = server.connect(grpc_tls(certificates, identity))
        assert failure(server.health, channel=channel)[0] == StatusCode.UNAVAILABLE
        with pytest.raises(OSError):
            server.post("ComputeRange", RANGE, tls=http_tls(certificates, identity))

    channel = server.connect(grpc_tls(certificates, "client"))
    assert server.call("ComputeRange", RANGE, channel=channel).range == pytest.approx(90)
    assert server.post("ComputeRange", RANGE, tls=http_tls(certificates, "client")).status == 200


def test_mutual_tls_trusts_a_certificate_that_is_no_root(start_server, tls_flags, certificates):
    server = start_server(*tls_flags, f"--tls_client_ca={certificates}/client.pem")
    assert server.health(channel=server.connect(grpc_tls(certificates, "client"))) == "SERVING"
    assert server.post("ComputeRange", RANGE, tls=http_tls(certificates, "client")).status == 200
    other = server.connect(grpc_tls(certificates, "server"))
    assert failure(server.health, channel=other)[0] == StatusCode.UNAVAILABLE


def test_large_messages_pass_through_tls_to_a_slow_reader(start_server, tls_flags, certificates):
    with RawConnection(start_server()) as client:
        plain = client.call("ComputeTrajectory", frame(LONG_TRAJECTORY)).data
    server = start_server(*tls_flags)
    context = http_tls(certificates)
    context.set_alpn_protocols(["h2"])
    bare = server.socket
    server.socket = lambda address: context.wrap_socket(bare(address), server_hostname="localhost")
    with RawConnection(server) as client:
        assert client.socket.selected_alpn_protocol() == "h2"
        calls = [client.start("ComputeTrajectory", frame(LONG_TRAJECTORY)) for _ in range(4)]
        time.sleep(0.5)  # The socket fills.
        world = client.call(
            "ComputeBatch", frame(Method("ComputeBatch").encode({"world": terrain(724)}))
        )
        client.read_until(lambda: all(call.over for call in calls))
    assert world.code == 0
    assert all(call.data == plain for call in calls)
    with context.wrap_socket(bare(), server_hostname="localhost") as browser:
        assert browser.selected_alpn_protocol() is None  # The HTTP port speaks only HTTP/1.1.


def test_an_expired_certificate_is_warned_of(start_server, tls_flags, certificates):
    assert "expired" not in start_server(*tls_flags).log()
    server = start_server(*tls_flags, f"--tls_cert={certificates}/expired.pem")
    assert "expired.pem: holds a certificate that has expired" in server.log()


def test_the_command_line_explains_an_expired_certificate(start_server, tls_flags, certificates):
    server = start_server(*tls_flags, f"--tls_cert={certificates}/expired.pem")
    run = deadeye(f"health --server={server.address} --tls_ca=ca.pem", cwd=certificates)
    assert "the server's certificate has expired" in run.err


@pytest.mark.parametrize(
    ("flags", "hint"),
    [
        ("", "wants TLS"),
        ("--tls_ca=ca.pem", "wants a client's certificate"),
        ("--tls_ca=ca.pem --tls_cert=stranger.pem --tls_key=stranger.key", "--tls_client_ca"),
        ("--tls_ca=ca.pem --tls_cert=expired.pem --tls_key=server.key", "has not expired"),
    ],
)
def test_the_command_line_explains_a_refused_handshake(
    start_server, tls_flags, certificates, flags, hint
):
    server = start_server(*tls_flags, f"--tls_client_ca={certificates}/ca.pem")
    assert hint in deadeye(f"health --server={server.address} {flags}", cwd=certificates).err


def test_calls_need_the_token_and_it_is_never_logged(start_server, token_flag):
    server = start_server(token_flag, "--log_level=debug")
    for wrong in (None, TOKEN, "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x"):
        headers = {"authorization": wrong} if wrong else {}
        metadata = list(headers.items())
        code, message = failure(server.call, "GetServerInfo", {}, metadata=metadata)
        assert code == StatusCode.UNAUTHENTICATED
        assert failure(server.stream(metadata=metadata).ask, {}) == (code, message)
        reply = server.post("GetServerInfo", {}, headers=headers)
        assert (reply.status, reply.json()) == (401, {"code": 16, "message": message})
        assert reply.headers["WWW-Authenticate"] == "Bearer"
        assert server.http("GET", "/metrics", headers=headers).status == 401

    for right in (f"Bearer {TOKEN}", f"bearer {TOKEN}"):
        headers = {"authorization": right}
        metadata = list(headers.items())
        assert server.call("ComputeRange", RANGE, metadata=metadata).range == pytest.approx(90)
        assert server.stream(metadata=metadata).ask({"tick_id": 1}).tick_id == 1
        assert server.post("ComputeRange", RANGE, headers=headers).status == 200
        metrics = server.http("GET", "/metrics", headers=headers).body
        assert b'{rpc="GetServerInfo",status="UNAUTHENTICATED"} 10\n' in metrics

    assert "UNAUTHENTICATED" in server.log()
    assert TOKEN[:-1] not in server.log()


def test_health_checks_and_the_page_need_no_token(start_server, token_flag):
    server = start_server(token_flag)
    assert server.health() == "SERVING"
    assert [server.http("GET", path).status for path in ("/healthz", "/")] == [200, 200]


def test_listening_beyond_loopback_without_tls_is_warned_of(
    server, start_server, token_flag, tls_flags
):
    assert "warning: gRPC" not in server.log()
    for flag, name in (("--listen=0.0.0.0:0", "gRPC"), ("--http_listen=0.0.0.0:0", "HTTP")):
        warning = f"warning: {name} listens beyond loopback without TLS"
        assert f"{warning} or a token" in start_server(flag).log()
        assert "beyond loopback" not in start_server(flag, *tls_flags).log()
        with_token = start_server(flag, token_flag).log()
        assert f"info: {name} listens beyond loopback without TLS, so the token" in with_token
