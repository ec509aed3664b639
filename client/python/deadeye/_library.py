"""The C library, as deadeye/c.h declares it. Its calls release the GIL."""

import ctypes
import sys
import threading
import weakref
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from pathlib import Path

from ._error import Error

_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
library = ctypes.CDLL(str(Path(__file__).with_name("libdeadeye" + _SUFFIX)))

library.deadeye_open.restype = c_void_p
library.deadeye_close.argtypes = [c_void_p]
library.deadeye_set_timeout.argtypes = [c_void_p, c_double]
library.deadeye_error.argtypes = [c_void_p]
library.deadeye_error.restype = c_char_p
library.deadeye_call_binary.argtypes = [c_void_p, c_char_p, c_char_p, c_size_t, c_void_p, c_void_p]
library.deadeye_weapon_open.argtypes = [c_void_p, c_char_p, c_size_t, c_void_p]
library.deadeye_weapon_warnings.argtypes = [c_void_p]
library.deadeye_weapon_warnings.restype = c_char_p
library.deadeye_weapon_close.argtypes = [c_void_p]
# deadeye_intercept and deadeye_volley get only ctypes' own pointers and bytes, and are faster with
# no argtypes to check.


class Context:
    def __init__(self) -> None:
        self.handle = c_void_p(library.deadeye_open())
        if not self.handle:
            raise MemoryError
        # Not at exit, when a daemon thread may still be in a call.
        weakref.finalize(self, library.deadeye_close, self.handle).atexit = False

    def message(self) -> str:
        text: bytes = library.deadeye_error(self.handle)
        return text.decode(errors="replace")

    def error(self, code: int) -> Error:
        return Error(code, self.message())


class PerThread(threading.local):
    """A context for each thread that asks."""

    def __init__(self) -> None:
        self.context = Context()
