"""Where `--report` writes, and where it refuses to."""

import pytest
from porting import read_tree, run, write_tree

TREE = {"a.cu": "void f(void* p) { cudaFree(p); }\n"}


def test_an_earlier_report_is_replaced_and_the_same_tree_gives_the_same_page(report):
    first = report(TREE).read_bytes()
    assert report({}).read_bytes() == first
    assert report({"b.cu": "#include <cudnn.h>\n"}).read_bytes() != first


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("a.cu", "is not an earlier report"),
        ("missing/report.html", "missing is not a folder"),
        ("a.cu/report.html", "a.cu is not a folder"),
        (".", "is a directory"),
        ("x" * 300, "cannot write"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(tmp_path, monkeypatch, path, complaint):
    monkeypatch.chdir(write_tree(tmp_path, TREE))
    before = read_tree(tmp_path)
    result = run("translate", ".", "--in-place", "--force", "--report", path)
    assert result.exit_code == 2
    assert complaint in result.stderr
    assert read_tree(tmp_path) == before


def test_a_failed_write_is_told(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("warp2wave.cli.page.write_file", fail)
    result = run("check", write_tree(tmp_path, TREE), "--report", tmp_path / "report.html")
    assert result.exit_code == 2
    assert "report.html: No space left on device" in result.stderr
