"""The helpers against exact arithmetic in Python."""

import intrinsic_cases
import ptx_cases
import pytest
from operations import wrong_results

FAMILIES = {f"ptx-{name}": family for name, family in ptx_cases.FAMILIES.items()} | intrinsic_cases.FAMILIES


@pytest.mark.sampled
@pytest.mark.parametrize("family", FAMILIES)
def test_every_result_is_exact(family, port, hipcc, emulate, tmp_path):
    assert wrong_results(list(FAMILIES[family]()), port, hipcc, emulate, tmp_path) == []
