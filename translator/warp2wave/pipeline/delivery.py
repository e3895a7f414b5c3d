"""Putting a translation where the user asked for it, or telling how what is there differs."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.phrases import counted
from warp2wave.pipeline.translation import Translation
from warp2wave.support.headers import TARGET
from warp2wave.workspace.atomic import locked
from warp2wave.workspace.manifest import MANIFEST
from warp2wave.workspace.origins import origin_of
from warp2wave.workspace.tree import EntryKind, folder_of, has_source_suffix
from warp2wave.workspace.writing import Action, File, Folder, Output, Step, Update

_STALENESS = {
    Action.CREATE: "this file is missing from the output",
    Action.REPLACE: "this file differs from what translation gives now",
    Action.REMOVE: "this file is no longer part of the translation",
}


@dataclass(frozen=True)
class Delivery:
    findings: list[Finding]
    written: int = 0
    removed: int = 0
    on_leftovers: str = ""  # what became of an earlier build's files

    def outcome(self, output: Path | None) -> str:
        if not self.written and not self.removed:
            is_current = not any(finding.severity is Severity.ERROR for finding in self.findings)
            return "The output is up to date." if is_current else "Nothing was written."
        removal = f", and removed {self.removed:,}" if self.removed else ""
        place = f"to {output}" if output else "in place"
        return f"Wrote {counted(self.written, 'file')} {place}{removal}. {self.on_leftovers}".rstrip()


def check_destination(output: Path, source: Path) -> None:
    if os.path.lexists(output) and not os.path.isdir(output):  # noqa: PTH112  Path raises on a loop of links
        raise UsageError(f"-o {output} is not a folder")
    folder = Path(os.path.realpath(output))
    if folder == folder_of(source):
        raise UsageError(f"-o {output} is the input's own folder; use --in-place to rewrite the files there")
    # An output folder inside the input is left out of it, which must not hide sources.
    is_foreign = folder.is_relative_to(source) and not (folder / MANIFEST).exists()
    if is_foreign and any(has_source_suffix(path.name) for path in folder.rglob("*")):
        raise UsageError(f"-o {output} holds sources of the input; name a new folder")


def deliver(
    translation: Translation, outputs: Mapping[str, Output], source: Path, output: Path | None, force: bool, check: bool
) -> Delivery:
    """Writes to `output`, or in place if that is None."""
    if output:
        folder = Path(os.path.realpath(output))
        origin = origin_of(source, folder)
    else:
        folder, origin = translation.project.tree.root, None
    with nullcontext() if check else locked(folder):
        return _deliver(translation, Update(folder, outputs, origin, force), outputs, output, check)


def _deliver(
    translation: Translation, update: Update, outputs: Mapping[str, Output], output: Path | None, check: bool
) -> Delivery:
    tree = translation.project.tree

    def shown(step: Step) -> str:
        return str(output / step.path) if output else tree.shown(step.path)

    # Git keeps no empty folders, so their absence from a checkout does not make it stale.
    steps = [step for step in update.steps if not isinstance(outputs.get(step.path), Folder)]
    leftovers = translation.leftovers
    if check:
        stale = [_stale(step, shown(step)) for step in steps if not _is_cleaned_away(step, outputs)]
        return Delivery([*stale, *leftovers.findings()])
    if output:
        _refuse_to_replace_inputs(translation, output, steps)
    elif unsafe := [step for step in steps if step.loses_work or step.obstacle]:
        # Half of a tree translated in place would build for neither vendor.
        subject = shown(unsafe[0]) + (f" and {len(unsafe) - 1} more" if unsafe[1:] else "")
        if unsafe[0].obstacle:
            raise UsageError(f"cannot write {subject} ({unsafe[0].obstacle}), so nothing was changed")
        raise UsageError(f"git could not restore {subject}, so nothing was changed; commit first, or pass --force")
    if output:
        on_leftovers = leftovers.not_carried()
    else:  # once the sources are ported, what is built beside them is the port's
        on_leftovers = leftovers.outdate_in_place() if steps and translation.changes else ""
    skipped = {step.path: step for step in update.apply()}
    done = [step for step in steps if step.path not in skipped]
    findings = [_skipped(step, shown(step)) for step in skipped.values()]
    findings += leftovers.findings()
    for step in done:
        if (step.path, step.action) == (TARGET, Action.REPLACE) and (step.shared_with or not output):
            message = "the assumed architecture or version has changed, for the files that were translated earlier too"
            help = "keep `cuda-arch` and `cuda-version` in the settings, so that every run agrees"
            findings.append(about_file(shown(step), "changed-assumptions", message, help, Severity.WARNING))
    removed = sum(step.action is Action.REMOVE for step in done)
    return Delivery(findings, len(done) - removed, removed, on_leftovers)


def _is_cleaned_away(step: Step, outputs: Mapping[str, Output]) -> bool:
    """`make clean` and a checkout both leave a port without its built files."""
    output = outputs.get(step.path)
    return step.action is Action.CREATE and isinstance(output, File) and output.is_built


def _refuse_to_replace_inputs(translation: Translation, output: Path, steps: list[Step]) -> None:
    tree, folder = translation.project.tree, output.resolve()
    if not steps:
        return
    inputs = {tree.root / path for path in (*tree.entries, *translation.reached)}
    inputs |= {
        (tree.root / path).resolve() for path in translation.reached if tree.entries.get(path) is not EntryKind.FILE
    }
    if clash := next((step for step in steps if folder / step.path in inputs), None):
        raise UsageError(f"-o {output} would replace the input {output / clash.path}; name another folder")


def _stale(step: Step, path: str) -> Finding:
    help = _skipped(step, path).help if step.loses_work else "run the same command without --check"
    return about_file(path, "stale-output", _STALENESS[step.action], help)


def _skipped(step: Step, path: str) -> Finding:
    if step.obstacle:
        message = f"this cannot be written ({step.obstacle}), so the port is incomplete"
        return about_file(path, "unwritable-file", message, "clear the obstacle, and translate again")
    if step.action is Action.REMOVE:
        message = "this file is no longer part of the translation, but has been edited, so it is kept"
        return about_file(path, "would-overwrite", message, "delete it, or move it out of the output folder")
    if step.shared_with:
        message = f"this file belongs to the port of {step.shared_with[0]}, so it is not updated"
        return about_file(path, "would-overwrite", message, "give each input a folder of its own, or pass --force")
    message = "this file holds work that neither warp2wave nor git could bring back, so it is not updated"
    return about_file(path, "would-overwrite", message, "move the changes into the CUDA source, or pass --force")
