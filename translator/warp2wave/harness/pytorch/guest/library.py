"""The device library, which warp2wave builds for this torch, and the emulator's HIP."""

from __future__ import annotations

import ctypes
import functools
import importlib
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

SESSION = Path(os.environ.get("W2W_EMULATOR_SESSION", ""))
DEVICE_LIBRARY = "libc10_hip.so"
LAUNCHED = "launched_a_kernel"  # a property of each test in pytest's report

_loaded: list[ctypes.CDLL] = []


def tell(**event: object) -> None:
    """warp2wave shows it, even where pip hides what this process prints."""
    with (SESSION / "torch-events").open("a", encoding="ascii") as events:
        events.write(json.dumps(event) + "\n")


def install() -> None:
    """Before torch's own module starts, and after it has loaded what its libraries need."""
    version: Any = importlib.import_module("torch.version")
    folder = Path(version.__file__).parent
    asked = subprocess.run(["/bin/sh", SESSION / "torch-device"], input=os.fsencode(folder), stdout=subprocess.PIPE)
    answer = json.loads(asked.stdout or '{"refusal": "the device library could not be built"}')
    if "refusal" in answer:
        tell(refusal=answer["refusal"])
        raise SystemExit(f"warp2wave: error: {answer['refusal']}")  # an ImportError would only skip the tests
    for name, path in answer["search_paths"].items():
        os.environ[name] = os.pathsep.join(
            dict.fromkeys(filter(None, (path, *os.environ.get(name, "").split(os.pathsep))))
        )
    version.cuda, version.hip = None, answer["hip"]
    version.rocm = answer["hip"]
    # By itself first, so that the libraries of a CUDA build are bound to each other and not to ours.
    ctypes.CDLL(str(folder / "lib/libtorch.so"))
    _loaded.extend(map(ctypes.CDLL, answer["libraries"]))
    function("install", None)()
    tell(torch=version.__version__)


@functools.cache
def function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    found, take_error = getattr(_loaded[0], f"w2w_torch_{name}"), _loaded[0].w2w_torch_take_error
    found.restype, found.argtypes, take_error.restype = result, parameters, ctypes.c_char_p

    def call(*arguments: object) -> Any:
        answer = found(*arguments)
        if error := take_error():
            raise RuntimeError(os.fsdecode(error))
        return answer

    return call


def take_problems() -> str:
    """The faults and the hazards that nothing has been raised for."""
    return os.fsdecode(function("take_problems", ctypes.c_char_p)()) if _loaded else ""


def hip(name: str, *arguments: object) -> None:
    """Makes one of HIP's calls, which must succeed."""
    runtime = _loaded[0]
    if status := getattr(runtime, name)(*arguments):
        runtime.hipGetLastError()
        runtime.hipGetErrorString.restype = ctypes.c_char_p
        raise RuntimeError(f"HIP error: {runtime.hipGetErrorString(status).decode()}")
