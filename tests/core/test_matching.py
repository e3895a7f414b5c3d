"""The derivation, on headers small enough to read."""

import tomllib
import zipfile

import pytest
from derive_tables.declarations import by_name
from derive_tables.exceptions import DerivationError, Library
from derive_tables.matching import Matcher, Matches
from derive_tables.names import NameTable
from derive_tables.parsing import parse
from derive_tables.releases import first_releases
from derive_tables.wheels import unpack_headers
from derive_tables.writing import format_names

REWRITES = {"cu([A-Z].*)": r"hipDrv\1", "cu(.*)": r"hip\1", "CU(.*)": r"HIP\1"}


def library(**settings):
    return Library("test", "Test", cuda=[], owns=[], public=[], rewrites=REWRITES, **settings)


@pytest.fixture
def match(tmp_path):
    def declarations(header, text):
        (tmp_path / header).write_text(text)
        return by_name(parse([header], [f"-I{tmp_path}"]))

    def run(cuda, hip, **settings):
        found = Matches()
        Matcher(library(**settings), declarations("cuda.h", cuda), declarations("hip.h", hip), found).run()
        return found

    return run


def test_case_and_underscores_do_not_matter_in_a_constant(match):
    found = match("enum CUattribute { CU_DEVICE_WARP_SIZE };", "enum hipUnlike_t { hipDeviceWarpSize };")
    assert found.targets == {"CU_DEVICE_WARP_SIZE": "hipDeviceWarpSize", "CUattribute": "hipUnlike_t"}


def test_a_handle_goes_to_the_handle_and_its_tag_to_the_tag(match):
    found = match("typedef struct CUarray_st* CUarray;", "typedef struct hipArray* hipArray_t;")
    assert found.targets == {"CUarray": "hipArray_t", "CUarray_st": "hipArray"}


def test_a_constant_does_not_go_to_a_type(match):
    assert match("enum { CU_LIMIT };", "struct hipLimit;").targets == {}


def test_a_versioned_function_and_its_alias_go_to_the_plain_name(match):
    found = match("#define cuFree cuFree_v2\nint cuFree(void*);", "int hipFree(void*);")
    assert found.targets == {"cuFree": "hipFree", "cuFree_v2": "hipFree"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("int, int", "int"), ("CUfunction", "const void*"), ("int*", "unsigned long*"), ("float*", "float")],
    ids=["count", "handle", "width", "pointer"],
)
def test_a_namesake_with_other_parameters_is_no_target(match, ours, theirs):
    found = match(
        f"typedef struct CUfunc_st* CUfunction; int cuSet({ours});",
        f"typedef struct ihipFunction* hipFunction_t; int hipSet({theirs});",
    )
    assert "cuSet" not in found.targets
    assert found.lookalikes == {"cuSet": "hipSet"}


def test_parameters_choose_between_the_driver_and_runtime_forms(match):
    found = match("int cuCopy(int); int cuMove(int);", "int hipDrvCopy(int), hipCopy(int), hipDrvMove(), hipMove(int);")
    assert found.targets == {"cuCopy": "hipDrvCopy", "cuMove": "hipMove"}


def test_an_exception_can_refuse_a_match(match):
    assert match("int cuFree();", "int hipFree();", no_counterpart=["cuFree"]).targets == {}


def test_a_rename_to_nothing_stops_the_derivation(match):
    with pytest.raises(DerivationError, match="hipTypo"):
        match("int cuFree();", "int hipFree();", renames={"cuFree": "hipTypo"})


def test_rows_are_written_sorted_and_one_to_a_line():
    table = NameTable(library(), unchanged={"half"})
    table.sections["functions"] = {"c": {"feature": "tma", "hip": "z"}, "b": {}, "a": {"hip": "x"}}
    text = format_names(table)
    assert text.endswith('[functions]\na = "x"\nb = {}\nc = { hip = "z", feature = "tma" }\n')
    assert tomllib.loads(text)["unchanged"] == ["half"]


def test_a_name_dates_from_the_release_after_the_last_that_lacks_it():
    declared = {"6.2": {"old", "back"}, "6.4": {"old", "new"}, "7.2": {"old", "new", "back", "noted", "last"}}
    assert first_releases(declared["7.2"], declared, {"7.0": ["not.d", "old"]}) == {
        "6.4": ["new"],
        "7.0": ["noted"],
        "7.2": ["back", "last"],
    }


def test_only_headers_are_taken_from_a_wheel(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name in ("nvidia/a/include/crt/a.h", "nvidia/a/include/__init__.py", "nvidia/a/lib/liba.so"):
            wheel.writestr(name, "")
    unpack_headers(tmp_path / "a.whl", tmp_path / "include")
    assert [path.name for path in (tmp_path / "include").rglob("*.*")] == ["a.h"]
    assert (tmp_path / "include/crt/a.h").exists()
