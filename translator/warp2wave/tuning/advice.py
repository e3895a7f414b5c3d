"""What tuning could not do by itself, with the figures."""

from collections.abc import Iterator
from dataclasses import dataclass

from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.tokens import Token
from warp2wave.tuning.launches import LaunchSite
from warp2wave.tuning.occupancy import Limit, Resources, Target
from warp2wave.tuning.search import Study
from warp2wave.tuning.shapes import best_shape, reshaped_sites

_NEAR = 1.25  # a kernel with this many times the registers of the next step is worth trimming


@dataclass(frozen=True)
class Adviser:
    project: Project
    target: Target
    study: Study

    def findings(self) -> Iterator[Finding]:
        study, kernel = self.study, self.study.kernel
        if study.pin.skip:
            return
        yield from self._of_resources(max(study.after.values(), key=lambda each: (each.spilled_bytes, each.vgprs)))
        reshaped = reshaped_sites(self.project, kernel, study.choice.shape, self.target.wavefront)
        proposal = best_shape(kernel, list(study.after.values()), self.target, is_everywhere=True)
        possible = reshaped_sites(self.project, kernel, proposal, self.target.wavefront)
        for site in kernel.launches:
            is_settled = site in reshaped and study.choice.shape == proposal
            if proposal and site in possible and not is_settled and (site not in reshaped or proposal.blocks_per_unit):
                grid = f"{proposal.blocks_per_unit * self.target.compute_units:,} " * bool(proposal.blocks_per_unit)
                message = f"`{kernel.name}` gives the same results with {grid}blocks of {proposal.block} threads"
                yield self._at(site.path, site.name, "new-shape", message, "pass --reshape to launch it so")
            elif site not in reshaped:
                yield from self._of_launch(site)

    def _of_resources(self, used: Resources) -> Iterator[Finding]:
        study, kernel, target = self.study, self.study.kernel, self.target
        home = kernel.definitions[0].path, kernel.definitions[0].function.name
        occupancy = target.occupancy(used, study.block_before, kernel.dynamic_lds)
        waves = f"{occupancy.waves_per_simd:g} of {target.waves} waves on each SIMD"
        if (bound := study.suggestion) and kernel.doubts:
            doubt, left = kernel.doubts[0], max(each.spilled_bytes for each in study.tried[bound].values())
            gain = f"cut its spills from {used.spilled_bytes} to {left} bytes" if used.spilled_bytes else "gain waves"
            threads = max(each.most_threads for each in study.tried[bound].values())
            message = f"a bound of {threads} threads on `{kernel.name}` would {gain}, but {doubt.reason}"
            help = f"if no block is larger, pin it: `{kernel.name} = {{ threads = {threads} }}` under [tune]"
            yield self._at(doubt.path, doubt.token, "unbounded-launch", message, help, Severity.WARNING)
        elif used.spilled_bytes:
            message = f"`{kernel.name}` spills {used.spilled_bytes} bytes in each thread, at {used.vgprs} registers"
            help = "use smaller blocks, or keep less in each thread"
            yield self._at(*home, "register-pressure", message, help, Severity.WARNING)
        elif occupancy.limit is Limit.REGISTERS:
            size = target.waves_in(study.block_before)
            needed = -(-(occupancy.blocks + 1) * size // target.simds)
            if needed <= target.waves and target.registers_for(needed) < used.vgprs <= _NEAR * target.registers_for(
                needed
            ):
                message = f"`{kernel.name}` has {waves}, at {used.vgprs} registers"
                help = f"with {target.registers_for(needed)} registers another block would fit"
                yield self._at(*home, "register-pressure", message, help)
        if kernel.is_backed:
            message = f"`{kernel.name}` has {waves}, as its shared memory is backed by global memory"
            yield self._at(*home, "lds-bound", message, f"with {target.lds:,} bytes it would keep to the LDS")
        elif occupancy.limit is Limit.LDS:
            room = target.lds // (occupancy.blocks + 1) // target.lds_step * target.lds_step
            message = (
                f"`{kernel.name}` has {waves}, as a block takes {used.lds_bytes + kernel.dynamic_lds:,} bytes of LDS"
            )
            yield self._at(*home, "lds-bound", message, f"with {room:,} bytes another block would fit")

    def _of_launch(self, site: LaunchSite) -> Iterator[Finding]:
        name, target = self.study.kernel.name, self.target
        is_packed = self.study.kernel.lanes_per_thread == 1
        if is_packed and site.threads and site.threads % target.wavefront and site.blocks != 1:
            lanes = target.waves_in(site.threads) * target.wavefront
            message = (
                f"blocks of `{name}` have {site.threads} threads, so {1 - site.threads / lanes:.0%} of the lanes idle"
            )
            help = f"rework the kernel for a multiple of {target.wavefront} threads"
            yield self._at(site.path, site.name, "partial-wavefront", message, help)
        if site.blocks and 1 < site.blocks < target.compute_units:
            message = f"this launch of `{name}` has {site.blocks} blocks, for {target.compute_units} compute units"
            yield self._at(site.path, site.name, "small-grid", message, "split the work over more blocks")

    def _at(
        self, path: str, token: Token, rule: str, message: str, help: str, severity: Severity = Severity.NOTE
    ) -> Finding:
        finding = about_file(self.project.tree.shown(path), rule, message, help, severity)
        return finding.placed(self.project.read(path).source, token.start, token.end)
