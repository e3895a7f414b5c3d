"""Which build `verify` takes for a project with no settings."""

import pytest
from porting import run

from warp2wave.harness.own_build import find_builds

MAKE = "app: a.cu\n\tnvcc a.cu -o app\n"
CMAKE = "project(app CUDA)\n"
DOCUMENTS = "html:\n\tsphinx-build . out\n"


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"Makefile": MAKE, "src/Makefile": MAKE}, ["Makefile"]),
        ({"Makefile": "all:\n\t$(MAKE) -C src\n", "src/Makefile": MAKE}, ["Makefile"]),
        ({"CMakeLists.txt": "add_subdirectory(lib)", "lib/CMakeLists.txt": CMAKE}, ["CMakeLists.txt"]),
        ({"Makefile": DOCUMENTS, "src/gpu/makefile": MAKE}, ["src/gpu/makefile"]),
        ({"docs/Makefile": DOCUMENTS, "src/CMakeLists.txt": CMAKE}, ["src/CMakeLists.txt"]),
        ({"Makefile": MAKE, "CMakeLists.txt": CMAKE}, ["CMakeLists.txt, chosen over Makefile"]),
        ({"Makefile": MAKE + "check: app\n", "CMakeLists.txt": CMAKE}, ["Makefile, chosen over CMakeLists.txt"]),
        ({"Makefile": MAKE, "CMakeLists.txt": "enable_testing()"}, ["Makefile, chosen over CMakeLists.txt"]),
        ({"Makefile": "# CMAKE generated file\ntest: a.cu", "CMakeLists.txt": CMAKE}, ["CMakeLists.txt"]),
        ({"src/Makefile": MAKE, "out/Makefile": MAKE, "out/CMakeCache.txt": ""}, ["src/Makefile"]),
        ({"src/CMakeLists.txt": CMAKE, "src/CMakeCache.txt": ""}, ["src/CMakeLists.txt"]),
        ({"a/Makefile": MAKE, "b/CMakeLists.txt": CMAKE}, ["a/Makefile", "b/CMakeLists.txt"]),
        ({"docs/Makefile": DOCUMENTS, "Makefile/readme": ""}, []),
    ],
)
def test_the_choice_of_a_build(files, chosen, project):
    assert list(map(str, find_builds(project(files)))) == chosen


def test_options_that_leave_out_the_gpu_or_the_tests_are_turned_on(project):
    wanted = ["APP_WITH_CUDA", "USE_CUDA", "app_build_tests", "APP_TESTS", "ENABLE_UNIT_TESTS"]
    others = ["NO_CUDA", "APP_DISABLE_TESTS", "APP_BUILD_MPI_TESTS", "CUDA_FAST_MATH", "BUILD_EXAMPLES"]
    options = "".join(f'option({name} "Build (all of) it" OFF)\n' for name in wanted + others)
    (build,) = find_builds(project({"CMakeLists.txt": CMAKE + options + 'option(WITH_CUDA "" ON)'}))
    (command,) = build.commands(7)
    assert [word[2:-3] for word in command.split() if word.startswith("-D")] == ["BUILD_TESTING", *wanted]
    assert command.endswith("-j 7")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.cu": ""}, "no Makefile or CMakeLists.txt to build it. `warp2wave check . --compile`"),
        ({"a/Makefile": MAKE, "b/Makefile": MAKE}, "has a build in each of a, b"),
    ],
)
def test_a_project_that_cannot_be_built(files, message, project):
    project(files)
    result = run("verify", ".")
    assert result.exit_code == 2
    assert message in result.stderr
