"""A member template of a dependent class is called without the word `template`.

nvcc lets `Cast<T>::to<4>(x)` pass. clang reads the `<` as a comparison, so it becomes `Cast<T>::template to<4>(x)`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import after_template_arguments, before_template_arguments
from warp2wave.syntax.lexed import LexedFile


def survey(file: LexedFile) -> set[str]:
    """The names of the function templates."""
    return {each.name.text for each in file.blocks.functions if any(t.text == "template" for t in each.specifiers)}


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or "template" not in unit.file.names:
        return
    templates = {name for _, names in unit.surveys(__name__, unit.index.closure(unit.path)) for name in names}
    for name in unit.tokens(*templates & unit.file.names.keys()):
        if name.previous.text != "::" or name.next.text != "<" or after_template_arguments(name).text != "(":
            continue
        function = unit.file.function_at(name.start) if name.run is unit.file.code else None
        if function and name.start > function.body.start:
            parameters = {each.next.text for each in function.specifiers if each.text in ("typename", "class")}
            last = name.previous.previous
            first = before_template_arguments(last)
            if any(token.text in parameters for token in (*first.until(last), last)):
                yield Change(name, [insert(name.start, "template ")])
