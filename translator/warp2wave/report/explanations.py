"""What `explain` says."""

import re
from textwrap import indent

from warp2wave.core.tables import STANDARD_NAMESPACE, Row, Tables, describe_gap, foreign_libraries, read_table
from warp2wave.core.targets import HIP_VERSIONS, naming_target
from warp2wave.engine.rule import all_rules
from warp2wave.report.examples import rule_examples
from warp2wave.syntax.compilers import QUALIFIERS

# Words that a rule rewrites by itself, with no row in a table.
_RULES_OF_WORDS = {
    "__launch_bounds__": "launch-bounds-min-blocks",
    "register": "register-keyword",
    "asm": "inline-ptx",
}
_USUAL_ALIASES = {"cg": "cooperative_groups", "wmma": "nvcuda"}


def rule_explanations() -> dict[str, str]:
    """For every rule that a finding or a summary can name."""
    explanations = {rule.name: rule.explanation for rule in all_rules()}
    return dict(sorted((explanations | read_table("diagnostics.toml")["explanations"]).items()))


def explain_rule(rule: str) -> str:
    example = rule_examples().get(rule)
    listings = (
        f"{each.caption}\n{indent(each.text, '    ')}".strip() for each in (example.listings() if example else ())
    )
    return "\n\n".join([rule, rule_explanations()[rule], *listings])


def explain_name(name: str, tables: Tables) -> str | None:
    namespace, _, member = name.rpartition("::")
    if row := tables.names.get(name) or tables.header(name) or tables.members.get(namespace, {}).get(member):
        return "\n".join(_describe(row, tables.arch))
    if rule := _RULES_OF_WORDS.get(name):
        return explain_rule(rule)
    if name in tables.unchanged:
        return f"{name} ({tables.unchanged[name]}) has the same name in HIP.\n{_release(tables.since.get(name))}"
    if namespace and name in tables.since:
        return f"{name} keeps its name.\n{_release(tables.since[name])}"
    if name in QUALIFIERS:
        return f"{name} has the same meaning in HIP."
    if namespace.startswith(STANDARD_NAMESPACE):
        return "\n".join(_describe(Row(name, "members", "libcu++", feature="libcudacxx"), tables.arch))
    outermost = _USUAL_ALIASES.get(name.partition("::")[0], name.partition("::")[0])
    if namespace and (row := tables.members.get(outermost, {}).get(member) or tables.names.get(outermost)):
        return "\n".join(_describe(row, tables.arch))
    if namespace and outermost == "thrust":
        return "Thrust's names are the same in rocThrust."
    for library in foreign_libraries():
        if library.has_header(name) or (library.names and re.fullmatch(library.names, name)):
            return f"{name} belongs to {library.name}. {library.problem}.\nhelp: {library.help}"
    return None


def _release(since: str | None) -> str:
    return f"needs: HIP {since or HIP_VERSIONS[0]} or later"


def _describe(row: Row, arch: str) -> list[str]:
    if row.hip is None or row.feature:
        message, help = describe_gap(row, arch)
        return [f"{message}.", f"help: {help}"]
    lines = [
        f"{row.name} ({row.library}) " + (f"becomes {row.hip}." if row.hip else "is removed: HIP needs no such word.")
    ]
    lines += (f"With {count} arguments it becomes {name}." for count, name in (row.by_arity or {}).items())
    lines.append(_release(row.since))
    details = {
        "header": row.include,
        "defines": ", ".join(row.defines),
        "note": row.note,
        "warning": row.warning,
        "help": row.help,
    }
    lines += (f"{label}: {naming_target(text, arch)}" for label, text in details.items() if text)
    return [*lines, f"rule: {'header-name' if row.kind == 'headers' else row.rule}"]
