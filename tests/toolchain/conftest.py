"""A small signed Debian mirror, whose programs are shell scripts."""

import hashlib
import io
import lzma
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pysequoia
import pytest

from warp2wave.toolchain.selection import LIBRARIES

LIB = "lib/x86_64-linux-gnu"
HIPCC = """#!/bin/sh
[ "$1" != --version ] || echo "HIP version: {hip}.1"
echo "compiler: $(eval echo "$HIP_CLANG_PATH")"
"""
# The stubs are plain C, so gcc can stand in.
CLANG = """#!/bin/bash
for word; do [[ $word == --no-default-config || $word == -fuse-ld=* ]] || words+=("$word"); done
exec gcc "${words[@]}"
"""


def tar(files):
    """A value that starts with `->` is a link."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member, data = tarfile.TarInfo(f"./{name}"), content.encode() if isinstance(content, str) else content
            if data.startswith(b"->"):
                member.type, member.linkname, data = tarfile.SYMTYPE, data[2:].decode(), b""
            member.size, member.mode = len(data), 0o755
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def deb(files):
    data = tar({f"usr/{name}": content for name, content in files.items()})
    parts = {"debian-binary": b"2.0\n", "control.tar.gz": tar({"control": "Package: any\n"}), "data.tar.gz": data}
    return b"!<arch>\n" + b"".join(
        f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(part):<10}`\n".encode() + part + b"\n" * (len(part) % 2)
        for name, part in parts.items()
    )


def rocm_packages(hip, runtime):
    major, minor = hip.split(".")
    version_header = f"#define HIP_VERSION_MAJOR {major}\n#define HIP_VERSION_MINOR {minor}\n"
    packages = {f"lib{name}-dev": {} for name in LIBRARIES} | {
        "hipcc": {
            "Depends": "rocm-device-libs-22",
            "files": {"bin/hipcc": HIPCC.format(hip=hip), "bin/hipconfig": "->hipcc"},
        },
        "hipify-perl": {"files": {"bin/hipify-perl": "", "share/doc/hipify-perl/copyright": ""}},
        "rocm-device-libs-22": {"files": {"lib/llvm-22/lib/clang/22/amdgcn/bitcode/ocml.bc": ""}},
        "libamdhip64-dev": {
            "Depends": f"libamdhip64-{major} (= {hip}.1-1)",
            "files": {
                "include/hip/hip_version.h": version_header,
                f"{LIB}/libamdhip64.so": f"->libamdhip64.so.{major}",
                f"{LIB}/cmake/hip/hip-config.cmake": f'"${{PREFIX}}/{LIB}/libamdhip64.so.{hip}.1"',
            },
        },
        f"libamdhip64-{major}": {"files": {f"{LIB}/libamdhip64.so.{major}": runtime}},
        "librccl-dev": {
            "Depends": f"librccl1 (= {hip}.1-1)",
            "files": {"include/rccl/rccl.h": "int ncclGroupStart(void);", f"{LIB}/librccl.so": "->librccl.so.1"},
        },
        "librccl1": {"Size": 400_000_000},
    }
    return {name: {"Version": f"{hip}.1-1", **fields} for name, fields in packages.items()}


def llvm_packages():
    empty = ("clang-tools-22", "lld-22", "libclang-common-22-dev", "libclang-rt-22-dev")
    return {name: {} for name in empty} | {
        "clang-22": {"Depends": "libc6 (>= 2.38), binutils", "files": {"lib/llvm-22/bin/clang": CLANG}},
        "llvm-22": {"files": {"lib/llvm-22/bin/llvm-nm": '#!/bin/sh\nexec nm "$@"\n'}},
        "libomp-22-dev": {"files": {"lib/llvm-22/lib/libomp.so": "->libomp.so.5"}},
        "libomp5": {"Depends": "libc6 (>= 99)", "files": {f"{LIB}/libomp.so.5": "for a newer libc"}},
        "patchelf": {"files": {"bin/patchelf": "", "share/doc/patchelf/copyright": ""}},
        "libc6": {"Section": "libs", "files": {f"{LIB}/ld-linux-x86-64.so.2": ""}},
        "binutils": {"Size": 400_000_000},
    }


class MockMirror:
    def __init__(self, folder, runtime):
        self.folder, self.keyring, self.key = folder, folder / "key.asc", pysequoia.Tsk.generate("A mock mirror")
        (folder / "pool").mkdir(parents=True)
        self.keyring.write_text(str(self.key.extract_certificate()))
        old_openmp = {"Depends": "libc6 (>= 2.2)", "files": {"lib/llvm-19/lib/libomp.so.5": "for an old libc"}}
        self.suites = {
            "experimental": rocm_packages("7.2", runtime),
            "sid": rocm_packages("6.4", runtime) | llvm_packages(),
            "oldstable": {"libomp5-19": old_openmp},
        }
        self.options = ("--mirror", folder.as_uri(), "--keyring", self.keyring)
        self.publish()

    def publish(self):
        for suite, packages in self.suites.items():
            index = lzma.compress("\n".join(self._entry(suite, *package) for package in packages.items()).encode())
            folder = self.folder / "dists" / suite
            (folder / "main/binary-amd64").mkdir(parents=True, exist_ok=True)
            (folder / "main/binary-amd64/Packages.xz").write_bytes(index)
            release = f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} main/binary-amd64/Packages.xz\n"
            signed = pysequoia.sign(self.key.signer(), release.encode(), mode=pysequoia.SignatureMode.CLEAR)
            (folder / "InRelease").write_bytes(signed)

    def _entry(self, suite, name, given):
        content, path = deb(given.get("files", {})), f"pool/{name}_{suite}.deb"
        if "Size" not in given:  # which marks a package that must not be fetched
            (self.folder / path).write_bytes(content)
        fields = {"Package": name, "Version": "1", "Filename": path, "Size": len(content)}
        fields |= {"SHA256": hashlib.sha256(content).hexdigest(), **given}
        return "".join(f"{key}: {value}\n" for key, value in fields.items() if key != "files")


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtime")
    (folder / "hip.c").write_text("int hipInit(void) { return 0; }")
    (folder / "hip.map").write_text("hip_4.2 { hipInit; };")
    subprocess.run(["gcc", "-shared", "-Wl,--version-script=hip.map", "hip.c"], cwd=folder, check=True)
    return (folder / "a.out").read_bytes()


@pytest.fixture
def mirror(tmp_path, runtime):
    return MockMirror(tmp_path / "the mirror", runtime)


@pytest.fixture
def served(mirror):
    """The mirror over HTTP. The server's `asked` lists the paths, and each request first calls its `before`."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            server.before(self.path)
            super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=mirror.folder)) as server:
        server.asked, server.before, server.url = [], lambda path: None, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """That of a user who has no hipcc, and whose apt names no mirror. Its `bin` leads PATH."""
    folder = tmp_path / "Jo's home"
    (folder / "bin").mkdir(parents=True)
    (folder / "apt.conf").write_text(
        f'Dir::Etc::SourceList "{folder}/sources.list"; Dir::Etc::SourceParts "-"; Dir::State::Lists "{folder}/bin";\n'
    )
    for name in ("XDG_DATA_HOME", "ROCM_PATH", "W2W_DEBIAN_MIRROR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("APT_CONFIG", str(folder / "apt.conf"))
    monkeypatch.setenv("PATH", f"{folder}/bin:/usr/bin:/bin")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return folder
