"""What every client does, wherever its calls run: deadlines, and putting a lost level again."""

import abc
import re
import time
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

from . import v1
from ._error import Code, Error

Fields = Mapping[str, Any]
_Response = TypeVar("_Response", bound=Message)
_Self = TypeVar("_Self", bound="Caller")

# How NOT_FOUND starts. In a batch it lies among the answers.
_MISSING = re.compile(rb'world\.level_id: is "([0-9a-f]+)"')
# For one call. Each replica that takes a turn may need its own.
_MOST_RESTORES = 8


class _Level(NamedTuple):
    request: bytes
    base: "_Level | None"


def _checked(name: str, seconds: float) -> float:
    if not 0 < seconds <= 24 * 3600:
        raise ValueError(f"{name}: is {seconds}; must be above 0 seconds, and at most a day")
    return seconds


class Caller(abc.ABC):
    def __init__(self, *, timeout: float = 2, level_timeout: float = 120) -> None:
        self._timeout = _checked("timeout", timeout)
        self._level_timeout = _checked("level_timeout", level_timeout)
        self._levels: dict[str, _Level] = {}

    def forget_level(self, level_id: str) -> None:
        """Frees the copy that is kept to put it again, once no level on top of it needs that."""
        self._levels.pop(level_id, None)

    def close(self) -> None:
        self._levels.clear()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abc.abstractmethod
    def _send(self, rpc: str, request: bytes, timeout: float) -> bytes: ...

    def _call(
        self,
        rpc: str,
        request_type: type[Message],
        response_type: type[_Response],
        request: Message | Fields | None,
        timeout: float | None,
    ) -> _Response:
        if not isinstance(request, Message):
            request = request_type(**(request or {}))
        elif not isinstance(request, request_type):
            raise TypeError(f"request: is a {type(request).__name__}; must be a {rpc}Request")
        usual = self._level_timeout if rpc == "PutLevel" else self._timeout
        seconds = usual if timeout is None else _checked("timeout", timeout)
        wire = request.SerializeToString()
        response = response_type.FromString(self._send_with_levels(rpc, wire, seconds))
        if isinstance(request, v1.PutLevelRequest) and isinstance(response, v1.PutLevelResponse):
            level = _Level(wire, self._levels.get(request.world.level_id))
            self._levels.setdefault(response.level_id, level)
        return response

    def _send_with_levels(self, rpc: str, request: bytes, timeout: float) -> bytes:
        for _ in range(_MOST_RESTORES):
            try:
                reply = self._send(rpc, request, timeout)
                if not (missing := self._missing(reply)):
                    return reply
            except Error as error:
                if not (missing := self._missing(error.message.encode())):
                    raise
            for level in missing:
                self._restore(level)
        return self._send(rpc, request, timeout)

    def _missing(self, reply: bytes) -> list[_Level]:
        ids = set(_MISSING.findall(reply)) if self._levels else set()
        return [level for name in ids if (level := self._levels.get(name.decode()))]

    def _restore(self, level: _Level) -> None:
        """Goes down to the first level whose base the server still has, and then up again."""
        deadline = time.monotonic() + self._level_timeout
        pending = [level]
        descending = True
        while pending:
            try:
                self._send("PutLevel", pending[-1].request, max(deadline - time.monotonic(), 1e-3))
                pending.pop()
                descending = False
            except Error as error:
                if error.code != Code.NOT_FOUND or not (base := pending[-1].base):
                    raise
                if not descending:
                    return  # Another replica took this turn.
                pending.append(base)
