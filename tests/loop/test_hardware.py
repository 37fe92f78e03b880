import platform
import subprocess
from pathlib import Path

from hedgerow.loop.provenance import hardware

ARM = "processor\t: 0\nmodel name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: 0x41\nCPU part\t: {}\n\n"


def test_kinds_of_processor_are_kept_apart(monkeypatch):
    def on(system, answer):
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(Path, "exists", lambda path: True)
        monkeypatch.setattr(Path, "read_text", lambda path: answer)
        monkeypatch.setattr(subprocess, "check_output", lambda *given, text: answer)
        return hardware.__wrapped__()

    assert on("Linux", "model\t\t: 17\nmodel name\t: AMD EPYC 9R14\n\n" * 2) == "AMD EPYC 9R14"
    assert on("Linux", ARM.format("0xd0c") * 2) == "ARM 0x41 part 0xd0c"
    assert on("Linux", ARM.format("0xd40") + ARM.format("0xd05")) == "ARM 0x41 part 0xd05/0xd40"
    assert on("Darwin", "Apple M2 Pro\n") == "Apple M2 Pro"
