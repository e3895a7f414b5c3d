"""How many wavefronts of a kernel are resident at once, and what limits them."""

from dataclasses import dataclass, fields
from enum import StrEnum

from warp2wave.core.errors import UsageError
from warp2wave.core.targets import gpu_targets
from warp2wave.workspace.values import nearest

MOST_THREADS = 1024
_MANY_SGPRS = 100  # with more, the 800 of a gfx9 SIMD hold only seven wavefronts


class Limit(StrEnum):
    NONE = "none"
    REGISTERS = "registers"
    LDS = "lds"
    BLOCK_SIZE = "block size"


@dataclass(frozen=True)
class Resources:
    """Of one instance of a kernel. Scratch and spills are those of one thread."""

    vgprs: int
    sgprs: int = 0
    lds_bytes: int = 0
    scratch_bytes: int = 0
    spilled_bytes: int = 0
    most_threads: int = MOST_THREADS


@dataclass(frozen=True)
class Occupancy:
    blocks: int  # on one compute unit
    waves_per_simd: float
    limit: Limit


@dataclass(frozen=True)
class Target:
    """See `rules/targets.toml`."""

    arch: str
    compute_units: int
    wavefront: int
    simds: int
    waves: int
    registers: int
    register_step: int
    lds: int
    lds_step: int
    blocks: int

    def waves_in(self, threads: int) -> int:
        return _steps(threads, self.wavefront)

    def waves_by_registers(self, used: Resources) -> int:
        by_vector = self.registers // (_steps(max(used.vgprs, 1), self.register_step) * self.register_step)
        is_scalar_bound = self.wavefront == 64 and used.sgprs > _MANY_SGPRS
        return min(self.waves - is_scalar_bound, by_vector)

    def registers_for(self, waves: int) -> int:
        """The most that leave room for that many wavefronts on a SIMD."""
        return self.registers // waves // self.register_step * self.register_step

    def occupancy(self, used: Resources, threads: int, dynamic_lds: int = 0) -> Occupancy:
        """In whole blocks, as the hardware places them."""
        size = self.waves_in(threads)
        lds = _steps(used.lds_bytes + dynamic_lds, self.lds_step) * self.lds_step
        room = {
            Limit.BLOCK_SIZE: self._slots(size),
            Limit.LDS: self.lds // max(lds, 1),
            Limit.REGISTERS: self.simds * self.waves_by_registers(used) // size,
        }
        limit = min(room, key=room.__getitem__)
        waves = room[limit] * size / self.simds
        return Occupancy(room[limit], waves, Limit.NONE if waves >= self.waves else limit)

    def compilers_figure(self, used: Resources, threads: int) -> int:
        """LLVM's estimate, which counts parts of blocks too, and so is an upper bound."""
        size = self.waves_in(threads)
        blocks = min(self._slots(size), self.lds // max(used.lds_bytes, 1))
        return min(self.waves_by_registers(used), _steps(blocks * size, self.simds))

    def _slots(self, size: int) -> int:
        slots = self.simds * self.waves // size
        return slots if size == 1 else min(slots, self.blocks)


def target_for(arch: str, product: str | None = None) -> Target:
    row = gpu_targets()[arch]
    units = row.get("other_products", {}).get(product, row["compute_units"])
    values = {each.name: row[each.name] for each in fields(Target) if each.name in row}
    return Target(arch, **{**values, "compute_units": units})


def find_product(name: str) -> tuple[str, str]:
    """The architecture of a GPU, and its name as the table has it."""
    known = {product: arch for arch, row in gpu_targets().items() for product in row["products"].split(", ")}
    product = name.upper().replace(" ", "")
    if product not in known:
        raise UsageError(f"--gpu: expected one of {', '.join(known)}, not {name!r}{nearest(product, known)}")
    return known[product], product


def _steps(amount: int, step: int) -> int:
    return -(-amount // step)
