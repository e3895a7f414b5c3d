"""The values of expressions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from tree_sitter import Node

from warp2wave.flow.builtins import AXES, dimensions
from warp2wave.flow.declarators import is_member_access, last_name, name_node, variable_of
from warp2wave.flow.events import Access, Branch, Call, Decided, Narrowing, Operation, Subscript, Tag
from warp2wave.flow.state import Carried, Closure, Variable, WalkState, closures, merged, picked
from warp2wave.flow.values import UNKNOWN, Spread, Value, constant, either, negation, operate, unknown
from warp2wave.meaning.constants import LIMITS
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.tokens import integer_value

SIZE = "sizeof"  # the one member of a value that stands for a type
ADDRESS = "&"  # the one member of what a function returns by reference
_OF_ADDRESSES = frozenset({Tag.SHARED, Tag.VOLATILE, Tag.ATOMIC})
_OF_MASKS = frozenset({Tag.BALLOT, Tag.SHIFTED_WORD})
_SPELLINGS = {"and": "&&", "or": "||", "not": "!"}
_ARITHMETIC = ("binary_expression", "parenthesized_expression")
_HAS_EFFECT = re.compile(r" (?:[-+*/%&|^]?=|<<=|>>=) |\+\+|--|[\w>] \(")
_IN_MEMORY = ("subscript_expression", "pointer_expression", "field_expression")


class Evaluator(WalkState, ABC):
    @abstractmethod
    def call(self, node: Node) -> Value: ...

    @abstractmethod
    def branch(self, condition: Value, taken: Callable[[], object], other: Callable[[], object]) -> None: ...

    @abstractmethod
    def construct(self, node: Node, classes: Value, arguments: list[Node]) -> Value: ...

    @abstractmethod
    def overloaded(self, operator: Node, title: str, operands: list[Value]) -> Value | None: ...

    @abstractmethod
    def assembly(self, node: Node) -> Value: ...

    @abstractmethod
    def mention(self, kernel: Node) -> Value: ...

    @abstractmethod
    def global_variable(self, name: str) -> Variable | None: ...

    def value(self, node: Node | None) -> Value:
        if node is None:
            return UNKNOWN
        match node.type:
            case "identifier" | "qualified_identifier" | "type_identifier" | "template_function":
                return self._named(node)
            case "true" | "false":
                return constant(node.type == "true")
            case "number_literal":
                return _number(text_of(node))
            case "binary_expression":
                return self._binary(node)
            case "unary_expression":
                return self._unary(node)
            case "assignment_expression" | "update_expression":
                return self._assignment(node)
            case "conditional_expression":
                return self._choice(node)
            case "call_expression":
                return self.call(node)
            case "cast_expression" if _is_product(node):
                left, right = self._template_argument(node.children[1]), self.value(node.children[-1].children[-1])
                return self._operate(node, "*", left, right)
            case "cast_expression":
                return self.converted(node, self.value(part(node, "value")), text_of(part(node, "type")))
            case "compound_literal_expression" if text_of(part(node, "type")) == "dim3":
                return self.shape(part(node, "value"))
            case "compound_literal_expression" if size_of(kind := text_of(part(node, "type"))):
                values = [self.value(each) for each in node.children[-1].named_children]
                return self.converted(node, values[0], kind) if len(values) == 1 else unknown(*values)
            case "compound_literal_expression" if self.atomic_class(text_of(part(node, "type"))) == "atomic_ref":
                return self.referred(node.children[-1])
            case "compound_literal_expression" if (classes := self.of_type(node.children[-2])).tags:
                return self.construct(node, classes, node.children[-1].named_children)
            case "pointer_expression" if text_of(node.children[0]) == "&":
                return self.address(node.children[1])
            case "field_expression" if member := self._member(node):
                return member
            case "subscript_expression" | "pointer_expression" | "field_expression":
                return self._element_of_object(node) or self.load(node, self.address(node))
            case "sizeof_expression":
                return self.size(node.named_children[0]) or self.clang_constant(node, "sizeof").tagged(Tag.WIDE)
            case "type_descriptor":
                return self._template_argument(node).tagged(*self.of_type(node).tags)
            case "lambda_expression":
                return UNKNOWN.tagged(Closure(node, replace(self.frame, variables=dict(self.frame.variables))))
            case "fold_expression" if "?" in text_of(node) and (choice := _first_choice(node)):
                # Each element of the pack may take its own threads.
                run = partial(self.value, choice)
                self.branch(unknown(self.value(part(choice, "condition"))), run, run)
                return UNKNOWN
            case "gnu_asm_expression":
                return self.assembly(node)
        values = [self.value(child) for child in node.named_children]
        is_transparent = node.type in ("parenthesized_expression", "comma_expression", "subscript_argument_list")
        return values[-1] if values and is_transparent else unknown(*values)

    def shape(self, node: Node | None) -> Value:
        """As a `dim3`."""
        parts = node.named_children if node and node.type == "initializer_list" else [node]
        return Value(members=dict(zip(AXES, dimensions(*map(self.value, parts)), strict=True)))

    def in_owner(self, member: Value) -> Value:
        """Threads that call a method on objects of their own have members of their own."""
        owner = self.frame.owner
        return operate("+", member, owner) if owner and owner.place and owner.stride else member

    def of_type(self, node: Node) -> Value:
        """Tagged with the classes that the type spells, of those whose methods lead to what is sought."""
        return UNKNOWN.tagged(*(tag for word in text_of(node).split() for tag in self.object_tags(word)))

    def truth(self, node: Node, value: Value) -> Value:
        """An object may convert itself."""
        return self.overloaded(node, "operatorbool", [value]) or value

    def variable(self, name: str) -> Variable | None:
        return self.frame.variables.get(name) or self.global_variable(name)

    def address(self, node: Node) -> Value:
        first = node.named_children[0] if node.named_children else node
        if node.type == "parenthesized_expression":
            return self.address(first)
        if node.type == "subscript_expression":
            return self._element(node, first)
        if node.type == "field_expression":
            whole = self.address(first) if is_member_access(node) else self.value(first)
            member = last_name(node)[0]
            if whole.place or (node.parent and node.parent.type in _IN_MEMORY):  # a thread's own object may point on
                marked = ((Tag.VOLATILE, self.model.visible.volatile), (Tag.ATOMIC, self.model.visible.atomics))
                whole = whole.tagged(*(tag for tag, names in marked if member in names))
            return replace(whole, place=f"{whole.place}.{member}", members={})
        if node.type == "pointer_expression":
            return self.value(first)
        if node.type not in ("identifier", "type_identifier") or self._is_sought_kernel(node):
            value = self.value(node)
            return value.members.get(ADDRESS, value)
        variable = self.variable(text_of(node))
        if variable and not variable.is_in_memory:  # each thread has its own
            return replace(unknown(variable.value), members=variable.value.members)
        return variable.value if variable else self.in_owner(Value(place=text_of(node)))

    def referred(self, arguments: Node) -> Value:
        """An `atomic_ref` stands for the address of what it is made from. `r(a[i])` reads as a prototype."""
        first = next(iter(arguments.named_children), arguments)
        if first.type != "parameter_declaration":
            return self.address(first).tagged(Tag.ATOMIC)
        name, indices, inner = first.children[0], list[Node | None](), part(first, "declarator")
        while inner:
            indices, inner = [*indices, part(inner, "size")], part(inner, "declarator")
        address = self.value(name) if indices else self.address(name)
        for index in indices:
            address = operate("+", address, self.value(index).without(_OF_ADDRESSES))
        return address.tagged(Tag.ATOMIC)

    def load(self, node: Node, address: Value) -> Value:
        tags, spread = frozenset({Tag.LOADED, *_changing(address)}), address.spread
        loaded = Value((None,) if spread else (0,), int(not spread), spread, tags=tags, place=address.place)
        if Tag.ATOMIC in address.tags:
            if node.parent and node.parent.type in _IN_MEMORY:  # it is not converted, but leads on
                return address
            call = self.record(Call, node, name="load", arguments=[address], is_method=True)
            return loaded.tagged(call, Tag.ATOMIC)  # it may be an array, or be passed by reference
        if Tag.VOLATILE in address.tags:
            if node.parent and node.parent.type in _IN_MEMORY[:2]:  # a pointer, whose target is what is volatile
                return loaded.tagged(Tag.VOLATILE)
            return loaded.tagged(self.record(Access, node, address=address, is_write=False))
        if self.loop and self.loop.is_idle and not (node.parent and node.parent.type in _IN_MEMORY):
            return loaded.tagged(self.record(Access, node, address=address, is_write=False, is_plain=True))
        return loaded

    def size(self, node: Node) -> Value | None:
        """Of a type that needs no declaration, or of one that a template is given."""
        spelling = text_of(node).strip("( )").removeprefix("const ")
        if bound := self.frame.variables.get(spelling):
            return bound.value.members.get(SIZE)
        size = size_of(self.aliased(spelling))
        return None if size is None else constant(size, Tag.WIDE)

    def aliased(self, spelling: str) -> str:
        """What a `typedef` or `using` stands for, if all of that name agree, or else the spelling itself."""
        is_own = spelling.isidentifier() and not size_of(spelling) and spelling not in ("dim3", "auto")
        targets = set(map(" ".join, self.model.visible.aliased(spelling))) if is_own else set()
        return targets.pop() if len(targets) == 1 else spelling

    def clang_constant(self, node: Node, name: str, is_fixed: bool = False) -> Value:
        number = self.model.constant_at(self.place(node, name)) if self.focus.asks_libclang or is_fixed else None
        return constant(number) if isinstance(number, int) else UNKNOWN

    def converted(self, node: Node, value: Value, spelling: str) -> Value:
        spelling = self.aliased(spelling)
        if "*" in spelling or "&" in spelling:
            value = value.tagged(Tag.ATOMIC) if self.atomic_class(spelling) else value
            return value.tagged(Tag.VOLATILE) if "volatile" in spelling else value
        if spelling == "bool":
            return negation(negation(value.without(_OF_MASKS)))
        return unknown(value) if is_floating(spelling) else self.stored(node, value, size_of(spelling))

    def stored(self, node: Node, value: Value, size: int | None) -> Value:
        """In an integer of that many bytes."""
        value = value.without({Tag.ATOMIC}) if size else value
        if size == 8:
            return value.tagged(Tag.WIDE)
        if size and Tag.BALLOT in value.tags:
            self.record(Narrowing, node, value=value)
        return value.without({Tag.BALLOT, Tag.WIDE}) if size else value

    def forget(self, code: Node, *sources: Value) -> None:
        """Only the bounds stay, of a variable that is given nothing but constants."""
        for name, change, _ in self.frame.code.changes_in(code):
            if variable := self.frame.variables.get(name):
                span = either(variable.value, self._constant_given(change))
                lost = unknown(variable.value, *sources)
                self.change(name, replace(lost, place=variable.value.place, low=span.low, high=span.high))

    def _constant_given(self, change: Node) -> Value:
        right = part(change, "right")
        if not right or text_of(part(change, "operator")) != "=" or change.children[0].type != "identifier":
            return UNKNOWN
        is_plain = all(each.type in ("number_literal", *_ARITHMETIC) for each in descendants(right))
        return self.value(right) if is_plain else UNKNOWN

    def narrow(self, test: Node | None, truth: bool) -> None:
        """Caps the host's variables by what a test has shown, as after `if (size > 256) size = 256;`."""
        while test and test.type in ("condition_clause", "parenthesized_expression"):
            test = test.named_children[-1]
        if not test or test.type != "binary_expression" or self.machine.thread_count > 1:
            return
        symbol, sides = text_of(part(test, "operator")), [test.children[0], test.children[-1]]
        if _HAS_EFFECT.search(text_of(test)):
            return
        if symbol == ("&&" if truth else "||"):
            for side in sides:
                self.narrow(side, truth)
        elif symbol in ("<", "<=", ">", ">="):
            lesser, greater = sides if (symbol[0] == "<") == truth else sides[::-1]
            name, is_strict = text_of(lesser), (len(symbol) == 1) == truth
            variable = self.frame.variables.get(name)
            if not variable or not variable.size or variable.is_floating or variable.is_in_memory:
                return
            if name not in self.frame.escaped and not variable.value.is_exact and not variable.extents:
                limit = operate("-", self.value(greater), constant(int(is_strict)))
                high = operate("min", variable.value, limit).high
                self.frame.variables[name] = variable._replace(value=replace(variable.value, high=high))

    def arm(self, test: Node | None, truth: bool, code: Callable[[], object]) -> Callable[[], object]:
        def run() -> None:
            self.narrow(test, truth)
            code()

        return run

    def _named(self, node: Node) -> Value:
        name = text_of(node).replace(" ", "")
        variable = self.frame.variables.get(name)
        if not variable and (builtin := self.machine.variables.get(name) or self.machine.property(name)):
            return builtin
        is_dependent = "::" in name and name.partition("::")[0] in self.frame.variables
        if variable := variable or (None if is_dependent else self.global_variable(name)):
            if variable.is_in_memory and not variable.extents:
                return self.load(node, variable.value)
            if name in self.frame.variables or variable.extents or variable.value.is_exact:
                return variable.value
        if self._is_sought_kernel(node):
            return self.mention(node)
        if name in LIMITS:
            return constant(LIMITS[name])
        last, is_instance = name_node(node), self.frame.instance and self.frame.instance.call
        # Only libclang knows `Tile<8>::size`, and no launch will add to what it knows.
        is_fixed = "<" in name and all(map(self._is_fixed, re.findall(r"\b[A-Za-z_]\w*", name.partition("<")[2])[:-1]))
        known = self.clang_constant(last, text_of(last), is_fixed) if is_instance or not is_dependent else UNKNOWN
        if known is not UNKNOWN:
            return known
        tags = self.object_tags(text_of(last)) or [Carried(text_of(last), False)] * self._is_sought_function(
            text_of(last)
        )
        return (variable.value if variable else self.in_owner(Value(place=name))).tagged(*tags)

    def _is_sought_kernel(self, node: Node) -> bool:
        if self.machine.thread_count > 1 or (name := last_name(node)[0]) not in self.focus.words:
            return False
        return any(self.model.is_kernel(each.function) for each in self.definitions(name))

    def _is_fixed(self, word: str) -> bool:
        is_known = size_of(word) or word == "decltype" or word in self.model.visible.compile_time_names
        return bool(is_known) and word not in self.frame.variables

    def _is_sought_function(self, name: str) -> bool:
        return name in self.leads.names and bool(self.definitions(name))

    def _member(self, node: Node) -> Value | None:
        name, owner = last_name(node)[0], variable_of(node.named_children[0])
        if text_of(node.named_children[0]).endswith("thread_index ( )"):  # of a block, or enough like it
            owner = "threadIdx"
        variable = self.variable(owner) if owner not in self.machine.variables else None
        whole = variable.value if variable else self.machine.variables.get(owner, UNKNOWN)
        return whole.members.get(name) or self.machine.property(name)

    def _element(self, node: Node, array: Node) -> Value:
        base = self.address(array) if array.type in _IN_MEMORY[::2] else self.value(array)
        index = self.value(part(node, "indices"))
        variable = self.variable(text_of(array)) if array.type == "identifier" else None
        extent = variable.extents[0] if variable and variable.extents else None
        if not index.tags.isdisjoint({Tag.PROCESSOR_COUNT, Tag.PROCESSOR_ID}):
            self.record(Subscript, node, array=text_of(array), extent=extent or 0, index=index)
        element = operate("+", base, index.without(_OF_ADDRESSES))
        is_of_object = not element.place and node.parent and is_member_access(node.parent)
        return replace(element, place=text_of(array)) if is_of_object else element

    def _binary(self, node: Node) -> Value:
        operator, right = part(node, "operator") or node, part(node, "right")
        symbol = _SPELLINGS.get(operator.type, operator.type)
        left = self.value(part(node, "left"))
        if symbol not in ("&&", "||") or not _HAS_EFFECT.search(text_of(right)):
            operands = [left, self.value(right)]
            return self.overloaded(operator, f"operator{symbol}", operands) or self._operate(node, symbol, *operands)
        branch, goes_on = Branch(left, self.threads), symbol == "&&"
        guards, before = self.guards, dict(self.frame.variables)
        self.threads, self.guards = self.threads & left.may_be(goes_on), (*guards, (branch, goes_on))
        second = self.value(right)
        self.threads, self.guards = branch.threads, guards
        self.frame.variables = merged(self.frame.variables, before, unknown(spread=left.spread))
        return self._operate(node, symbol, left, second).tagged(Decided((branch, not goes_on), not goes_on))

    def _operate(self, node: Node, symbol: str, left: Value, right: Value) -> Value:
        if self.focus.traces_values and (left.tags | right.tags) - {Tag.LOADED}:
            is_assigned = node.type != "binary_expression"
            self.record(Operation, node, symbol=symbol, left=left, right=right, is_assigned=is_assigned)
        result = operate(symbol, left, right)
        if symbol in ("*", "/") and any(each.constant == 32 and not each.tags for each in (left, right)):
            result = result.tagged(Tag.THIRTY_TWO)
        if symbol == "<<" and Tag.WIDE not in left.tags and right.spread is Spread.THREAD:
            return result.without({Tag.WIDE}).tagged(Tag.SHIFTED_WORD)
        return result if symbol in ("&", "|", "^", "-", "<<") else result.without(_OF_MASKS)

    def _unary(self, node: Node) -> Value:
        symbol, operand = text_of(node.children[0]), self.value(part(node, "argument"))
        if result := self.overloaded(node, f"operator{symbol}", [operand]):
            return result
        if _SPELLINGS.get(symbol, symbol) == "!":
            if self.focus.traces_values and any(isinstance(tag, Call) for tag in operand.tags):
                self.record(Operation, node, symbol="==", left=operand, right=constant(0))
            result = negation(self.truth(node.children[1], operand).without(_OF_MASKS))
            flipped = (tag._replace(result=not tag.result) if isinstance(tag, Decided) else tag for tag in result.tags)
            return result.with_tags(frozenset(flipped))
        return operand if symbol == "+" else operate("-", constant(-(symbol == "~")), operand)

    def _element_of_object(self, node: Node) -> Value | None:
        whole, indices = node.children[0], part(node, "indices")
        if not (self.leads.classes and indices and self.of_type(whole).tags):
            return None
        return self.overloaded(indices, "operator[]", [self.value(whole), *map(self.value, indices.named_children)])

    def _choice(self, node: Node) -> Value:
        condition, values = self.value(part(node, "condition")), dict[str, Value]()

        def arm(name: str) -> Callable[[], object]:
            truth = name == "consequence"
            return self.arm(node.children[0], truth, lambda: values.setdefault(name, self.value(part(node, name))))

        self.branch(condition, arm("consequence"), arm("alternative"))
        if len(values) < 2:
            return next(iter(values.values()), UNKNOWN)
        test = text_of(part(node, "condition")).replace("( ", "").replace(" )", "")
        one, other = (text_of(part(node, name)).replace("( ", "").replace(" )", "") for name in values)
        smaller = (f"{one} < {other}", f"{one} <= {other}", f"{other} > {one}", f"{other} >= {one}")
        if test in smaller:
            return operate("min", *values.values())
        return picked(values["consequence"], values["alternative"], condition.without(_OF_MASKS))

    def _assignment(self, node: Node) -> Value:
        target = part(node, "left") or part(node, "argument") or node
        operator = part(node, "operator") or node
        symbol = text_of(operator)[:-1]
        variable = self.frame.variables.get(text_of(target))
        if self.leads.classes and (classes := self.of_type(target)).tags:
            operands = [variable.value if variable else classes, *map(self.value, node.children_by_field_name("right"))]
            if result := self.overloaded(operator, f"operator{text_of(operator)}", operands):
                return result
        if address := self._atomic_address(target):
            return self._change_atomic(node, address, symbol)
        read = self.shape if variable and "z" in variable.value.members else self.value
        value = read(part(node, "right")) if node.type == "assignment_expression" else constant(1)
        if self.loop:
            polls = (tag for tag in value.tags if isinstance(tag, (Access, Call)) and symbol in ("+", "-"))
            self.frame.assigned_under[node] = {*self.guards, *polls, *(each.loop for each in self.frame.exits)}
        before = self.value(target) if symbol else UNKNOWN
        if symbol and closures(value) and (result := self.overloaded(operator, f"operator{symbol}=", [before, value])):
            return result
        value = self._operate(node, symbol, before, value) if symbol else value
        self.assign(target, self.decided(value))
        return before if node.type == "update_expression" and node.children[0] == target else value

    def _atomic_address(self, target: Node) -> Value | None:
        """None if it is no atomic. The target is worked out only if a name in it may lead to one."""
        if not (atomics := self.model.visible.atomics) or self.machine.thread_count == 1:
            return None
        words, variables = text_of(target).split(), self.frame.variables
        own = variables.get(variable_of(target))
        is_named = any(Tag.ATOMIC in variables[w].value.tags if w in variables else w in atomics for w in words)
        if not is_named or (own and not own.is_in_memory and target.type == "identifier"):
            return None
        recorded, address = len(self.trace.events), self.address(target)
        if Tag.ATOMIC in address.tags:
            return address
        del self.trace.events[recorded:]
        return None

    def _change_atomic(self, node: Node, address: Value, symbol: str) -> Value:
        value = self.value(part(node, "right")) if node.type == "assignment_expression" else constant(1)
        name = {"": "store", "+": "fetch_add", "-": "fetch_sub", "|": "fetch_or", "&": "fetch_and"}.get(
            symbol, "fetch_xor"
        )
        return self.machine.result(self.record(Call, node, name=name, arguments=[address, value], is_method=True), [])

    def assign(self, target: Node, value: Value) -> None:
        name = variable_of(target)
        variable = self.frame.variables.get(name)
        if variable is None or variable.is_in_memory:
            root = next((each for each in descendants(target) if each.type == "identifier"), None)
            holder = self.variable(text_of(root))
            self.stored(target, value, holder.size if holder else None)
            self.record(Access, target, address=self.address(target), is_write=True)
            if holder and holder.extents and not holder.value.place:  # a thread's own array
                self.frame.variables[text_of(root)] = holder._replace(value=unknown(holder.value, value))
        elif name in self.frame.escaped or variable.is_floating:
            self.change(name, unknown(value))
        elif target.type == "field_expression":
            members = {**variable.value.members, last_name(target)[0]: value} if variable.value.members else {}
            self.change(name, replace(unknown(variable.value, value), members=members))
        else:
            self.change(name, value if variable.value.place else self.stored(target, value, variable.size))

    def _template_argument(self, node: Node) -> Value:
        """The parser takes any name for a type."""
        if size := self.size(node):
            return Value(members={SIZE: size.without({Tag.WIDE})})
        return self._named(node.children[0]) if node.child_count == 1 else UNKNOWN


@lru_cache(1024)
def _number(text: str) -> Value:
    number = integer_value(text.replace(" ", ""))
    if number is None:
        return UNKNOWN
    return constant(number, *[Tag.WIDE] * (number >= 2**32 or "l" in text.lower()))


def _is_product(cast: Node) -> bool:
    """The parser takes `(Tile<8>::size) * 4` for a cast."""
    is_divisor = cast.prev_sibling is not None and cast.prev_sibling.type in ("/", "%")
    return re.match(r"\* \d", text_of(part(cast, "value"))) is not None and not is_divisor


def _first_choice(code: Node) -> Node | None:
    return next((node for node in descendants(code) if node.type == "conditional_expression"), None)


def _changing(address: Value) -> list[object]:
    """What is loaded is no index or mask, but still changes with the loops that its address does."""
    return [tag for tag in address.tags if not isinstance(tag, Tag)]
