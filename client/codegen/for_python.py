"""Writes the Python package's stubs and typed calls. Usage: for_python.py FOLDER"""

import sys
from collections.abc import Iterator
from pathlib import Path

from api import NOTICE, Api, load, protoc, snake_case


def exports(api: Api) -> Iterator[str]:
    yield f'"""Every message and enum of the API. {NOTICE}"""'
    for module in sorted({message.module for message in api.messages.values()}):
        yield f"from .{module}_pb2 import *"


def calls(api: Api) -> Iterator[str]:
    yield f'''"""{NOTICE}"""

from . import v1
from ._caller import Caller, Fields


class Client(Caller):
    """The API's calls, wherever they run. A request is a message, or a dict of its fields."""'''
    for call in api.calls:
        request, response = f"v1.{call.name}Request", f"v1.{call.name}Response"
        yield f"""
    def {snake_case(call.name)}(
        self, request: {request} | Fields | None = None, *, timeout: float | None = None
    ) -> {response}:
        {call.comment!r}
        return self._call("{call.name}", {request}, {response}, request, timeout)"""


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    protoc(*(f"--{kind}_out={folder}" for kind in ("python", "grpc_python")))
    protoc(*(f"--{kind}_out=quiet:{folder}" for kind in ("mypy", "mypy_grpc")))
    api = load()
    for name, lines in ("v1/__init__.py", exports(api)), ("_calls.py", calls(api)):
        (folder / "deadeye" / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
