"""Whether an `#if` arm asks the installed library for its version, and so takes only what is there."""

from warp2wave.meaning.model import Model
from warp2wave.syntax.arms import Arm


def tests_version(model: Model, arm: Arm, prefix: str, follows_macros: bool = True) -> bool:
    """Whether it depends on a macro with that prefix, or on one that the project defines in such an arm."""
    words = {word for outer in arm.lineage() for word in outer.condition}
    macros = (macro for word in words if follows_macros for macro in model.index.macros_seen_by(model.path, word))
    arms = (model.project.read(macro.path).arms.at(macro.offset) for macro in macros)
    return any(word.startswith(prefix) for word in words) or any(
        tests_version(model, holder, prefix, False) for holder in arms
    )
