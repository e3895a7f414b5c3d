"""The texts that an asm statement's template can have, where macros or `"C"` operands assemble it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, product
from typing import TypeVar

from warp2wave.core.edits import Copy, Part
from warp2wave.meaning.model import Model
from warp2wave.ptx.statements import Argument, Statement, string_value
from warp2wave.ptx.syntax import PtxError
from warp2wave.syntax.brackets import closing, depths, enclosing
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.expansion import Expansion, ExpansionLimitError
from warp2wave.syntax.tokens import Kind, Token, integer_value

Choice = TypeVar("Choice")
_MOST_CHOICES = 64
_START, _NEXT, _END = "\0start", "\0next", "\0end"


@dataclass(frozen=True)
class Text:
    ptx: str
    conditions: tuple[tuple[tuple[Part, ...], str], ...] = ()  # C++ expressions, and the strings that they must be


def find_texts(model: Model, keyword: Token, statement: Statement) -> list[Text]:
    """Empty for a macro that nothing uses."""
    runs = [(is_literal, list(tokens)) for is_literal, tokens in _runs(statement.template)]
    variables = [tokens for is_literal, tokens in runs if not is_literal]
    texts = []
    for values in _values(model, keyword, variables) if variables else [()]:
        remaining = iter(values)
        parts = (
            "".join(string_value(t.text) for t in run) if is_literal else next(remaining) for is_literal, run in runs
        )
        known = {tuple(t.text for t in run): (run, value) for run, value in zip(variables, values, strict=True)}
        # With `""` before it, a macro that expands to nothing is still a string.
        conditions = tuple((('"" ', Copy(run[0].start, run[-1].end)), value) for run, value in known.values())
        texts += _with_pasted_operands(model, Text("".join(parts), conditions), statement.arguments)
    return texts


def _runs(template: Sequence[Token]) -> Iterator[tuple[bool, Iterator[Token]]]:
    nesting = depths(token.text for token in template)
    return groupby(template, lambda token: next(nesting) == 0 and token.kind is Kind.STRING)


def _values(model: Model, keyword: Token, variables: list[list[Token]]) -> list[tuple[str, ...]]:
    """Expands each use of the statement's macro, or else the statement, with a macro that gives only the variables."""
    body = (_START, *(word for run in variables for word in (*(t.text for t in run), _NEXT)), _END)
    own = model.file.macro_of(keyword)
    is_dependent = own and not set(own.parameters or ()).isdisjoint(body)
    probe = own._replace(body=body) if own and is_dependent else Macro(keyword.text, None, False, body, 0, 0)
    found: dict[tuple[str, ...], None] = {}
    for call in _calls(model, probe.name) if is_dependent else [[keyword]]:
        for words in _expansions(model, call, probe):
            for group in re.findall(f"{_START}(.*?){_END}", "\1".join(words), re.DOTALL):
                runs = [list(filter(None, run.split("\1"))) for run in group.split(_NEXT)[:-1]]
                if unknown := next((word for run in runs for word in run if not word.endswith('"')), None):
                    help = "define it in the tree, or list its folder under `include-dirs`"
                    raise PtxError(f"its text comes from `{unknown}`, which is not known to be a string", help)
                found[tuple("".join(map(string_value, run)) for run in runs)] = None
    return list(found)


def _definitions(model: Model, name: str) -> list[Macro]:
    """PTX is assembled only in the device's pass, so other arms count only where that has no definition."""
    placed = model.index.macros_seen_by(model.path, name)
    placed = [each for each in placed if not each.is_dead and each.only_in is not Pass.HOST] or placed
    return list({(each.item.parameters, each.item.body): each.item for each in placed}.values())


def first_definition(model: Model, name: str) -> Macro | None:
    return next(iter(_definitions(model, name)), None)


def _expansions(model: Model, call: list[Token], probe: Macro) -> Iterator[list[str]]:
    """Once for each choice among the macros that `#if` arms define in several ways."""
    choices: dict[str, list[Macro]] = {}

    def expand(chosen: dict[str, Macro]) -> list[str]:
        def definition(name: str) -> Macro | None:
            options = [probe] if name == probe.name else _definitions(model, name)
            if len(options) > 1:
                choices[name] = options
            return chosen.get(name) or next(iter(options), None)

        try:
            return [piece.text for piece in Expansion(call, definition).result]
        except ExpansionLimitError:
            raise PtxError("the macros that assemble its text expand too far") from None

    yield expand({})
    names = list(choices)
    for macros in _within_limit(product(*choices.values()))[1:]:
        yield expand(dict(zip(names, macros, strict=True)))


def _calls(model: Model, name: str) -> Iterator[list[Token]]:
    """The outermost macro calls in code that can lead to the macro."""
    leading = model.index.macros_reaching(lambda macro: macro.name == name)
    for file, token in model.project.occurrences(model.index.compiled_with(model.path), *leading):
        if token.run is file.code:
            while (opener := enclosing(token)).text == "(" and opener.previous.text in model.index.macros:
                token = opener.previous
            yield token.through((token.next.text == "(" and closing(token.next)) or token)


def _within_limit(choices: Iterable[Choice]) -> list[Choice]:
    if len(listed := list(islice(choices, _MOST_CHOICES + 1))) > _MOST_CHOICES:
        raise PtxError(f"its text can be assembled in more than {_MOST_CHOICES} ways")
    return listed


def _with_pasted_operands(model: Model, text: Text, arguments: Sequence[Argument]) -> list[Text]:
    """A `"C"` operand is text. So is a number that stands within an instruction's name."""
    texts = [text]
    for number, argument in enumerate(arguments):
        anywhere, in_name = rf"(?<!%)%{number}(?!\d)", rf"(?:(?<=::)|(?<=\.[a-z]))%{number}(?!\d)"
        if argument.constraint == "C":
            values, code = _strings(model, argument), tuple(argument.code)
            texts = _within_limit(
                Text(re.sub(anywhere, value.replace("\\", ""), each.ptx), (*each.conditions, (code, value)))
                for each, value in product(texts, values)
            )
        elif argument.constraint == "n" and re.search(in_name, text.ptx):
            if (value := integer_value("".join(argument.words))) is None:
                raise PtxError(f"`%{number}` is part of an instruction's name, and is not a literal")
            texts = [replace(each, ptx=re.sub(in_name, str(value), each.ptx)) for each in texts]
    return texts


def _strings(model: Model, argument: Argument) -> list[str]:
    """Of a literal, or of all the arrays that have the expression's last name."""
    name = argument.words[-1]
    if name.endswith('"'):
        return ["".join(map(string_value, argument.words))]
    uses = model.project.occurrences(model.index.compiled_with(model.path), name)
    tokens = (token for _, token in uses if token.next.text == "[")
    literals = (closing(token.next).next.next for token in tokens if closing(token.next).next.text == "=")
    if values := [string_value(each.text) for each in literals if each.kind is Kind.STRING]:
        return list(dict.fromkeys(values))
    raise PtxError(f'its text comes from `{name}`, for which no `{name}[] = "..."` was found')
