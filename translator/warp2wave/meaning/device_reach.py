"""Whether code in a macro or a `constexpr` function can run on the GPU, which depends on who uses it."""

from collections.abc import Iterator

from warp2wave.meaning.model import Model
from warp2wave.syntax.tokens import Token


def reaches_device(model: Model, token: Token) -> bool:
    return any(user.in_device_code(use) for user, use in _uses(model, token, set()))


def reaches_condition(model: Model, token: Token) -> bool:
    """Whether the preprocessor must be able to evaluate the code."""
    return any(
        use.run is not user.file.code and not user.file.macro_of(use) and not use.is_tested_by_defined
        for user, use in _uses(model, token, set())
        if use.previous.text != "undef"
    )


def _uses(model: Model, token: Token, seen: set[str]) -> Iterator[tuple[Model, Token]]:
    """The token, then each use of the macro or helper that holds it, and so on."""
    yield model, token
    name = _holder(model, token)
    if name is None or name in seen:
        return
    seen.add(name)
    for path in sorted(model.index.compiled_with(model.path)):
        if name in model.index.outlines[path].names:
            user = model if path == model.path else Model(model.project, path, model.project.read(path))
            for use in user.tokens(name):
                yield from _uses(user, use, seen)


def _holder(model: Model, token: Token) -> str | None:
    if token.run is not model.file.code:
        macro = model.file.macro_of(token)
        return macro.name if macro else None
    function = model.file.function_at(token.start)
    is_helper = function and any("constexpr" in each.text.lower() for each in function.specifiers)
    return function.name.text if function and is_helper else None
