"""Each folder here is named for a released commit, and holds what that commit offered and wrote. None may change.

| In a folder | Holds |
|---|---|
| `commands.txt`, `rules.txt`, `others.toml` | The names that a script or a workflow can use. |
| `helpers.txt` | Each support header, and the names that it gave to ports. |
| `settings` | Every key, and the values that the release read from them. |
| `project` | A program with its recording, which `record` made with stand-ins for nvcc and nvidia-smi. |
| `port` | That project after `translate` and `tune --in-place`. |
| `baselined` | A source with errors, and its baseline. |
| `reports` | The JSON of the commands in `test_stored_files.py`. |
"""

import shutil
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.txt"))
assert RELEASES


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path, monkeypatch):
    """A copy of the release's folder, as the current one. It is in no repository, so git can restore nothing."""
    folder = shutil.copytree(request.param, tmp_path / "release")
    monkeypatch.chdir(folder)
    return folder
