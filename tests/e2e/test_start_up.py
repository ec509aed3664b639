import re
import socket
import subprocess

import pytest
from harness import PATIENCE, SERVER, HttpReply


def run(*arguments):
    return subprocess.run(
        [SERVER, "--listen=127.0.0.1:0", "--http_listen=127.0.0.1:0", *arguments],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def complaint(*arguments):
    """What a server says when it refuses to start."""
    result = run(*arguments)
    assert result.returncode == 1
    assert "listening" not in result.stderr
    return result.stderr


def test_help_lists_every_flag_and_the_defaults_are_loopback():
    result = run("--help")
    assert result.returncode == 0
    assert "--listen=127.0.0.1:50051" in result.stdout
    assert "--http_listen=127.0.0.1:8080" in result.stdout
    ours = re.search(r"server/flags.cc:\n(.*?)(Flags from|\Z)", run("--helpfull").stdout, re.DOTALL)
    defined = re.findall(r"^ +--(\w+) \(", ours[1], re.MULTILINE)
    assert sorted(re.findall(r"^  --(\w+)=", result.stdout, re.MULTILINE)) == sorted(defined)


def test_version_is_the_one_that_the_service_reports(server):
    result = run("--version")
    version = server.call("GetServerInfo", {}).version
    assert (result.returncode, result.stdout) == (0, f"deadeye-server {version}\n")


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--lissen=x", "lissen"),
        ("serve", "unexpected argument 'serve'"),
        ("--threads=many", "threads"),
        ("--threads=-1", "--threads=-1: must be from 0 to"),
        ("--max_obstacles=0", "--max_obstacles=0: must be from 1 to"),
        ("--max_request_bytes=9999999999", "--max_request_bytes=9999999999: must be from 1 to"),
        ("--max_buffered_bytes=1", "--max_buffered_bytes=1: must be from 4194304 to"),
        ("--http_timeout=0", "--http_timeout=0: must be from 1ms to"),
        ("--log_format=xml", "must be text or json"),
        ("--log_level=loud", "must be debug, info, warning or error"),
        ("--listen=", "--listen=: must be HOST:PORT"),
        ("--listen=50051", "--listen=50051: must be HOST:PORT"),
        ("--listen=127.0.0.1:70000", "must be HOST:PORT"),
        ("--http_listen=127.0.0.1:http", "--http_listen=127.0.0.1:http: must be HOST:PORT"),
        ("--listen=unix:" + "x" * 200, "the path must have from 1 to"),
        ("--cors_origins=https://game.example/", "--cors_origins: 'https://game.example/' must"),
        ("--cors_origins=game.example", "such as https://"),
    ],
)
def test_a_bad_flag_ends_start_up_and_is_named(argument, words):
    assert words in complaint(argument)


def test_a_port_in_use_ends_start_up(server):
    for flag in (f"--listen={server.address}", f"--http_listen={server.http_address}"):
        assert f"{flag}: cannot listen there: Address already in use" in complaint(flag)


def test_the_grpc_port_is_not_shared_with_a_server_that_asks_to(server):
    host, port = server.address.split(":")
    with socket.socket() as rival, pytest.raises(OSError, match="in use"):
        rival.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        rival.bind((host, int(port)))


def test_a_restart_takes_the_same_ports_at_once(start_server):
    old = start_server()
    old.health()
    old.http("GET", "/healthz", headers={"Connection": "close"})
    old.process.kill()
    old.process.wait()
    new = start_server(f"--listen={old.address}", f"--http_listen={old.http_address}")
    assert new.health() == "SERVING"


def test_an_empty_http_address_turns_http_off(start_server):
    server = start_server("--http_listen=", "--listen=localhost:0")
    assert (server.health(), server.http_address) == ("SERVING", None)


def test_unix_sockets_serve_and_are_taken_over_only_from_the_dead(start_server, tmp_path):
    flags = [f"--listen=unix:{tmp_path}/grpc", f"--http_listen=unix://{tmp_path}/http"]
    first = start_server(*flags)
    assert "already in use" in complaint(flags[0])
    assert first.health() == "SERVING"
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(f"{tmp_path}/http")
        client.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert HttpReply.read(client).status == 200

    first.process.kill()
    first.process.wait()
    second = start_server(*flags)
    assert second.health() == "SERVING"
    second.process.terminate()
    assert second.process.wait(PATIENCE) == 0
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_way_of_a_socket_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("keep")
    assert "already in use" in complaint(f"--listen=unix:{tmp_path}/notes")
    assert (tmp_path / "notes").read_text() == "keep"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"tls_cert": "server.pem"}, "both --tls_cert and --tls_key"),
        ({"tls_client_ca": "ca.pem"}, "both --tls_cert and --tls_key"),
        ({"tls_cert": "absent.pem", "tls_key": "server.key"}, "absent.pem: cannot be read"),
        ({"tls_cert": ".", "tls_key": "server.key"}, "cannot be read"),
        ({"tls_cert": "server.key", "tls_key": "server.key"}, "not a usable PEM certificate"),
        ({"tls_cert": "server.pem", "tls_key": "client.key"}, "client.key: is not the"),
        (
            {"tls_cert": "server.pem", "tls_key": "server.key", "tls_client_ca": "ca.key"},
            "ca.key: is not a PEM certificate",
        ),
        ({"token_file": "absent"}, "absent: cannot be read"),
        ({"token_file": "/dev/null"}, "is empty"),
        ({"token_file": "ca.pem"}, "must hold one token"),
    ],
)
def test_an_unusable_certificate_or_token_ends_start_up(certificates, files, words):
    assert words in complaint(*(f"--{flag}={certificates / name}" for flag, name in files.items()))
