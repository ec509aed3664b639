import base64
import contextlib
import email.utils
import hashlib
import json
import re
import resource
import select
import subprocess
import time

import jsonschema
import pytest
from harness import HttpReply, wait_until
from scenes import EXAMPLES, RANGE, trajectory

BODY = json.dumps(RANGE).encode()


def head(*headers, rpc="ComputeRange"):
    return "\r\n".join([f"POST /v1/{rpc} HTTP/1.1", "Host: test", *headers, "", ""]).encode()


def send(server, request):
    with server.socket() as client:
        client.sendall(request)
        return HttpReply.read(client)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["-H", "Content-Type: application/json"],
        ["-H", "Content-Type:"],
        ["-H", "Transfer-Encoding: chunked"],
        ["-H", "Expect: 100-continue"],
        ["--http1.0"],
        ["--http2"],
    ],
    ids=" ".join,
)
def test_curl_works_however_it_sends_the_body(server, options):
    url = f"http://{server.http_address}/v1/ComputeRange"
    output = subprocess.check_output(["curl", "-sS", "--noproxy", "*", "-d", BODY, *options, url])
    assert json.loads(output)["range"] == pytest.approx(90)


def test_a_client_that_expects_it_is_told_to_continue(server):
    with server.socket() as client:
        client.sendall(head("Expect: 100-continue", f"Content-Length: {len(BODY)}"))
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(BODY)
        assert HttpReply.read(client).status == 200


def test_a_body_that_would_be_too_large_is_refused_before_it_is_sent(server):
    with server.socket() as client:
        client.sendall(head("Expect: 100-continue", "Content-Length: 99999999999"))
        assert client.recv(100).startswith(b"HTTP/1.1 413 ")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_too_much_anyway_still_gets_its_refusal(server, chunked):
    pieces = [b" " * 1_000_000] * 9
    reply = server.post("ComputeRange", iter(pieces) if chunked else b"".join(pieces))
    assert (reply.status, reply.json()["code"]) == (413, 8)
    assert "max_request_bytes" in reply.json()["message"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_be_as_large_as_the_limit_and_no_larger(start_server, chunked):
    server = start_server(f"--max_request_bytes={len(BODY)}")
    bodies = [iter([body]) if chunked else body for body in (BODY, BODY + b" ")]
    assert [server.post("ComputeRange", body).status for body in bodies] == [200, 413]


def test_one_connection_serves_requests_that_come_all_at_once(server):
    good = head(f"Content-Length: {len(BODY)}") + BODY
    bad = head("Content-Length: 1") + b"{"
    with server.socket() as client:
        client.sendall(good + bad + good + head("Connection: close", rpc="GetServerInfo"))
        replies = client.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", replies) == [b"200", b"400", b"200", b"200"]


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        (b"GET /nothing HTTP/1.1\r\n\r\n", 404, "/v1/ComputeIntercept"),
        (head(rpc="Nothing"), 404, "/v1/ComputeIntercept"),
        (head(rpc="StreamBatches"), 404, "ComputeBatch"),
        (b"GET /v1/ComputeRange HTTP/1.1\r\n\r\n", 405, "POST"),
        (b"POST /healthz HTTP/1.1\r\n\r\n", 405, "GET"),
        (head("Content-Encoding: gzip"), 415, "compressed"),
        (head("Transfer-Encoding: gzip, chunked"), 501, "Transfer-Encoding"),
        (head("Cookie: " + "a" * 40_000), 431, "headers"),
        (head("Content-Length: -1"), 400, "HTTP/1.1"),
        (head("Transfer-Encoding: chunked") + b"zz\r\n", 400, "HTTP/1.1"),
        (head("Transfer-Encoding: chunked") + b"1;" + b"a" * 80_000, 413, "headers"),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "HTTP/1.1"),
        (head("Content-Length: 14") + b'{"<b>\xff\\n": 1}  ', 400, ""),
    ],
    ids=lambda value: str(value)[:40],
)
def test_every_error_is_json_that_says_what_to_do(server, request_, status, words):
    reply = send(server, request_)
    assert (reply.status, reply.headers["Content-Type"]) == (status, "application/json")
    assert reply.json().keys() == {"code", "message"}
    assert words in reply.json()["message"]


def test_an_unknown_transfer_coding_gets_one_response(server):
    with server.socket() as client:
        client.sendall(head("Transfer-Encoding: gzip", rpc="GetServerInfo") + b"\x1f\x8b\r\n\r\n")
        replies = client.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", replies) == [b"400"]


def test_a_line_break_after_a_body_is_ignored(server):
    request = head(f"Content-Length: {len(BODY)}") + BODY
    with server.socket() as client:
        for parts in ([request + b"\r\n"], [request], [b"\r", b"\n", request]):
            for part in parts:
                client.sendall(part)
            assert HttpReply.read(client).status == 200


@pytest.mark.parametrize(
    ("target", "kind"),
    [("http://test:80/healthz?a=/b", "text/plain"), ("http://test", "text/html")],
)
def test_a_target_may_be_a_whole_url(server, target, kind):
    reply = send(server, f"GET {target} HTTP/1.1\r\n\r\n".encode())
    assert (reply.status, reply.headers.get_content_type()) == (200, kind)


def test_a_response_has_a_date(server):
    date = server.http("GET", "/nothing").headers["Date"]
    moment = email.utils.parsedate_to_datetime(date)
    assert date == email.utils.format_datetime(moment, usegmt=True)
    assert moment.timestamp() == pytest.approx(time.time(), abs=60)


def test_only_the_listed_origins_may_read_answers(server, start_server):
    game = {"Origin": "https://game.example"}
    allowed = "Access-Control-Allow-Origin"
    assert allowed not in server.post("ComputeRange", RANGE, headers=game).headers
    refusal = server.http("OPTIONS", "/v1/ComputeRange", headers=game)
    assert (refusal.status, refusal.json()["code"]) == (403, 7)
    assert "--cors_origins" in refusal.json()["message"]

    listing = start_server("--cors_origins=http://localhost:5173,https://Game.example")
    for open_server in (listing, start_server("--cors_origins=*")):
        for reply in (
            open_server.http("OPTIONS", "/v1/ComputeRange", headers=game),
            open_server.post("ComputeRange", RANGE, headers=game),
            open_server.post("ComputeRange", "{", headers=game),
        ):
            assert (reply.headers[allowed], reply.headers["Vary"]) == (game["Origin"], "Origin")
    stranger = {"Origin": "https://game.example.test"}
    assert allowed not in listing.post("ComputeRange", RANGE, headers=stranger).headers


def test_the_openapi_description_fits_every_example_and_its_answer(server):
    description = server.http("GET", "/openapi.json").json()
    for schema in description["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
        schema["additionalProperties"] = False

    def check(value, body):
        schema = body["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(description | schema).validate(value)

    examples = [example for example in EXAMPLES if example["rpc"] != "StreamBatches"]
    assert description["paths"].keys() == {f"/v1/{example['rpc']}" for example in examples}
    for example in examples:
        call = description["paths"][f"/v1/{example['rpc']}"]["post"]
        check(example["request"], call["requestBody"])
        check(server.post(example["rpc"], example["request"]).json(), call["responses"]["200"])
    check(server.post("ComputeRange", "{").json(), call["responses"]["default"])


def test_head_has_the_headers_of_get_and_no_body(server):
    with server.socket() as client:
        client.sendall(b"HEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        reply = client.makefile("rb").read()
    assert b"Content-Length: 8\r\n" in reply
    assert reply.endswith(b"\r\n\r\n")


def test_the_page_may_run_its_own_scripts_and_no_others(server):
    page = server.http("GET", "/?scene=anything")
    assert (page.status, page.headers.get_content_type()) == (200, "text/html")
    policy = dict(
        rule.split(" ", 1) for rule in page.headers["Content-Security-Policy"].split("; ")
    )
    hashes = [
        f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"
        for script in re.findall(rb"<script[^>]*>(.*?)</script", page.body, re.DOTALL)
    ]
    assert hashes or b"npm run build" in page.body
    assert policy["script-src"].split() == (hashes or ["'none'"])
    assert (policy["default-src"], policy["connect-src"]) == ("'none'", "'self'")


def test_a_trickle_of_bytes_does_not_prolong_a_request(start_server):
    server = start_server("--http_timeout=300ms")
    with server.socket() as client:
        client.sendall(head("Content-Length: 12"))
        with contextlib.suppress(ConnectionError):
            for _ in range(12):
                time.sleep(0.1)
                client.sendall(b" ")
        assert HttpReply.read(client).status == 408


def test_an_idle_connection_is_closed(start_server):
    with start_server("--http_idle_timeout=200ms").socket() as client:
        assert client.recv(1) == b""


def test_a_client_that_never_reads_is_closed(start_server):
    server = start_server("--http_timeout=500ms")
    body = json.dumps(trajectory(30_000)).encode()
    request = head(f"Content-Length: {len(body)}", rpc="ComputeTrajectory") + body
    with server.socket() as client:
        client.sendall(request * 20)
        wait_until(lambda: server.metric("deadeye_calls_total", rpc="ComputeTrajectory"))
        wait_until(lambda: server.metric("deadeye_http_connections") == 1)
    assert server.metric("deadeye_calls_total", rpc="ComputeTrajectory") < 20


@pytest.mark.parametrize("opening", [b"", b"POST /v1/Comp", head("Content-Length: 100")])
def test_stalled_clients_make_way_for_new_ones(start_server, opening):
    server = start_server("--max_http_connections=8", "--http_timeout=1h", "--http_idle_timeout=1h")
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(server.socket()).sendall(opening)
        assert server.post("ComputeRange", RANGE).status == 200
        assert server.metric("deadeye_http_connections") <= 8


def test_idle_clients_cannot_take_the_descriptors_that_grpc_needs(start_server):
    server = start_server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)))
    with contextlib.ExitStack() as stack:
        for _ in range(120):
            stack.enter_context(server.socket())
        assert server.http("GET", "/healthz").status == 200
        assert server.health() == "SERVING"


def test_stalled_uploads_make_way_for_new_ones(start_server):
    server = start_server(
        "--max_request_bytes=1000000", "--max_buffered_bytes=1000000", "--http_timeout=1h"
    )
    with server.socket() as stalled:
        stalled.sendall(head("Content-Length: 1000000") + b" " * 900_000)

        def is_expelled():
            assert server.post("ComputeRange", BODY + b" " * 200_000).status == 200
            return select.select([stalled], [], [], 0)[0]

        server.http("GET", "/healthz")  # By its answer, the stalled upload is the older.
        wait_until(is_expelled)
        assert HttpReply.read(stalled).status == 503
