import os
from pathlib import Path

import pytest
from porting import run, write_tree

from warp2wave.core.errors import UsageError
from warp2wave.workspace.settings import load_settings

FORMAT_1 = """
version = 1
arch = "gfx90a"
cuda-arch = 75
cuda-version = "11.8"
std = "c++20"
include-dirs = ["include"]
defines = ["FAST", "TILE=16"]
exclude = ["generated/"]
names = { oldName = "newName" }
headers = { "old.h" = "new.h" }
"""


@pytest.mark.parametrize("files", [{"warp2wave.toml": FORMAT_1}, {"pyproject.toml": f"[tool.warp2wave]{FORMAT_1}"}])
def test_format_1_opens_whole(tmp_path, files):
    settings = load_settings(write_tree(tmp_path, files | {"sub/pyproject.toml": "[project]"}) / "sub")
    assert (settings.arch, settings.cuda_arch, settings.cuda_version, settings.std) == ("gfx90a", 75, (11, 8), "c++20")
    assert (settings.include_dirs, settings.defines) == ((tmp_path / "include",), ("FAST", "TILE=16"))
    assert (settings.exclude, settings.names, settings.headers) == (
        ("generated/",),
        {"oldName": {"hip": "newName"}},
        {"old.h": {"hip": "new.h"}},
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_them(tmp_path, encoding):
    assert (
        load_settings(write_tree(tmp_path, {"warp2wave.toml": "cuda-arch = 8.6\r\n".encode(encoding)})).cuda_arch == 86
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cuda_arch = 80", "did you mean `cuda-arch`?"),
        ("version = 2\nnew = 1", "upgrade"),
        ('exclude = "x"', "expected a list"),
        ("arch = ", "line 1"),
        ('version = "1"\ncuda-arch =\xa090', r"'cuda-arch =\xa090'"),
        ('version = "1"\narch = 1', "arch: expected"),
        ('std = "-fplugin=x"', "c++17"),
        ('[names]\na = "b; c"', "`a`"),
        ('[headers]\ncuda.h = "x.h"', "needs quotes"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, words):
    result = run("check", write_tree(tmp_path, {"warp2wave.toml": text + "\n"}))
    assert result.exit_code == 2
    assert "warp2wave.toml" in result.stderr
    assert words in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("pyproject.toml", "[tool.warp2wave]\ncuda-arch = 90\n".encode("utf-16"), "save it as UTF-8"),
        ("pyproject.toml", "[tool.warp2wave]\ncuda-arch = 90\n".encode("utf-16-le"), "not TOML in UTF-8"),
        ("pyproject.toml", "# caf\xe9\n".encode("latin-1"), "at byte 5"),
        ("pyproject.toml", b"[tool]\nwarp2wave = 90\n", "expected the table"),
        ("pyproject.toml", b"[[tool.warp2wave]]\ncuda-arch = 90\n", "expected the table"),
        ("pyproject.toml", b"[warp2wave]\ncuda-arch = 90\n", "under `[tool.warp2wave]`"),
        ("pyproject.toml", b"[tool.warp2wave\n", "line 1"),
        ("warp2wave.toml", "# caf\xe9\n".encode("latin-1"), "save it as UTF-8"),
        ("warp2wave.toml", "cuda-arch = 90\n".encode("utf-16-be"), "not TOML in UTF-8"),
    ],
)
def test_settings_that_cannot_be_read_are_named(tmp_path, name, content, words):
    result = run("check", write_tree(tmp_path, {name: content}))
    assert result.exit_code == 2
    assert name in result.stderr
    assert words in result.stderr


@pytest.mark.parametrize("name", ["warp2wave.toml", "pyproject.toml"])
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda file: file.symlink_to("moved.toml"), "cannot follow the link to moved.toml"),
        (lambda file: file.symlink_to(file.name), "cannot follow the link"),
        (os.mkdir, "not a file"),
        (os.mkfifo, "not a file"),
    ],
    ids=["dangling", "loop", "folder", "pipe"],
)
def test_settings_that_are_no_file_are_named(tmp_path, name, make, words):
    make(tmp_path / name)
    with pytest.raises(UsageError, match=f"{name}: {words}"):
        load_settings(tmp_path)


@pytest.mark.parametrize("name", ["warp2wave.toml", "pyproject.toml"])
def test_settings_without_permission_are_named(tmp_path, monkeypatch, name):
    def refuse(_):  # no mode keeps root out
        raise PermissionError(13, "Permission denied")

    write_tree(tmp_path, {name: ""})
    monkeypatch.setattr(Path, "read_bytes", refuse)
    with pytest.raises(UsageError, match=f"{name}: Permission denied"):
        load_settings(tmp_path)


def test_a_mistake_in_the_settings_of_other_tools_is_passed_over(tmp_path):
    files = {"warp2wave.toml": "cuda-arch = 90", "sub/pyproject.toml": "[project]\nname = {{ name }}"}
    assert load_settings(write_tree(tmp_path, files) / "sub").cuda_arch == 90


def test_a_pyproject_may_have_a_byte_order_mark(tmp_path):
    files = {"pyproject.toml": "[tool.warp2wave]\r\ncuda-arch = 90\r\n".encode("utf-8-sig")}
    assert load_settings(write_tree(tmp_path, files)).cuda_arch == 90


def test_excluded_files_are_copied_as_they_are(port):
    result = port({"generated/a.cu": "nvcuda::x y;\ncudaStream_t s;\n", "warp2wave.toml": 'exclude = ["generated/"]'})
    assert result.is_unchanged()
    assert result.findings == []


def test_defines_decide_arms(port):
    files = {"a.cu": "#if LEVEL > 1\n#include <cudnn.h>\n#endif\n"}
    assert port(files).problems == [("error", "foreign-library", 2)]
    assert port(files | {"warp2wave.toml": 'defines = ["LEVEL=1"]'}).problems == []
