"""ROCm's host libraries, which the emulator does not provide. A program may link them as long as it starts none."""

import re

# The calls that come before all others.
ENTRY_POINTS = {
    "hipBLAS": ("hipblasCreate",),
    "hipBLASLt": ("hipblasLtCreate",),
    "hipFFT": ("hipfftCreate", "hipfftPlan1d", "hipfftPlan2d", "hipfftPlan3d", "hipfftPlanMany"),
    "hipRAND": ("hiprandCreateGenerator", "hiprandCreateGeneratorHost"),
    "hipSOLVER": ("hipsolverCreate", "hipsolverDnCreate", "hipsolverSpCreate", "hipsolverRfCreate"),
    "hipSPARSE": ("hipsparseCreate",),
    "hiprtc": ("hiprtcCreateProgram", "hiprtcLinkCreate"),
    "MIOpen": ("miopenCreate", "miopenCreateWithStream"),
    "RCCL": ("ncclGetUniqueId", "ncclCommInitAll", "ncclCommInitRank", "ncclCommInitRankConfig"),
    "rocBLAS": ("rocblas_create_handle", "rocblas_initialize"),
    "rocFFT": ("rocfft_setup",),
    "rocRAND": ("rocrand_create_generator",),
    "rocSOLVER": (),
    "rocSPARSE": ("rocsparse_create_handle",),
}


def unloadable(stderr: bytes) -> list[str]:
    """Those that kept a program from starting, as where ROCm is installed only for building."""
    files = re.findall(rb"lib(\w+)\.so[\d.]*(?:: cannot open shared|: /\S+ version|\)$)", stderr, re.MULTILINE)
    return [library for library in ENTRY_POINTS if library.lower().encode() in map(bytes.lower, files)]
