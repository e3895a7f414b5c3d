"""A hook appends the staged files to its options with no `--` between them, and a file's name may start with a dash."""

import os

import click

from warp2wave.builds.porting import is_build_file
from warp2wave.workspace.tree import has_source_suffix


class TakesDashedFiles(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f"./{word}" if _is_dashed_file(word) else word for word in args])


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and (has_source_suffix(word) or is_build_file(word)) and os.path.lexists(word)
