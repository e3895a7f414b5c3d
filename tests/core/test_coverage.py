import pytest
from derive_tables.rocm import Rocm
from table_coverage import Coverage, hipify_mappings, measure


def test_the_tables_cover_what_hipify_perl_maps(rocm):
    if not (rocm.root / "bin/hipify-perl").exists():
        pytest.skip("this ROCm has no hipify-perl")
    coverage = measure(Rocm(rocm.root))
    assert len(coverage.yardstick) > 4000
    assert coverage.share >= 0.98, coverage.misses


def test_only_the_default_substitutions_are_the_yardstick():
    script = '\nsub rocSubstitutions {\n subst("a", "rocA", "x");\n}'
    script += '\nsub simpleSubstitutions {\n subst("b", "hipB", "x");\n}\n'
    assert hipify_mappings(script) == {"b": "hipB"}


def test_a_name_without_a_row_counts_only_if_it_stays_the_same():
    yardstick = {"sinf": "sinf", "__ldcg": "__ldcg", "cudaA": "hipA", "cudaB": "hipB"}
    coverage = Coverage(yardstick, {"__ldcg": None, "cudaB": "hipOther"})
    assert (coverage.misses, coverage.disagreements, coverage.share) == (["__ldcg", "cudaA"], ["cudaB"], 0.5)
