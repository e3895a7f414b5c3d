"""A member template of a dependent class is called without the word `template`.

nvcc lets `Cast<T>::to<4>(x)` pass. clang reads the `<` as a comparison, so it becomes `Cast<T>::template to<4>(x)`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import after_template_arguments, before_template_arguments

TRIGGERS = ("template",)


def check(unit: Unit) -> Iterator[Change]:
    names = (angle.previous for angle in unit.file.occurrences(["<"]) if angle.previous.previous.text == "::")
    for name in filter(unit.is_translated, names) if unit.is_cuda else ():
        function = unit.file.function_of(name)
        if not function or name.start < function.body.start or after_template_arguments(name).text != "(":
            continue
        parameters = {token.next.text for token in function.specifiers if token.text in ("typename", "class")}
        last = name.previous.previous
        is_dependent = any(token.text in parameters for token in (*before_template_arguments(last).until(last), last))
        specifiers = (
            (token for each in unit.visible.definitions(name.text) for token in each.function.specifiers)
            if is_dependent
            else ()
        )
        if any(token.text == "template" for token in specifiers):
            yield Change(name, [insert(name.start, "template ")])
