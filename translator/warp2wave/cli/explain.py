"""`warp2wave explain`."""

from pathlib import Path

import click

from warp2wave.core.errors import UsageError
from warp2wave.report.explanations import explain_name, explain_rule, rule_explanations
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tables import load_tables
from warp2wave.workspace.values import nearest


@click.command()
@click.argument("subject", required=False, metavar="RULE|CUDA_NAME")
def explain(subject: str | None) -> None:
    """Explain a rule with its examples, or what a CUDA name or header becomes.

    With no argument, list the rules.
    """
    rules = rule_explanations()
    if subject is None:
        for name, text in rules.items():
            click.echo(f"{name:<26}{text.splitlines()[0]}")
    elif subject in rules:
        click.echo(explain_rule(subject))
    else:
        tables = load_tables(load_settings(Path.cwd()))
        explanation = explain_name(subject.strip("<>"), tables)
        if explanation is None:
            known = [*rules, *tables.names, *tables.unchanged, *tables.headers]
            raise UsageError(f"`{subject}` is neither a rule nor a name of the CUDA toolkit{nearest(subject, known)}")
        click.echo(explanation)
