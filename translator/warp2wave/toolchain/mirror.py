"""A Debian mirror. Nothing is taken from it unless a chain of hashes leads there from a trusted signature."""

import hashlib
import lzma
import re
import ssl
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pysequoia
import requests
from debian.deb822 import Packages, Release
from debian.debian_support import Version
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from warp2wave.core.errors import UsageError

_KEYRINGS = (Path(__file__).with_name("debian_keys.asc"), Path("/usr/share/keyrings/debian-archive-keyring.gpg"))
_INDEX = "main/binary-amd64/Packages.xz"
_CHUNK_BYTES = 1 << 18
_PATIENCE_SECONDS = 60
_RETRY = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)


class AbsentError(UsageError):
    """The mirror answers, and lacks the file."""


@dataclass(frozen=True)
class Package:
    name: str
    version: Version
    section: str
    path: str
    size: int
    installed_size: int
    sha256: str
    depends: Mapping[str, tuple[str, str] | None]  # each with its bound on the version, such as (">=", "2.34")


class DebianSuite:
    """Parses a package's entry only on demand: there are some 70,000."""

    def __init__(self, index: str) -> None:
        self._entries: dict[str, list[str]] = {}
        for entry in filter(None, index.strip().split("\n\n")):
            self._entries.setdefault(entry.split(None, 2)[1], []).append(entry)

    def find(self, name: str) -> Package | None:
        return max(map(_package, self._entries.get(name, ())), key=lambda package: package.version, default=None)

    def matching(self, pattern: str) -> list[Package]:
        """Newest first."""
        packages = (self.find(name) for name in filter(re.compile(pattern).fullmatch, self._entries))
        return sorted(filter(None, packages), key=lambda package: package.version, reverse=True)


def _package(entry: str) -> Package:
    fields = Packages(entry)
    return Package(
        name=fields["Package"],
        version=Version(fields["Version"]),
        section=fields.get("Section", ""),
        path=fields["Filename"],
        size=int(fields["Size"]),
        installed_size=int(fields.get("Installed-Size", "0")) * 1024,
        sha256=fields["SHA256"],
        depends={first["name"]: first["version"] for first, *_ in fields.relations["depends"] or ()},
    )


def trusted_keys(keyring: Path | None) -> list[pysequoia.Cert]:
    """Those in `keyring`, or else Debian's."""
    keys = []
    for path in [keyring] if keyring else filter(Path.exists, _KEYRINGS):
        try:
            keys += pysequoia.Cert.split_bytes(path.read_bytes())
        except RuntimeError as error:
            raise UsageError(f"{path} is not a file of OpenPGP keys") from error
    return keys


class Mirror:
    def __init__(self, address: str, keys: list[pysequoia.Cert], proxies: Mapping[str, str]) -> None:
        self._address = address.rstrip("/")
        self.name = re.sub(r"//[^/]*@", "//", self._address)  # without a password
        if not re.match(r"https?://[^/]|file:/", address):
            raise UsageError(f"the mirror `{self.name}` must start with http://, https:// or file:/")
        self._keys = keys
        self._suites: dict[str, DebianSuite] = {}
        self._session = requests.Session()
        self._session.proxies.update(proxies)
        self._session.verify = ssl.get_default_verify_paths().cafile or True  # a firm's own authority is in there
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=_RETRY))

    def suite(self, name: str) -> DebianSuite:
        """It is empty if the mirror does not carry it."""
        if name not in self._suites:
            self._suites[name] = DebianSuite(self._index(name))
        return self._suites[name]

    def download(self, package: Package, target: Path, count_bytes: Callable[[int], None]) -> None:
        """Keeps a whole copy that an interrupted run left."""
        if target.exists() and hashlib.sha256(target.read_bytes()).hexdigest() == package.sha256:
            count_bytes(package.size)
        else:
            target.write_bytes(self._checked(package.path, package.size, package.sha256, count_bytes))

    def _index(self, suite: str) -> str:
        try:
            signed = b"".join(self._chunks(f"dists/{suite}/InRelease"))
        except AbsentError:
            return ""
        try:
            release = Release(pysequoia.verify(signed, lambda _: self._keys).bytes)
        except RuntimeError as error:
            raise UsageError(
                f"the index of {suite} at {self.name} is not signed by a trusted key. "
                "If the mirror is Debian's and its key is new, or if it signs for itself, give the key with --keyring"
            ) from error
        listed = next((row for row in release.get("SHA256") or () if row["name"] == _INDEX), None)
        if listed is None:
            return ""
        size, sha256 = int(listed["size"]), listed["sha256"]
        try:  # under its hash, the file stays put while the mirror is brought up to date
            packed = self._checked(f"dists/{suite}/{Path(_INDEX).parent}/by-hash/SHA256/{sha256}", size, sha256)
        except AbsentError:
            packed = self._checked(f"dists/{suite}/{_INDEX}", size, sha256)
        return lzma.decompress(packed).decode()

    def _checked(self, path: str, size: int, sha256: str, count_bytes: Callable[[int], None] = lambda _: None) -> bytes:
        content = bytearray()
        for chunk in self._chunks(path):
            content += chunk
            count_bytes(len(chunk))
            if len(content) > size:
                break
        if hashlib.sha256(content).hexdigest() != sha256:
            raise UsageError(
                f"{self.name}/{path} is not the file that the signed index lists: try later, or another mirror"
            )
        return bytes(content)

    def _chunks(self, path: str) -> Iterator[bytes]:
        url, absent = urlsplit(self._address), AbsentError(f"{self.name} lacks {path}: try later, or another mirror")
        if url.scheme == "file":
            if not (file := Path(unquote(url.path), path)).is_file():
                raise absent
            yield file.read_bytes()
            return
        try:
            with self._session.get(
                f"{self._address}/{quote(path)}", stream=True, timeout=_PATIENCE_SECONDS
            ) as response:
                if response.status_code == requests.codes.not_found:
                    raise absent
                if not response.ok:
                    raise UsageError(f"{self.name} answers {response.status_code} {response.reason} for {path}")
                yield from response.iter_content(_CHUNK_BYTES)
        except requests.RequestException as error:
            raise UsageError(f"cannot reach {self.name}: {_first_cause(error)}") from error


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.__context__) if error.__context__ else error
