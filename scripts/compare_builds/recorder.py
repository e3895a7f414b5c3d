"""Stands for a compiler or the linker during a build, and writes down what it is asked.

It is run as `recorder.py REAL_PROGRAM ARGUMENT...`, once for each command, so it imports nothing of warp2wave's.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

LOG = "W2W_COMMANDS"  # the file to append to; without it, commands are only run
PLACEHOLDER = "W2W_PLACEHOLDER"  # an empty object to give as each output, in place of running the command
_NVCCS_TEMPORARY = "tmpxft_"


def record(program: str, words: list[str]) -> None:
    with Path(os.environ[LOG]).open("a") as log:
        log.write(json.dumps({"folder": str(Path.cwd()), "program": program, "words": words}) + "\n")


def value_of(flag: str, words: list[str]) -> str | None:
    return next((words[at + 1] for at in reversed(range(len(words) - 1)) if words[at] == flag), None)


def expanded(words: list[str]) -> list[str]:
    """With response files read, since they may be gone when the build ends."""
    return [part for word in words for part in (shlex.split(Path(word[1:]).read_text()) if word[:1] == "@" else [word])]


def pretend(words: list[str]) -> None:
    sources = (Path(word).stem + ".o" for word in words if word.endswith((".c", ".cc", ".cpp", ".cxx", ".cu")))
    for output in [named] if (named := value_of("-o", words)) else sources:
        shutil.copy(os.environ[PLACEHOLDER], output)
    if dependencies := value_of("-MF", words):
        Path(dependencies).write_text("")


def pretend_to_be_nvcc(nvcc: str, words: list[str]) -> int:
    """nvcc itself tells what it would ask of the host's compiler."""
    done = subprocess.run([nvcc, "--dryrun", *words], stderr=subprocess.PIPE, text=True)
    if done.returncode:
        print(done.stderr, file=sys.stderr)
    for line in done.stderr.splitlines():
        program, *step = shlex.split(line.removeprefix("#$ ")) or [""]
        if "-Wl,--start-group" in step:
            return subprocess.call([program, *(word for word in step if _NVCCS_TEMPORARY not in word)])
        if "-D__NVCC__" in step:
            record(program, step)
    if not done.returncode:
        pretend(words)
    return done.returncode


def pretend_to_list_dependencies(words: list[str]) -> None:
    """The headers of a library may be missing here, and this would need them."""
    if output := value_of("-o", words):
        Path(output).write_text("object.o :\n")


def main(program: str, given: list[str]) -> int:
    name, words = Path(program).name, expanded(given) if LOG in os.environ else []
    may_pretend = PLACEHOLDER in os.environ and not any(_NVCCS_TEMPORARY in word for word in words)
    is_question = os.devnull in words or all(word.startswith("-") for word in words)
    if "-M" in words or "-MM" in words:
        if may_pretend:
            pretend_to_list_dependencies(words)
            return 0
    elif name == "nvcc":
        if may_pretend and not is_question:
            return pretend_to_be_nvcc(program, given)
    elif not is_question:
        record(program, words)
        if may_pretend and (name == "ld" or "-c" in words):
            pretend(words)
            return 0
    return subprocess.call([program, *given])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
