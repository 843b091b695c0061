"""A client of the emulator. For pytest, load `supabase_emulator.plugin`."""

from .backend import Backend, User
from .control import EmulatorError
from .emulator import Emulator, Sandbox, connect_emulator

__all__ = [
    "Backend",
    "Emulator",
    "EmulatorError",
    "Sandbox",
    "User",
    "connect_emulator",
]
