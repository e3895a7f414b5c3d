"""Runs a setup.py as far as `setup()`, and gives the recorder an nvcc command for each extension.

It runs in the Python that has torch, and so imports nothing of warp2wave's.
"""

import importlib
import os
import runpy
import subprocess
import sys
from types import SimpleNamespace
from typing import Any


def extension(name: str, sources: list[str], *_: object, **options: Any) -> SimpleNamespace:
    """Torch's own needs a toolkit, and would rename the sources."""
    usual: dict[str, Any] = {"include_dirs": [], "define_macros": [], "undef_macros": [], "extra_compile_args": []}
    given = {key: value for key, value in options.items() if value is not None}
    return SimpleNamespace(name=name, sources=sources, **{"libraries": [], "library_dirs": [], **usual, **given})


def setup(**options: Any) -> None:
    for each in options.get("ext_modules") or ():
        flags = each.extra_compile_args
        words = [
            *(f"-I{folder}" for folder in (*each.include_dirs, *options.get("include_dirs", ()))),
            *(f"-D{name}" + ("" if value is None else f"={value}") for name, value in each.define_macros),
            *(f"-U{name}" for name in each.undef_macros),
            *(word for flag in (flags.get("nvcc", ()) if isinstance(flags, dict) else flags) for word in parted(flag)),
        ]
        subprocess.run([os.environ["W2W_RECORDER"], "nvcc", *words, *map(str, each.sources)], check=True)
    sys.exit(0)


def parted(flag: object) -> list[str]:
    """A flag and its value may be one string."""
    text = str(flag).strip()
    return [text] if text.startswith(("-D", "-I")) else text.split()


def main(script: str) -> None:
    builders: Any = importlib.import_module("torch.utils.cpp_extension")
    setuptools: Any = importlib.import_module("setuptools")
    builders.CUDAExtension = builders.CppExtension = extension
    setuptools.setup = setup
    # A script leaves out its GPU code unless it finds a toolkit and a torch for one.
    toolkit = os.environ["W2W_TOOLKIT_FOLDER"]
    builders.CUDA_HOME = os.environ["CUDA_HOME"] = toolkit
    version = importlib.import_module("torch").version
    version.cuda = version.cuda or os.environ["W2W_CUDA_VERSION"]
    os.environ["FORCE_CUDA"] = "1"
    sys.argv, sys.path[0] = [script, "build_ext"], os.getcwd()  # noqa: PTH109  it must be a string
    runpy.run_path(os.path.abspath(script), run_name="__main__")  # noqa: PTH100


if __name__ == "__main__":
    main(sys.argv[1])
