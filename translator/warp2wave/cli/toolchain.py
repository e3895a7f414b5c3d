"""`warp2wave toolchain`."""

import os
import platform
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from warp2wave.cli.common import progress_bar
from warp2wave.core.errors import UsageError
from warp2wave.report.printable import printable
from warp2wave.toolchain.finding import DEFAULT_HIP, OLDEST_HIP, fetched_folder, find_toolchain, make_default

if TYPE_CHECKING:
    from warp2wave.toolchain.mirror import Mirror


def _hip_version(context: click.Context, parameter: click.Parameter, value: str) -> str:
    if not re.fullmatch(r"[0-9]+\.[0-9]+", value) or tuple(map(int, value.split("."))) < OLDEST_HIP:
        raise click.BadParameter("give a major and a minor version from 6.2 on, such as 7.2 or 6.4")
    return value


@click.command()
@click.option(
    "--hip", metavar="VERSION", default=DEFAULT_HIP, show_default=True, callback=_hip_version, help="7.2 or 6.4."
)
@click.option(
    "--mirror",
    metavar="URL",
    envvar="W2W_DEBIAN_MIRROR",
    show_envvar=True,
    help="A Debian mirror.  [default: the one that apt uses]",
)
@click.option(
    "--keyring",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The OpenPGP keys to trust, in place of Debian's.",
)
@click.option(
    "--dir",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to put it.  [default: ~/.local/share/warp2wave/rocm-VERSION]",
)
@click.option(
    "--default/--no-default", "is_default", default=True, show_default=True, help="Whether later commands use it."
)
def toolchain(hip: str, mirror: str | None, keyring: Path | None, folder: Path | None, is_default: bool) -> None:
    """Get a hipcc that builds ports, without root, and print its ROCm folder.

    It is made from Debian's packages, and works on any Linux for x86-64 that has g++. What it builds runs under
    `warp2wave emulate`, or on a machine that has ROCm's own libraries.
    """
    if (machine := f"{platform.system()} on {platform.machine()}") != "Linux on x86_64":
        raise UsageError(f"the toolchain is for Linux on x86_64, and this is {machine}")
    from warp2wave.toolchain.installing import install  # slow to import, and one of its libraries is for Linux alone

    root = (folder or fetched_folder(hip)).resolve()
    with progress_bar() as progress:
        install(root, hip, lambda: _open_mirror(mirror, keyring), progress, _tell)
    if is_default:
        make_default(root)
        found = find_toolchain()
        if found and found.root != root:
            _tell(f"HIP {hip} is ready, but {found.hipcc} is found first. To use it, put {root}/bin first on PATH.")
        else:
            _tell(f"HIP {hip} is ready. warp2wave and the builds of its ports will find it.")
    click.echo(os.fsencode(root))


def _open_mirror(address: str | None, keyring: Path | None) -> "Mirror":
    from warp2wave.toolchain.apt import configured_mirror, configured_proxies
    from warp2wave.toolchain.mirror import Mirror, trusted_keys

    if address:
        return Mirror(address, trusted_keys(keyring), {})
    if address := configured_mirror():
        return Mirror(address, trusted_keys(keyring), configured_proxies())
    raise UsageError(
        "apt names no Debian mirror on this machine: give one's address with --mirror or W2W_DEBIAN_MIRROR"
    )


def _tell(message: str) -> None:
    click.echo(printable(message), err=True)
