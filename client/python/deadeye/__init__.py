"""Tells a game where to aim. `Local()` and `Remote(address)` have the same calls."""

from . import v1
from ._calls import Client
from ._error import Code, Error
from ._local import Local
from ._remote import Remote
from ._weapon import Intercept, Shot, Volley, Weapon

__all__ = [
    "Client",
    "Code",
    "Error",
    "Intercept",
    "Local",
    "Remote",
    "Shot",
    "Volley",
    "Weapon",
    "v1",
]
