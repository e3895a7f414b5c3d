"""What the original gave on an NVIDIA GPU, and the file that keeps it."""

import base64
import hashlib
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warp2wave.core.errors import UsageError
from warp2wave.workspace.atomic import write_file
from warp2wave.workspace.text import output_text

FORMAT_VERSION = 1
SUFFIX = ".recording.json"
_FORMAT_NAME = "warp2wave-recording"


@dataclass(frozen=True)
class Results:
    stdout: bytes | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    stderr: bytes = b""  # for a program's own check alone, so it is not recorded


@dataclass(frozen=True)
class RecordedCase:
    run: str
    sources: str  # a digest
    gpu: str
    nvcc: str
    results: Results


@dataclass(frozen=True)
class Recording:
    cuda_arch: int
    cases: dict[str, RecordedCase]
    is_as_written: bool = True


def is_recording(data: bytes) -> bool:
    """Also one that is damaged, as by a merge."""
    text = output_text(data)
    return f'"{_FORMAT_NAME}"' in text and text.lstrip().startswith(("{", "<<<<<<<"))


def read_recording(path: Path, data: bytes | None = None) -> Recording:
    """`data` is its contents, if they have been read."""
    try:
        document = json.loads(path.read_bytes() if data is None else data)
        if document["version"] != FORMAT_VERSION:
            raise UsageError(
                f"{path}: this release reads format {FORMAT_VERSION}, not {document['version']!r}; upgrade warp2wave"
            )
        cases = {name: _read_case(case) for name, case in document["cases"].items()}
        return Recording(int(document["cuda_arch"]), cases, document.pop("digest", None) == _digest(document))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, zlib.error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{path} is not a whole recording ({cause}); restore it, or record again") from error


def write_recording(path: Path, recording: Recording) -> None:
    document = {
        "format": _FORMAT_NAME,
        "version": FORMAT_VERSION,
        "cuda_arch": recording.cuda_arch,
        "cases": {name: _write_case(case) for name, case in recording.cases.items()},
    }
    try:
        write_file(path, json.dumps(document | {"digest": _digest(document)}, indent=2).encode() + b"\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def _read_case(case: dict[str, Any]) -> RecordedCase:
    stdout = "\n".join(case["stdout"]).encode(errors="surrogateescape")
    files = {path: zlib.decompress(base64.b64decode(packed)) for path, packed in case["files"].items()}
    return RecordedCase(case["run"], case["sources"], case["gpu"], case["nvcc"], Results(stdout, files))


def _write_case(case: RecordedCase) -> dict[str, Any]:
    return {
        "run": case.run,
        "sources": case.sources,
        "gpu": case.gpu,
        "nvcc": case.nvcc,
        # Line by line, so that a new recording reads well as a diff.
        "stdout": (case.results.stdout or b"").decode(errors="surrogateescape").split("\n"),
        "files": {path: base64.b64encode(zlib.compress(data)).decode() for path, data in case.results.files.items()},
    }


def _digest(document: dict[str, Any]) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
