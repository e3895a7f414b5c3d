"""An installed library serves its consumers after the port's folder is gone."""

import shutil

import pytest

LIBRARY = {
    "include/votes/votes.h": """
        #pragma once
        #include <cuda_runtime.h>
        struct __align__(16) Count { int value; };
        cudaError_t count_votes(Count* count);
        """,
    "include/votes/detail/vote.cuh": """
        #pragma once
        __device__ inline int votes(bool yes) { return __popc(__ballot_sync(~0u, yes)); }
        """,
    "src/votes.cu": """
        #include <votes/detail/vote.cuh>
        #include <votes/votes.h>
        __managed__ int total;
        __global__ void kernel() { total = votes(true); }
        cudaError_t count_votes(Count* count) {
          kernel<<<1, 64>>>();
          cudaError_t status = cudaDeviceSynchronize();
          count->value = total;
          return status;
        }
        """,
}
HOST_CONSUMER = """
    #include <cstdio>
    #include <votes/votes.h>
    int main() { Count count; return count_votes(&count) || printf("%d\\n", count.value) < 0; }
    """
CUDA_CONSUMER = """
    #include <cstdio>
    #include <votes/detail/vote.cuh>
    __global__ void kernel() {
      int own = __shfl_sync(~0u, votes(threadIdx.x < 5), 0);
      if (threadIdx.x == 0) printf("%d\\n", own);
    }
    int main() { kernel<<<1, 32>>>(); return cudaDeviceSynchronize(); }
    """
STYLES = pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["hip", "portable"])


@pytest.mark.long
@STYLES
def test_cmake(port, shell, emulate, tmp_path, flags):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(votes CXX CUDA)\nadd_subdirectory(src)\n",
        "src/CMakeLists.txt": """
            find_package(CUDAToolkit REQUIRED)
            add_library(votes STATIC votes.cu)
            target_include_directories(votes PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       $<INSTALL_INTERFACE:include> ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
            target_link_libraries(votes PUBLIC CUDA::cudart PRIVATE cublas)
            install(TARGETS votes EXPORT targets DESTINATION lib)
            install(EXPORT targets DESTINATION lib/cmake/votes)
            install(FILES votes-config.cmake DESTINATION lib/cmake/votes)
            install(DIRECTORY ../include/ DESTINATION include)
            """,
        "src/votes-config.cmake": """
            include(CMakeFindDependencyMacro)
            find_dependency(CUDAToolkit 11)
            include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
            """,
        **LIBRARY,
    }
    library = port(files, *flags).out
    shell(
        library, "cmake -B build --install-prefix /p && make -C build install", W2W_VENDOR="amd", DESTDIR=str(tmp_path)
    )
    shutil.rmtree(library)

    def consumer(languages, source, text):
        commands = (
            f"project(a {languages})\nfind_package(votes)\nadd_executable(a {source})\ntarget_link_libraries(a votes)"
        )
        folder = port({"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.18)\n{commands}", source: text}, *flags).out
        shell(folder, f"cmake -B build -DCMAKE_PREFIX_PATH={tmp_path}/p && cmake --build build", W2W_VENDOR="amd")
        return emulate(folder / "build/a").stdout

    assert consumer("CXX", "a.cpp", HOST_CONSUMER) == "32\n"
    assert consumer("CUDA", "a.cu", CUDA_CONSUMER) == "5\n"


def test_make(port, shell, emulate, tmp_path, rocm):
    files = {
        "Makefile": """
            install:
            \t$(MAKE) -C src
            \tmkdir -p $(PREFIX)/include/votes $(PREFIX)/lib
            \tfor name in include/votes/*.h; do /usr/bin/install -m 644 $$name $(PREFIX)/include/votes; done
            \tcp -r include/votes/detail $(PREFIX)/include/votes/
            \tinstall -t $(PREFIX)/lib src/libvotes.a votes.pc
            """,
        "src/Makefile": "libvotes.a:\n\tnvcc -I../include -lib votes.cu -o $@\n",
        "votes.pc": "Libs: -lvotes -lcudart -lcudadevrt\n",
        **LIBRARY,
    }
    library, prefix = port(files).out, tmp_path / "prefix"
    shell(library, f"make install PREFIX={prefix}")
    shutil.rmtree(library)
    (prefix / "a.cpp").write_text(HOST_CONSUMER)
    (prefix / "b.hip").write_text("#include <votes/detail/vote.cuh>\n")
    shell(prefix, f"g++ -Iinclude -I{rocm.root}/include a.cpp -Llib $(cut -d: -f2 lib/votes.pc) -o a")
    shell(prefix, f"{rocm.hipcc} --offload-arch=gfx942 -Iinclude -c b.hip")
    assert emulate(prefix / "a").stdout == "32\n"
