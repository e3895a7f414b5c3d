"""Rewrites CUDA or HIP source in ways that keep its meaning."""

import re
from dataclasses import dataclass, field
from itertools import count
from random import Random

from warp2wave.core.source import Source
from warp2wave.syntax.brackets import arguments, closing, enclosing
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.lexed import LexedFile

TYPE = re.compile(r"int|unsigned|float|char|float[234]|uint3|dim3|__half|__nv_bfloat16")
KEYWORDS = {"if", "while", "for", "switch", "sizeof", "return", "asm", "volatile", "decltype", "static_cast"}

# In each, `$` is a new name and `@` what it stands for. The second part is what a use becomes.
ALIASES = [
    ("typedef @ $;", "$"),
    ("using $ = @;", "$"),
    ("#define $ @", "$"),
    ("namespace $ { using type = @; }", "$::type"),
    ("@ $_sample(); using $ = decltype($_sample());", "$"),
    ("template <class A, class B> struct $_first { using type = A; };\nusing $ = $_first<@, void>::type;", "$"),
]
CONSTANTS = [
    ("#define $ @", "$"),
    ("#define $(n) (n)", "$(@)"),
    ("constexpr auto $ = @;", "$"),
    ("namespace $ { constexpr auto value = @; }", "$::value"),
    ("template <class T, T N> struct $ { static constexpr T value = N; };", "($<decltype(@), @>::value)"),
]
CALLS = [("#define $(...) @(__VA_ARGS__)", "$(...)"), ("#define $ @", "$(...)")]

# Other homes for a function's body. SIDE is the qualifier, and the second part is the function's new body.
HOMES = {
    "function": ("SIDE void $(PARAMETERS) BODY", "$(NAMES);"),
    "namespace": ("namespace $ { namespace inner { SIDE void run(PARAMETERS) BODY } }", "$::inner::run(NAMES);"),
    "overload": (
        "struct $_idle {}; struct $_busy {};\nSIDE void $($_idle, PARAMETERS) {}\nSIDE void $($_busy, PARAMETERS) BODY",
        "$($_busy{}, NAMES);",
    ),
    "template": (
        "template <int Kind> SIDE void $(PARAMETERS) BODY\ntemplate <> SIDE void $<0>(PARAMETERS) {}",
        "$<1>(NAMES);",
    ),
    "policy": (
        "struct $_idle { static SIDE void run(PARAMETERS) {} };\n"
        "struct $_busy { static SIDE void run(PARAMETERS) BODY };\n"
        "template <class Policy> SIDE void $(PARAMETERS) { Policy::run(NAMES); }",
        "$<$_busy>(NAMES);",
    ),
    "lambda": ("", "auto $ = [&]() BODY;\n$();"),
    "callback": ("template <class Work> SIDE void $(Work work) { work(); }", "$([&]() BODY);"),
    "functor": ("struct $ { SIDE void operator()(PARAMETERS) const BODY };", "$ object;\nobject(NAMES);"),
    "constructor": ("class $ {\npublic:\n  SIDE $(char, PARAMETERS) BODY\n};", "$ object('a', NAMES);"),
    "destructor": (
        "template <class Work> struct $ { Work work; SIDE ~$() { work(); } };",
        "auto $_work = [&]() BODY;\n$<decltype($_work)> object{$_work};",
    ),
    "operator": (
        "struct $ { template <class Work> SIDE void operator+=(Work work) { work(); } };",
        "$ object;\nobject += [&]() BODY;",
    ),
}


@dataclass
class Respelling:
    text: str
    random: Random
    headers: dict[str, str] = field(default_factory=dict)
    numbers: count = field(default_factory=count)

    def alias(self):
        def is_whole(token):  # not the `int` of `unsigned int`
            return not (
                TYPE.fullmatch(token.previous.text) or TYPE.fullmatch(token.next.text) or token.next.text == "long"
            )

        self._replace([t for t in self._in_bodies() if TYPE.fullmatch(t.text) and is_whole(t)], ALIASES)

    def constant(self):
        def is_plain(token):  # `0` may be a null pointer, and PTX's operands are another language's
            return re.fullmatch(r"[1-9]\d*|0x\w+", token.text) and enclosing(token).previous.text[-1:] != '"'

        self._replace(list(filter(is_plain, self._in_bodies())), CONSTANTS)

    def macro(self):
        calls = (t for t in self._in_bodies() if t.is_name and t.next.text == "(" and t.text not in KEYWORDS)
        self._replace([t for t in calls if not t.previous.is_name and t.previous.text not in (".", "->", "::")], CALLS)

    def move_body(self, home, to_header=False):
        file = self._file()
        plain = [f for f in file.blocks.functions if f.is_global and f.name.previous.text == "void"]
        functions = [f for f in plain if f.first.text != "template" and f.last.index > f.body.index + 1]
        if not functions:
            return
        function, name = self.random.choice(functions), self._name()
        is_device = any(token.text in ("__global__", "__device__") for token in function.specifiers)
        parts = {
            "$": name,
            "SIDE": "__device__" * is_device,
            "PARAMETERS": self.text[function.parameters.end : closing(function.parameters).start],
            "NAMES": ", ".join(part[-1].text for part in arguments(function.parameters)),
            "BODY": self.text[function.body.start : function.last.end],
        }
        definition, use = (_filled(template, parts).replace(", )", ")") for template in HOMES[home])
        if to_header and definition:
            self.headers[f"{name}.cuh"], definition = f"#pragma once\n{definition}\n", f'#include "{name}.cuh"'
        self._edit(function, definition, function.body.start, function.last.end, f"{{\n{use}\n}}")

    def _replace(self, tokens, forms):
        if tokens:
            token, form = self.random.choice(tokens), self.random.choice(forms)
            parts = {"$": self._name(), "@": token.text}
            definition, use = (_filled(part, parts) for part in form)
            self._edit(
                self._file().function_at(token.start), definition, token.start, token.end, use.removesuffix("(...)")
            )

    def _edit(self, function, definition, start, end, text):
        outer = next(start for start, end in self._file().blocks.outermost if end >= function.last.end)
        self.text = f"{self.text[:outer]}\n{definition}\n{self.text[outer:start]}{text}{self.text[end:]}"

    def _name(self):
        return f"spelled_{next(self.numbers)}"

    def _file(self):
        return LexedFile(Source(self.text.encode()), Assumptions())

    def _in_bodies(self):
        return [token for function in self._file().blocks.functions for token in function.body.until(function.last)]


def _filled(template, parts):
    return re.sub("|".join(map(re.escape, parts)), lambda match: parts[match[0]], template)


def respelled(name, text, seed):
    """The files of a tree. Successive seeds take each of the homes in turn."""
    random = Random(seed)
    source = Respelling(text, random)
    for step in random.sample([source.alias, source.constant, source.constant, source.macro], random.randint(1, 3)):
        step()
    source.move_body(list(HOMES)[seed % len(HOMES)], to_header=random.random() < 0.4)
    return {name: source.text, **source.headers}
