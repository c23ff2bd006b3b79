"""Leaves pygraphviz out of an install from source on a system that it has no wheel for.

No environment marker tells Alpine's musl, or an old glibc, from the Linux that has wheels. pip
would try to compile pygraphviz there and fail, when the system's `dot` would do.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

HAVE_WHEELS = ("manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "macosx_11_0_", "win_amd64")


class WithoutPygraphviz(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not any(tag.startswith(HAVE_WHEELS) for tag in platform_tags()):
            needed = self.metadata.core.dependencies
            needed[:] = [line for line in needed if not line.startswith("pygraphviz")]
