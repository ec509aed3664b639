"""Cuts a level into messages that are small enough for a server."""

from collections.abc import Iterator
from typing import Any

from . import v1

_PART_BYTES = 1 << 20
_PART_NUMBERS = _PART_BYTES // 8


def _arrays(obstacle: v1.Obstacle) -> list[Any]:
    if obstacle.HasField("mesh"):
        return [obstacle.mesh.vertices, obstacle.mesh.indices]
    return [obstacle.height_field.heights] if obstacle.HasField("height_field") else []


def _slices(obstacle: v1.Obstacle) -> Iterator[v1.PutLevelRequest]:
    whole = _arrays(obstacle)
    bare = v1.Obstacle()
    bare.CopyFrom(obstacle)
    for array in _arrays(bare):
        del array[:]
    for start in range(0, max([1, *map(len, whole)]), _PART_NUMBERS):
        part = v1.PutLevelRequest(world=v1.World(obstacles=[bare]), continues=start > 0)
        for array, source in zip(_arrays(part.world.obstacles[0]), whole, strict=True):
            array.extend(source[start : start + _PART_NUMBERS])
        yield part


def level_parts(wire: bytes) -> list[bytes]:
    if len(wire) <= _PART_BYTES:
        return [wire]
    head = v1.PutLevelRequest.FromString(wire)
    rest = [part for obstacle in head.world.obstacles for part in _slices(obstacle)]
    rest += [v1.PutLevelRequest(height_patches=[patch]) for patch in head.height_patches]
    head.world.ClearField("obstacles")
    head.ClearField("height_patches")
    # Messages that lie end to end are one message, with their lists joined.
    parts = [bytearray(head.SerializeToString())]
    for part in rest:
        more = part.SerializeToString()
        if part.continues or len(parts[-1]) + len(more) > _PART_BYTES:
            parts.append(bytearray())
        parts[-1] += more
    return [bytes(part) for part in parts]
