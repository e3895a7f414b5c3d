"""What `translate` writes, and what it refuses to."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from porting import read_tree, run, run_json, write_tree

from warp2wave.pipeline import translation
from warp2wave.workspace import atomic

KERNEL = "__global__ void k(int* p) { *p = warpSize; }\n"


@pytest.fixture
def source(tmp_path):
    files = {"a.cu": '#include "lib/b.cuh"\n', "lib/b.cuh": KERNEL, "other.cu": KERNEL, "notes.txt": "cudaFree\n"}
    return write_tree(tmp_path / "source", files)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def git(folder, *arguments):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments],
        cwd=folder,
        check=True,
        capture_output=True,
    )


def commit(folder):
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "All")


def rules(findings):
    return [finding["rule"] for finding in findings]


def test_a_file_takes_its_quoted_headers(source, out):
    assert run("translate", source / "a.cu", "-o", out).exit_code == 0
    assert [name for name in read_tree(out) if not name.startswith("warp2wave/")] == ["a.cu", "lib/b.cuh"]


def test_a_folder_is_mirrored_whole(source, out):
    write_tree(
        source, {"my kernels/größe.CU": KERNEL, "data.bin": b"\0cudaFree\xff", "run.sh": "true", ".git/HEAD": "x"}
    )
    (source / "run.sh").chmod(0o755)
    (source / "empty").mkdir()
    links = {
        "loop": ".",
        "self": "self",
        "same.cu": "other.cu",
        "lib/deeper.cu": "../other.cu",
        "absolute": str(source / "lib"),
    }
    for name, target in links.items():
        (source / name).symlink_to(target)

    assert run("translate", source, "-o", out).exit_code == 0
    assert '"../warp2wave/warp.h"' in (out / "my kernels/größe.CU").read_text()
    assert (out / "data.bin").read_bytes() == b"\0cudaFree\xff"
    assert (out / "notes.txt").read_text() == "cudaFree\n"
    assert os.access(out / "run.sh", os.X_OK)
    assert (out / "empty").is_dir()
    assert not (out / ".git").exists()
    assert [str((out / name).readlink()) for name in ("loop", "self", "same.cu", "absolute")] == [
        ".",
        "self",
        "other.cu",
        "lib",
    ]
    assert '"../warp2wave/warp.h"' in (out / "lib/deeper.cu").read_text()
    assert run("translate", source, "-o", out, "--check").exit_code == 0


def test_many_files_give_the_same_in_worker_processes(tmp_path, out):
    source = write_tree(tmp_path / "many", {f"k{number}.cu": KERNEL for number in range(40)})
    assert run("translate", source, "-o", out).exit_code == 0
    (text,) = {path.read_text() for path in out.glob("k*.cu")}
    assert "w2w::warp_size" in text


def test_a_second_run_touches_nothing(source, out):
    run("translate", source, "-o", out)
    before = {path: path.stat().st_ino for path in out.rglob("*")}
    assert "up to date" in run("translate", source, "-o", out).stdout
    assert {path: path.stat().st_ino for path in out.rglob("*")} == before


def test_a_changed_source(source, out):
    run("translate", source, "-o", out)
    (out / "mine.txt").write_text("mine")
    (source / "other.cu").unlink()
    (source / "lib/b.cuh").write_text("__global__ void k() {}\n")
    before = read_tree(out)

    status, findings = run_json("translate", source, "-o", out, "--check")
    assert (status, set(rules(findings))) == (1, {"stale-output"})
    assert read_tree(out) == before

    assert run("translate", source, "-o", out).exit_code == 0
    assert {"other.cu", "warp2wave/warp.h"} <= before.keys() - read_tree(out).keys()
    assert (out / "mine.txt").exists()
    assert run("translate", source, "-o", out, "--check").exit_code == 0


def test_two_files_can_share_a_folder(source, out):
    run("translate", source / "other.cu", "-o", out)
    run("translate", source / "a.cu", "-o", out)
    (source / "a.cu").write_text("int x;\n")
    run("translate", source / "a.cu", "-o", out)
    assert {"other.cu", "warp2wave/warp.h"} <= read_tree(out).keys()
    assert not (out / "lib").exists()


def test_edited_output_is_kept(source, out):
    run("translate", source, "-o", out)
    for name in ("a.cu", "other.cu"):
        (out / name).write_text("tuned by hand")
    (source / "other.cu").unlink()
    (source / "notes.txt").write_text("new")

    status, findings = run_json("translate", source, "-o", out)
    assert (status, rules(findings)) == (1, ["would-overwrite"] * 2)
    assert [(out / name).read_text() for name in ("a.cu", "other.cu", "notes.txt")] == ["tuned by hand"] * 2 + ["new"]

    run("translate", source, "-o", out, "--force")
    assert "prelude.h" in (out / "a.cu").read_text()
    assert (out / "other.cu").exists()


def test_a_folder_of_other_files(source, out):
    write_tree(out, {"a.cu": "mine", "notes.txt": "cudaFree\n"})
    assert rules(run_json("translate", source, "-o", out)[1]) == ["would-overwrite"]
    assert (out / "a.cu").read_text() == "mine"
    (source / "notes.txt").unlink()
    commit(out)
    assert run("translate", source, "-o", out).exit_code == 0
    assert (out / "notes.txt").exists()


@pytest.mark.parametrize("name", [".", "a.cu"])
def test_the_output_may_not_be_the_input(source, name):
    before = read_tree(source)
    assert run("translate", source / name, "-o", source, "--force").exit_code == 2
    assert run("translate", source / name, "-o", source / "a.cu").exit_code == 2
    assert read_tree(source) == before


def test_the_output_may_not_be_a_folder_of_the_sources(source):
    write_tree(source, {"lib/other.cu": "// the only copy\n"})
    commit(source)
    before = read_tree(source)
    assert run("translate", source, "-o", source / "lib").exit_code == 2
    assert run("translate", source / "a.cu", "-o", source / "lib/..").exit_code == 2
    assert read_tree(source) == before


def test_an_output_inside_the_input_is_not_translated_again(source):
    for _ in range(2):
        assert run("translate", source, "-o", source / "hip").exit_code == 0
    assert not (source / "hip/hip").exists()


def test_a_link_leads_no_write_outside(source, out, tmp_path):
    elsewhere = write_tree(tmp_path / "elsewhere", {"a.cu": "theirs"})
    out.mkdir()
    (out / "lib").symlink_to(elsewhere)
    (out / "a.cu").symlink_to(elsewhere / "a.cu")
    assert rules(run_json("translate", source, "-o", out, "--force")[1]) == ["unwritable-file"]
    assert read_tree(elsewhere) == {"a.cu": b"theirs"}


def test_in_place_needs_git_or_force(source):
    before = read_tree(source)
    refused = run("translate", source, "--in-place")
    assert (refused.exit_code, read_tree(source)) == (2, before)
    assert "--force" in refused.stderr

    commit(source)
    (source / "other.cu").write_text(KERNEL + "// not committed\n")
    assert run("translate", source, "--in-place").exit_code == 2
    assert run("translate", source / "a.cu", "--in-place").exit_code == 0
    assert run("translate", source, "--in-place", "--check").exit_code == 1
    assert run("translate", source, "--in-place", "--force").exit_code == 0
    assert "// not committed" in (source / "other.cu").read_text()
    assert run("translate", source, "--in-place", "--check").exit_code == 0


def test_the_diff_applies(source, out):
    write_tree(source, {"with space.cu": b"cudaStream_t s; // \xe9\r\nint unfinished;"})
    before = read_tree(source)
    result = run("translate", source, "--diff")
    assert (result.exit_code, read_tree(source)) == (0, before)
    assert run("translate", source, "--diff", "--check").exit_code == 1
    assert json.loads(run("translate", source, "--diff", "--format", "json").stdout)["diff"].startswith("--- a/a.cu")

    run("translate", source, "-o", out)
    (out / "warp2wave/manifest.json").unlink()
    subprocess.run(["git", "apply"], input=result.stdout_bytes, cwd=source, check=True)
    assert read_tree(source) == read_tree(out)


def test_an_include_that_leaves_the_folder(source, out):
    write_tree(source, {"app/main.cu": '\n\n#include "../lib/b.cuh"\n'})
    status, (finding,) = run_json("translate", source / "app", "-o", out)
    assert (status, finding["rule"]) == (1, "include-outside-root")
    assert f"`{source}`" in finding["help"]
    assert (out / "main.cu").exists()


def test_one_bad_file_does_not_stop_the_rest(source, out, monkeypatch):
    write_tree(source, {"binary.cu": bytes(range(8)) * 99, "broken.cu": '}}) /* cudaFree( "\n#else\n#endif\n#if ('})
    rewrite = translation.rewrite
    monkeypatch.setattr(translation, "rewrite", lambda unit: 1 / 0 if unit.path == "a.cu" else rewrite(unit))
    status, findings = run_json("translate", source, "-o", out)
    assert (status, rules(findings)) == (1, ["internal-error", "unreadable-file"])
    assert (out / "binary.cu").read_bytes() == (source / "binary.cu").read_bytes()
    assert "w2w::warp_size" in (out / "other.cu").read_text()


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(source, destination):
        destination.write(b"half")
        raise OSError(28, "No space left on device")

    folder = write_tree(tmp_path, {"old": "old", "new": "new"})
    monkeypatch.setattr(shutil, "copyfileobj", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        atomic.write_file(folder / "old", folder / "new")
    assert read_tree(folder) == {"new": b"new", "old": b"old"}


@pytest.mark.parametrize(("manifest", "words"), [("{", "damaged"), ('{"version": 2}', "upgrade")])
def test_a_manifest_that_cannot_be_read(source, out, manifest, words):
    write_tree(out, {"warp2wave/manifest.json": manifest})
    result = run("translate", source, "-o", out)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_stored_manifest_of_format_1(source, out):
    digest = "sha256:cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4"
    files = {name: {"digest": digest, "origins": ["."]} for name in ("a.cu", "gone.cu", "../outside")}
    write_tree(
        out,
        {
            "a.cu": "old",
            "gone.cu": "old",
            "../outside": "old",
            "warp2wave/manifest.json": json.dumps({"version": 1, "files": files}),
        },
    )
    assert run("translate", source, "-o", out).exit_code == 0
    assert not (out / "gone.cu").exists()
    assert (out / "../outside").exists()


@pytest.mark.parametrize(
    "flags", [[], ["--diff", "--in-place"], ["--diff", "--arch", "gfx9"], ["--diff", "--cuda-arch", "x"]]
)
def test_wrong_usage(source, flags):
    assert run("translate", source, *flags).exit_code == 2


def test_an_include_never_leads_back_to_the_original(source, out):
    (source / "a.cu").write_text(f'#include "../source/lib/b.cuh"\n#include "{source}/other.cu"\n')
    run("translate", source, "-o", out)
    assert '#include "lib/b.cuh"\n#include "other.cu"\n' in (out / "a.cu").read_text()


def test_files_from_two_folders_do_not_replace_each_others_headers(tmp_path, out):
    for name in "ab":
        write_tree(tmp_path / name, {f"{name}.cu": '#include "config.h"\nint v = CUDART_VERSION;\n', "config.h": name})
    run("translate", tmp_path / "a/a.cu", "-o", out)
    _, findings = run_json("translate", tmp_path / "b/b.cu", "-o", out, "--cuda-arch", "70")
    assert rules(findings) == ["would-overwrite", "changed-assumptions"]
    assert (out / "config.h").read_text() == "a"


def test_in_place_is_all_or_nothing(source):
    before = read_tree(write_tree(source, {"warp2wave": "a file in the way"}))
    assert run("translate", source, "--in-place", "--force").exit_code == 2
    assert read_tree(source) == before


def test_in_place_in_a_submodule_and_through_a_link(source):
    commit(source / "lib")
    commit(source)
    (source / "link.cu").symlink_to("a.cu")
    assert run("translate", source / "link.cu", "--in-place").exit_code == 0
    assert (source / "link.cu").is_symlink()
    assert "w2w::" in (source / "lib/b.cuh").read_text()


def test_files_written_before_a_kill_are_still_known(source, out):
    kill = "import os; from warp2wave.workspace.writing import Update; take = Update._take\n"
    kill += "Update._take = lambda self, step: (take(self, step), step.path == 'other.cu' and os._exit(9))\n"
    command = [
        sys.executable,
        "-c",
        kill + "from warp2wave.cli.main import main; main()",
        "translate",
        source,
        "-o",
        out,
    ]
    assert subprocess.run(command).returncode == 9
    (source / "other.cu").write_text("int changed;\n")
    assert run("translate", source, "-o", out).exit_code == 0


def test_the_output_of_an_unreadable_file_stays(source, out, monkeypatch):
    run("translate", source, "-o", out)
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and not str(path).endswith("notes.txt"))
    assert rules(run_json("translate", source, "-o", out)[1]) == ["unreadable-file"]
    assert (out / "notes.txt").exists()


def test_what_is_left_out_is_reported(source, out, tmp_path):
    write_tree(source, {"warp2wave.toml": 'exclude = ["lib/"]', "._a.cu": b"\0" * 99})
    (source / "shared").symlink_to(write_tree(tmp_path / "elsewhere", {"k.cu": KERNEL}))
    assert rules(run_json("translate", source, "-o", out)[1]) == ["untranslated-include", "unreadable-file"]
