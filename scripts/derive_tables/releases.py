"""In which release of ROCm each HIP name appeared."""

from collections.abc import Collection, Iterable, Mapping

from .exceptions import matches


def first_releases(
    names: Iterable[str], declared: Mapping[str, Collection[str]], appeared: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """By release, the names that an older one lacks. `declared` has what each release declares, the oldest first.

    A release whose headers were not read is taken to have nothing new, unless `appeared` says otherwise.
    """
    releases, groups = list(declared), dict[str, list[str]]()
    for name in sorted(set(names)):
        lacking = [at for at, release in enumerate(releases) if name not in declared[release]]
        if lacking and lacking[-1] + 1 < len(releases):
            known = (release for release, patterns in appeared.items() if matches(patterns, name))
            groups.setdefault(next(known, releases[lacking[-1] + 1]), []).append(name)
    return groups


def release_order(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]
