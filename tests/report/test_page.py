"""The HTML report, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from porting import run

from warp2wave.cli.page import write_page
from warp2wave.core.resources import TEMPLATES
from warp2wave.report.summary import Report

expect.set_options(timeout=30_000)

FREE = "void drop(void* p) { cudaFree(p); }\n"
INTEROP = "__device__ float at(cudaEglFrame t) { return 0; }\n"
TREE = {
    "blas.cu": "#include <cublas_v2.h>\n" + FREE,
    "net/conv.cu": "#include <cudnn.h>\n" + FREE,
    "net/pool.cu": "#include <cudnn.h>\n" + INTEROP,
    "net/norm.cu": "// filler\n" * 20 + "#include <cudnn.h>\n",
    "noise.cu": "#include <curand_kernel.h>\ncurandStateMtgp32* states;\n",
    "plain.cpp": "void plain() {}\n",  # with a `main` that calls nothing, all the rest would be unused
    "sum.cu": FREE,
}


def opened(page, path):
    file = page.locator(".file", has=page.locator(".path", has_text=path))
    file.locator("summary").click()
    file.locator(".diff").wait_for()
    return file


def paths(page):
    return page.locator(".path").all_inner_texts()


def test_how_much_ports(report, view):
    page = view(report(TREE))
    assert page.locator(".headline strong").inner_text() == "33%"
    assert "2 of 6 files" in page.locator(".headline").inner_text()
    assert page.locator(".states b").all_inner_texts() == ["2", "1", "3", "1"]
    assert paths(page) == ["net/conv.cu", "net/norm.cu", "net/pool.cu", "noise.cu", "blas.cu", "sum.cu", "plain.cpp"]


def test_causes_come_largest_first_and_lead_to_their_files(report, view):
    page = view(report(TREE))
    causes = page.locator(".cause")
    expect(causes).to_contain_text(["cuDNN has no drop-in", "no graphics pipeline", "hipRAND gives other"])
    assert causes.locator(".amount b").all_inner_texts()[:2] == ["3 files", "1 file"]
    causes.first.locator("summary").click()
    assert "unblocks 2 files" in causes.first.inner_text()
    causes.first.get_by_role("button").click()
    assert paths(page) == ["net/conv.cu", "net/norm.cu", "net/pool.cu"]
    page.locator("#scope").click()
    assert len(paths(page)) == len(TREE)


def test_libraries(report, view):
    page = view(report(TREE))
    rows = [row.locator("th, td").all_inner_texts() for row in page.locator("#libraries tbody tr").all()]
    assert rows[0] == ["cuDNN", "MIOpen", "By hand", "3"]
    assert rows[1][:3] == ["CUDA runtime", "HIP runtime", "Automatic, but for cudaEglFrame"]
    assert ["cuBLAS", "hipBLAS", "Automatic", "1"] in rows
    page.get_by_role("button", name="Show 1 file with cuBLAS").click()
    assert paths(page) == ["blas.cu"]


def test_a_finding_stands_under_its_line(report, view):
    file = opened(view(report(TREE)), "norm.cu")
    assert "not shown" in file.locator(".skipped").first.inner_text()
    assert file.locator(".line:has(+ .finding) .code").inner_text() == "#include <cudnn.h>"
    assert file.locator(".line:has(+ .finding) .gutter").first.inner_text() == "21"
    assert "port it to MIOpen" in file.locator(".finding.error").inner_text()


@pytest.mark.parametrize(
    "words", [["check"], ["translate", ".", "--in-place", "--force"], ["translate", ".", "--diff"]]
)
def test_the_diff_is_against_the_original(report, view, words):
    page = view(report({"sum.cu": FREE, "Makefile": b"a:\n\tnvcc sum.cu\n"}, *words))
    file = opened(page, "sum.cu")
    assert file.locator("del mark").all_inner_texts() == ["cudaFree"]
    assert "hipFree" in file.locator("ins").last.inner_text()
    assert "nvcc sum.cu" in opened(page, "Makefile").locator("del").inner_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends(report, view, encoding):
    page = view(report({"a.cu": f"// 合計する\r\n{FREE}".encode(encoding)}))
    assert "// 合計する" in opened(page, "a.cu").locator(".code").all_inner_texts()


def test_bytes_that_are_not_utf8_are_marked_and_not_guessed_at(report, view):
    page = view(report({"a.cu": f"// größe\r\n{FREE}".encode("latin-1")}))
    assert "// gr\ufffd\ufffde" in opened(page, "a.cu").locator(".code").all_inner_texts()


def test_a_file_that_cannot_be_read(report, view):
    file = opened(view(report({"a.cu": bytes(100)})), "a.cu")
    assert "binary data" in file.locator(".finding").inner_text()


def test_the_repositorys_text_stays_text(report, view):
    name, markup = "<img src=x>\"'&\x1b\udcff.cu", "</script><!--<script><u>{{ 7 * 7 }}</u>"
    page = view(report({name: f'#include "<u>.cuh"\n// {markup}\u202e\n{FREE}'}))
    assert paths(page) == ["<img src=x>\"'&\\x1b\\udcff.cu"]
    assert f"// {markup}\\u202e" in opened(page, "img").locator(".code").all_inner_texts()
    assert "<u>.cuh" in page.locator(".cause .messages").first.text_content()
    assert page.locator("img, u").count() == 0


def test_the_policy_admits_only_the_pages_own_script(report, browser):
    path = report(TREE)
    path.write_text(path.read_text().replace("</body>", "<script>document.title = 'ran'</script></body>"))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.title() == "project · Porting report"
        assert paths(page)


def test_a_baseline_does_not_make_a_blocked_file_look_ported(report, view):
    report(TREE)
    assert run("check", "--write-baseline", "known.json").exit_code == 0
    page = view(report({}, "check", "--baseline", "known.json"))
    assert page.locator(".headline strong").inner_text() == "33%"
    assert "that a baseline or a filter kept out" in page.locator("#summary").inner_text()


def test_what_translate_mends_blocks_nothing(report, view):
    page = view(report({"a.hip": "#include <hip/hip_runtime.h>\n" + FREE}))
    assert page.locator(".headline strong").inner_text() == "100%"
    assert "mended by translate" in opened(page, "a.hip").locator(".finding").inner_text()


def test_stale_output_blocks_nothing(report, view):
    page = view(report({"a.cu": FREE}, "translate", ".", "--in-place", "--check"))
    assert page.locator(".headline strong").inner_text() == "100%"
    assert "stale-output" in page.locator("#causes").inner_text()


def test_another_page_can_add_a_section_a_style_and_a_script(view, tmp_path, monkeypatch):
    folder = shutil.copytree(TEMPLATES / "report", tmp_path / "templates")
    (folder / "more.html.j2").write_text("""{% extends "page.html.j2" %}
        {% block lead %}<p id="own">{{ word }}</p>{% endblock %}
        {% block style %}{{ super() }} #own { opacity: 0.5; }{% endblock %}
        {% block script %}{{ super() }} document.title = "ran";{% endblock %}""")
    monkeypatch.setattr("warp2wave.report.as_html._FOLDER", folder)
    write_page(tmp_path / "more.html", Report(), "more.html.j2", word="<b>")
    page = view(tmp_path / "more.html")
    assert page.title() == "ran"
    assert page.locator("#own").inner_text() == "<b>"
    expect(page.locator("#own")).to_have_css("opacity", "0.5")


def test_a_tree_with_no_cuda(report, view):
    assert "Nothing to port" in view(report({"a.cpp": "int x;\n"})).locator(".headline").inner_text()


def test_the_keyboard_reaches_a_diff(report, view):
    page = view(report(TREE))
    page.keyboard.type("/net/ FOREIGN")
    assert page.locator("#count").inner_text() == "3 of 7 files"
    for key in ("Tab", "Tab", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".file[open]")).to_contain_text(re.compile("norm.cu.*MIOpen"))


@pytest.mark.long
def test_five_thousand_files_are_drawn_a_few_at_a_time(report, view):
    files = {f"part{n // 100}/k{n}.cu": FREE for n in range(4999)} | {"z.cu": "#include <cudnn.h>\n"}
    path = report(files)
    assert path.stat().st_size < 3_000_000
    page = view(path)
    assert page.locator(".headline strong").inner_text() == "99%"
    assert page.locator("*").count() < 2000
    page.locator("#more").click()
    assert len(paths(page)) == 200
    page.locator("#filter").fill("k4998")
    assert page.locator("#count").inner_text() == "1 of 5,000 files"
    assert "hipFree" in opened(page, "k4998.cu").inner_text()


def test_a_long_diff_is_drawn_in_parts(report, view):
    body = "".join(f"  cudaFree(p + {n});\n" for n in range(400))
    file = opened(view(report({"a.cu": f"void f(char* p) {{\n{body}}}\n"})), "a.cu")
    assert file.locator("del").count() < 400
    file.get_by_role("button", name="Show more").click()
    assert file.locator("del").count() == 400
    expect(file.locator(".more")).to_be_hidden()


def test_a_long_diff_narrows_to_its_findings(report, view):
    body = "".join(f"  cudaFree(p + {n});\n" for n in range(400))
    file = opened(view(report({"a.cu": f"void f(char* p) {{\n{body}}}\n{INTEROP}"})), "a.cu")
    file.get_by_label("Only the lines around findings").check()
    assert file.locator(".line").count() < 10
    assert "no graphics" in file.locator(".finding").inner_text()


def test_a_narrow_screen_does_not_scroll_sideways(report, view):
    page = view(report(TREE | {"d" * 90 + ".cu": FREE + "//" + "x" * 300}), viewport={"width": 340, "height": 700})
    opened(page, "ddd")
    page.locator(".cause summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_light_and_dark(report, view):
    path, script = report(TREE), "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    light, dark = (int(view(path, color_scheme=each).evaluate(script)) for each in ("light", "dark"))
    assert dark < 50 < 200 < light


def test_the_summary_needs_no_script(report, view):
    text = view(report(TREE), java_script_enabled=False).locator("main").inner_text()
    assert "33%" in text
    assert "MIOpen" in text


def test_verify_shows_what_each_kernel_costs(report, view, rocm):
    source = """
        #include <cstdio>
        template <int stride>
        __global__ void turn(int* values) {
            __shared__ int tile[64 * stride];
            tile[threadIdx.x * stride] = values[0];  // <img src=x onerror=alert(1)>
            __syncthreads();
            values[threadIdx.x + 1] = tile[(63 - threadIdx.x) * stride];
        }
        int main() {
            int* values;
            cudaMalloc(&values, 1024);
            turn<1><<<1, 64>>>(values);
            turn<32><<<10, 64>>>(values);
            printf("status %d\\n", cudaDeviceSynchronize());
        }
    """
    page = view(report({"a.cu": source, "a.expected": "status 0\n"}, "verify", "a.cu", "--runner", "emulator"))
    assert page.locator(".kernel .path").all_inner_texts() == ["void turn<32>", "void turn<1>"]
    costliest = page.locator(".kernel[open]")
    assert costliest.locator(".counts div", has_text="LDS bytes").locator("b").inner_text() == "8,192"
    row = costliest.locator("tr", has_text="tile[threadIdx.x * stride] = values[0];  // <img src=x onerror=alert(1)>")
    assert row.locator(".place").inner_text() == "a.cu:5"
    assert row.locator("td").nth(4).inner_text().split() == [str(10 * 2 * 31), "32.0-way"]


def test_verify_shows_each_stage(report, view, rocm):
    files = {"a.cu": '#include <cstdio>\nint main() { puts("sum 41"); }\n', "a.expected": "sum 42\n"}
    page = view(report(files, "verify", "a.cu", "--runner", "emulator"))
    assert page.locator("#cases h2").inner_text() == "0 of 1 case verified"
    assert page.locator(".stages b").all_inner_texts() == ["translate", "build", "run", "compare"]
    assert page.locator(".stages .dot").all_inner_texts() == ["ok", "ok", "ok", "failed"]
    assert "result-mismatch" in opened(page, "a.cu").inner_text()
