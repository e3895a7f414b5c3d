"""The ways in which device code reaches a program."""

import json

import pytest
from porting import write_tree

TRIPLE = """
    #include <hip/hip_runtime.h>
    __device__ int factor = 3;
    __device__ int times(int value) { return value * factor; }
    extern "C" __global__ void triple(int* value) { *value = times(*value); }
    extern "C" void launchTriple(int* value) { triple<<<1, 1>>>(value); }
"""
MAIN = """
    #include <hip/hip_runtime.h>
    #include <dlfcn.h>
    #include <cstdio>
    extern "C" void launchTriple(int* value);
    __device__ int times(int value);
    __global__ void start(int* value) { *value = START; }
    int main(int, char** arguments) {
        int* value;
        hipMallocManaged(&value, sizeof(int));
        start<<<1, 1>>>(value);
        THEN;
        int error = hipDeviceSynchronize();
        std::printf("%d\\n", *value);
        return error;
    }
"""
DLOPEN = """
    void* library = dlopen(arguments[1], RTLD_NOW);
    ((void (*)(int*))dlsym(library, "launchTriple"))(value);
    dlclose(library)
"""
LIBRARY = """
    hipLibrary_t library, owner;
    hipKernel_t kernel, named;
    const char* name;
    unsigned count;
    void* parameters[] = {&value};
    hipLibraryLoadFromFile(&library, arguments[1], (hipJitOption*)0, nullptr, 0, (hipLibraryOption*)0, nullptr, 0);
    hipLibraryGetKernelCount(&count, library);
    hipLibraryEnumerateKernels(&kernel, 1, library);
    hipKernelGetName(&name, kernel);
    hipKernelGetLibrary(&owner, kernel);
    hipLibraryGetKernel(&named, owner, name);
    hipLaunchKernel(named, count, 1, parameters);
    hipDeviceSynchronize();
    hipLibraryUnload(library)
"""
VERSION = """
    int version;
    hipSetDevice(1);
    hipRuntimeGetVersion(&version);
    std::printf("%d %s errors\\n", version / 10000000, hipGetLastError() ? "keeps" : "erases");
    launchTriple(value)
"""
MODULE = """
    hipModule_t module;
    hipFunction_t function;
    void* parameters[] = {&value};
    hipModuleLoad(&module, arguments[1]);
    hipModuleGetFunction(&function, module, "triple");
    hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr)
"""


@pytest.fixture
def sources(tmp_path):
    def write(then="launchTriple(value)", start="14"):
        write_tree(tmp_path, {"triple.hip": TRIPLE, "main.hip": MAIN.replace("THEN", then).replace("START", start)})
        return tmp_path / "main.hip", tmp_path / "triple.hip"

    return write


@pytest.mark.sampled
@pytest.mark.parametrize(
    "flags",
    [["-O0"], ["--offload-compress", "--offload-arch=gfx90a"], ["-fgpu-default-stream=per-thread"]],
    ids=["unoptimised", "compressed-with-two-targets", "per-thread-stream"],
)
def test_two_code_objects(flags, sources, hipcc, emulate, tmp_path):
    hipcc(*flags, *sources(), "-o", tmp_path / "program")
    assert emulate(tmp_path / "program").stdout == "42\n"


def test_relocatable_device_code(sources, hipcc, emulate, tmp_path):
    hipcc("-fgpu-rdc", *sources(start="times(5)"), "-o", tmp_path / "program")
    assert emulate(tmp_path / "program").stdout == "45\n"


@pytest.mark.parametrize(
    ("then", "flags"), [(DLOPEN, ["-shared", "-fPIC"]), (MODULE, ["--genco"])], ids=["so", "module"]
)
def test_code_that_is_loaded_late(then, flags, sources, hipcc, emulate, tmp_path):
    main, triple = sources(then)
    hipcc(*flags, triple, "-o", tmp_path / "late")
    hipcc(main, "-o", tmp_path / "program")
    assert emulate(tmp_path / "program", tmp_path / "late").stdout == "42\n"


def test_a_library_of_kernels(sources, rocm, hipcc, emulate, tmp_path):
    if rocm.version() < (7, 2):
        pytest.skip("the calls are HIP 7.2's")
    test_code_that_is_loaded_late(LIBRARY, ["--genco"], sources, hipcc, emulate, tmp_path)


@pytest.mark.both_hips
def test_a_program_that_asks_for_the_other_hip(sources, hipcc, emulate, tmp_path):
    program = tmp_path / "program"
    hipcc(*sources(VERSION), "-o", program)
    linked, names = program.read_bytes(), [b"libamdhip64.so.6", b"libamdhip64.so.7"]
    own, other = sorted(names, key=lambda name: name not in linked)
    assert own in linked
    for name in (own, other):
        program.write_bytes(linked.replace(own, name))
        assert emulate(program).stdout == ("7 keeps errors\n42\n" if name == names[1] else "6 erases errors\n42\n")


def test_a_call_that_the_emulator_lacks_is_named(sources, hipcc, emulate, tmp_path):
    hipcc(*sources("hipIpcMemHandle_t handle; hipIpcGetMemHandle(&handle, value)"), "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert (done.returncode, done.stdout) == (134, "")
    assert "the emulator lacks the call hipIpcGetMemHandle" in done.stderr


def test_statistics_add_up_over_processes(sources, hipcc, emulate, tmp_path):
    hipcc(*sources(), "-o", tmp_path / "program")
    emulate("sh", "-c", '"$0" && "$0"', tmp_path / "program", flags=["--stats", tmp_path / "stats.json"])
    kernels = json.loads((tmp_path / "stats.json").read_text())["kernels"]
    assert {each["name"]: (each["launches"], each["waves"]) for each in kernels} == {
        "start(int*)": (2, 2),
        "triple": (2, 2),
    }
