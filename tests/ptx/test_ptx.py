import pytest


def kernel(statement):
    return f"__global__ void k(int* p, int x) {{\n  {statement}\n}}\n"


def test_one_instruction_is_one_line_under_its_original(port):
    statement = 'asm("bfe.u32 %0, %1, 4, %2;" : "=r"(*p) : "r"(x), "r"(warpSize))'
    lines = port(kernel(f"{statement};")).text.splitlines()
    assert lines[-3:-1] == [
        f"  /* {statement} */",
        "  w2w::ptx::out(*p) = w2w::ptx::bfe<uint32_t>(x, 4, w2w::warp_size);",
    ]


def test_line_ends_and_comments_within_a_statement_are_kept(port, builds):
    source = '#define F(x) \\\n  asm("neg.s32 %0, %0;" /* why */ \\\n  "not.b32 %0, %0;" : "+r"(x))\n'
    result = port((source + kernel("if (x) F(*p); else F(x);")).replace("\n", "\r\n").encode())
    assert "why" in result.text
    assert "\n" not in result.text.replace("\r\n", "")
    builds(result)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wgmma.fence.sync.aligned;", "`wgmma.fence.sync.aligned` cannot be ported"),
        ("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%0}];", "tensor memory accelerator"),
        ("fence.acq_rel.cluster;", "clusters"),
        ("add.u32.odd %0, %0, 1;", "`add.u32.odd` is not translated"),
        ("add.u32 %0, %0;", "`add.u32` is not translated"),
        ("mov.u32 %0, %gridid;", "the register `%gridid` is not translated"),
        ("mov.u32 %0, %7;", "`%7` is not an operand"),
        ("mov.u32 %0, elsewhere;", "`elsewhere` is not declared"),
        ("bra OUT;", "outside this statement"),
        (".shared .b32 buffer[4];", "the directive `.shared`"),
        ("mov.u32 %0, 1", "no closing semicolon"),
        ("mov.u32 %0, ;", "an operand is missing"),
    ],
)
def test_what_cannot_be_lowered_is_named_and_left(text, message, port):
    result = port(kernel(f'asm("{text}" : "+r"(x));'))
    assert result.problems == [("error", "inline-ptx", 2)]
    assert message in result.findings[0]["message"]
    assert f'  asm("{text}"' in result.text


def test_a_macro_is_lowered_for_its_uses_in_other_files(port, folded):
    result = port(
        {
            "a.cu": '#include "ops.cuh"\n'
            "__global__ void k(volatile int* p) { int d; APPLY(min, d); *p = d; BOTH(d); *p = d; }",
            "ops.cuh": '#define APPLY(op, d) asm(#op ".s32 %0, 3, -4;" : "=r"(d))\n#define BOTH(d) APPLY(max, d)\n',
        }
    )
    assert folded(result) == [-4, 3]


def test_a_text_that_was_not_translated_stops_the_build(port, builds):
    result = port('#define OP(op) asm(#op ".s32 %0, %0;" : "+r"(*p))\n' + kernel("OP(neg);"))
    result.path.write_text(result.text.replace("OP(neg)", "OP(abs)"))
    with pytest.raises(AssertionError, match="this PTX was not translated"):
        builds(result)


def test_a_text_from_an_unknown_macro_is_an_error(port):
    assert port(kernel('asm("ld." SPACE ".u32 %0, [%1];" : "=r"(x) : "l"(p));')).problems == [
        ("error", "inline-ptx", 2)
    ]


@pytest.mark.parametrize(
    "source",
    [
        'void f(unsigned x) { asm volatile("rdtsc" : "=a"(x)); asm volatile("" : : "r"(x)); }',
        'void f() { asm volatile("vadd.s32 q0, q1, q2"); }',
        'void f(int x) { asm("fcvt.ps.f16 %[r], %[r]\\n" : [r] "+f"(x)); }',
        'int renamed() asm("other_name");',
        kernel('asm volatile("" ::: "memory");'),
        kernel('asm volatile("s_waitcnt lgkmcnt(0)");'),
    ],
)
def test_other_assembly_is_left_alone(source, port):
    result = port(source)
    assert (result.problems, "w2w" in result.text) == ([], False)


def test_operands_need_no_commas(port, builds):
    builds(port(kernel('asm volatile("st.global.u8 [%1], %0;" :: "r"(x) "l"(p) : "memory");')))


def test_a_feature_of_a_later_architecture_is_off(port):
    feature = "#if __CUDA_ARCH__ >= 900\n#define HAS_WGMMA\n#endif\n"
    result = port(feature + kernel('#ifdef HAS_WGMMA\nasm("wgmma.fence.sync.aligned;");\n#endif'))
    assert (result.problems, result.notes) == ([], [("inline-ptx", 6)])


def test_a_text_that_only_the_host_pass_defines_is_not_lowered(port, builds):
    macro = '#if __CUDA_ARCH__ >= 200\n#define MAD "fma.rn.f32 "\n#else\n#define MAD "mad.f32 "\n#endif\n'
    result = port(macro + '__global__ void k(float* p) { asm(MAD "%0, %0, %0, %0;" : "+f"(*p)); }')
    assert result.problems == []
    builds(result)


def test_an_input_may_serve_as_a_scratch_register(port, folded):
    result = port("""
        __global__ void k(volatile unsigned* out) {
            const unsigned mask = 6;
            unsigned sum = 1, kept = 5;
            asm("and.b32 %1, %1, 3; add.u32 %0, %0, %1;" : "+r"(sum) : "r"(mask));
            asm volatile("add.u32 %0, %0, 1;" ::"r"(kept));
            out[0] = sum, out[1] = mask, out[2] = kept;
        }
    """)
    assert (result.problems, folded(result)) == ([], [3, 6, 5])
