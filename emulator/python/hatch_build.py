"""Puts a binary in the wheel, as the `emulator` command, when a release names one."""

import os
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        if binary := os.environ.get("EMULATOR_WHEEL_BINARY"):
            build_data["shared_scripts"] = {binary: Path(binary).name}
            build_data["tag"] = f"py3-none-{os.environ['EMULATOR_WHEEL_PLATFORM']}"
            build_data["pure_python"] = False
