"""Things that have no one token to be known by. Each has a mark, which is sought as a word is."""

import re
from collections.abc import Mapping

from warp2wave.syntax.brackets import call_arguments, closing, enclosing, last_before, statement_start
from warp2wave.syntax.control import LONGEST_IDLE_LOOP, is_idle_loop, statement_end
from warp2wave.syntax.launches import Chevrons
from warp2wave.syntax.tokens import Token, integer_value

ASM_KEYWORDS = ("asm", "__asm__", "__asm")
LAUNCH, PROCESSOR_ID = "<<<", "%smid"
POLL = "a poll"  # a read that sees what other threads write
PTX_BARRIER, PTX_COLLECTIVE, PTX_EXIT = "a barrier in PTX", "a collective in PTX", "an exit in PTX"
FUNCTION_POINTER = "the type of a pointer to a function"
PTX_ASYNC_COPY = "an asynchronous copy in PTX"
PTX_COPY_COMMIT, PTX_COPY_WAIT = "a commit of copies in PTX", "a wait for copies in PTX"
PTX_COPY_ARRIVAL = "an arrival of copies at an mbarrier"
PTX_NAMED_BARRIER = "a barrier with a count in PTX"
PTX_OBJECT_ARRIVAL, PTX_OBJECT_WAIT = "an arrival at an mbarrier", "a wait on an mbarrier"
PTX_BULK_COPY = "a bulk copy in PTX"
_BARRIER = r"(?:\b|\\[nt])bar(?:rier)?(?:\.cta)?"
_OPERAND = r'[^;,"]*'
PTX_SHARED = "a shared address in PTX"
PTX_PRODUCT, PTX_MATRIX_LOAD = "a matrix product in PTX", "a load of matrices in PTX"
_INSTRUCTIONS = {
    PTX_BARRIER: re.compile(rf"{_BARRIER}\.(?:sync|red)"),
    # A macro may add the count to a string that ends before its operands.
    PTX_NAMED_BARRIER: re.compile(
        rf'{_BARRIER}\.(?:arrive|sync{_OPERAND},|red(?:{_OPERAND},){{3}}|(?:sync|red)[.\w]*\s*(?:%\w+,\s*)?"(?!\s*[:)]))'
    ),
    PTX_OBJECT_ARRIVAL: re.compile(r"mbarrier\.arrive"),
    PTX_OBJECT_WAIT: re.compile(r"mbarrier\.t\w+_wait"),
    PTX_BULK_COPY: re.compile(r"async\.bulk\.(?:shared|global)"),
    PTX_COLLECTIVE: re.compile(r"(?:shfl|vote|match|redux|elect|bar\.warp|mma|matrix)\.(?:sync|a[ln]|up|down|b|idx)"),
    PTX_EXIT: re.compile(r'(?:["{;:]|\\[nt]|@!?%?\w+ )\s*exit\s*;'),
    PTX_ASYNC_COPY: re.compile(r"cp\.async\.c[ag]"),
    # A macro may join the instruction from pieces.
    PTX_COPY_COMMIT: re.compile(r'(?:async\.|^"\.?)commit_group'),
    PTX_COPY_WAIT: re.compile(r'(?:async\.|^"\.?)wait_(?:group|all)|cp\.async\.?"'),
    PTX_COPY_ARRIVAL: re.compile(r"async\.mbarrier"),
    PTX_PRODUCT: re.compile(r"mma\.(?:sp[\w:]*\.)?sync"),
    PTX_MATRIX_LOAD: re.compile(r"ldmatrix\."),
    PTX_SHARED: re.compile(r"\.shared\b|matrix\.sync|isspacep|_smem_size"),
}
POLLING_LOADS = frozenset({"acquire", "relaxed", "volatile", "cg", "cv"})  # the modifiers of `ld`
_POLLING_PTX = rf"(?:\b|\\[nt])(?:ld(?:\.[\w:]+)*?\.(?:{'|'.join(sorted(POLLING_LOADS))})\b|atom\.)"
_SWAPS = r"atomic(?:CAS|Exch)\w*|compare_exchange_\w+|test_and_set|exchange|__\w*atomic_(?:load|exchange)\w*|__ldc[gv]"
_UPDATES = r"atomic(?:Add|Sub|Max)\w*|fetch_(?:add|sub)"
_ANY_POLL = re.compile(rf"{_POLLING_PTX}|\b(?:{_SWAPS}|{_UPDATES}|atomicOr|fetch_or|volatile\b(?! \())")
_POLLING_NAME = re.compile(rf"(?P<update>{_UPDATES})|{_SWAPS}|atomicOr\w*|fetch_or")


def find_marks(spellings: Mapping[str, list[Token]], launches: list[Chevrons]) -> dict[str, list[Token]]:
    strings = [token for text, tokens in spellings.items() if text[-1] == '"' for token in tokens]
    polls = [token for token in strings if re.search(_POLLING_PTX, token.text)]
    polls += filter(_is_of_shared_memory, spellings.get("volatile", ()))
    polls += (call for name in filter(_POLLING_NAME.fullmatch, spellings) for call in spellings[name] if _polls(call))
    polls += (loop for keyword in ("while", "do", "for") for loop in spellings.get(keyword, ()) if _idles(loop))
    marks = {
        LAUNCH: [launch.opener[0] for launch in launches],
        PROCESSOR_ID: [token for token in strings if PROCESSOR_ID in token.text],
        POLL: polls,
        FUNCTION_POINTER: [star for star in spellings.get("*", ()) if star.previous.text == "(" and _is_called(star)],
    }
    marks |= {mark: [token for token in strings if form.search(token.text)] for mark, form in _INSTRUCTIONS.items()}
    return {mark: tokens for mark, tokens in marks.items() if tokens}


def _idles(keyword: Token) -> bool:
    texts, start = keyword.run.texts, keyword.index
    ends_do = keyword.previous.text == "}" and enclosing(keyword.previous).previous.text == "do"
    last = statement_end(keyword)
    return not ends_do and 0 < last.index - start < LONGEST_IDLE_LOOP and is_idle_loop(texts[start : last.index + 1])


def _is_called(star: Token) -> bool:
    closer = star.next.next if star.next.is_name else star.next
    return closer.text == ")" and closer.next.text == "("


def is_marked(text: str, mark: str) -> bool:
    return bool(_INSTRUCTIONS[mark].search(text))


def marks_in(text: str) -> list[str]:
    """Those that the text of a statement may have."""
    barriers = (PTX_BARRIER, PTX_NAMED_BARRIER, PTX_OBJECT_ARRIVAL, PTX_OBJECT_WAIT)
    marks = [mark for mark in barriers if is_marked(text, mark)] if '"' in text and "bar" in text else []
    return marks + [POLL] * bool(_ANY_POLL.search(text)) + [PROCESSOR_ID] * (PROCESSOR_ID in text)


def _is_of_shared_memory(volatile: Token) -> bool:
    """Not of `asm`, nor of a thread's own variable."""
    words = {token.text for token in statement_start(volatile).through(last_before(volatile, frozenset(";=,{(")))}
    return "asm" not in volatile.previous.text and not words.isdisjoint(
        {"*", "&", "__shared__", "static", "using", "typedef"}
    )


def _polls(call: Token) -> bool:
    """Not if its result is dropped, nor if it counts up, as one that hands out places does."""
    operands, match = call_arguments(call), _POLLING_NAME.fullmatch(call.text)
    if not operands or not match:
        return True
    step = operands[call.text.startswith("atomic") and len(operands) > 1]
    if match["update"] and ("sub" in call.text.lower() or (step and step[0].text == "-")):  # it may take a permit
        return True
    is_dropped = call.previous.text in (";", "{", "}", ")", "else") and closing(call.next).next.text == ";"
    is_counting = any(
        integer_value(token.text) or (token.text.islower() and token.is_name and token is step[-1]) for token in step
    )
    return not is_dropped and not (match["update"] and is_counting)
