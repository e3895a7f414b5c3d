"""Whether a kernel's results are the same for every shape of launch that covers the same indices."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from warp2wave.flow.declarators import last_name, read_declarator, variable_of
from warp2wave.flow.summary import Summary, summary_of
from warp2wave.meaning.model import Model
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.bodies import CHANGE_NODES, descendants, parameters_in, part, text_of
from warp2wave.syntax.brackets import last_before
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.functions import holding_class
from warp2wave.tuning.accesses import Arrays, find_arrays

_INDEX = "((blockDim.x*blockIdx.x)+threadIdx.x)"
_STRIDE = "(blockDim.x*gridDim.x)"
_WIDENING_CAST = r"static_cast < [\w :]*(?:int|_t|long|unsigned) >|(?:std :: )?(?:size_t|u?int(?:32|64)_t)|int|long"
_BUILTINS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_SHAPE = re.compile(r"threadIdx|blockIdx|blockDim|gridDim|hip(?:Thread|Block|Grid)(?:Idx|Dim)_\w")
# What ties threads together, or shows the order in which they run.
_TIES = re.compile(
    r"(?i).*(?:sync|shfl|ballot|atomic|warp|(?<!p)lane|fence|activemask|__shared__|volatile|amdgcn|__ockl|smid|clock).*"
    r"|_*asm_*|_*(?:any|all)|printf|malloc|static|(?:hip)?cub|rocprim|cooperative_groups|cg|wmma|ptx|this_\w+"
)


@dataclass(frozen=True)
class Independence:
    is_strided: bool  # any number of threads will do
    limit: tuple[int, ...] = ()  # the places of the parameters from whose product on a thread does nothing
    arrays: Arrays = field(default=Arrays(), compare=False)  # of a strided one, which no launch may let overlap


def find_independence(model: Model, definition: Definition) -> Independence | None:
    summary = summary_of(model, definition.path, definition.function.first, definition.function.last)
    body = summary.body
    function = body.function
    code = part(function, "body") if function else None
    if not function or not code or code.has_error or body.undecided or not _is_solitary(model, code):
        return None
    statements, values, aliases = list(code.named_children), dict[str, str](), dict[str, str]()
    named = set[int]()
    while statements and (settings := _settings(statements[0], aliases)):
        is_declaration = statements.pop(0).type == "declaration"
        for name, value, is_integer in settings:
            text = _normal(value, values)
            is_array = bool(name and name.parent and name.parent.type == "array_declarator")
            is_kept = is_declaration or values.get(text_of(name)) == ""
            values[text_of(name)] = "[]" if is_array else text if is_integer and is_kept else f"lossy({text})"
            if name and value and is_integer and is_declaration and re.fullmatch(rf"(?:{_SHAPE.pattern})\.x", text):
                aliases[text_of(name)] = text
                named |= {name.id, *(each.id for each in descendants(value))}
    shapes = [e for e in descendants(code) if _is_arithmetic(e) and _normal(e, aliases) in (_INDEX, _STRIDE)]
    named |= {each.id for shape in shapes for each in descendants(shape)}
    words = (text_of(each) for each in descendants(code) if not each.children and each.id not in named)
    if any(_SHAPE.fullmatch(word) or word in aliases for word in words):
        return None
    if statements and text_of(statements[-1]) == "return ;":
        statements.pop()
    if any(_normal(each, aliases) == _STRIDE for each in shapes):
        outer = {*values, *_parameters(function)}
        counter = _stride_counter(summary, statements[0], values, outer) if len(statements) == 1 else None
        arrays = find_arrays(model, function, statements[0], counter) if counter else None
        return Independence(True, arrays=arrays) if arrays else None
    return Independence(False, _guard(function, statements, values)) if shapes else None


def _settings(statement: Node, aliases: dict[str, str]) -> list[tuple[Node | None, Node | None, bool]]:
    """The names that a harmless statement sets, with their values, and whether each can hold an index."""
    if statement.type == "declaration" and _is_pure(statement):
        spelling = text_of(part(statement, "type"))
        is_integer = (size_of(spelling) or 4) >= 4 and not is_floating(spelling)
        declarators = map(read_declarator, statement.children_by_field_name("declarator"))
        return [(each.name, each.value, is_integer) for each in declarators]
    change = statement.children[0] if statement.type == "expression_statement" else statement
    left, right = part(change, "left"), part(change, "right")
    is_plain = text_of(part(change, "operator")) == "=" and left is not None and left.type == "identifier"
    return [(left, right, True)] if is_plain and right and _normal(right, aliases) == _INDEX else []


def _is_solitary(model: Model, code: Node) -> bool:
    """Whether each thread works alone, here and in all that it calls."""
    outlines = model.index.outlines
    users = [outlines[path].users for path in model.visible.paths]
    tainted = {word for table in users for word in table if _SHAPE.fullmatch(word) or _TIES.fullmatch(word)}
    tainted |= {
        each.text
        for word in model.visible.outside_bodies("__shared__")
        for each in word.through(last_before(word, frozenset(";")))
        if each.next.text in "[;,=" and each.is_name
    }
    # A member's initialiser is in no function's body.
    tainted |= {holding_class(each) or "" for name in _BUILTINS for each in model.visible.outside_bodies(name)} - {""}
    tainted |= model.reach.leading_to(frozenset(tainted)).names
    for node in descendants(code):
        word = text_of(node) if not node.named_children else ""
        if not _SHAPE.fullmatch(word) and (word in tainted or _TIES.fullmatch(word)):
            return False
        if node.type == "call_expression" and _is_unseen(model, last_name(node.children[0])[0]):
            return False
    return not any(name.startswith("operator") for name in tainted) and not re.search(
        r"__shared__|\bstatic\b|\bvolatile\b|\basm\b", text_of(code)
    )


def _is_unseen(model: Model, name: str) -> bool:
    """A function that the project declares, and defines in another file or not at all, may do anything."""
    is_declared = any(token.next.text in ("(", ",", ")") for token in model.visible.outside_bodies(name))
    return is_declared and not model.visible.definitions(name) and not size_of(name)


def _is_arithmetic(node: Node) -> bool:
    return node.type == "binary_expression"


def _normal(node: Node | None, values: dict[str, str] | None = None) -> str:
    """Without brackets and widening casts, with the operands of `+` and `*` in order, and with `values` put in."""
    if node is None:
        return ""
    is_cast = node.type == "cast_expression" and (size_of(text_of(part(node, "type"))) or 0) >= 4
    if node.type in ("parenthesized_expression", "condition_clause") or (is_cast and "float" not in text_of(node)):
        return _normal(node.named_children[-1], values)
    if node.type == "call_expression" and re.fullmatch(_WIDENING_CAST, text_of(node.children[0])):
        return _normal(node.children[1].named_children[0], values)
    if node.type == "binary_expression":
        symbol, sides = text_of(part(node, "operator")), [_normal(part(node, s), values) for s in ("left", "right")]
        return f"({symbol.join(sorted(sides) if symbol in '+*' else sides)})"
    text = re.sub(r"hip([TBG])(\w+)_x", lambda match: f"{match[1].lower()}{match[2]}.x", text_of(node).replace(" ", ""))
    return (values or {}).get(text, text)


def _is_pure(declaration: Node) -> bool:
    """Threads beyond the last index run these too, so they may not touch memory."""
    for node in descendants(declaration):
        if node.type in ("subscript_expression", "assignment_expression", "update_expression", "lambda_expression"):
            return False
        if node.type == "call_expression" and not re.search(f"_cast|^(?:{_WIDENING_CAST})$", text_of(node.children[0])):
            return False
        if node.type == "pointer_expression" or "->" in text_of(node):
            return False
    return True


def _guard(function: Node, statements: list[Node], values: dict[str, str]) -> tuple[int, ...]:
    if not statements or statements[0].type != "if_statement":
        return ()
    leaves = text_of(part(statements[0], "consequence")).strip("{ }") == "return ;"
    if not leaves and (len(statements) > 1 or part(statements[0], "alternative")):
        return ()
    test = part(statements[0], "condition")
    while test and (not _is_arithmetic(test) or text_of(part(test, "operator")) == ("||" if leaves else "&&")):
        is_bracket = test.type in ("condition_clause", "parenthesized_expression")
        test = test.named_children[0] if is_bracket or _is_arithmetic(test) else None
    forms = ("(@>=#)", "(#<=@)", "(@>(#-1))") if leaves else ("(@<#)", "(#>@)", "(@<=(#-1))")
    text, places = _normal(test, values).replace(_INDEX, "@"), {n: at for at, n in enumerate(_parameters(function))}
    for form in forms:
        if match := re.fullmatch(re.escape(form).replace(r"\#", r"([\w()*]+)"), text):
            factors = re.findall(r"\w+", match[1])
            is_product = not re.search(r"\w\(", match[1]) and places.keys() >= set(factors)
            return tuple(places[each] for each in factors) if is_product else ()
    return ()


def _parameters(function: Node) -> Iterator[str]:
    return (text_of(read_declarator(part(each, "declarator")).name) for each in parameters_in(function))


def _stride_counter(summary: Summary, loop: Node, values: dict[str, str], outer: set[str]) -> str | None:
    """Of `for (i = index; i < n; i += stride)` or such a `while`, where no turn leaves a variable to the next."""
    start, test, step, body = (part(loop, name) for name in ("initializer", "condition", "update", "body"))
    work = [body] if body else []
    if loop.type == "while_statement" and test and body and body.type == "compound_statement" and body.named_children:
        *work, last = body.named_children
        test, step = part(test, "value"), last.children[0] if "continue" not in text_of(body).split() else None
    if not (test and step and body) or text_of(part(step, "operator")) != "+=":
        return None
    counter = text_of(part(step, "left"))
    first = values.get(counter)
    if start:
        declarator = read_declarator(part(start, "declarator"))
        name, value = (
            (declarator.name, declarator.value) if declarator.name else (part(start, "left"), part(start, "right"))
        )
        first = _normal(value, values) if text_of(name) == counter else None
    shaped = {name for name, value in values.items() if _SHAPE.search(value)} - {counter}
    is_counted = text_of(part(test, "left")) == counter and text_of(part(test, "operator")) in ("<", "<=")
    if first != _INDEX or _normal(part(step, "right"), values) != _STRIDE or not is_counted:
        return None
    inside = [each for code in (*work, part(test, "right") or test) for each in descendants(code)]
    own = {text_of(read_declarator(d).name) for n in inside for d in n.children_by_field_name("declarator")}
    changed = {change.name for code in work for change in summary.changes_in(code)}
    changed |= {name for code in work for name in summary.escapes_in(code)}
    arrays = {
        name for name, value in values.items() if value in ("", "lossy()", "[]")
    }  # declared outside, as scratch is
    is_clean = changed - {""} <= own - outer - {counter} and not any(
        each.type in ("return_statement", "break_statement", "goto_statement")
        or _may_carry(each, own | {counter}, outer)
        or (each.type == "identifier" and (text_of(each) in shaped | arrays - {counter} or _SHAPE.match(text_of(each))))
        for each in inside
    )
    return counter if is_clean else None


def _may_carry(node: Node, own: set[str], outer: set[str]) -> bool:
    """Whether it may change an object that outlives the turn, or a place that is the same in every turn."""
    if node.type == "call_expression":
        return variable_of(node.children[0]) in outer and last_name(node.children[0])[0] not in ("size", "stride")
    target = part(node, "left") or part(node, "argument")
    is_change = node.type in CHANGE_NODES
    return is_change and own.isdisjoint(text_of(target).split())
