"""Carrying a folder's tuning over to a new translation, without a compiler."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.targets import gpu_targets
from warp2wave.pipeline.translation import Translation, as_it_stands
from warp2wave.tuning.choices import Bound, Choice, read_tuning
from warp2wave.tuning.kernels import Kernel, find_kernels
from warp2wave.tuning.writing import TunedFiles
from warp2wave.workspace.pins import Pin
from warp2wave.workspace.writing import File, Output


def still_valid(kernel: Kernel, choice: Choice, pin: Pin) -> Choice:
    """Without the parts that the kernel or its launches have outgrown."""
    if pin.skip:
        return Choice()
    shape = choice.shape if kernel.independence else None
    if shape and kernel.independence and not kernel.independence.is_strided:
        shape = replace(shape, blocks_per_unit=0)

    def holds(bound: Bound) -> bool:
        if bound.threads is None:
            return bool(kernel.own_bounds)
        if bound.formula:
            return not kernel.doubts and bound.formula == str(kernel.formula) and kernel.least_bound <= bound.threads
        return (kernel.is_sized or pin.threads == bound.threads) and (kernel.largest_block or 0) <= bound.threads

    bounds = {arch: each for arch, each in choice.bounds.items() if kernel.is_editable and holds(each)}
    return Choice(bounds, shape)


def retuned(
    translation: Translation, outputs: Mapping[str, Output], folder: Path
) -> tuple[dict[str, Output], list[Finding]]:
    """`outputs` with the tuning that `folder` has."""
    earlier, tree = read_tuning(folder), translation.project.tree
    texts = {path: each.output for path, each in translation.results.items() if each.output is not None}
    project = as_it_stands(replace(tree, overlay=texts)).project
    wavefront = max((gpu_targets().get(arch, {}).get("wavefront", 64) for arch in earlier.compute_units), default=64)
    for path, defines in earlier.macros.items():
        project.build.tell(path, defines)
    kernels = find_kernels(project, wavefront)
    chosen, findings = {}, []
    for kernel in kernels:
        stored = earlier.choices.get(kernel.key, Choice())
        chosen[kernel] = still_valid(kernel, stored, tree.settings.tune.get(kernel.name, Pin()))
        if chosen[kernel] != stored:
            message = f"`{kernel.name}` or its launches have changed, so its tuning is dropped"
            path = tree.shown(kernel.definitions[0].path)
            findings.append(about_file(path, "stale-tuning", message, "run `warp2wave tune` again", Severity.WARNING))
    files = TunedFiles(project, kernels, earlier.compute_units, wavefront, earlier.macros, is_recorded=True).of(chosen)
    modes = {path: each.mode for path, each in outputs.items() if isinstance(each, File)}
    return {
        **outputs,
        **{path: File(data, modes.get(path)) for path, data in files.items() if texts.get(path) != data},
    }, findings
