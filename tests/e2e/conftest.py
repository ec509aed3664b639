import contextlib
import subprocess
import time

import pytest
from harness import Server


@pytest.fixture(scope="session")
def server():
    """A server with the default flags, shared by the tests that do not disturb it."""
    with Server() as shared:
        yield shared


@pytest.fixture
def start_server():
    """Starts servers for this test alone: start_server("--flag=value", ...)."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(Server(*flags, **options))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A folder with NAME.pem and NAME.key for a ca, a server on loopback and a client that it has
    signed, and a stranger that it has not. expired.pem goes with server.key."""
    folder = tmp_path_factory.mktemp("certificates")
    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    for name, options in {
        "ca": ["-addext", "keyUsage=keyCertSign"],
        "server": [*signed, "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"],
        "client": signed,
        "stranger": [],
    }.items():
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
            f"-subj /CN={name} -keyout {name}.key -out {name}.pem"
        )
        subprocess.run([*command.split(), *options], cwd=folder, check=True, capture_output=True)
    for command in (
        "req -new -key server.key -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -out ask",
        "x509 -req -in ask -copy_extensions copy -CA ca.pem -CAkey ca.key -days 0 -out expired.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    time.sleep(1.1)  # It is good for the second in which it was made.
    return folder
