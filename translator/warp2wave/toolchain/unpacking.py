"""Taking the files out of a .deb, and running none of its scripts."""

import shutil
from pathlib import Path, PurePosixPath

from debian.debfile import DebFile

from warp2wave.core.errors import UsageError

_UNWANTED = ("share/man/", "share/lintian/", "share/bug/", "share/locale/", "lib/x86_64-linux-gnu/gconv/")


def unpack(deb: Path, folder: Path) -> None:
    """Puts what would go under /usr into `folder`."""
    with deb.open("rb") as stream:
        archive = DebFile(fileobj=stream).data.tgz()
        for member in archive:
            name = _below_usr(member.name)
            if not name or member.isdir() or name.startswith(_UNWANTED):
                continue
            target = folder / name
            if not target.resolve().is_relative_to(folder):
                raise UsageError(f"{deb.name} would write outside its folder, to {member.name}")
            target.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                if not member.linkname.startswith("/"):  # it would lead to this machine's own files
                    target.symlink_to(member.linkname)
            elif content := archive.extractfile(member):
                with target.open("wb") as copy:
                    shutil.copyfileobj(content, copy, 1 << 20)
                target.chmod(member.mode & 0o755 | 0o600)


def _below_usr(name: str) -> str | None:
    path = PurePosixPath(name)
    return str(path.relative_to("usr")) if path.is_relative_to("usr") else None
