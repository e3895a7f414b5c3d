"""How far what is missing reaches among unused parts: through types, macros and declarations, into bodies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from warp2wave.core.graphs import reachable
from warp2wave.syntax.parts import ALWAYS, FilePart, PartKind

EVALUATED = frozenset({"constexpr", "consteval"})


class Affected(NamedTuple):
    """Parts, by their numbers."""

    causes: dict[int, str]  # those that cannot be compiled as they are, each with something missing
    leading: set[int]  # those, and all that may call them
    unavailable: set[int]


class Spread:
    def __init__(
        self,
        parts: Mapping[int, FilePart],
        specifiers: Mapping[int, set[str]],
        used_words: Set[str],
        unused_needs: Callable[[FilePart], list[str]],
    ) -> None:
        self._parts, self._specifiers = parts, specifiers
        self._used_words, self._unused_needs = used_words, unused_needs
        self._spelling, self._members = defaultdict[str, list[int]](list), defaultdict[tuple[str, ...], list[int]](list)
        for number, part in parts.items():
            for word in part.words:
                self._spelling[word].append(number)
            if part.form is PartKind.FUNCTION:
                self._members[part.needs].append(number)
        self.words = self._spelling.keys()

    def of(self, gaps: Set[str]) -> Affected:
        causes, exposed = dict[int, str](), set[int]()  # a part is exposed if its users are affected too
        users, sources = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
        pending = [(number, gap, gap, -1) for gap in sorted(gaps) for number in self._spelling[gap]]
        for number, word, cause, source in pending:
            causes.setdefault(number, cause)
            part = self._parts[number]
            if part.form is PartKind.FUNCTION and word not in part.head and not self._shows_body(number):
                continue
            users[source].add(number)
            sources[number].add(source)
            if number not in exposed:
                exposed.add(number)
                pending += ((user, name, cause, number) for user, name in self._users(number))
                for member in (
                    self._members.get((*part.needs, part.names[0]), ()) if part.form is PartKind.CLASS else ()
                ):
                    causes.setdefault(member, cause)
        leading = self._with_callers(causes)
        # clang allows a use of what is unavailable only in another such declaration.
        wanted = reachable((each for each in exposed if self._may_give_value(each, gaps)), users.__getitem__)
        barred = reachable((each for each in wanted if not self._can_be_marked(each)), sources.__getitem__)
        return Affected(causes, leading, wanted - barred)

    def leading_to(self, words: Iterable[str]) -> set[int]:
        return self._with_callers(number for word in words for number in self._spelling.get(word, ()))

    def _with_callers(self, parts: Iterable[int]) -> set[int]:
        return reachable(parts, lambda number: (user for user, _ in self._users(number)))

    def _users(self, number: int) -> Iterator[tuple[int, str]]:
        """Each with the word by which it uses the part. Where used code has the name too, its class tells."""
        part = self._parts[number]
        if names := [name for name in part.names if name not in self._used_words]:
            yield from ((user, name) for name in names for user in self._spelling.get(name, ()) if user != number)
            return
        for owner in self._unused_needs(part)[:1]:
            for user in self._spelling.get(owner, ()):
                other = self._parts[user]
                if owner not in other.names and (part.names[0] in other.words or self._is_called_unseen(part, other)):
                    yield user, owner

    @staticmethod
    def _is_called_unseen(part: FilePart, user: FilePart) -> bool:
        return part.names[0] == ALWAYS and user.form is PartKind.FUNCTION and user.needs != part.needs

    def _shows_body(self, number: int) -> bool:
        """Whether the function's users may need its body to be compiled."""
        return not self._specifiers[number].isdisjoint({"auto", *EVALUATED})

    def _may_give_value(self, number: int, gaps: Set[str]) -> bool:
        """A missing type's stand-in stops the build by itself, but a constant's does not once it is a number."""
        part = self._parts[number]
        if part.form is PartKind.FUNCTION and EVALUATED.isdisjoint(self._specifiers[number]):
            return "auto" in self._specifiers[number]
        return part.form is not PartKind.PROTOTYPE and any(map(str.isupper, gaps & set(part.words)))

    def _can_be_marked(self, number: int) -> bool:
        """All its users must be known, and it must have room for an attribute. A macro hands that on."""
        part = self._parts[number]
        return part.form is PartKind.MACRO or (bool(part.attribute_at) and part.names[0] not in self._used_words)
