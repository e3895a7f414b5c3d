"""The script that sets a port's counts beside those of a twin written by hand."""

from collections import Counter

import port_cost
import pytest
from port_cost import PAIRS, Cost, find_pairs, measure, table
from porting import write_tree

from warp2wave.core.errors import UsageError


def test_a_pair_is_measured(rocm):
    cost = measure(PAIRS / "histogram.cu")
    # Either reads 65,536 floats once, and adds the 256 bins of four blocks.
    assert cost.port["global_bytes"] == cost.twin["global_bytes"] == 4 * (65_536 + 4 * 256)
    assert cost.port["instructions"] != cost.twin["instructions"]


@pytest.mark.long
def test_the_optimiser_takes_every_hint(rocm):
    """A hint that it drops changes no result, so only a count shows the loss."""
    cost = measure(PAIRS / "ldmatrix.cu")
    assert cost.ratio("matrix_instructions") == 2
    assert cost.ratio("lds_instructions") < 2.5
    assert cost.ratio("instructions") < 3.6


def test_the_mean_leaves_out_tensor_cores():
    def cost(name, port, twin, matrix=0):
        rest = {"matrix_instructions": matrix, "cache_lines": 6, "global_accesses": 4, "scratch_bytes_stored": 8}
        return Cost(name, Counter(instructions=port, **rest), Counter(instructions=twin, matrix_instructions=matrix))

    lines = list(table([cost("a", 2000, 1000), cost("b", 80, 10), cost("c", 900, 10, matrix=5)]))
    assert lines[2].startswith("| `c` | 900 / 10 = 90.00 | 0 / 0 | 5 / 5 = 1.00 |")
    assert lines[3] == "| `a` | 2,000 / 1,000 = 2.00 | 0 / 0 | 0 / 0 | 0 / 0 | 1.5 / 0.0 | 8 / 0 |"
    assert "mean is 4.00 times" in lines[-1]


def test_a_wrong_result_is_not_counted(rocm, tmp_path, monkeypatch):
    monkeypatch.setattr(port_cost, "output_of", lambda *command: "matches cpu: no\n")
    with pytest.raises(UsageError, match=r"a\.hip printed 'matches cpu: no"):
        port_cost.count(tmp_path / "a.hip", tmp_path)


def test_each_original_needs_a_twin(tmp_path):
    assert len(find_pairs(PAIRS, [])) == len(list(PAIRS.glob("*.hip")))
    with pytest.raises(UsageError, match=r"a\.hip is missing"):
        find_pairs(write_tree(tmp_path, {"a.cu": ""}), [])
