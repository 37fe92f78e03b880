"""The software and hardware that a run is computed on."""

import json
import platform
import re
import subprocess
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from hedgerow.contracts.part import Part

_CORE = ("hedgerow", "numpy", "scipy", "numba", "moocore", "pymoo", "torch", "gpytorch", "botorch")


def versions(*parts: Part) -> str:
    """JSON: Python, the core libraries, and the packages and version numbers of these parts."""
    found = {"python": "{}.{}".format(*sys.version_info)}
    packages = list(_CORE)
    for part in (nested for outer in parts for nested in outer.parts()):
        found |= {type(part).__name__: "1"} | {name: str(number) for name, number in part.raised_versions().items()}
        for module in (type(part).__module__, *part.requires):
            top = module.partition(".")[0]
            if top not in _CORE and not top.startswith(("hedgerow", "_")):
                packages += _distributions().get(top, [])
    return json.dumps(found | {name: _version(name) for name in packages}, sort_keys=True)


_distributions = cache(metadata.packages_distributions)


@cache
def _version(package: str) -> str:
    """Without the build's suffix, so that CPU and GPU nodes can share a study."""
    return metadata.version(package).partition("+")[0]


@cache
def hardware() -> str:
    """The processor's model."""
    if platform.system() == "Darwin":
        return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""

    def values(field: str) -> list[str]:
        return sorted(set(re.findall(rf"^{field}\s*: *(.*\S)", text, re.MULTILINE)))

    if parts := values("CPU part"):  # ARM gives numbers for the maker and the core, and no name that tells them apart
        return f"ARM {'/'.join(values('CPU implementer'))} part {'/'.join(parts)}"
    return "/".join(values("model name")) or platform.processor() or f"{platform.system()} {platform.machine()}"
