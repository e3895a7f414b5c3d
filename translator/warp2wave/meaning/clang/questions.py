"""Asking libclang about a file, once, and remembering its answers by content."""

import re
from collections.abc import Iterable
from dataclasses import asdict

from warp2wave.meaning.clang.isolation import IsolatedError
from warp2wave.meaning.clang.semantics import Meaning, Program, isolate, meanings
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import render
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token
from warp2wave.workspace.cache import cached

_SIZED = re.compile(r"[a-z]+[1-4]|_*half|\w*(?:_bfloat16|_fp8_|Complex)\w*")


def ask_libclang(project: Project, path: str, file: LexedFile, tokens: Iterable[Token]) -> dict[int, Meaning]:
    """The meanings that libclang knows, by each token's offset."""
    questions = {token.start: token.text for token in tokens if token.run is file.code}
    if not questions or project.libclang_failures:
        return {}
    program = _program(project, path, file)

    def compute() -> list[tuple[int, dict[str, object]]]:
        return [(offset, asdict(meaning)) for offset, meaning in meanings(program, questions).items()]

    try:
        answers = cached("meanings", [program.prelude, program.files, sorted(questions.items())], compute)
    except IsolatedError as error:
        project.libclang_failures.append(str(error))
        return {}
    return {offset: Meaning(**meaning) for offset, meaning in answers}


def _program(project: Project, path: str, file: LexedFile) -> Program:
    index = project.index
    numbers = {each: number for number, each in enumerate(index.closure(path))}
    texts = []
    for each in numbers:
        lexed = file if each == path else project.read(each)
        texts.append(isolate(lexed, {offset: numbers[target] for offset, target in index.includes(each)}))
    names = {name for each in numbers for name in index.outlines[each].names}
    rows = [project.tables.names[name] for name in sorted(names & project.tables.names.keys())]
    toolkit_names = [(row.name, row.kind) for row in rows if row.kind not in ("macros", "namespaces")]
    # A port, or a tree that is partly HIP, declares things with HIP's types.
    hip_names = (names & project.tables.hip_names) - index.declarations.keys() - index.macros.keys()
    if hip_names:
        kinds = {row.hip: row.kind for row in project.tables.names.values() if row.kind not in ("macros", "namespaces")}
        toolkit_names += [(name, kinds[name]) for name in sorted(hip_names) if name in kinds and name.isidentifier()]
    own = index.declarations.keys() | index.macros.keys()
    sized = {name: size for name in sorted(names - own) if _SIZED.fullmatch(name) and (size := size_of(name))}
    toolkit_names = [(name, kind) for name, kind in toolkit_names if name not in sized]
    given = (*project.build.of(index.roots(path)[0]).defines, *project.tree.settings.defines)
    defines = [define.partition("=") for define in given if define.isprintable() and not define.endswith("\\")]
    prelude = render(
        "libclang_prelude.h.j2",
        assumptions=project.assumptions,
        toolkit_names=toolkit_names,
        defines=defines,
        sized=sized,
    )
    return Program(prelude, texts)
