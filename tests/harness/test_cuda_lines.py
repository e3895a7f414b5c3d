"""`emulate` finds the CUDA line behind a line of a port."""

from porting import run, write_tree

from warp2wave.emulator.places import SourcePlace
from warp2wave.harness.cuda_lines import in_original

KERNEL = """\
__global__ void k(unsigned* p) {
    p[0] = __ballot_sync(0xffffffff, 1);
    asm("mov.u32 %0, %%laneid;" : "=r"(p[1]));
    p[2] = __shfl_sync(0xffffffff, p[3], 0);
    p[4] = 0;
}
"""


def line_of(word, file):
    return SourcePlace(str(file), next(at for at, line in enumerate(file.read_text().splitlines(), 1) if word in line))


def test_lines_are_found_after_edits_too(tmp_path):
    original, port = write_tree(tmp_path / "source", {"src/a.cu": KERNEL}) / "src/a.cu", tmp_path / "port/src/a.cu"
    run("translate", tmp_path / "source", "-o", tmp_path / "port")
    port.write_text(port.read_text().replace("    p[2]", "    // a remark\n    p[2]"))
    for word in ("p[0]", "p[1]", "p[2]", "p[4]"):
        assert in_original(line_of(word, port)) == line_of(word, original)


def test_a_port_in_place_has_no_other_file(tmp_path):
    run("translate", write_tree(tmp_path, {"a.cu": KERNEL}), "--in-place", "--force")
    assert (tmp_path / "warp2wave/manifest.json").exists()
    assert in_original(line_of("p[4]", tmp_path / "a.cu")) is None
