"""Setting up an emulator session so that every Python in it finds an MI300X behind torch's `cuda`."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import ninja

from warp2wave.emulator.session import Session
from warp2wave.emulator.tools import TARGET
from warp2wave.harness.build_environment import build_environment
from warp2wave.toolchain.finding import Toolchain

NO_TORCH = (
    "no Python imported torch with the emulated GPU. It must not be started with -I, -E or -S, "
    "or with a PYTHONPATH that leaves out the one it is given; pip needs --no-build-isolation"
)
_PACKAGE = "warp2wave_torch"
_SCRIPTS = {"torch-device": "device_library", "torch-compile": "object_cache", "explain": "explaining"}
_SITECUSTOMIZE = f"""\
import os
from {_PACKAGE}.starting import start
start(os.path.dirname(os.path.abspath(__file__)))
"""


class TorchGuests:
    def __init__(self, session: Session, toolchain: Toolchain) -> None:
        self._session, self._toolchain = session, toolchain
        self._site, self._events = session.folder / "site", session.folder / "torch-events"
        self._events.touch()
        self._read_bytes = 0
        self._planned = self._started = 0
        self.has_given_device = False
        self.refusal: str | None = None
        (self._site / "bin").mkdir(parents=True)
        (self._site / "bin/ninja").symlink_to(Path(ninja.BIN_DIR, "ninja"))
        (self._site / _PACKAGE).symlink_to(Path(__file__).with_name("guest").absolute())
        (self._site / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        for name, module in _SCRIPTS.items():
            session.add_script(name, f"{__package__}.{module}")

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        def joined(separator: str, *parts: object) -> str:
            return separator.join(str(part) for part in parts if part)

        built = build_environment(self._toolchain, TARGET, base)
        return self._session.environment(
            {
                "OMP_WAIT_POLICY": "PASSIVE",  # the CPU's operators would keep spinning while a kernel runs
                **built,
                **dict.fromkeys(("ROCM_HOME", "ROCM_PATH"), str(self._toolchain.root)),
                "PATH": joined(os.pathsep, built["PATH"], self._site / "bin"),
                "PYTHONPATH": joined(os.pathsep, self._site, base.get("PYTHONPATH")),
                "PYTEST_PLUGINS": joined(",", base.get("PYTEST_PLUGINS"), f"{_PACKAGE}.pytest_plugin"),
            }
        )

    def news(self, folder: Path = Path()) -> list[str]:
        """What the builds have begun since the last call. Files are named from `folder`."""
        with self._events.open("rb") as stream:
            stream.seek(self._read_bytes)
            lines = stream.read().split(b"\n")[:-1]
        self._read_bytes += sum(map(len, lines)) + len(lines)
        return list(filter(None, (self._note(folder, *json.loads(line).popitem()) for line in lines)))

    def _note(self, folder: Path, kind: str, value: str) -> str | None:
        match kind:
            case "torch":
                self.has_given_device = True
            case "refusal":
                self.refusal = value
            case "planned":
                self._planned, self._started = int(value), 0
            case "building":
                return f"building {value}"
            case _:
                self._started += 1
                shown = os.path.relpath(value, folder)
                return f"[{self._started}/{self._planned}] {kind} {value if shown.startswith('..') else shown}"
        return None
