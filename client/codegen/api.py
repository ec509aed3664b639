"""The protos, as the packages' generators need them."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

PROTO = Path(__file__).resolve().parents[2] / "proto"
NOTICE = "Generated from the protos by client/codegen. Do not edit."


@dataclass
class Named:
    name: str
    comment: str


@dataclass
class Field(Named):
    kind: str  # As in a proto, such as "double", or else "message" or "enum".
    type_name: str  # Of a message or an enum.
    repeated: bool
    optional: bool  # Whether unset differs from zero.
    is_map: bool  # From strings to this field's kind.


@dataclass
class Message(Named):
    module: str
    fields: list[Field]


@dataclass
class Enum(Named):
    values: dict[int, Named]


@dataclass
class Api:
    messages: dict[str, Message]
    enums: list[Enum]
    calls: list[Named]  # Those with one answer. Each takes NameRequest and gives NameResponse.


def protoc(*flags: str) -> None:
    files = sorted(str(path) for path in PROTO.glob("deadeye/v1/*.proto"))
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}", *flags, *files]
    subprocess.run(command, check=True)


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def _field(field: FieldDescriptorProto, comment: str, entry: FieldDescriptorProto | None) -> Field:
    value = entry or field
    kind = FieldDescriptorProto.Type.Name(value.type).removeprefix("TYPE_").lower()
    repeated = field.label == field.LABEL_REPEATED
    optional = not repeated and (kind == "message" or field.HasField("oneof_index"))
    type_name = value.type_name.rpartition(".")[2]
    return Field(field.name, comment, kind, type_name, repeated, optional, entry is not None)


def load() -> Api:
    with tempfile.TemporaryDirectory() as folder:
        protoc("--include_source_info", f"--descriptor_set_out={folder}/set")
        files = FileDescriptorSet.FromString(Path(folder, "set").read_bytes()).file
    api = Api({}, [], [])
    for file in files:
        # A path's odd places are indices, and its even ones field numbers in descriptor.proto.
        comments = {
            tuple(place.path): " ".join(place.leading_comments.split())
            for place in file.source_code_info.location
        }
        for i, message in enumerate(file.message_type):
            entries = {entry.name: entry.field[1] for entry in message.nested_type}
            fields = [
                _field(field, comments[4, i, 2, j], entries.get(field.type_name.rpartition(".")[2]))
                for j, field in enumerate(message.field)
            ]
            module = Path(file.name).stem
            api.messages[message.name] = Message(message.name, comments[4, i], module, fields)
        for i, enum in enumerate(file.enum_type):
            values = {
                v.number: Named(v.name, comments[5, i, 2, j]) for j, v in enumerate(enum.value)
            }
            api.enums.append(Enum(enum.name, comments[5, i], values))
        for i, service in enumerate(file.service):
            api.calls += [
                Named(method.name, comments[6, i, 2, j])
                for j, method in enumerate(service.method)
                if not method.server_streaming
            ]
    return api
