"""What CUDA's and HIP's own variables and functions give."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from math import prod
from typing import NamedTuple

from warp2wave.flow.events import Call, Tag
from warp2wave.flow.values import UNKNOWN, WARP_SIZE, Spread, Value, constant, exactly, operate, unknown

TILE_MASK = "the lanes of the tile"  # a member of its value
AXES = ("x", "y", "z")
ATOMIC = re.compile(
    r"(?:unsafe|safe)?[aA]tomic[A-Z]\w+|__(?:hip_|nv_)?atomic_\w+|fetch_\w+|exchange|compare_exchange_\w+|test_and_set"
)
PROCESSOR_QUERIES = (
    "multiProcessorCount",
    "cudaDevAttrMultiProcessorCount",
    "hipDeviceAttributeMultiprocessorCount",
    "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT",
)
_BALLOT = re.compile(r"__(?:ballot(?:64|_sync)?|activemask|match_any(?:_sync)?|builtin_amdgcn_ballot_w64)")
_WARP_WIDE = re.compile(r"(?:__)?(?:(?:ballot|all|any|match_all|reduce_\w+)(?:_sync)?|activemask)")
_SHUFFLE = re.compile(r"(?:__)?shfl(?P<kind>_xor|_up|_down)?(?P<sync>_sync)?")
_PROPERTIES = {
    "multiProcessorCount": re.compile(r"(?i)(?:cuda|hip|CU_).*multi_?processor_?count"),
    "maxThreadsPerMultiProcessor": re.compile(r"(?i)(?:cuda|hip|CU_).*max_?threads_?per_?multi_?processor"),
    "sharedMemPerBlockOptin": re.compile(r"(?i)(?:cuda|hip|CU_).*shared_?mem(?:ory)?_?per_?block_?optin"),
    "sharedMemPerMultiprocessor": re.compile(r"(?i)(?:cuda|hip|CU_).*max_?shared_?memory_?per_?multi_?processor"),
}


@dataclass(frozen=True)
class Machine:
    """The block whose threads are followed, and the GPU that it runs on."""

    block: tuple[int, ...] = (1, 1, 1)
    grid: tuple[Value, ...] = (UNKNOWN,) * 3
    warp_size: int = WARP_SIZE
    properties: Mapping[str, Value] = field(default_factory=dict)

    @property
    def thread_count(self) -> int:
        return prod(self.block)

    @cached_property
    def rank(self) -> Value:
        return exactly(range(self.thread_count)).tagged(Tag.THREAD_INDEX)

    @cached_property
    def variables(self) -> dict[str, Value]:
        def thread_index(axis: int) -> Value:
            return operate("%", operate("/", self.rank, constant(prod(self.block[:axis]))), constant(self.block[axis]))

        def block_index(count: Value) -> Value:
            return Value(low=0, high=count.high and count.high - 1, tags=count.tags | {Tag.BLOCK_INDEX})

        vectors = {
            "threadIdx": [thread_index(axis).tagged(Tag.THREAD_INDEX) for axis in range(3)],
            "blockIdx": [block_index(count) for count in self.grid],
            "blockDim": [constant(size, Tag.BLOCK_SIZE) for size in self.block],
            "gridDim": [count.tagged(Tag.GRID_SIZE) for count in self.grid],
        }
        variables = {name: Value(members=dict(zip(AXES, parts, strict=True))) for name, parts in vectors.items()}
        for name, parts in vectors.items():  # HIP's older spelling
            variables |= {f"hip{name[0].upper()}{name[1:]}_{axis}": parts[at] for at, axis in enumerate(AXES)}
        logical = dict.fromkeys(("w2w::warp_size", "W2W_WARP_SIZE"), constant(WARP_SIZE))
        return variables | logical | {"warpSize": constant(self.warp_size, Tag.WARP_SIZE)}

    def property(self, name: str) -> Value | None:
        """By the name of its field in cudaDeviceProp, or of its attribute."""
        return self.properties.get(_property_named(name))

    def result(self, call: Call, template_arguments: list[Value]) -> Value:
        name, arguments = call.name, call.arguments
        if name in ("min", "max", "MIN", "MAX", "umin", "umax") and len(arguments) > 1:
            return reduce(lambda left, right: operate(name[-3:].lower(), left, right), arguments)
        if name in ("clamping", "rotating", "saturating") and len(arguments) == 1:
            return arguments[0]
        if name == "dim3":
            return Value(members=dict(zip(AXES, dimensions(*arguments), strict=True)))
        if group := self._group(name, [*template_arguments, *arguments[1:]]):
            return group
        if name in ("thread_rank", "meta_group_rank", "__lane_id"):
            lane = operate("%", self.rank, self.variables["warpSize"])
            return (
                lane if name == "__lane_id" else arguments[0].members.get(name, self.rank) if arguments else self.rank
            )
        if name == "thread_index" and arguments and "block" in arguments[0].members:
            return self.variables["threadIdx"]
        if name.startswith("__cvta_") and arguments:
            return arguments[0]
        if name == "__smid":
            return UNKNOWN.tagged(Tag.PROCESSOR_ID)
        if ATOMIC.fullmatch(name):
            return unknown(*arguments, spread=Spread.THREAD).without({Tag.ATOMIC}).tagged(call)
        return self._collective(call) or unknown(*arguments).without({Tag.ATOMIC}).tagged(call)

    def _collective(self, call: Call) -> Value | None:
        group = Spread.WARP if self.warp_size == WARP_SIZE else Spread.WAVE
        if _BALLOT.fullmatch(call.name):
            spread = Spread.THREAD if "match" in call.name else group
            return unknown(*call.arguments, spread=spread).tagged(Tag.BALLOT, Tag.WIDE)
        if _WARP_WIDE.fullmatch(call.name) or call.name.startswith("__syncthreads_"):
            return unknown(*call.arguments, spread=Spread.BLOCK if "syncthreads" in call.name else group)
        if shuffle := read_shuffle(call):
            if shuffle.value.spread <= group and None not in shuffle.value.lanes:
                return shuffle.value  # every lane had it already, as with a warp's number
            # The butterfly of a reduction leaves every lane with the same result, which no single step shows.
            is_shared = shuffle.kind == "_xor" or (not shuffle.kind and shuffle.lane.spread < Spread.THREAD)
            return unknown(shuffle.value, spread=min(group, shuffle.value.spread) if is_shared else None)
        if call.name.startswith(("__popc", "__ffs", "__clz")):
            counted = unknown(*call.arguments)
            return replace(counted, tags=counted.tags - {Tag.BALLOT, Tag.WIDE, Tag.SHIFTED_WORD})
        return None

    def _group(self, name: str, sizes: list[Value]) -> Value | None:
        if name == "this_thread_block":
            return Value(members={"block": UNKNOWN})
        if name != "tiled_partition" or not sizes:
            return None
        ranks = {"thread_rank": operate("%", self.rank, sizes[0]), "meta_group_rank": operate("/", self.rank, sizes[0])}
        if (size := sizes[0].constant) and size <= WARP_SIZE:
            first = operate("&", self.rank, constant(WARP_SIZE - size))
            ranks[TILE_MASK] = operate("<<", constant(2**size - 1), first)
        return Value(members=ranks)


class Shuffle(NamedTuple):
    kind: str  # "", "_xor", "_up" or "_down"
    value: Value
    lane: Value  # or the distance
    width: Value | None


def read_shuffle(call: Call) -> Shuffle | None:
    match = _SHUFFLE.fullmatch(call.name)
    operands = call.arguments[bool(match["sync"]) + call.is_method :] if match else []
    if not match or len(operands) < 2:
        return None
    return Shuffle(match["kind"] or "", operands[0], operands[1], operands[2] if operands[2:] else None)


@lru_cache(4096)
def _property_named(name: str) -> str:
    return next((key for key, pattern in _PROPERTIES.items() if key == name or pattern.fullmatch(name)), "")


def is_group(value: Value) -> bool:
    """Of cooperative groups. Nothing changes one."""
    return "block" in value.members or "thread_rank" in value.members


def is_share_of_block(condition: Value) -> bool:
    """As `threadIdx.x < blockDim.x / 2` is."""
    return condition.is_exact and condition.tags >= {Tag.THREAD_INDEX, Tag.BLOCK_SIZE}


def dimensions(*given: Value) -> tuple[Value, ...]:
    """The three of a `dim3` that is made from these."""
    if len(given) == 1 and "x" in given[0].members:
        return tuple(given[0].members[axis] for axis in AXES)
    if len(given) == 1 and given[0].high is None:  # it may be a dim3 itself
        return given[0], UNKNOWN, UNKNOWN
    return (*given, *[constant(1)] * 3)[:3]
