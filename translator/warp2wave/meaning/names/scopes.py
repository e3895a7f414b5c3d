"""Whether a project's local, member or namespace-scope declaration is in scope, as far as syntax tells.

Each answer is True, False, or None for "in some builds or uses".
"""

from collections.abc import Iterator, Sequence

from warp2wave.meaning.tree.outline import Placed
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.arms import Arm
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.declarations import Declaration, Scope
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

Declarations = Sequence[Placed[Declaration]]
_LOCALS = (Scope.LOCAL, Scope.MACRO_BODY)


class Scopes:
    def __init__(self, project: Project, path: str, file: LexedFile) -> None:
        self._project, self._path, self._file = project, path, file

    def has_local(self, token: Token, declarations: Declarations) -> bool | None:
        return self._covers(token, [each for each in declarations if each.item.scope in _LOCALS])

    def has_member(self, token: Token, declarations: Declarations) -> bool | None:
        """Whether a class around `token`, or a base of one, declares the name."""
        members = [each for each in declarations if each.item.scope is Scope.CLASS]
        own = self._covers(token, members)
        owners = {each.item.owner for each in members if not each.is_dead}
        if own or not owners:
            return own
        derived_types = self._project.index.outlines[self._path].derived_types
        around = {
            derived.name for derived in derived_types if derived.span[0] <= token.start < derived.span[1]
        } | self._defined_in(token)
        if around & self._derived_from(owners, through_templates=False):
            return True
        return None if around & self._derived_from(owners, through_templates=True) else own

    def has_wider(self, token: Token, declarations: Declarations) -> bool | None:
        """Whether anything but a local can declare the name here."""
        wider = [each for each in declarations if each.item.scope is not Scope.LOCAL]
        covered, member = self._covers(token, wider), self.has_member(token, wider)
        built = [each.item for each in wider if not each.is_dead]
        if covered or member:
            return True
        if covered is False and {each.owner for each in built} & self._open_scopes(token):
            return True
        return None if None in (covered, member) or self._may_inherit(token, built) else False

    def at_expansions(self, macro: Macro, name: str) -> bool | None:
        """Whether the project's `name` is in scope wherever the macro is used, in any file."""
        index = self._project.index
        declared = index.declarations.get(name, ())
        visible = index.compiled_with(self._path) if declared else frozenset()
        nested = [each for each in declared if each.path in visible and each.item.scope is not Scope.GLOBAL]
        if not nested:
            return False
        answers = set(self._expansions(macro.name, nested, visible, {macro.name}))
        if not answers:
            return None if any(each.item.scope is Scope.MACRO_BODY for each in nested) else False
        return answers.pop() if len(answers) == 1 else None

    def _expansions(
        self, macro: str, nested: Declarations, paths: frozenset[str], seen: set[str]
    ) -> Iterator[bool | None]:
        index = self._project.index
        for path in sorted(path for path in paths if macro in index.outlines[path].names):
            file = self._file if path == self._path else self._project.read(path)
            there = Scopes(self._project, path, file)
            for site in file.names[macro]:
                reach = [each for each in nested if each.path == path or index.precedes(each, path, site.start)]
                outer, local = file.macro_of(site), there.has_local(site, reach)
                if site.run is file.code:
                    yield there.has_wider(site, reach) if local is False else local
                elif outer and local is not False and outer.name != macro:
                    yield local
                elif outer and outer.name not in seen:
                    seen.add(outer.name)
                    yield from self._expansions(outer.name, nested, paths, seen)

    def _covers(self, token: Token, declarations: Declarations) -> bool | None:
        own = [each for each in declarations if each.path == self._path]
        arms = self._file.arms
        use = self._file.arm(token)
        covering = [arms.at(each.offset) for each in own if each.item.span[0] <= token.start < each.item.span[1]]
        answers = {_is_built_with(arm, use) for arm in covering}
        if None not in answers or True in answers:
            return True in answers
        declaring = {arms.at(each.offset) for each in own}
        return any(_declares_in_every_arm(arm, declaring, use) for arm in covering) or None

    def _derived_from(self, owners: set[str], through_templates: bool) -> set[str]:
        index = self._project.index

        def compute() -> set[str]:
            derived_types = [
                derived for path in index.compiled_with(self._path) for derived in index.outlines[path].derived_types
            ]
            derived_types = [derived for derived in derived_types if through_templates or not derived.is_template]
            found: set[str] = set()
            while more := {derived.name for derived in derived_types if derived.bases & (owners | found)} - found:
                found |= more
            return found

        return self._project.remember((__name__, self._path, frozenset(owners), through_templates), compute)

    def _defined_in(self, token: Token) -> set[str]:
        """The qualifiers of the function around `token`."""
        function = self._file.function_at(token.start)
        if not function or function.name.previous.text not in ("::", "~"):
            return set()
        return {each.text for each in function.specifiers if each.next.text in ("::", "<")}

    def _open_scopes(self, token: Token) -> set[str]:
        """The namespaces and classes whose members are visible at `token`."""
        file, scopes = self._file, self._defined_in(token)
        for keyword in file.names.get("namespace", ()):
            if keyword.run is file.code and keyword.start < token.start:
                path = [keyword.next]
                while path[-1].next.text == "::":
                    path.append(path[-1].next.next)
                after = path[-1].next
                if keyword.previous.text == "using" or (after.text == "{" and token.start < closing(after).end):
                    scopes |= {part.text for part in path}
        return scopes

    def _may_inherit(self, token: Token, declarations: list[Declaration]) -> bool:
        """Whether the name could come from a base class, a using-declaration or a macro that declares it."""
        if any(each.scope is Scope.MACRO_BODY for each in declarations):
            return True
        owners = self._file.occurrences({each.owner for each in declarations})
        return any(
            owner.start < token.start and owner.previous.text in ("public", "protected", "private", ":", "using")
            for owner in owners
        )


def _is_built_with(declaration: Arm, use: Arm) -> bool | None:
    """Whether the compilations that build `use` build `declaration` too."""
    if declaration.requirements <= use.requirements or declaration.is_certain:
        return True
    if any((not holds, condition) in use.requirements for holds, condition in declaration.requirements):
        return False
    stages = [stage for stage in (Pass.DEVICE, Pass.HOST) if use.is_active(stage) is not False]
    answers = {declaration.is_active(stage) for stage in stages or Pass}
    return answers.pop() if len(answers) == 1 else None


def _declares_in_every_arm(arm: Arm, declaring: set[Arm], use: Arm) -> bool:
    is_complete = not arm.chain[-1].condition and all(each in declaring or each.is_dead for each in arm.chain)
    return is_complete and arm.parent is not None and _is_built_with(arm.parent, use) is True
