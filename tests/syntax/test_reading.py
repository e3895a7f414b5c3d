import pytest

from warp2wave.core.edits import Edit, apply_edits, collisions
from warp2wave.core.source import Source
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.expansion import Expansion
from warp2wave.syntax.lexed import LexedFile


def lexed(text):
    return LexedFile(Source(text.encode()), Assumptions())


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("1 + 2 * 3 == 7 && 010 == 0x8u", 1),
        ("defined KNOWN && ! defined ( ABSENT )", 1),
        ("OTHER && ABSENT", 0),
        ("OTHER || KNOWN > 4", 1),
        ("OTHER && KNOWN", None),
        ("HAS ( x ( y ) ) || 0", None),
        ("1 / 0", None),
        ("( 1", None),
    ],
)
def test_conditions(condition, value):
    macros = {"KNOWN": 5, "ABSENT": MacroState.UNDEFINED}
    assert evaluate(condition.split(), lambda name: macros.get(name, MacroState.UNKNOWN)) == value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A(x, ...) x##_t f(__VA_ARGS__)\nA(s, 1, (2, 3))", "s_t f ( 1 , ( 2 , 3 ) )"),
        ("#define J(a, b) a##b\n#define E(a, b) J(a, b)\n#define P q\nJ(P, 1) E(P, 1) J(, z)", "P1 q1 z"),
        ("#define A B\n#define B A x\nA", "A x"),
        ("#define F(x) x\n#define G F\nG(1) G", "1 F"),
    ],
)
def test_expansion(text, expected):
    file = lexed(text)
    macros = {macro.name: macro for macro in file.macros.values()}
    assert " ".join(piece.text for piece in Expansion(file.code, macros.get).result) == expected


def test_functions_are_found_despite_macros_and_arms():
    file = lexed("""
        namespace n { struct __align__(8) S : B<int> { S(int a) : x{a}, y(2) {}
            int operator()(int) const { return 1; } }; }
        DECLARE(thing)
        template <class T, int N = f(1)> __global__ void __launch_bounds__(N) kernel(T* p) {
        #if A
            if (a) {
        #else
            if (b) {
        #endif
            }
        }
        extern "C" { auto last() -> decltype(g()) { return [] { return 1; }(); } }
    """)
    assert [(f.name.text, f.is_global) for f in file.blocks.functions] == [
        ("S", False),
        ("operator", False),
        ("kernel", True),
        ("last", True),
    ]


def test_edits_that_depend_on_order_collide():
    assert collisions([Edit(0, 4, "a"), Edit(0, 4, "a"), Edit(0, 0, "b"), Edit(4, 4, "c"), Edit(4, 6, "d")]) == []
    assert len(collisions([Edit(0, 9, "a"), Edit(1, 2, "b"), Edit(5, 5, "c")])) == 2
    assert len(collisions([Edit(3, 3, "a"), Edit(3, 3, "b")])) == 1


def test_lines_map_back():
    text, lines = apply_edits(Source(b"1\n2\n3\n4\n"), [Edit(0, 0, "a\nb\n"), Edit(2, 4, "")])
    assert text == "a\nb\n1\n3\n4\n"
    assert [lines.original(line) for line in range(1, 6)] == [1, 1, 1, 3, 4]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_only_line_ends_start_lines(mark):
    source = Source(mark + b"a\r\nb\rc\x0b\x0c\x85\x1cd\n\ne")
    assert [source.line_number(source.text.index(each)) for each in "abcde"] == [1, 2, 3, 3, 5]
    assert source.line_start(len(source.text)) == source.text.index("e")
