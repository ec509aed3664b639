"""The same answers and the same errors, over gRPC and over HTTP."""

import math

import pytest
from google.protobuf import descriptor_database, descriptor_pb2, descriptor_pool
from grpc import Compression, StatusCode
from harness import failure
from protos import Method, to_dict
from scenes import EXAMPLES, INTERCEPT, LONG_VOLLEY, MEDIUM_VOLLEY, RANGE, volley

UNARY_EXAMPLES = [example for example in EXAMPLES if example["rpc"] != "StreamBatches"]


def test_the_range_on_level_ground_is_speed_squared_over_gravity(server):
    response = server.call("ComputeRange", RANGE)
    assert (response.range, response.pitch_degrees) == pytest.approx((90, 45))


def test_a_firing_solution_has_a_low_and_a_high_arc(server):
    response = server.call("ComputeFiringSolution", {**RANGE, "target_position": {"x": 45}})
    assert [shot.pitch_degrees for shot in response.solutions] == pytest.approx([15, 75])


def test_an_intercept_flown_forward_meets_its_target(server):
    solutions = server.post("ComputeIntercept", {**RANGE, **INTERCEPT}).json()["solutions"]
    assert len(solutions) == 2
    for shot in solutions:
        time, (x, y, z) = shot["flight_time"], shot["launch_velocity"].values()
        assert math.hypot(x, y, z) == pytest.approx(30)
        flown = (x * time, y * time - 5 * time * time, z * time)
        assert flown == pytest.approx((40, 0, 10 + 5 * time), abs=1e-9)


@pytest.mark.parametrize("example", UNARY_EXAMPLES, ids=lambda example: example["name"])
def test_both_transports_give_the_same_answer(server, example):
    over_http = server.post(example["rpc"], example["request"])
    assert (over_http.status, over_http.headers["Content-Type"]) == (200, "application/json")
    assert over_http.json() == to_dict(server.call(example["rpc"], example["request"]))


@pytest.mark.parametrize(
    "request_", [volley(10_000), MEDIUM_VOLLEY, LONG_VOLLEY], ids=["large", "medium", "long"]
)
def test_a_call_that_moves_to_a_worker_answers_as_a_small_one_does(server, request_):
    first_row = {key: value[:3] for key, value in request_.items() if key.startswith("target")}
    alone = server.call("ComputeVolley", {**request_, **first_row})
    whole = server.call("ComputeVolley", request_)
    assert len(whole.outcomes) == len(request_["target_positions"]) // 3
    assert whole.launch_velocities[:3] == pytest.approx(list(alone.launch_velocities), rel=1e-12)
    assert server.post("ComputeVolley", request_).json() == to_dict(whole)


@pytest.mark.parametrize(
    ("rpc", "request_", "path"),
    [
        (
            "ComputeIntercept",
            {**INTERCEPT, "target": {"velocity": {"z": "NaN"}}},
            "target.velocity.z",
        ),
        ("ComputeRange", {**RANGE, "height": "Infinity"}, "height"),
        ("ComputeRange", {**RANGE, "height": 2e12}, "height"),
        ("ComputeRange", {"projectile": {"speed": 0}}, "projectile.speed"),
        ("ComputeRange", {}, "projectile"),
        ("ComputeIntercept", {"projectile": {"speed": 1}}, "target"),
        ("ComputeVolley", {**volley(3), "speeds": [1, 2]}, "speeds"),
        ("ComputeVolley", {**volley(3), "arc": 99}, "arc"),
    ],
)
def test_bad_input_is_refused_by_its_path_in_the_same_words(server, rpc, request_, path):
    code, message = failure(server.call, rpc, request_)
    assert code == StatusCode.INVALID_ARGUMENT
    assert message.startswith(path)
    over_http = server.post(rpc, request_)
    assert (over_http.status, over_http.json()) == (400, {"code": 3, "message": message})


@pytest.mark.parametrize("tail", [b"\xf8\x06\x01", b"\xff\xff"], ids=["unknown field", "garbage"])
def test_bytes_that_are_not_the_request_are_bad_input(server, tail):
    request = Method("ComputeRange").encode(RANGE) + tail
    assert failure(server.call, "ComputeRange", request)[0] == StatusCode.INVALID_ARGUMENT


def test_a_compressed_request_is_understood(server):
    response = server.call("ComputeVolley", volley(500), compression=Compression.Gzip)
    assert response == server.call("ComputeVolley", volley(500))


@pytest.mark.parametrize(
    "path", ["/deadeye.v1.AimService/ComputeRange", "/grpc.health.v1.Health/Check"]
)
def test_a_call_that_sends_no_message_is_bad_input(server, path):
    code, message = failure(server.channel.stream_unary(path), iter([]), timeout=30)
    assert (code, message.split(":")[0]) == (StatusCode.INVALID_ARGUMENT, "request")


def test_an_unknown_method_is_unimplemented(server):
    call = server.channel.unary_unary("/deadeye.v1.AimService/ComputeEverything")
    assert failure(call, b"", timeout=30)[0] == StatusCode.UNIMPLEMENTED


def test_a_batch_answers_in_order_and_a_bad_item_fails_alone(server):
    queries = [
        {"range": {"projectile": {"speed": 30}}},
        {"range": {"projectile": {"speed": -1}}},
        {"volley": volley(3)},
        {"intercept": INTERCEPT},
    ]
    answers = server.call("ComputeBatch", {"world": RANGE["world"], "queries": queries}).answers
    assert [a.WhichOneof("kind") for a in answers] == ["range", "error", "volley", "intercept"]
    assert answers[0].range.range == pytest.approx(90)
    assert "projectile.speed" in answers[1].error.message


def test_server_info_has_the_version_the_simd_target_and_the_engines(server):
    info = server.post("GetServerInfo", b"").json()
    assert f"deadeye-server {info['version']} is ready" in server.log()
    assert info["simd_target"]
    assert "ENGINE_BULLET" in [preset["engine"] for preset in info["engines"]]


def test_health_knows_the_server_and_its_service_and_no_other(server):
    assert server.health() == server.health("deadeye.v1.AimService") == "SERVING"
    assert failure(server.health, "other")[0] == StatusCode.NOT_FOUND
    assert failure(server.health, "long" * 100_000)[0] == StatusCode.NOT_FOUND
    assert server.http("GET", "/healthz").status == 200


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_describes_each_service_with_all_that_it_imports(server, version):
    reflection = f"grpc.reflection.{version}.ServerReflection"
    questions = server.stream(method=Method(f"{reflection}.ServerReflectionInfo"))
    listing = questions.ask({"list_services": ""}).list_services_response
    names = {service.name for service in listing.service}
    assert {"deadeye.v1.AimService", "grpc.health.v1.Health", reflection} <= names

    for name in names:
        files = questions.ask({"file_containing_symbol": name}).file_descriptor_response
        database = descriptor_database.DescriptorDatabase()
        for file in files.file_descriptor_proto:
            database.Add(descriptor_pb2.FileDescriptorProto.FromString(file))
        service = descriptor_pool.DescriptorPool(database).FindServiceByName(name)
        assert (
            questions.ask({"file_by_filename": service.file.name}).file_descriptor_response == files
        )
        method = service.methods[0]
        assert (
            questions.ask({"file_containing_symbol": method.full_name}).file_descriptor_response
            == files
        )

    for question in ("file_by_filename", "file_containing_symbol", "all_extension_numbers_of_type"):
        answer = questions.ask({question: "nothing"})
        assert answer.error_response.error_code == StatusCode.NOT_FOUND.value[0]
        assert getattr(answer.original_request, question) == "nothing"
    questions.close()
    assert questions.call.code() == StatusCode.OK
