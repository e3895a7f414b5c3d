"""Programs that are linked in the ways that builds link them."""

import re

import pytest

SEPARATE = {
    "twice.cu": "__device__ int twice(int x) { return 2 * x; }\n",
    "run.cu": """
        #include <cstdio>
        __device__ int twice(int);
        static __constant__ int given[1];
        __global__ void kernel() { printf("%s %d\\n", LABEL, twice(given[0])); }
        extern "C" void run(int x) { cudaMemcpyToSymbol(given, &x, 4); kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }
        """,
    "main.c": """
        #include <cuda_runtime.h>
        void run(int);
        int main(void) { int class = 21; run(class); return cudaGetLastError(); }
        """,
}
HOST_LINK = "gcc -I/usr/local/cuda/include main.c"


@pytest.mark.both_hips
def test_separate_compilation(port, shell, emulate):
    links = {
        "objects": "nvcc main.c twice.o run.o",
        "archive": "nvcc -lib twice.o run.o -o libk.a && nvcc -L. -lk main.c",
        "device_link": f"nvcc -dlink twice.o run.o -o d.o && {HOST_LINK} twice.o run.o d.o -lcudart",
        "archives_device_link": f"nvcc -dlink -L. -lk twice.o -o e.o && {HOST_LINK} e.o libk.a -lcudart",
        "thin_archive": "ar rcsT libt.a twice.o run.o && nvcc main.c libt.a",
        "linked_twice": "nvcc main.c twice.o run.o d.o",
        "shared": "nvcc -shared twice.o run.o -o libs.so && nvcc main.c -L. -ls -Xlinker -rpath='$$ORIGIN'",
    }
    commands = "".join(f"\t{link} -o {name}\n" for name, link in links.items())
    makefile = f"all:\n\tnvcc -Xcompiler -fPIC -DLABEL='\"it is\"' -dc twice.cu run.cu\n{commands}"
    result = port({"Makefile": makefile, **SEPARATE})
    shell(result.out, "make")
    assert {name: emulate(result.out / name).stdout for name in links} == dict.fromkeys(links, "it is 42\n")


# g++ starts the threads, and code from hipcc asks their numbers; then the other way round.
OPENMP = {
    "gpu.cu": """
        #ifdef _OPENMP
        #include <omp.h>
        #endif
        int number_by_gxx();
        int number_by_hipcc() { return omp_get_thread_num(); }
        int sum_by_hipcc() {
          int sum = 0;
        #pragma omp parallel num_threads(4) reduction(+ : sum)
          sum += number_by_gxx();
          return sum;
        }
        """,
    "main.cpp": """
        #include <omp.h>
        #include <cstdio>
        int number_by_hipcc(), sum_by_hipcc();
        int number_by_gxx() { return omp_get_thread_num(); }
        int main() {
          int sum = 0;
        #pragma omp parallel num_threads(4) reduction(+ : sum)
          sum += number_by_hipcc();
          printf("%d %d\\n", sum, sum_by_hipcc());
        }
        """,
}


def needed_libraries(shell, program):
    return re.findall(r"NEEDED.*\[lib([a-z0-9]+)", shell(program.parent, f"readelf -d {program.name}"))


@pytest.mark.long
@pytest.mark.both_hips
def test_a_program_has_one_openmp_runtime(port, shell, emulate):
    links = {
        "by_nvcc": "nvcc -Xcompiler -fopenmp main.o gpu.o -lgomp",
        "by_gxx": "g++ -fopenmp main.o gpu.o -lcudart",
        "gomp_first": "g++ -Wl,--no-as-needed -lgomp main.o gpu.o -lcudart",
        "by_path": "g++ main.o gpu.o $$(g++ -print-file-name=libgomp.so) -lcudart",
        "archive": "ar rcs libgpu.a gpu.o && g++ -fopenmp main.o -L. -lgpu -lcudart",
        "response_file": "echo main.o gpu.o >list && g++ -fopenmp @list -lcudart",
        "loader": "g++ -fopenmp main.o gpu_by_gxx.o",  # which might open a library from gpu.cu
        "gold": "g++ -fuse-ld=gold -fopenmp main.o gpu.o -lcudart",
    }
    commands = "".join(f"\t{link} -o {name}\n" for name, link in links.items())
    makefile = "all:\n\tnvcc -Xcompiler -fopenmp -c gpu.cu\n\tg++ -fopenmp -c main.cpp\n"
    makefile += f"\tg++ -fopenmp -x c++ -c gpu.cu -o gpu_by_gxx.o\n{commands}"
    result = port({"Makefile": makefile, **OPENMP})
    shell(result.out, "make")
    assert {name: emulate(result.out / name).stdout for name in links} == dict.fromkeys(links, "6 6\n")
    assert not [name for name in links if "gomp" in needed_libraries(shell, result.out / name)]


def test_openmp_of_host_files_alone_keeps_its_runtime(port, shell):
    sources = {"main.cpp": OPENMP["main.cpp"], "b.cpp": OPENMP["gpu.cu"]}
    result = port({"Makefile": "a:\n\tnvcc -Xcompiler -fopenmp main.cpp b.cpp -o a\n", **sources})
    assert shell(result.out, "make -s && ./a") == "6 6\n"
    assert {"gomp", "omp"} & set(needed_libraries(shell, result.out / "a")) == {"gomp"}


def test_a_host_program_that_offloads_keeps_its_runtime(port, shell):
    offloading = "int main() {\nint status = 1;\n#pragma omp target map(status)\nstatus = 0;\nreturn status; }"
    makefile = "NVCC = nvcc\na:\n\tg++ -fopenmp host.cpp -o a\n"
    result = port({"Makefile": makefile, "host.cpp": offloading, "gpu.cu": OPENMP["gpu.cu"]})
    assert "a keeps libgomp" in shell(result.out, "make -s 2>&1 && ./a")
    assert {"gomp", "omp"} & set(needed_libraries(shell, result.out / "a")) == {"gomp"}


def test_computed_libraries_and_gxx_objects_for_lto(port, shell):
    makefile = """
        NAMES = cublas curand_static cudadevrt cudart
        a:
        \tg++ -O2 -flto -c main.cpp
        \tnvcc -Xlinker --no-as-needed main.o $(addprefix -l,$(NAMES)) -o a
        """
    result = port({"Makefile": makefile, "main.cpp": "int main() {}\n"})
    shell(result.out, "make")
    assert needed_libraries(shell, result.out / "a")[:3] == ["hipblas", "hiprand", "amdhip64"]
    assert "not found" not in shell(result.out, "ldd a")


def test_an_archive_is_made_afresh(port, shell):
    makefile = "a:\n\tnvcc -lib old/f.cpp -o l.a\n\tnvcc -lib g.cpp f.cpp -o l.a\n\tg++ main.cpp l.a -o a\n"
    sources = {"old/f.cpp": "int f() { return 1; }", "f.cpp": "int f() { return 2; }", "g.cpp": ""}
    result = port({"Makefile": makefile, "main.cpp": "int f();\nint main() { return f(); }", **sources})
    assert shell(result.out, "make -s; ./a; echo $?") == "2\n"


PER_THREAD = r"""
    #include <cstdio>
    __constant__ int scalar, table[2];
    __device__ int* pointer;
    __device__ struct Pair { int first, second; } pair;
    __global__ void add() { pair.second = scalar + table[1] + *pointer + pair.first; }
    int main() {
        int values[] = {1, 20, 300, 4000}, sums[3], *memory;
        cudaMalloc(&memory, 4);
        cudaMemcpyAsync(memory, values + 2, 4, cudaMemcpyHostToDevice);
        cudaMemcpyToSymbol(scalar, values, 4);
        cudaMemcpyToSymbolAsync(table, values + 1, 4, 4);
        cudaMemcpyToSymbol(pointer, &memory, sizeof memory);
        cudaMemcpyToSymbolAsync(pair, values + 3, 4, 0, cudaMemcpyHostToDevice, 0);
        cudaLaunchKernel(add, 1, 1, nullptr);
        cudaLaunchCooperativeKernel(add, 1, 1, nullptr, 0, 0);
        cudaMemcpyFromSymbol(sums, pair, 4, 4);
        cudaMemcpyFromSymbolAsync(sums + 1, scalar, 4);
        cudaMemcpyFromSymbolAsync(sums + 2, pair, 4, 0, cudaMemcpyDeviceToHost);
        cudaStreamSynchronize(0);
        printf("%d %d %d %d\n", sums[0], sums[1], sums[2], cudaGetLastError());
    }
    """


@pytest.mark.both_hips
@pytest.mark.parametrize("flag", ["--default-stream per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"])
def test_a_default_stream_in_each_thread_keeps_the_overloads(port, shell, emulate, flag):
    result = port({"Makefile": f"all:\n\tnvcc {flag} a.cu\n", "a.cu": PER_THREAD})
    shell(result.out, "make")
    assert emulate(result.out / "a.out").stdout == "4321 1 4000 0\n"


def test_relocatable_code_with_line_tables_beside_a_lane_map(port, shell, emulate):
    product = """
        __global__ void multiply(double* d) {
            asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
                         : "+d"(d[0]), "+d"(d[1]) : "d"(d[2]));
        }
    """
    main = """
        #include <cstdio>
        __global__ void number(int* out) { out[threadIdx.x] = threadIdx.x + threadIdx.y; }
        int main() {
            int* p;
            cudaMallocManaged(&p, 256);
            number<<<1, 64>>>(p);
            cudaDeviceSynchronize();
            printf("%d", p[40]);
        }
    """
    result = port({"b.cu": product, "a.cu": main, "Makefile": "a:\n\tnvcc -rdc=true -lineinfo a.cu -o a\n"})
    shell(result.out, "make")
    assert ("interleaved.h" in result.text, emulate(result.out / "a").stdout) == (True, "40")


def test_a_program_links_to_a_shared_library_under_the_emulator(port, emulate):
    files = {
        "k.cu": 'extern "C" int reset() { return cudaSetDevice(0); }',
        "main.c": "int reset(); int main() { return reset(); }",
    }
    commands = "nvcc -shared -Xcompiler -fPIC k.cu -o libk.so", "gcc main.c libk.so -Wl,-rpath,. -o a", "./a"
    result = port(files | {"Makefile": "all:\n" + "".join(f"\t{each}\n" for each in commands)})
    done = emulate("make", "-C", result.out)
    assert done.returncode == 0, done.stderr
