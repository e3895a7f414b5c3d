import os
import re
import subprocess
import sys
from collections import defaultdict
from itertools import count

import pytest

pytest.register_assert_rewrite("porting")

from porting import support_headers, translate_tree, write_tree  # noqa: E402

from warp2wave.support.headers import support_files  # noqa: E402
from warp2wave.syntax.compilers import Assumptions  # noqa: E402
from warp2wave.toolchain.finding import DEFAULT_HIP, Toolchain, fetched_folder, find_toolchain  # noqa: E402

OLDER_HIP = "6.4"
SAMPLING = 5


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, pytestconfig):
    """The emulator is slow to build, so workers and runs share that part."""
    home = tmp_path_factory.mktemp("cache")
    (home / "warp2wave").mkdir()
    (home / "warp2wave/emulator").symlink_to(pytestconfig.cache.mkdir("emulator"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home))
        yield


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help=f"also run the long tests, and those with HIP {OLDER_HIP}")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: takes so long that it runs only with --long")
    config.addinivalue_line("markers", f"sampled: without --long, one case in {SAMPLING} runs")
    config.addinivalue_line("markers", f"both_hips: runs with the default toolchain, and again with HIP {OLDER_HIP}")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_hips") and "rocm" in metafunc.fixturenames:
        older = pytest.param(OLDER_HIP, id=f"hip{OLDER_HIP}", marks=pytest.mark.long)
        metafunc.parametrize("rocm", [pytest.param(None, id="default"), older], indirect=True)


def pytest_collection_modifyitems(items):
    places = defaultdict(count)
    for item in items:
        is_sampled = item.get_closest_marker("sampled") and not item.get_closest_marker("long")
        if is_sampled and next(places[item.function]) % SAMPLING:
            item.add_marker(pytest.mark.long)


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not item.config.getoption("long"):
        pytest.skip("runs with --long")


def _leading_to(toolchain):
    return {"ROCM_PATH": str(toolchain.root), "PATH": f"{toolchain.hipcc.parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="session", autouse=True)
def toolchains(tmp_path_factory):
    """By HIP version, and under None the default: this machine's own ROCm, or else the fetched 7.2.

    Tests then find the default on PATH alone, so they can hide it, and cannot change which one the user has chosen.
    """
    folders = {hip: fetched_folder(hip).resolve() for hip in (DEFAULT_HIP, OLDER_HIP)}
    found = {hip: Toolchain(root / "bin/hipcc") for hip, root in folders.items() if (root / ".complete").exists()}
    chosen = find_toolchain()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        own = find_toolchain()
        for candidate in (own, found.get(DEFAULT_HIP), chosen):
            if candidate and candidate.is_supported():
                found[None] = candidate
                if candidate is not own:
                    patch.setenv("PATH", _leading_to(candidate)["PATH"])
                break
        yield found


@pytest.fixture(scope="session")
def rocm(request, toolchains):
    """The HIP toolchain. Without one the test skips, except in CI, where it fails."""
    hip = getattr(request, "param", None)
    if hip in toolchains:
        return toolchains[hip]
    reason = f"no usable hipcc: run `warp2wave toolchain{f' --hip {hip} --no-default' if hip else ''}`"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def commands_find_rocm(request):
    """While a test runs on the older HIP, so do the commands and builds that it starts."""
    with pytest.MonkeyPatch.context() as patch:
        if "rocm" in request.fixturenames and request.node.get_closest_marker("both_hips"):
            for name, value in _leading_to(request.getfixturevalue("rocm")).items():
                patch.setenv(name, value)
        yield


def _run_compiler(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-6000:]
    return done.stdout


@pytest.fixture(scope="session")
def hipcc(rocm):
    """Runs hipcc, asserts that it succeeds, and returns its standard output."""

    def run(*arguments, arch="gfx942", std="c++17"):
        return _run_compiler(rocm.hipcc, f"-std={std}", f"--offload-arch={arch}", *arguments)

    return run


@pytest.fixture(scope="session")
def host_compiler(rocm):
    """Runs gcc or g++ as a project's host files are built, and asserts that it succeeds."""

    def run(compiler, *arguments):
        return _run_compiler(compiler, "-D__HIP_PLATFORM_AMD__", "-isystem", rocm.root / "include", *arguments)

    return run


@pytest.fixture(scope="session")
def emulate(rocm):
    """Runs a command under `warp2wave emulate`. `env` adds to the environment."""

    def run(*command, flags=(), env=None):
        words = [
            sys.executable,
            "-c",
            "from warp2wave.cli.main import main; main()",
            "emulate",
            *flags,
            "--",
            *command,
        ]
        environment = {**os.environ, **_leading_to(rocm), **(env or {})}
        return subprocess.run(
            [str(word) for word in words],
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )

    return run


@pytest.fixture(scope="session")
def support_folder(tmp_path_factory):
    """Every support header, laid out as in a port."""
    root = tmp_path_factory.mktemp("support")
    return write_tree(root, support_files(support_headers(), Assumptions())) / "warp2wave"


@pytest.fixture
def port(tmp_path):
    """Translates the text of `a.cu`, or a dictionary of files whose first is the main one."""
    numbers = count()
    return lambda files, *flags: translate_tree(tmp_path / str(next(numbers)), files, *flags)


@pytest.fixture
def builds(hipcc):
    """Asserts that a port's main file compiles, for the host and for the device."""
    return lambda result, *flags, **options: hipcc("-c", result.path, "-o", os.devnull, *flags, **options)


@pytest.fixture
def device_ir(hipcc):
    """The optimised device code of a port's main file, as LLVM text."""
    return lambda result, **options: hipcc("--cuda-device-only", "-emit-llvm", "-S", result.path, "-o", "-", **options)


@pytest.fixture
def folded(device_ir):
    """The constants that a port's kernel stores through a volatile pointer, in order: results without a GPU."""

    def run(result):
        stores = re.findall(r"store volatile (?:i\d+|float|double) (\S+),", device_ir(result))
        return [float(value) for value in stores]

    return run
