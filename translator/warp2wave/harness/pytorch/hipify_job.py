"""Runs torch's own hipify, as `CUDAExtension` does on ROCm. It is a program, because hipify prints and keeps state.

usage: hipify_job.py TORCH_FOLDER JOB.json

The job names a `folder`, its `sources` and its `include_dirs`. It is replaced by the answer: where each file went,
and why any could not be read.
"""

import importlib
import json
import sys
from pathlib import Path


def main(torch_folder: Path, job_file: Path) -> None:
    sys.path.append(str(torch_folder / "utils"))  # importing torch itself takes seconds
    hipify = importlib.import_module("hipify.hipify_python")
    job, failures = json.loads(job_file.read_bytes()), {}
    pending = list(job["sources"])
    while pending:
        try:
            hipify.hipify(
                project_directory=job["folder"],
                output_directory=job["folder"],
                header_include_dirs=job["include_dirs"],
                includes=[f"{job['folder']}/*"],
                extra_files=pending,
                is_pytorch_extension=True,
                hipify_extra_files_only=True,
            )
            break
        except Exception as error:
            last = max(at for at, source in enumerate(pending) if at == 0 or source in hipify.HIPIFY_FINAL_RESULT)
            failures[pending[last]] = f"{type(error).__name__}: {error}"
            del pending[: last + 1]
    moved = {path: result.hipified_path or path for path, result in hipify.HIPIFY_FINAL_RESULT.items()}
    job_file.write_text(json.dumps({"moved": moved, "failures": failures}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
