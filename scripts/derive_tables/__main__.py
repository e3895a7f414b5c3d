"""Derives rules/names/ and rules/headers.toml from the CUDA and HIP headers."""

import argparse
import sys
from pathlib import Path

from .exceptions import DerivationError, load_exceptions
from .headers import date_headers, derive_headers
from .names import derive_names
from .releases import release_order
from .rocm import VERSION_HEADER, Rocm
from .toolkit import Toolkit
from .wheels import fetch_include_folders
from .writing import format_headers, format_names

RULES = Path(__file__).resolve().parents[2] / "rules"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.derive_tables", description=__doc__)
    parser.add_argument("--rocm", type=Path, required=True, help="the newest ROCm's root, which holds bin/hipcc")
    parser.add_argument(
        "--older", type=Path, nargs="+", default=[], metavar="ROCM", help="older releases; each needs only include/"
    )
    cuda = parser.add_mutually_exclusive_group(required=True)
    cuda.add_argument("--cuda", type=Path, nargs="+", metavar="INCLUDE", help="CUDA include folders, the oldest first")
    cuda.add_argument("--fetch", type=Path, metavar="FOLDER", help="unpack the pinned NVIDIA wheels here, and use them")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep parses here; empty it when headers change")
    parser.add_argument("-o", "--output", type=Path, default=RULES, help="where to write (default: rules/)")
    arguments = parser.parse_args()
    expected = [arguments.rocm / "bin/hipcc", *(folder / "cuda_runtime.h" for folder in arguments.cuda or ())]
    expected += (folder / VERSION_HEADER for folder in (arguments.rocm, *arguments.older))
    if missing := [path for path in expected if not path.exists()]:
        parser.error(f"{missing[0]} does not exist")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    exceptions = load_exceptions(RULES / "exceptions.toml")
    rocm = Rocm(arguments.rocm, arguments.cache)
    older = sorted(
        (Rocm(root, arguments.cache, rocm) for root in arguments.older), key=lambda old: release_order(old.release)
    )
    if absent := [library.name for library in exceptions.libraries if not rocm.has(library.hip)]:
        sys.exit(f"{rocm.include} lacks the headers for {', '.join(absent)}")
    folders = arguments.cuda or fetch_include_folders(arguments.fetch)
    toolkits = [Toolkit(folder, rocm.builtin_headers, arguments.cache) for folder in folders]
    try:
        tables = list(derive_names(exceptions, toolkits, rocm, older))
        headers = derive_headers(exceptions, toolkits, rocm)
        since = date_headers(headers, exceptions, [*older, rocm])
    except DerivationError as error:
        sys.exit(f"rules/exceptions.toml: {error}")
    (arguments.output / "names").mkdir(parents=True, exist_ok=True)
    for table in tables:
        (arguments.output / f"names/{table.library.key}.toml").write_text(format_names(table), encoding="utf-8")
    (arguments.output / "headers.toml").write_text(format_headers(headers, since), encoding="utf-8")


if __name__ == "__main__":
    main()
