"""Textures and surfaces, in programs that check themselves against the CUDA programming guide."""

from pathlib import Path

import pytest

FILES = Path(__file__).parent / "textures"
WITH_REFERENCES = ("references.cu", "other_file.cu", "references.cuh", "host_calls.c", "driver_calls.cpp", "expect.h")
FETCH = "__global__ void k(cudaTextureObject_t t, float* p) { *p = tex2D<float>(t, p[1], p[2]); }\n"


def read(*names):
    return {name: (FILES / name).read_bytes() for name in names}


def test_objects(port, hipcc, emulate, tmp_path):
    result = port(read("sampling.cu", "expect.h"))
    assert result.problems == []
    hipcc(result.path, "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert (done.stdout, done.returncode) == ("done\n", 0), done.stderr
    assert "trap" in emulate(tmp_path / "program", "write outside a surface").stderr


@pytest.mark.long
@pytest.mark.both_hips
def test_references_and_host_calls(port, hipcc, host_compiler, emulate):
    out = port(read(*WITH_REFERENCES)).out
    host_compiler("gcc", "-c", out / "host_calls.c", "-o", out / "host.o")
    host_compiler("g++", "-c", out / "driver_calls.cpp", "-o", out / "driver.o")
    hipcc("--genco", out / "other_file.cu", "-o", out / "module")
    hipcc(out / "host.o", out / "driver.o", out / "references.cu", out / "other_file.cu", "-o", out / "program")
    done = emulate(out / "program", out / "module")
    assert (done.stdout, done.returncode) == ("done\n", 0), done.stderr


def test_one_port_takes_the_image_unit_where_there_is_one(port, device_ir):
    result = port(FETCH)
    assert "image.sample" in device_ir(result, arch="gfx1100")
    assert "image.sample" not in device_ir(result)


@pytest.mark.parametrize(("arch", "said"), [("gfx942", "gfx942 has no image unit"), ("gfx1100", "but for `tex2D`")])
def test_one_note_gives_the_cost(port, arch, said):
    (finding,) = port(FETCH + FETCH.replace("k(", "other("), "--arch", arch).findings
    assert (finding["severity"], said in finding["message"]) == ("note", True)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("#define TABLE(T) static texture<T> of_##T;\nTABLE(int)", "#define TABLE(T) w2w::texture<T> of_##T;"),
        ("template <class T> struct Of { typedef texture<T> type; };\nstatic Of<int>::type t;", "\nOf<int>::type t;"),
        ("using Canvas = surface<void, 2>;\nnamespace { namespace a { Canvas c; } }", 'extern "C" { Canvas c; }'),
        ("typedef texture<int> T; struct S { typedef int T; static T n; };", "static T n;"),
        ("static texture<int>& chosen();", "static w2w::texture<int>& chosen();"),
    ],
)
def test_a_reference_gets_a_symbol(port, code, expected):
    assert expected in port(f"{code}\n").path.read_text()


@pytest.mark.parametrize(("arch", "problems"), [("gfx942", [("error", "software-texture", 3)]), ("gfx1100", [])])
def test_hip_keeps_its_own(port, arch, problems):
    code = "#include <hip/hip_runtime.h>\ntexture<int> t;\n__device__ int f() { return tex1Dfetch(t, 0); }\n"
    result = port({"a.hip": code}, "--arch", arch)
    assert (result.problems, result.is_unchanged("a.hip")) == (problems, True)


def test_only_a_float_from_a_reference_saturates(port):
    result = port("""
        texture<uchar4, 2, cudaReadModeNormalizedFloat> colours;
        texture<int> numbers;
        __global__ void k(unsigned char* p) { p[0] = tex2D(colours, 0, 0).w * 300; p[1] = tex1Dfetch(numbers, 0); }
    """)
    assert "w2w::saturating(tex2D(colours, 0, 0).w * 300); p[1] = tex1Dfetch(" in result.path.read_text()


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        (
            "void f(cudaTextureDesc d) { d.maxAnisotropy = 8; } __device__ void g() { tex1DGrad<int>(0, 0, 0, 0); }",
            "warning",
        ),
        ("void f(cudaMemcpy3DParms p) { cudaGraphMemcpyNodeGetParams(0, &p); p.dstArray = 0; }", "warning"),
        ("void f() { cudaExternalMemoryGetMappedMipmappedArray(0, 0, 0); }", "error"),
        ('__device__ void f(long t) { asm("sust.p.1d.b32.trap [%0, {0}], {0};" :: "l"(t)); }', "error"),
        ('__device__ void f(long t) { asm("tex.1d.v4.s32.s32 {_, _, _, _}, [%0, %0, {0}];" :: "l"(t)); }', "error"),
        ('__device__ void f(long t) { asm("tex.1d.v4.s32.s32 {_, _, _, _}, [%0, {0}], {1};" :: "l"(t)); }', "error"),
        ('__device__ void f(long t) { asm("tex.1d.v4.s32.s32 {_, _, _, _}|_, [%0, {0}];" :: "l"(t)); }', "error"),
    ],
)
def test_what_differs_is_reported(port, code, severity):
    assert [found for found, _, _ in port(f"{code}\n").problems] == [severity]


def test_a_project_may_have_a_class_named_texture(port, builds):
    result = port("""
        #include <cuda_runtime.h>
        struct texture { cudaTextureObject_t object; };
        __global__ void read(float* out, texture from) { *out = tex1Dfetch<float>(from.object, 0); }
        """)
    assert result.problems == []
    builds(result)
