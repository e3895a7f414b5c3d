"""What this machine's apt knows about reaching Debian."""

import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path

_LIST_FILE = "mirror+file:"


def configured_mirror() -> str | None:
    """The address that apt takes Debian itself from, and never another vendor's."""
    addresses = _ask("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not addresses and (codename := _debian_codename()):  # the labels come with `apt-get update`, which needs root
        listing = _ask("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)")
        sources = [line.split() for line in listing.splitlines()]
        # Other vendors name suites after Debian's releases too, but have no suite of updates.
        for suites in ({f"{codename}-updates", "stable-updates"}, {codename, "sid", "unstable", "testing"}):
            addresses = addresses or [source[0] for source in sources if source[-1] in suites]
    return next((mirror for address in addresses for mirror in _expanded(address)), None)


def configured_proxies() -> dict[str, str]:
    return dict(re.findall(r'^Acquire::(https?)::Proxy "(\w+://.+)";', _ask("apt-config", "dump"), re.M | re.I))


def _debian_codename() -> str | None:
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        if release["ID"] == "debian":
            return release.get("VERSION_CODENAME", "sid")
    return None


def _expanded(address: str) -> list[str]:
    if not address.startswith(_LIST_FILE):
        return [address]
    return re.findall(r"^[^#\s]\S*", Path(address.removeprefix(_LIST_FILE)).read_text("utf-8"), re.M)


def _ask(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    except OSError:
        return ""
