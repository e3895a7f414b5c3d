"""The ways in which a kernel may get to some words without spelling a name that leads to them."""

from collections.abc import Iterator
from functools import cache

from warp2wave.core.graphs import reachable
from warp2wave.meaning.call_graph import call_graph_of
from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.linking import only_declared
from warp2wave.meaning.tree.project import DEVICE_MARK
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import after_template_arguments, enclosing, statement_start
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import CLASS_MARK, SPECIFIER_MARK


def leads_within_kernel(model: Model, words: frozenset[str]) -> frozenset[str]:
    """The names that lead to the words, other than by launching a kernel."""

    @cache
    def is_kernel(name: str) -> bool:
        is_marked = not model.project.standing_for(KERNEL).isdisjoint(model.visible.users_of(SPECIFIER_MARK + name))
        found = model.visible.definitions(name) if is_marked else []
        return is_marked and all(model.of_file(path).is_kernel(function) for path, function in found)

    def users(word: str) -> Iterator[str]:
        names = (user.removesuffix(CLASS_MARK) for user in model.visible.users_of(word))
        return (name for name in names if name in model.reach.leading_to(words).names and not is_kernel(name))

    return model.remember(
        (leads_within_kernel, words), lambda: frozenset(reachable([n for word in words for n in users(word)], users))
    )


def unseen_way(model: Model, kernel: Function, words: frozenset[str]) -> str:
    """The name of one, if there is any: an operator, a pointer, or what another translation unit brings."""
    leads = leads_within_kernel(model, words)
    spelled = model.words_of(token for _, token in _reached_tokens(model, kernel))
    found = spelled & only_declared(model.project, model.path, DEVICE_MARK)
    found |= model.pasting.results.keys() & (leads | words)
    others = _mentioning(model, model.index.compiled_with(model.path).difference(model.visible.paths), leads | words)
    for each in (model, *map(model.of_file, others)):
        found |= (leads_within_kernel(each, words) - leads) & spelled
        found |= _strays(each, words)
    return min(found, default="")


def calls_out_of_view(model: Model, kernel: Function) -> Iterator[str]:
    """The free functions that the kernel may call, and that the tree does not define."""
    for owner, name in _reached_tokens(model, kernel):
        if name.is_name and after_template_arguments(name).text == "(" and name.previous.text not in (".", "->"):
            is_own = model.visible.macros(name.text) or owner.variables.declarator(name)
            if not (is_own or model.visible.is_common(name.text) or model.visible.definitions(name.text)):
                yield name.text


def _reached_tokens(model: Model, kernel: Function) -> Iterator[tuple[Model, Token]]:
    for path, function in call_graph_of(model).reached(Definition(model.path, kernel)):
        owner = model.of_file(path)
        yield from ((owner, token) for token in function.parameters.until(function.last))


def _strays(model: Model, words: frozenset[str]) -> set[str]:
    """What leads to the words, and may be called where it is not spelled."""

    def find() -> Iterator[str]:
        leads = leads_within_kernel(model, words)
        yield from leads & call_graph_of(model).targets
        yield from (name for name in leads if _is_named_outside_functions(model, name))
        for file in map(model.project.read, _mentioning(model, frozenset(model.visible.paths), words)):
            tokens = [*file.occurrences(words), *(token for word in words for token in file.marks.get(word, ()))]
            outside = (token for token in tokens if token.run is file.code and not file.function_of(token))
            yield from (token.text.strip('"') for token in outside if statement_start(token).text != "using")

    return model.remember((_strays, words), lambda: set(find()))


def _is_named_outside_functions(model: Model, name: str) -> bool:
    """Other than in its own definitions as a device function."""
    if name.startswith(("operator", "~")) or model.visible.is_common(name) or model.visible.is_of_library(name):
        return True
    found = model.visible.definitions(name)
    heads = {function.name for path, function in found if model.of_file(path).is_device_function(function)}
    uses = (use for use in model.visible.outside_bodies(name) if use not in heads)
    return any(statement_start(use).text != "using" and not _is_parameter(use) for use in uses)


def _is_parameter(name: Token) -> bool:
    follows_type = name.previous.is_name or (name.previous.text in ("*", "&") and name.previous.previous.is_name)
    return enclosing(name).text == "(" and name.next.text in (",", ")", "=") and follows_type


def _mentioning(model: Model, paths: frozenset[str], words: frozenset[str]) -> list[str]:
    outlines = model.index.outlines
    return sorted(path for path in paths if words & outlines[path].names or words & outlines[path].other_names)
