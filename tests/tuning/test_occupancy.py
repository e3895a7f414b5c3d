import random
import re
import subprocess

import pytest

from warp2wave.core.targets import gpu_targets
from warp2wave.tuning.occupancy import Limit, Resources, target_for


@pytest.mark.parametrize("arch", gpu_targets())
def test_the_model_gives_the_compilers_figure(rocm, tmp_path, arch):
    draw, target, kernels = random.Random(7), target_for(arch), []
    for number in range(60):
        threads = draw.choice([32, 64, 96, 128, 192, 256, 320, 512, 768, 1024])
        registers, lds = (
            draw.randrange(8, 120 if threads > 256 else 250),
            draw.choice([0, 512 * draw.randrange(1, 128)]),
        )
        table = f'__attribute__((shared)) int table[{lds // 4}]; __asm volatile("" :: "v"(table[*at]++));' * bool(lds)
        kernels.append(
            f"__attribute__((global, amdgpu_flat_work_group_size({threads}, {threads}))) void k{number}(int* at) "
            f'{{ {table} __asm volatile("" ::: "v{registers}"); }} // {threads}'
        )
    (tmp_path / "a.hip").write_text("\n".join(kernels))
    command = [rocm.llvm_folder() / "clang++", f"--offload-arch={arch}", "--cuda-device-only", "-nogpuinc", "-nogpulib"]
    listing = subprocess.run([*command, "-O2", "-S", tmp_path / "a.hip", "-o", "-"], capture_output=True, text=True)
    figures = [
        re.findall(rf"^; {name}: (\d+)", listing.stdout, re.M) for name in ("NumVgprs", "LDSByteSize", "Occupancy")
    ]
    for kernel, (vgprs, lds, waves) in zip(kernels, zip(*figures, strict=True), strict=True):
        used, threads = Resources(int(vgprs), lds_bytes=int(lds)), int(kernel.split()[-1])
        assert target.compilers_figure(used, threads) == int(waves), kernel
        assert target.occupancy(used, threads).waves_per_simd <= int(waves)


@pytest.mark.parametrize(
    ("used", "threads", "waves", "limit"),
    [
        (Resources(64), 256, 8, Limit.NONE),
        (Resources(65), 1024, 4, Limit.REGISTERS),
        (Resources(32, lds_bytes=13107), 256, 4, Limit.LDS),
        (Resources(32), 768, 6, Limit.BLOCK_SIZE),
        (Resources(32, sgprs=104), 256, 7, Limit.REGISTERS),
    ],
)
def test_only_whole_blocks_are_resident(used, threads, waves, limit):
    found = target_for("gfx942").occupancy(used, threads)
    assert (found.waves_per_simd, found.limit) == (waves, limit)


def test_products_differ_in_their_compute_units():
    assert [target_for("gfx942", name).compute_units for name in (None, "MI300X", "MI300A")] == [304, 304, 228]
