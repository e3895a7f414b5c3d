import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))


def _read(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def name_tables():
    return {path.stem: _read(path) for path in sorted(ROOT.glob("rules/names/*.toml"))}


@pytest.fixture(scope="session")
def header_table():
    return _read(ROOT / "rules/headers.toml")["headers"]


@pytest.fixture(scope="session")
def features():
    return _read(ROOT / "rules/features.toml")
