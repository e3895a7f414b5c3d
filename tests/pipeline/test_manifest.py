"""Several inputs in one output folder, inputs that move, and manifests that are damaged."""

import json
import subprocess
import sys

import pytest
from porting import read_tree, run, run_json, write_tree

KERNEL = "__global__ void k(int* p) { *p = warpSize; }\n"
MANIFEST = "warp2wave/manifest.json"


@pytest.fixture
def out(tmp_path):
    write_tree(tmp_path, {"b/b.cu": KERNEL, "b/gone.cu": KERNEL, "a/a.cu": "cudaStream_t s;\n"})
    assert run("translate", tmp_path / "b", "-o", tmp_path / "out").exit_code == 0
    return tmp_path / "out"


def forget_source(out):
    stored = json.loads((out / MANIFEST).read_text())
    assert {tuple(row["origins"]) for row in stored["files"].values()} == {(".",)}
    del stored["source"]
    (out / MANIFEST).write_text(json.dumps(stored))


@pytest.mark.parametrize("names_its_source", [True, False])
def test_a_second_folder_keeps_the_first(tmp_path, out, names_its_source):
    if not names_its_source:
        forget_source(out)
    first = read_tree(out).keys()
    assert run_json("translate", tmp_path / "a", "-o", out) == (0, [])
    assert read_tree(out).keys() == first | {"a.cu"}

    (tmp_path / "b/gone.cu").unlink()
    assert run_json("translate", tmp_path / "b", "-o", out) == (0, [])
    assert read_tree(out).keys() == first - {"gone.cu"} | {"a.cu"}
    assert [run("translate", tmp_path / name, "-o", out, "--check").exit_code for name in "ab"] == [0, 0]


def test_two_folders_with_a_file_of_one_name(tmp_path, out, commit):
    write_tree(tmp_path, {"a/b.cu": "int other;\n"})
    commit(out)
    _, (finding,) = run_json("translate", tmp_path / "a", "-o", out)
    assert (finding["rule"], "port of ../b/" in finding["message"]) == ("would-overwrite", True)
    assert "warp_size" in (out / "b.cu").read_text()


@pytest.mark.parametrize("moves", ["b", "out"])
def test_a_folder_that_moves_keeps_its_output(tmp_path, out, moves):
    places = {"b": tmp_path / "b", "out": out}
    (tmp_path / "elsewhere").mkdir()
    places[moves] = places[moves].rename(tmp_path / "elsewhere/renamed")
    (places["b"] / "gone.cu").unlink()
    (places["b"] / "b.cu").write_text("int changed;\n")
    assert run_json("translate", places["b"], "-o", places["out"]) == (0, [])
    assert list(read_tree(places["out"])) == ["b.cu", MANIFEST]


def test_one_common_name_does_not_take_over_an_unnamed_folder(tmp_path, out):
    run("translate", write_tree(tmp_path / "b", {"third.cu": KERNEL}), "-o", out)
    forget_source(out)
    run("translate", write_tree(tmp_path / "c", {"b.cu": "int other;\n"}), "-o", out)
    assert (out / "gone.cu").exists()


def test_a_folder_that_is_gone_is_not_taken_for_another(tmp_path, out):
    (tmp_path / "b").rename(tmp_path / "away")
    run("translate", tmp_path / "a", "-o", out)
    assert (out / "b.cu").exists()


@pytest.mark.parametrize("wrong", [None, True, 1.5, [1], [[]], {"a": 1}, "\0"], ids=repr)
@pytest.mark.parametrize(
    "key", ["", "version", "source", "files", "files/b.cu", "files/b.cu/digest", "files/b.cu/origins"]
)
def test_a_wrong_type_anywhere(tmp_path, out, key, wrong):
    whole = holder = {"": json.loads((out / MANIFEST).read_text())}
    *way, last = ["", *filter(None, key.split("/"))]
    for step in way:
        holder = holder[step]
    holder[last] = wrong
    (out / MANIFEST).write_text(json.dumps(whole[""]))
    done = run("translate", tmp_path / "b", "-o", out)
    assert (done.exit_code, "manifest.json is damaged" in done.stderr) == (2, True)


def test_a_file_replaced_just_before_a_kill_is_still_known(tmp_path, out):
    kill = "import os; from warp2wave.workspace.writing import Update; take = Update._take\n"
    kill += "Update._take = lambda self, step: (take(self, step), os._exit(9))\n"
    kill += "from warp2wave.cli.main import main; main()"
    write_tree(tmp_path / "b", dict.fromkeys(["b.cu", "gone.cu"], KERNEL + "int second;\n"))
    assert subprocess.run([sys.executable, "-c", kill, "translate", tmp_path / "b", "-o", out]).returncode == 9
    write_tree(tmp_path / "b", dict.fromkeys(["b.cu", "gone.cu"], KERNEL + "int third;\n"))
    assert run_json("translate", tmp_path / "b", "-o", out) == (0, [])
    assert "earlier" not in (out / MANIFEST).read_text()
