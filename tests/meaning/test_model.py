"""What the Model answers, and where it says that it cannot."""

import pytest
from porting import write_tree

from warp2wave.meaning.clang import questions
from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import Unknown
from warp2wave.pipeline.translation import as_it_stands
from warp2wave.syntax.brackets import arguments
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tree import find_files


@pytest.fixture
def model_of(tmp_path):
    def make(text, **others):
        folder = write_tree(tmp_path / "tree", {"a.cu": text, **{f"{name}.h": each for name, each in others.items()}})
        return Model(as_it_stands(find_files([folder], folder, load_settings(folder))).project, "a.cu")

    return make


def probed(model):
    """The values of the arguments of each `probe(...)`."""
    values = (model.constant(each) for call in model.file.names["probe"] for each in arguments(call.next))
    return [None if isinstance(value, Unknown) else value for value in values]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("#define TWICE(n) (2 * (n))\nvoid f() { probe(TWICE(3), TWICE(4)); }", [6, 8]),
        ("enum { A = 3, B }; constexpr int C = B * sizeof(float); void f() { probe(B, C); }", [4, 16]),
        ("constexpr int n = 1; void f(int n) { probe(n); { constexpr int n = 2; probe(n); } }", [None, 2]),
        ("void f() { { constexpr int n = 2; } int n = rand(); probe(n); }", [None]),
        ("constexpr unsigned kAll = 0xff;\n#define USE probe(kAll)\n", [255]),
        ("#ifdef BIG\n#define N 2\n#else\n#define N 1\n#endif\nvoid f() { probe(N); }", [None]),
        ("template <int N> void f() { constexpr int m = N; probe(m); }", [None]),
    ],
)
def test_constants(model_of, text, values):
    assert probed(model_of(text)) == values


def test_a_plain_constant_is_known_in_a_file_too_large_for_libclang(model_of, monkeypatch):
    monkeypatch.setattr(questions, "_MOST_TOKENS", 5)
    assert probed(model_of("constexpr int A = 1 << 4; enum { B = 2 }; void f() { probe(A, B); }")) == [16, None]


@pytest.mark.parametrize(
    "declaration",
    [
        "using Pair = float2; Pair subject;",
        "float2 sample(); decltype(sample()) subject;",
        "#define VECTOR(t, n) t##n\nVECTOR(float, 2) subject;",
        "template <class A, class B> struct Second { using type = B; }; Second<int, float2>::type subject;",
    ],
)
def test_types(model_of, declaration):
    model = model_of(f"float2 other;\n{declaration}")
    assert model.type_at(model.place(model.file.names["subject"][0])).name == "float2"


def test_a_type_that_is_not_in_view_is_unknown(model_of):
    model = model_of("Elsewhere subject;")
    assert isinstance(model.type_at(model.place(model.file.names["subject"][0])), Unknown)


@pytest.mark.parametrize(("argument", "line"), [("1", 1), ("1.f", 2), ("nullptr", 3)])
def test_calls_resolve_through_overloads_and_templates(model_of, argument, line):
    text = f"void g(int) {{}}\nvoid g(float) {{}}\ntemplate <class T> void g(T) {{}}\nvoid f() {{ g({argument}); }}"
    model = model_of(text)
    (callee,) = model.callees(model.place(model.file.names["g"][-1]), model.visible.definitions("g"))
    assert model.source.line_number(callee.function.name.start) == line


def test_what_a_kernel_can_reach(model_of):
    model = model_of("""
        static __device__ void inner() {}
        static __device__ void unused() {}
        __device__ void exported() {}
        static __device__ void outer() { inner(); }
        __global__ void k() { outer(); }
        """)
    answers = [not model.unused_part(function.name) for function in model.file.blocks.functions]
    assert answers == [True, False, False, True, True]


def test_libclang_opens_nothing_that_a_file_names(model_of, tmp_path):
    (tmp_path / "secret.h").write_text("enum { secret = 7 };\n")
    text = f'#define FAR "{tmp_path}/secret.h"\n#include FAR\n#include "own.h"\n'
    model = model_of(text + "enum { A = secret + 1, B = own + 1 }; void f() { probe(A, B); }", own="enum { own = 8 };")
    first, second = probed(model)
    assert (first != 8, second) == (True, 9)
