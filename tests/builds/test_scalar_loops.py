"""A ported build leaves a thread's loops scalar, as nvcc does."""

KEYS = """
    __global__ void keys(const int* __restrict__ in, int* __restrict__ out, unsigned count) {
        for (unsigned at = threadIdx.x * 2; at < count % 65536; at += 2048) {
            out[at] = in[at] < 0 ? ~in[at] : in[at] | 0x80000000;
            out[at + 1] = in[at + 1] < 0 ? ~in[at + 1] : in[at + 1] | 0x80000000;
        }
    }
    """
REMARKS = "-Xarch_device -Rpass=loop-vectorize"


def test_turns_of_a_loop_are_not_paired(port, shell):
    rules = f"all:\n\tnvcc -c {REMARKS} a.cu 2>usual\n\tnvcc -c {REMARKS} -Xarch_device -fvectorize a.cu 2>asked\n"
    out = port({"Makefile": rules, "a.cu": KEYS}).out
    shell(out, "make")
    assert ["vectorized loop" in (out / name).read_text() for name in ("usual", "asked")] == [False, True]
