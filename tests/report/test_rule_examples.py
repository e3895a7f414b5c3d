"""The examples of the rule reference do what it says."""

import json
import shlex
import tomllib

import pytest
import rule_reference
from porting import run, write_tree

from warp2wave.core.resources import RULES
from warp2wave.engine.rule import all_rules
from warp2wave.report.examples import rule_examples
from warp2wave.report.explanations import rule_explanations

EXAMPLES = rule_examples()
FINDINGS = [rule for rule, each in EXAMPLES.items() if not each.is_rewrite and not each.arises]
REWRITES = [rule for rule, each in EXAMPLES.items() if each.is_rewrite]


@pytest.fixture
def outcome(request, tmp_path, monkeypatch):
    """The JSON report of an example's command on one of its trees, which becomes the current folder."""
    monkeypatch.setattr("warp2wave.harness.gpus.AMD_DRIVER", tmp_path / "no-driver")
    (write_tree(tmp_path, {"bin/nvidia-smi": "#!/bin/sh\nexit 9\n"}) / "bin/nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")

    def call(example, files, usual_command="check", encoding="utf-8", folder="tree"):
        tree = {path: text.encode() for path, text in example.beside.items()}
        tree |= {path: text.encode(encoding) for path, text in files.items()}
        monkeypatch.chdir(write_tree(tmp_path / folder, tree))
        words = shlex.split(example.command or usual_command)
        if {"verify", "--compile"} & set(words):
            request.getfixturevalue("rocm")
        result = run(*words, "--format", "json")
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    return call


def problems(report):
    return [each for each in report["findings"] if each["severity"] != "note"]


def test_every_rule_has_one_example():
    named = [rule for path in RULES.glob("examples/*.toml") for rule in tomllib.loads(path.read_text())]
    assert sorted(named) == list(rule_explanations()), "add the rule's examples under rules/examples"


def test_a_rule_that_reads_code_has_code_for_an_example():
    assert not [rule.name for rule in all_rules() if rule.name in EXAMPLES and EXAMPLES[rule.name].arises]


def test_the_reference_is_current():
    assert rule_reference.PAGE.read_text("utf-8") == rule_reference.reference(), "run scripts/rule_reference.py"


@pytest.mark.parametrize("rule", FINDINGS)
def test_bad_gives_the_finding(rule, outcome):
    example = EXAMPLES[rule]
    report = outcome(example, example.bad, encoding=example.bad_encoding)
    assert rule in {each["rule"] for each in report["findings"]}


@pytest.mark.parametrize("rule", FINDINGS)
def test_good_gives_none(rule, outcome):
    report = outcome(EXAMPLES[rule], EXAMPLES[rule].good)
    assert not problems(report)
    assert rule not in {each["rule"] for each in report["findings"]}


@pytest.mark.parametrize("rule", REWRITES)
def test_a_rewrite_is_as_shown_and_is_the_rules_doing(rule, outcome, tmp_path, monkeypatch):
    example = EXAMPLES[rule]

    def translated(folder):
        report = outcome(example, example.bad, "translate . -o out", folder=folder)
        return report, {
            path: (tmp_path / folder / "out" / path.removeprefix("src/")).read_text() for path in example.bad
        }

    report, files = translated("with")
    assert files == example.good
    assert not problems(report)
    others = [each for each in all_rules() if each.name != rule]
    monkeypatch.setattr("warp2wave.engine.rule.all_rules", lambda: others)
    assert rule in report["summary"]["changes"] or translated("without")[1] != files


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ("narrow-ballot", "Good, `a.hip`:\n    #include <hip/hip_runtime.h>\n    __global__ void count"),
        ("api-name", "hipMalloc(p, n * sizeof(float));"),
        ("__launch_bounds__", "After, `a.cu`:"),
        ("would-overwrite", "Good: no `out/a.cu`."),
        ("source-encoding", "Bad in UTF-16, `a.cu`:"),
        ("unreadable-file", r"\x7fELF\x02"),
        ("stale-output", "How it arises: "),
    ],
)
def test_explain_shows_the_examples(rule, shown):
    assert shown in run("explain", rule).stdout
