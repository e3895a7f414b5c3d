"""What becomes of a CMake file's text."""

import pytest

START = "cmake_minimum_required(VERSION 3.18)\n"
INCLUDE = 'include("${CMAKE_CURRENT_LIST_DIR}/warp2wave/toolkit/rocm.cmake")\n'


@pytest.mark.parametrize(
    ("line", "ported"),
    [
        ("project(a LANGUAGES CXX CUDA) # CUDA", None),
        ('ENABLE_LANGUAGE("CUDA")', None),
        ("set(LANGUAGES C CUDA)", None),
        ("find_package(CUDAToolkit 12 REQUIRED)", "w2w_find_package(CUDAToolkit 12 REQUIRED)"),
        ("target_link_libraries(a ${NVVM_LIB} ${M_LIB})", "target_link_libraries(a $<1:${NVVM_LIB}> ${M_LIB})"),
        ("add_compile_definitions(T=cudaStream_t)", "add_compile_definitions(T=hipStream_t)"),
        ('set(FLAGS "-O2 -DT=__nv_bfloat16")', 'set(FLAGS "-O2 -DT=__hip_bfloat16")'),
        ("add_custom_target(a COMMAND nvcc a.cu)", "add_custom_target(a COMMAND ${W2W_PROGRAMS}nvcc a.cu)"),
        ("include_directories(/usr/local/cuda/include)", "include_directories(${W2W_CUDA_ROOT}/include)"),
    ],
)
def test_commands(port, line, ported):
    assert port({"CMakeLists.txt": f"{START}{line}\n"}).text == f"{START}{INCLUDE}{ported or line}\n"


def test_a_project_without_cuda_is_left_alone(port):
    assert port({"CMakeLists.txt": f"{START}project(CUDA CXX)\n"}).is_unchanged()


@pytest.mark.parametrize(
    ("before", "ported"),
    [
        (f"{START[:-1]} #[[ a\nb ]]\n", f"{START}{INCLUDE} #[[ a\nb ]]\n"),
        (f"{START}#[=[ a\nb ]=]\n", f"{START}{INCLUDE}#[=[ a\nb ]=]\n"),
        (f"{START[:-1]} # a\n", f"{START[:-1]} # a\n{INCLUDE}"),
        ("#[[ a\nb ]] ", f"#[[ a\nb ]] \n{INCLUDE}"),
    ],
)
def test_the_include_stays_out_of_comments(port, before, ported):
    assert port({"CMakeLists.txt": f"{before}project(a CUDA)\n"}).text == f"{ported}project(a CUDA)\n"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("target_link_libraries(a CUDA::nppc)", ("error", "build-library", 2)),
        ("set_property(TARGET a PROPERTY CUDA_OPTIX_COMPILATION ON)", ("error", "build-flag", 2)),
        ("cuda_compile_ptx(files a.cu)", ("warning", "build-flag", 2)),
        ('set(CMAKE_CUDA_FLAGS "-O3 --made-up")', ("warning", "build-flag", 2)),
        ("project(a CUDA", ("warning", "build-file", 1)),
    ],
)
def test_findings(port, line, problem):
    assert port({"CMakeLists.txt": f"{START}{line}\n"}).problems == [problem]


COMMANDS = """project(HIP CXX {language})
target_compile_features(a PUBLIC {standard}_std_20)
set_source_files_properties(a.cpp PROPERTIES LANGUAGE {language})
set(CMAKE_{language}_FLAGS "${{CMAKE_{language}_FLAGS}} ${{HIP_FLAGS}}")
target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CXX,{language}>:-G>)
"""


def test_a_port_of_the_first_release_gets_its_language_back(port):
    earlier = {"warp2wave/toolkit/rocm.cmake": 'include("${W2W_TOOLKIT}/hip_targets.cmake")\n'}
    as_hip = {"CMakeLists.txt": START + INCLUDE + COMMANDS.format(language="HIP", standard="hip")}
    assert port(as_hip | earlier).text == START + INCLUDE + COMMANDS.format(language="CUDA", standard="cuda")
    assert port(as_hip).is_unchanged()
