"""Each rule judges its examples by what they mean, however they are spelled."""

import os

import pytest
from porting import write_tree
from respellings import HOMES, respelled

import warp2wave
from warp2wave.engine.rule import all_rules
from warp2wave.pipeline.translation import translate
from warp2wave.report.examples import rule_examples
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tree import find_files

SEEDS = range(int(os.environ.get("RESPELLINGS", 2 * len(HOMES))))
EXAMPLES = {
    rule.name: example
    for rule in all_rules()
    if (example := rule_examples()[rule.name]).bad and not example.command and example.bad_encoding == "utf-8"
    if len(example.bad) == 1 and next(iter(example.bad)).endswith((".cu", ".hip"))
}


# These only make a right port cheaper. Their proof starts at a kernel of the same file, and stops at objects.
NEED_A_PROOF = ("free-fragments", "matrix-rows", "wide-sums")
IN_OBJECTS = ("functor", "constructor", "destructor", "operator")


def trees(folder, example, files, needs_proof=False):
    for seed in SEEDS:
        moved = respelled(*next(iter(files.items())), seed)
        if needs_proof and (len(moved) > 1 or list(HOMES)[seed % len(HOMES)] in IN_OBJECTS):
            continue
        tree = {**example.beside, **files, **moved}
        yield (
            write_tree(folder / str(seed), tree),
            "\n".join(tree.values()),
        )


def acting_rules(folder):
    """Those that report or change something, and the support headers that the port gets."""
    translation = translate(find_files([folder], folder, load_settings(folder)), False)
    findings = (*translation.findings, *translation.findings_fixed_by_port)
    return {*(finding.rule for finding in findings), *translation.changes, *translation.support}


@pytest.mark.sampled
@pytest.mark.parametrize("rule", EXAMPLES)
def test_it_still_acts_on_the_bad_example(rule, tmp_path):
    example = EXAMPLES[rule]
    plain = acting_rules(write_tree(tmp_path / "plain", {**example.beside, **example.bad}))
    wanted = {rule} if rule in plain else plain  # some only bring in a header
    for folder, text in trees(tmp_path, example, example.bad, rule in NEED_A_PROOF):
        assert wanted <= acting_rules(folder), text


@pytest.mark.sampled
@pytest.mark.parametrize("rule", [rule for rule, example in EXAMPLES.items() if not example.is_rewrite])
def test_it_stays_quiet_on_the_good_example(rule, tmp_path):
    example = EXAMPLES[rule]
    for folder, text in trees(tmp_path, example, example.good):
        findings = warp2wave.check(folder).findings
        assert not [each for each in findings if each.rule == rule or each.severity != "note"], text
