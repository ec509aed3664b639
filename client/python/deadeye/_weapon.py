"""The flat calls, for a frame's hot loop. They always run in this process."""

import ctypes
import struct
import weakref
from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from google.protobuf import json_format
from numpy.typing import ArrayLike, NDArray

from . import v1
from ._caller import Fields
from ._library import PerThread, library

Vector = tuple[float, float, float]
Column = Literal[
    "launch_positions", "launch_times", "aim_directions", "impact_positions", "gravities"
]

_ZERO = (0.0, 0.0, 0.0)
# The structs of deadeye/c.h.
_INTERCEPT_QUERY = struct.Struct("N21d")
_INTERCEPT_RESULT = struct.Struct("Nii38d")
_VOLLEY_QUERY = struct.Struct("4N9P")
_VOLLEY_RESULT = struct.Struct("N8P")
_BLANK_RESULT = struct.pack("N", _INTERCEPT_RESULT.size).ljust(_INTERCEPT_RESULT.size, b"\0")
_ResultBytes = ctypes.c_char * _INTERCEPT_RESULT.size
_MORE_COLUMNS: dict[Column, tuple[int, ...]] = {
    "launch_positions": (3,),
    "launch_times": (),
    "aim_directions": (3,),
    "impact_positions": (3,),
    "gravities": (3,),
}


class Shot(NamedTuple):
    """As v1.Solution."""

    launch_position: Vector
    launch_velocity: Vector
    aim_direction: Vector
    impact_position: Vector
    gravity: Vector
    yaw_degrees: float
    pitch_degrees: float
    launch_time: float
    flight_time: float


class Intercept:
    """`outcome` is a v1.Outcome, and `shot_count` the number of usable shots."""

    __slots__ = ("_values", "outcome", "shot_count")

    def __init__(self, values: tuple[Any, ...]) -> None:
        self._values = values
        self.outcome: v1.Outcome.ValueType = values[1]
        self.shot_count: int = values[2]

    @property
    def soonest(self) -> Shot | None:
        """The low arc."""
        return self._shot(self._values[3:22])

    @property
    def latest(self) -> Shot | None:
        """The high arc, or the same shot if there is only one."""
        return self._shot(self._values[22:])

    def _shot(self, v: tuple[Any, ...]) -> Shot | None:
        return Shot(v[:3], v[3:6], v[6:9], v[9:12], v[12:15], *v[15:]) if self.shot_count else None


def _address(array: NDArray[Any]) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # Read-only or empty. This way takes three times as long.
        return array.ctypes.data


class Volley:
    """A shot for each row, as arrays. A row with no shot holds zeros.

    Give one to `Weapon.volley` as `out` to reuse its arrays, or to get `more` columns.
    """

    def __init__(self, count: int, more: Collection[Column] = ()) -> None:
        self._outcomes = np.zeros(count, np.uint8)
        self._velocities = np.empty((count, 3))
        self._times = np.empty(count)
        self._more: dict[Column, NDArray[np.float64]] = {}
        addresses = [0] * len(_MORE_COLUMNS)
        for name in more:
            self._more[name] = np.empty((count, *_MORE_COLUMNS[name]))
            addresses[list(_MORE_COLUMNS).index(name)] = _address(self._more[name])
        always = _address(self._outcomes), _address(self._velocities), _address(self._times)
        self._struct = _VOLLEY_RESULT.pack(_VOLLEY_RESULT.size, *always, *addresses)
        #: What is wrong with the first row whose outcome is OUTCOME_INVALID.
        self.row_error = ""

    def __reduce__(self) -> str:
        raise TypeError("a Volley holds its arrays' addresses: copy or pickle the arrays instead")

    @property
    def outcomes(self) -> NDArray[np.uint8]:
        """Each a v1.Outcome."""
        return self._outcomes

    @property
    def launch_velocities(self) -> NDArray[np.float64]:
        return self._velocities

    @property
    def flight_times(self) -> NDArray[np.float64]:
        return self._times

    def __getitem__(self, name: Column) -> NDArray[np.float64]:
        """One of the `more` columns."""
        return self._more[name]


def _column(name: str, values: ArrayLike, shape: tuple[int, ...], kept: list[object]) -> int:
    array = np.ascontiguousarray(values, np.float64)
    if array.shape != shape:
        raise ValueError(f"{name}: has the shape {array.shape}; must have {shape}")
    kept.append(array)
    return _address(array)


class Weapon:
    """What stays the same from shot to shot. Threads may share it.

    Each argument is a message or a dict of its fields. `world` may name a level that a `Local` put.
    """

    def __init__(
        self,
        projectile: v1.Projectile | Fields,
        world: v1.World | Fields | None = None,
        shooter: v1.Shooter | Fields | None = None,
    ) -> None:
        fields: Fields = {"projectile": projectile, "world": world, "shooter": shooter}
        text = json_format.MessageToJson(v1.ComputeVolleyRequest(**fields), indent=None).encode()
        self._thread = PerThread()
        self._handle = ctypes.c_void_p()
        context = self._thread.context
        if code := library.deadeye_weapon_open(
            context.handle, text, len(text), ctypes.byref(self._handle)
        ):
            raise context.error(code)
        weakref.finalize(self, library.deadeye_weapon_close, self._handle).atexit = False
        #: The fields that were valid but have no effect.
        self.warnings: list[str] = (
            library.deadeye_weapon_warnings(self._handle).decode().splitlines()
        )

    def intercept(
        self,
        target_position: Iterable[float],
        target_velocity: Iterable[float] = _ZERO,
        *,
        target_acceleration: Iterable[float] = _ZERO,
        shooter_position: Iterable[float] = _ZERO,
        shooter_velocity: Iterable[float] = _ZERO,
        shooter_facing: Iterable[float] = _ZERO,
        shooter_aim: Iterable[float] = _ZERO,
    ) -> Intercept:
        """As ComputeIntercept. Vectors are x, y, z. A facing or an aim of zero is the weapon's."""
        try:
            # Unpacked one by one, so that a long vector cannot make up for a short one.
            (a, b, c), (d, e, f), (g, h, i) = shooter_position, shooter_velocity, target_position
            (j, k, m), (n, o, p) = target_velocity, target_acceleration
            (q, r, s), (t, u, v) = shooter_facing, shooter_aim
            query = _INTERCEPT_QUERY.pack(
                _INTERCEPT_QUERY.size, a, b, c, d, e, f, g, h, i, j, k, m, n, o, p, q, r, s, t, u, v
            )
        except (ValueError, struct.error) as error:
            raise ValueError("each vector must be three numbers: x, y, z") from error
        result = _ResultBytes.from_buffer_copy(_BLANK_RESULT)
        context = self._thread.context
        if code := library.deadeye_intercept(context.handle, self._handle, query, result):
            raise context.error(code)
        return Intercept(_INTERCEPT_RESULT.unpack(result))

    def volley(
        self,
        target_positions: ArrayLike,
        target_velocities: ArrayLike | None = None,
        *,
        target_accelerations: ArrayLike | None = None,
        shooter_positions: ArrayLike | None = None,
        shooter_velocities: ArrayLike | None = None,
        shooter_facings: ArrayLike | None = None,
        shooter_aims: ArrayLike | None = None,
        speeds: ArrayLike | None = None,
        launch_delays: ArrayLike | None = None,
        arc: v1.Arc.ValueType = v1.ARC_SOONEST,
        out: Volley | None = None,
    ) -> Volley:
        """As ComputeVolley. Vectors have the shape (n, 3), and one shooter's position may be (3,).

        An array of float64 in C order is read where it lies. Any other is converted first.
        """
        targets = np.ascontiguousarray(target_positions, np.float64)
        count = len(targets)
        rows = (count, 3)
        kept: list[object] = []  # Converted arrays must outlive the call.
        one_shooter = shooter_positions is not None and np.ndim(shooter_positions) == 1
        query = _VOLLEY_QUERY.pack(
            _VOLLEY_QUERY.size,
            count,
            one_shooter,
            arc,
            *[
                0 if values is None else _column(name, values, shape, kept)
                for name, values, shape in (
                    ("target_positions", targets, rows),
                    ("target_velocities", target_velocities, rows),
                    ("target_accelerations", target_accelerations, rows),
                    ("shooter_positions", shooter_positions, (3,) if one_shooter else rows),
                    ("shooter_velocities", shooter_velocities, rows),
                    ("shooter_facings", shooter_facings, rows),
                    ("shooter_aims", shooter_aims, rows),
                    ("speeds", speeds, (count,)),
                    ("launch_delays", launch_delays, (count,)),
                )
            ],
        )
        if out is None:
            out = Volley(count)
        elif len(out._times) != count:
            raise ValueError(f"out: has {len(out._times)} rows; must have {count}")
        context = self._thread.context
        if code := library.deadeye_volley(context.handle, self._handle, query, out._struct):
            raise context.error(code)
        out.row_error = context.message()
        return out
