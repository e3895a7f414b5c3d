"""Tuning a tree, from the first measurement to the files to write."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity
from warp2wave.core.source import NotTextError
from warp2wave.core.workers import Progress
from warp2wave.harness.compiling import earlier_support, translation_units
from warp2wave.pipeline.outputs import mode_of
from warp2wave.pipeline.translation import Translation, as_it_stands
from warp2wave.toolchain.finding import Toolchain
from warp2wave.tuning.advice import Adviser
from warp2wave.tuning.build_flags import find_flags
from warp2wave.tuning.choices import Choice, Shape, read_tuning
from warp2wave.tuning.kernels import Kernel, find_kernels
from warp2wave.tuning.marks import HEADER, unmarked
from warp2wave.tuning.measuring import Instances, Measurer, plain_name
from warp2wave.tuning.occupancy import Target
from warp2wave.tuning.search import Search, Study, instances_of
from warp2wave.tuning.shapes import best_shape, reshaped_sites
from warp2wave.tuning.survival import still_valid
from warp2wave.tuning.writing import TunedFiles
from warp2wave.workspace.pins import Pin
from warp2wave.workspace.tree import Tree
from warp2wave.workspace.values import nearest
from warp2wave.workspace.writing import File, Output

_NOT_THE_PROJECTS = re.compile(r"[^<(]*\b(?:rocprim|w2w)::")


@dataclass
class Tuned:
    translation: Translation  # the untuned tree
    search: Search
    unmeasured: dict[Kernel, Choice]  # what earlier runs chose for kernels that did not compile now
    untuned: dict[str, Instances]  # by translation unit
    failures: list[Finding]

    @property
    def outputs(self) -> dict[str, Output]:
        """The files that tuning writes."""
        root = self.translation.project.tree.root
        files = self.search.files.of(self.unmeasured | self.search.choices(self.search.explained))
        return {
            path: File(data, mode_of(root / path) if (root / path).exists() else None) for path, data in files.items()
        }

    @property
    def others(self) -> Instances:
        """The kernels that a macro or a library defines. Those of rocPRIM and of the support headers are left out."""
        known = {(unit, kernel.name) for kernel in self.search.files.kernels for unit in kernel.units}
        return {
            name: used
            for unit, instances in self.untuned.items()
            for name, used in instances.items()
            if (unit, plain_name(name)) not in known and not _NOT_THE_PROJECTS.match(name)
        }

    def support(self, output: Path | None) -> dict[str, Output]:
        """What a copy of one file needs of the support headers."""
        tree = self.translation.project.tree
        paths = earlier_support(self.translation) if output and not tree.is_whole else ()
        return {path: File(tree.root / path) for path in paths}

    @property
    def findings(self) -> list[Finding]:
        advisers = (Adviser(self.translation.project, self.search.target, each) for each in self.search.studies)
        help = "nothing to do, but please report the case"
        message = "hipcc rejects the tuned form of this file, so its kernels are left as they are"
        rejected = (
            replace(each, rule="rejected-tuning", severity=Severity.WARNING, message=message, help=help)
            for each in self.search.rejections
        )
        return sorted({*self.failures, *rejected, *(finding for each in advisers for finding in each.findings())})


def tune(
    tree: Tree, toolchain: Toolchain, target: Target, reshapes: bool, runs_build: bool, progress: Progress
) -> Tuned:
    earlier = read_tuning(tree.root)
    translation = as_it_stands(replace(tree, overlay=_untuned(tree)), progress)
    project = translation.project
    units = list(filter(project.is_device_source, translation_units(translation)))
    build = find_flags(translation, toolchain, units, runs_build, progress)
    # A source that another includes is seldom whole by itself.
    included = {path for unit in units for path in project.index.closure(unit) if path != unit}
    units = [path for path in units if path not in included or path in build.flags] or units
    macros = {path: own for path in build.flags if (own := build.defines(path)) != project.build.of(path).defines}
    for path, defines in macros.items():
        project.build.tell(path, defines)
    kernels = find_kernels(project, target.wavefront)
    _check_pins(tree, kernels)
    measurer = Measurer(translation, toolchain, progress, build)
    counts = earlier.compute_units | {target.arch: target.compute_units}
    files = TunedFiles(project, kernels, counts, target.wavefront, macros, is_recorded=bool(earlier.compute_units))
    measured = measurer.measure(units, files.of({}), "Measuring")
    failures = [*build.findings, *_failures(measurer.failures, build.unbuilt)]
    studies, unmeasured = [], {}
    for kernel in kernels:
        pin = tree.settings.tune.get(kernel.name, Pin())
        choice = still_valid(kernel, earlier.choices.get(kernel.key, Choice()), pin)
        if instances := instances_of(kernel, measured):
            study = Study(kernel, pin, choice, {None: instances})
            is_everywhere = reshapes or bool(choice.shape and choice.shape.is_everywhere)
            study.choice = replace(choice, shape=_shape(files, study, target, is_everywhere))
            studies.append(study)
        else:
            unmeasured[kernel] = choice
    search = Search(studies, target, measurer, files, set(measured))
    search.run()
    return Tuned(translation, search, unmeasured, measured, failures)


def _failures(found: Mapping[str, list[Finding]], unbuilt: set[str]) -> Iterator[Finding]:
    """What the build itself leaves out need not compile."""
    for path, findings in found.items():
        if path not in unbuilt:
            yield from findings
        else:
            help = f"nothing to do: the build leaves out {path}, and so its kernels are not tuned"
            yield replace(findings[0], severity=Severity.NOTE, help=help)


def _untuned(tree: Tree) -> dict[str, bytes]:
    """Where one file is named, the headers that it includes have marks too."""
    overlay = {}
    paths = tree.sources if tree.is_whole else as_it_stands(tree).reached
    for path in paths if (tree.root / HEADER).exists() else ():
        with suppress(OSError, NotTextError):
            if path != HEADER and (text := unmarked(data := tree.read(path))) != data:
                overlay[path] = text
    return overlay


def _check_pins(tree: Tree, kernels: Iterable[Kernel]) -> None:
    by_name = {kernel.name: kernel for kernel in kernels}
    for name, pin in tree.settings.tune.items():
        where, kernel = f"{tree.settings.file}: tune: `{name}`", by_name.get(name)
        if kernel is None and tree.is_whole and tree.settings.file and tree.root == tree.settings.file.parent:
            raise UsageError(f"{where} is not a kernel of this tree{nearest(name, by_name)}")
        if kernel and pin.threads and pin.threads < max(kernel.largest_block or 0, pin.block or 0):
            raise UsageError(f"{where} is launched with more than {pin.threads} threads")
        if kernel and pin.block and not kernel.independence:
            raise UsageError(f"{where} may depend on the shape of its blocks, so `block` cannot be set")


def _shape(files: TunedFiles, study: Study, target: Target, is_everywhere: bool) -> Shape | None:
    instances = list(study.before.values())
    if study.pin.threads:
        instances = [replace(each, most_threads=study.pin.threads) for each in instances]
    shape = best_shape(study.kernel, instances, target, is_everywhere)
    if study.pin.block:
        shape = Shape(study.pin.block, is_everywhere=True)
    elif shape and any(study.waves(target, e, shape.block) < study.waves(target, e) for e in instances):
        return None
    is_used = reshaped_sites(files.project, study.kernel, shape, target.wavefront)
    return shape if is_used and not study.pin.skip else None
