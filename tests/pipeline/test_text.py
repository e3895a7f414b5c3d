import pytest

from warp2wave.core.errors import UsageError
from warp2wave.workspace.text import output_text, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_honoured_and_dropped(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("\ufeffgröße\r\n".encode(encoding))
    assert read_text(tmp_path / "a.txt") == "größe\r\n"


def test_a_failure_names_the_file(tmp_path):
    (tmp_path / "a.txt").write_bytes("größe".encode("latin-1"))
    with pytest.raises(UsageError, match=r"a\.txt: not valid UTF-8 at byte 2; save it as UTF-8"):
        read_text(tmp_path / "a.txt")
    with pytest.raises(UsageError, match=r"b\.txt: No such file"):
        read_text(tmp_path / "b.txt")


def test_outputs_that_are_not_text_stay_distinct():
    outputs = [b"\xe8", b"\xe9", b"\xff\xfea", b"\xff\xfeb", b"\xff\xfe\0\xd8a\0", b"\xff\xfe\1\xd8a\0"]
    assert len(set(map(output_text, outputs))) == len(outputs)
