"""A real server in a process of its own, and plain clients of it."""

import http.client
import json
import os
import queue
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import grpc
from protos import ROOT, Method

BIN = Path(os.environ.get("DEADEYE_BIN", ROOT / "build/bin"))
SERVER = BIN / "deadeye-server"
CLI = BIN / "deadeye"

# A sanitizer multiplies the server's memory, so its size then says nothing.
SANITIZED = "DEADEYE_SANITIZED" in os.environ

# Seconds to wait for what should come at once. It is reached only when a test fails.
PATIENCE = 30


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def failure(call, *args, **kwargs):
    """The status code and the message of a gRPC call that must fail."""
    try:
        call(*args, **kwargs)
    except grpc.RpcError as error:
        return error.code(), error.details()
    raise AssertionError("the call succeeded")


class HttpReply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def of(cls, response):
        return cls(response.status, response.headers, response.read())

    @classmethod
    def read(cls, connection):
        """Reads one response from a socket."""
        response = http.client.HTTPResponse(connection)
        response.begin()
        return cls.of(response)

    def json(self):
        return json.loads(self.body)


class Stream:
    """A call of StreamBatches, or of another `method` like it, driven one message at a time."""

    def __init__(self, channel, method=None, timeout=PATIENCE, **options):
        self._outbox = queue.SimpleQueue()
        start = (method or Method("StreamBatches")).bind(channel.stream_stream)
        self.call = start(iter(self._outbox.get, None), timeout=timeout, **options)

    def send(self, message):
        self._outbox.put(message)

    def receive(self):
        return next(self.call)

    def ask(self, message):
        self.send(message)
        return self.receive()

    def close(self):
        self._outbox.put(None)


class Server:
    """Listens on free loopback ports, unless `flags` say otherwise."""

    def __init__(self, *flags, **popen_options):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        self._channels = []
        if SANITIZED:
            flags = ["--max_memory_bytes=100000000000", *flags]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [SERVER, "--listen=127.0.0.1:0", "--http_listen=127.0.0.1:0", *flags],
                stderr=log,
                **popen_options,
            )
        wait_until(lambda: "is ready" in self.log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        addresses = dict(re.findall(r'(gRPC|HTTP) listening on ([^\s"]+)', self.log()))
        self.address = addresses["gRPC"]
        self.http_address = addresses.get("HTTP")
        self.channel = self.connect()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Fails if the server has crashed."""
        crashed = self.process.poll() not in (None, 0, -9, -2)
        log = self.log()
        self.process.kill()
        self.process.wait()
        for channel in self._channels:
            channel.close()
        self._folder.cleanup()
        assert not crashed, log

    def log(self):
        return self._log.read_text()

    def connect(self, credentials=None, options=()):
        """A channel with a connection of its own."""
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0), *options]
        if credentials:
            channel = grpc.secure_channel(self.address, credentials, options)
        else:
            channel = grpc.insecure_channel(self.address, options)
        self._channels.append(channel)
        return channel

    def start(self, rpc, request, channel=None, timeout=PATIENCE, **options):
        """Starts a unary call, and returns its future."""
        call = Method(rpc).bind((channel or self.channel).unary_unary)
        return call.future(request, timeout=timeout, **options)

    def call(self, rpc, request, **options):
        return self.start(rpc, request, **options).result()

    def start_upload(self, messages, channel=None, **options):
        """Starts a PutLevel, and returns its future."""
        call = Method("PutLevel").bind((channel or self.channel).stream_unary)
        return call.future(iter(messages), timeout=PATIENCE, **options)

    def put_level(self, messages, **options):
        return self.start_upload(messages, **options).result().level_id

    def health(self, service="", **options):
        response = self.call("grpc.health.v1.Health.Check", {"service": service}, **options)
        return response.ServingStatus.Name(response.status)

    def stream(self, channel=None, **options):
        return Stream(channel or self.channel, **options)

    def http(self, method, path, body=None, headers=None, tls=None):
        if tls:
            client = http.client.HTTPSConnection(self.http_address, timeout=PATIENCE, context=tls)
        else:
            client = http.client.HTTPConnection(self.http_address, timeout=PATIENCE)
        try:
            client.request(method, path, body, headers or {})
            return HttpReply.of(client.getresponse())
        finally:
            client.close()

    def post(self, rpc, request, **options):
        body = json.dumps(request) if isinstance(request, dict) else request
        return self.http("POST", f"/v1/{rpc}", body, **options)

    def socket(self, address=None):
        """A bare connection, to the HTTP port unless told otherwise."""
        host, _, port = (address or self.http_address).rpartition(":")
        if host == "unix":
            local = socket.socket(socket.AF_UNIX)
            local.settimeout(PATIENCE)
            local.connect(port)
            return local
        return socket.create_connection((host, int(port)), timeout=PATIENCE)

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        lines = self.http("GET", "/metrics").body.decode().splitlines()
        return sum(
            float(line.split()[-1])
            for line in lines
            if re.match(rf"{name}[ {{]", line)
            and all(f'{key}="{value}"' in line for key, value in labels.items())
        )

    def is_stopped(self):
        """Whether SIGSTOP has reached every thread."""
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return all("State:\tT" in (thread / "status").read_text() for thread in threads)

    def peak_is_under(self, mib):
        return SANITIZED or self.memory_mib("VmHWM") < mib

    def memory_mib(self, field="VmRSS"):
        """VmRSS is the resident memory, and VmHWM its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024
