"""A script, a workflow or a port that was written against a release still finds all that it names."""

import json
import os
import re
import tomllib
from pathlib import Path

import click
import pytest
import yaml
from porting import run, run_json, write_tree

from warp2wave.cli.main import main
from warp2wave.core.targets import gpu_targets
from warp2wave.support.headers import PRELUDE, all_headers, header_text, with_dependencies
from warp2wave.syntax.compilers import Assumptions
from warp2wave.tuning.occupancy import find_product

ROOT = Path(__file__).parents[2]


def rows(file):
    return [line.split() for line in Path(file).read_text().splitlines()]


@pytest.fixture
def others(release):
    return tomllib.loads((release / "others.toml").read_text())


def usages(name, command):
    """As in commands.txt: each spelling of an option with each of its choices, and `...` where it repeats."""
    yield name
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            yield f"{name} {parameter.name.upper()}{'...' * (parameter.nargs < 0)}"
            continue
        values = [""] if parameter.is_flag else [f" {word}" for word in getattr(parameter.type, "choices", ["VALUE"])]
        for spelling in (*parameter.opts, *parameter.secondary_opts):
            yield from (f"{name} {spelling}{value}{'...' * parameter.multiple}" for value in values)


def test_commands_options_and_choices(release):
    context = click.Context(main)
    offered = {usage for name in main.list_commands(context) for usage in usages(name, main.get_command(context, name))}
    assert set((release / "commands.txt").read_text().splitlines()) - offered == set()
    assert [run(flag).exit_code for flag in ("-h", "--help", "--version")] == [0, 0, 0]


def test_targets(others):
    assert set(others["architectures"]) <= gpu_targets().keys()
    assert [find_product(name)[1] for name in others["gpus"]] == others["gpus"]


def test_hooks_inputs_and_scripts(others):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert set(others["hooks"]) <= {hook["id"] for hook in hooks}
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    assert {name: inputs[name]["default"] for name in others["action-inputs"]} == others["action-inputs"]
    assert [name for name, fields in inputs.items() if "default" not in fields] == []
    assert [script for script in others["scripts"] if not os.access(ROOT / script, os.X_OK)] == []


def test_rules_in_settings_comments_baselines_and_options(release):
    rules = [row[0] for row in rows("rules.txt")]
    severities = "".join(f'{row[0]} = "warning"\n' for row in rows("rules.txt") if "cannot-be-set" not in row)
    accepted = [{"path": "a.cu", "rule": rule, "code": "int x;", "severity": "error", "near": "0"} for rule in rules]
    files = {
        "warp2wave.toml": f'baseline = "accepted.json"\n[severity]\n{severities}',
        "accepted.json": json.dumps({"tool": "warp2wave", "version": 1, "findings": accepted}),
        "a.cu": f"int x;  // warp2wave: ignore[{', '.join(rules)}]\n",
    }
    folder = write_tree(release / "named", files)
    assert run_json("check", folder, *(f"--rule={rule}" for rule in rules)) == (0, [])
    assert [rule for rule in rules if run("explain", rule).exit_code] == []


def test_each_header_still_leads_to_its_helpers(release):
    helpers = {header: names for header, *names in rows("helpers.txt")}
    assert helpers.keys() - all_headers() == set()
    texts = {header: header_text(header, Assumptions()) for header in with_dependencies(helpers)}
    words = {header: set(re.findall(r"\w+", re.sub(r"//.*", "", text))) for header, text in texts.items()}
    spelled = set().union(*words.values())
    for header, names in helpers.items():
        reached = with_dependencies([header])
        macros = {macro for part in reached for macro in re.findall(r"# *define (\w+)", texts[part])}
        assert {name for name in names if name.startswith("W2W_")} - macros == set(), header
        # A name that a macro pastes is spelled nowhere, and is left to the compiler.
        wanted = {name.rpartition("::")[2] for name in names} & spelled
        assert wanted.difference(*(words[part] for part in reached)) == set(), header


def test_the_compiler_finds_each_helper(release, hipcc, support_folder):
    lines = [f'#include "{header}"' for header in (PRELUDE, *(row[0] for row in rows("helpers.txt")))]
    names = sorted({name for row in rows("helpers.txt") for name in row[1:] if name.startswith("w2w")})
    for number, name in enumerate(names):
        use = f"namespace use_{number} {{ using ::{name}; }}"
        lines.append(use if "::" in name else f"#ifndef {name}\n{use}\n#endif")
    (release / "uses.hip").write_text("\n".join(lines) + "\n")
    hipcc("--cuda-device-only", "-fsyntax-only", "-I", support_folder.parent, "uses.hip")
