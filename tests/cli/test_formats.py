import gzip
import json
import re
import shlex
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from porting import run, run_json

PTX = '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }\n'
OPT_IN = "void g() { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes); }\n"
AWKWARD = {
    "::error::a.cu": PTX,
    " ::warning::b.cu": PTX,
    "c\n::notice::,d%0A\x1b[2J\x9b.cu": PTX,
    "##[error]e.cu": f"/* ##[group] ##vso[task.complete] \x1b]0;x\x07 \u202e */ {PTX}",
    "f.cu": "// warp2wave: ignore[##[error]\n// warp2wave: ignore[\x1b%0A::error::]\n",
}


def sarif(*arguments):
    log = json.loads(run("check", *arguments, "--format", "sarif").stdout)
    schema = json.loads(gzip.decompress((Path(__file__).parent / "schemas/sarif-2.1.0.json.gz").read_bytes()))
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    return log["runs"][0]


def test_sarif(project, monkeypatch):
    project({".git/HEAD": "", "src/a b.cu": f"/* é */ {PTX}{PTX}", "src/binary.cu": b"\0" * 99})
    monkeypatch.chdir("src")
    log = sarif()
    first, second, whole_file = log["results"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/a%20b.cu", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 1, "startColumn": 31, "endColumn": 34},
    }
    assert first["partialFingerprints"] != second["partialFingerprints"]
    assert log["tool"]["driver"]["rules"][whole_file["ruleIndex"]]["id"] == "unreadable-file"


def test_sarif_with_no_findings_and_with_awkward_ones(project):
    assert sarif()["results"] == []
    project(AWKWARD)
    places = [result["locations"][0]["physicalLocation"] for result in sarif()["results"]]
    assert {unquote(place["artifactLocation"]["uri"]) for place in places} == AWKWARD.keys()


def test_github(project, monkeypatch):
    project({".git/HEAD": "", "src/a,b:100%.cu": PTX})
    monkeypatch.chdir("src")
    result = run("check", "--format", "github")
    assert result.exit_code == 1
    assert result.stdout.startswith(
        "::error file=src/a%2Cb%3A100%25.cu,line=1,endLine=1,col=23,endColumn=25,title=warp2wave (inline-ptx)::"
    )
    assert "%0Ahelp: " in result.stdout.splitlines()[0]


@pytest.mark.parametrize("output_format", ["text", "json", "sarif", "github"])
def test_the_repositorys_text_stays_text(project, output_format):
    project(AWKWARD)
    printed = run("check", "--format", output_format).stdout
    assert printed.replace("\n", "").isprintable()
    assert not re.search(r"##(vso)?\[", printed)
    commands = [line for line in printed.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (6 if output_format == "github" else 0)
    assert all(re.match(r"::\w+ file=[^:,]+,line=\d", line) for line in commands)


def test_json_gives_back_the_exact_text(project):
    project(AWKWARD)
    for finding in run_json("check")[1]:
        assert finding["code"] == AWKWARD[finding["path"]].split("\n")[finding["line"] - 1]


@pytest.mark.parametrize("command", [["check"], ["translate", "-o", "out"], ["translate", "--diff", "--portable"]])
def test_recheck_fails_until_the_finding_is_mended(project, command):
    name = "-s/it's $(a).cu"
    project({name: PTX, "-s/b.cu": PTX * ("--portable" not in command)})
    (finding,) = (each for each in run_json(*command, "./-s")[1] if each["path"] == name)
    program, *words = shlex.split(finding["recheck"])
    assert (program, run(*words).exit_code) == ("warp2wave", 1)
    project({name: "int x;\n"})
    assert run(*words).exit_code == 0


def test_recheck_sees_what_the_first_run_saw(project):
    source = "#include <size.h>\n__global__ void k() {}\n" + OPT_IN
    project({"src/a.cu": source, "far/away/size.h": "constexpr int kBytes = 96 << 10;\n"})
    (finding,) = run_json("check")[1]
    assert [each["message"] for each in run_json(*shlex.split(finding["recheck"])[1:])[1]] == [finding["message"]]


@pytest.mark.parametrize("command", [["check"], ["translate", "src", "--diff"]])
def test_the_page_is_written(project, command):
    project({"src/a.cu": PTX})
    assert run(*command, "--report", "page.html").exit_code == 1
    assert "inline-ptx" in Path("page.html").read_text()
