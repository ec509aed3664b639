"""A small program in each language puts its installed package behind one protocol.

It is started as `PROGRAM local`, or `PROGRAM ADDRESS TIMEOUT_SECONDS TOKEN`. It answers each line
`RPC <tab> JSON` with the response's JSON, or with {"code", "message"}. It answers
`Flat <tab> WEAPON <tab> SHOOTER TARGET VELOCITY` with three shots, each [vx, vy, vz, time]: an
intercept's soonest and latest, and a volley's latest.

DEADEYE_DRIVERS has a line for each: `NAME MODES COMMAND`, where MODES has some of local,grpc,http.
"""

import json
import os
import re
import shlex
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = {
    (name, mode): shlex.split(command)
    for name, modes, command in (
        line.split(maxsplit=2) for line in os.environ["DEADEYE_DRIVERS"].strip().splitlines()
    )
    for mode in modes.split(",")
}


class Server:
    """A real server on loopback, which can come back on the same ports with nothing in memory."""

    def __init__(self, *flags, token=""):
        self.flags, self.token = flags, token
        self.grpc = self.http = "127.0.0.1:0"
        self.start()

    def start(self):
        with tempfile.NamedTemporaryFile("r") as log:
            listen = [f"--listen={self.grpc}", f"--http_listen={self.http}"]
            command = [ROOT / "build/bin/deadeye-server", *listen, *self.flags]
            with open(log.name, "a") as writer:
                self.process = subprocess.Popen(command, stderr=writer)
            text, deadline = "", time.monotonic() + 60
            while "is ready" not in (text := text + log.read()):
                assert self.process.poll() is None and time.monotonic() < deadline, text
                time.sleep(0.02)
        addresses = dict(re.findall(r'(gRPC|HTTP) listening on ([^\s"]+)', text))
        self.grpc, self.http = addresses["gRPC"], addresses["HTTP"]

    def stop(self):
        self.process.kill()
        self.process.wait()

    def ask(self, rpc, request):
        post = urllib.request.Request(f"http://{self.http}/v1/{rpc}", json.dumps(request).encode())
        try:
            return json.load(urllib.request.urlopen(post, timeout=60))
        except urllib.error.HTTPError as error:
            return json.load(error)


class Driver:
    def __init__(self, name, mode, server, timeout=60):
        self.name, self.mode = name, mode
        address = {"grpc": server.grpc, "http": f"http://{server.http}"}.get(mode)
        arguments = [address, str(timeout), server.token] if address else ["local"]
        self.process = subprocess.Popen(
            [*COMMANDS[name, mode], *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            cwd=tempfile.gettempdir(),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        assert self.process.wait(60) == 0

    def ask(self, rpc, request, *more):
        line = "\t".join([rpc, json.dumps(request, ensure_ascii=False), *more])
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())
