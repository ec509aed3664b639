"""The messages of the API and of gRPC's standard services, compiled when first imported."""

import subprocess
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

ROOT = Path(__file__).resolve().parents[2]


def _load():
    files = subprocess.check_output(
        [
            "protoc",
            f"-I{ROOT / 'proto'}",
            "-I/usr/share/grpc-proto",
            "--include_imports",
            "--descriptor_set_out=/dev/stdout",
            "deadeye/v1/aim_service.proto",
            "grpc/health/v1/health.proto",
            "grpc/reflection/v1/reflection.proto",
            "grpc/reflection/v1alpha/reflection.proto",
        ]
    )
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(files).file:
        pool.Add(file)
    return pool


_POOL = _load()
_FACTORY = message_factory.MessageFactory(_POOL)


class Method:
    """One RPC, by its full name or by its name in AimService."""

    def __init__(self, name):
        service, _, name = name.rpartition(".")
        service = service or "deadeye.v1.AimService"
        method = _POOL.FindServiceByName(service).methods_by_name[name]
        self.path = f"/{service}/{name}"
        self.request = _FACTORY.GetPrototype(method.input_type)
        self.response = _FACTORY.GetPrototype(method.output_type)

    def encode(self, request):
        """Takes a dict in the form of the JSON, or wire bytes."""
        if isinstance(request, bytes):
            return request
        return json_format.ParseDict(request, self.request()).SerializeToString()

    def bind(self, make_callable):
        """Takes a channel's unary_unary, or one of its like."""
        return make_callable(self.path, self.encode, self.response.FromString)


def to_dict(message):
    """In the form of the server's JSON."""
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, including_default_value_fields=True
    )
