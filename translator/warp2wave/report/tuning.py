"""Each kernel before and after tuning, as data and as a table."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich.table import Table
from rich.text import Text

from warp2wave.report.printable import printable
from warp2wave.tuning.occupancy import MOST_THREADS, Resources, Target
from warp2wave.tuning.search import USUAL_BLOCK
from warp2wave.tuning.tuner import Tuned

_MOST_PLOTS = 300
_COLUMNS = {
    "block": "Block",
    "most_threads": "Bound",
    "vgprs": "VGPRs",
    "lds_bytes": "LDS",
    "scratch_bytes": "Scratch",
    "waves_per_simd": "Waves",
    "limited_by": "Limit",
}


def kernel_rows(tuned: Tuned) -> Iterator[dict[str, Any]]:
    target, project = tuned.search.target, tuned.translation.project
    for study in tuned.search.studies:
        home, shape, lds = study.kernel.definitions[0], study.choice.shape, study.kernel.dynamic_lds
        for instance, before in study.before.items():
            own = study.block_of(instance)
            block = own or study.block_before
            yield {
                "name": instance,
                "kernel": study.kernel.name,
                "path": project.tree.shown(home.path),
                "line": project.read(home.path).source.line_number(home.function.name.start),
                "is_block_assumed": not own and study.kernel.largest_block is None,
                "obstacles": sorted({each.reason for each in study.kernel.doubts}),
                "before": _state(target, before, block, lds),
                "after": _state(target, study.after[instance], shape.block if shape else block, lds),
                "candidates": [
                    {
                        "threads": bound.threads,
                        "waves": bound.waves,
                        **_state(target, found[instance], block, lds),
                    }
                    for bound, found in study.tried.items()
                    if bound and instance in found
                ],
            }
    for instance, used in tuned.others.items():
        state = _state(target, used, min(USUAL_BLOCK, used.most_threads), 0)
        yield {
            "name": instance,
            "is_block_assumed": True,
            "before": state,
            "after": state,
            "candidates": [],
            "obstacles": [],
        }


def page_values(target: Target, rows: list[dict[str, Any]]) -> dict[str, object]:
    """The changed kernels come first, and only so many get a plot."""
    kernels = [
        {
            "name": short_name(row["name"]),
            "is_changed": row["before"] != row["after"],
            "cells": [change(row, key) for key in _COLUMNS],
            "curves": {
                state: (_occupancy_curve(target, row[state]), row[state])
                for state in ("before", "after")
                if at < _MOST_PLOTS
            },
        }
        for at, row in enumerate(sorted(rows, key=lambda row: row["before"] == row["after"]))
    ]
    return {"kernels": kernels, "titles": list(_COLUMNS.values()), "most_waves": target.waves}


def _occupancy_curve(target: Target, state: dict[str, Any]) -> list[tuple[int, float]]:
    """Waves on each SIMD for every block of whole wavefronts, with the resources as compiled."""
    used = Resources(state["vgprs"], state["sgprs"], state["lds_bytes"] + state["dynamic_lds_bytes"])
    sizes = range(target.wavefront, min(state["most_threads"], MOST_THREADS) + 1, target.wavefront)
    return [(size, target.occupancy(used, size).waves_per_simd) for size in sorted({*sizes, state["block"]})]


def kernel_table(rows: list[dict[str, Any]]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("Kernel", overflow="fold", min_width=12)
    for title in _COLUMNS.values():
        table.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        cells = (change(row, key) for key in _COLUMNS)
        table.add_row(Text(printable(short_name(row["name"]))), *(Text(e, "green" if ">" in e else "") for e in cells))
    return table


def change(row: dict[str, Any], key: str) -> str:
    old, new = (f"{v:g}" if isinstance(v, float) else str(v) for v in (row["before"][key], row["after"][key]))
    text = new if old == new or key == "limited_by" else f"{old} > {new}"
    return f"{text}?" if key == "block" and row["is_block_assumed"] else text


def short_name(instance: str) -> str:
    """Without its parameters."""
    depth = 0
    for at, character in enumerate(name := instance.replace("(anonymous namespace)::", "")):
        depth += (character == "<") - (character == ">")
        if character == "(" and not depth:
            return name[:at]
    return name


def _state(target: Target, used: Resources, block: int, dynamic_lds: int) -> dict[str, Any]:
    occupancy = target.occupancy(used, block, dynamic_lds)
    waves = occupancy.waves_per_simd
    return {
        **asdict(used),
        "dynamic_lds_bytes": dynamic_lds,
        "block": block,
        "waves_per_simd": int(waves) if waves.is_integer() else waves,
        "limited_by": occupancy.limit.value,
    }
