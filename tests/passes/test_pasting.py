import pytest


def test_pasted_names_are_defined(port, builds):
    result = port(
        {
            "a.cu": '#include "gpu.h"\nvoid f(void* p) { GPU(Stream_t) s; API(Free)(p); }\n',
            "gpu.h": """
                #define GPU(name) cuda##name
                #define JOIN(a, b) a##b
                #define EXPAND(a, b) JOIN(a, b)
                #define PREFIX cuda
                #define API(name) EXPAND(PREFIX, name)
            """,
        }
    )
    assert "#define cudaFree hipFree\n#define cudaStream_t hipStream_t\n" in result.text
    assert result.is_unchanged("gpu.h")
    builds(result)


def test_an_argument_that_is_pasted_keeps_its_spelling(port, builds):
    result = port("""
        #define COUNTED(call) static int calls_of_##call; void counted_##call(void* p) { calls_of_##call++; call(p); }
        COUNTED(cudaFreeHost)
        int f(void* p) { counted_cudaFreeHost(p); return calls_of_cudaFreeHost; }
    """)
    assert "COUNTED(cudaFreeHost)" in result.text
    builds(result)


def test_an_argument_that_only_becomes_text_is_kept(port):
    assert "NAME(cudaFree)" in port("#define NAME(x) #x\nconst char* n = NAME(cudaFree);\n").text


def test_x_macros_and_every_arm(port):
    result = port("""
        #ifdef ASYNC
        #define COPY(x) cudaMemcpy##x##Async
        #else
        #define COPY(x) cudaMemcpy##x
        #endif
        #define EACH(apply) apply(2D)
        auto copy = EACH(COPY);
    """)
    assert "#define cudaMemcpy2D hipMemcpy2D\n#define cudaMemcpy2DAsync hipMemcpy2DAsync\n" in result.text


def test_pasted_shuffles_keep_32_lanes(port, builds):
    result = port(
        "#define MOVE(how, v) __shfl_##how##_sync(~0u, v, 1)\n__global__ void k(int* p) { *p = MOVE(up, *p); }\n"
    )
    assert "#define __shfl_up_sync w2w::shfl_up_sync" in result.text
    builds(result)


def test_a_pasted_name_with_no_counterpart(port):
    result = port("#define V(op) cudaGraphics##op\nvoid f() { V(EGLRegisterImage)(0, 0, 0); }\n")
    assert result.problems == [("error", "pasted-name", 2)]


def test_a_pasting_macro_with_no_visible_use(port):
    assert port({"gpu.h": "#define GPU(name) cuda##name\n"}).problems == [("warning", "pasted-name", 1)]


@pytest.mark.long
def test_runaway_expansion_is_cut_short(port):
    doublings = "".join(f"#define M{n + 1}(x) M{n}(x) M{n}(x)\n" for n in range(40))
    result = port(f"#define M0(x) cuda##x\n{doublings}M40(b)\n")
    assert result.problems == [("error", "pasted-name", 42)]


@pytest.mark.parametrize(("prefix", "problems"), [("step", []), ("cuda", [("error", "pasted-name", 8)])])
def test_a_huge_expansion_matters_only_if_it_can_form_a_toolkit_name(port, prefix, problems):
    levels = (f"#define L{n + 1}(x) " + " ".join(f"L{n}(x##{digit})" for digit in range(10)) for n in range(6))
    assert port("\n".join(["#define L0(x) int x;", *levels, f"L6({prefix})"])).problems == problems
