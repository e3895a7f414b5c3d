"""One file, as a rule sees it: its Model, and the ways to respell it."""

from warp2wave.core.edits import Edit, remove
from warp2wave.core.outcomes import Change
from warp2wave.core.tables import read_table
from warp2wave.meaning.model import Model, Use
from warp2wave.portable.names import is_mappable, name_mapping
from warp2wave.portable.spelling import ON_AMD, respell
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.tokens import SPLICE, Token


class Unit(Model):
    def translate(self, use: Use, name: str, include: str | None = None) -> Change:
        """Renames a use of a toolkit name. A portable source keeps its spelling, where a header can map that."""
        token, row = use.token, use.row
        # What a namespace of ours brings in by a using-directive can be named through it, and no more.
        before = token.previous.previous if token.previous.text == "::" else token.previous
        needs_real_namespace = row.kind == "namespaces" and before.text in ("namespace", "struct", "class")
        needs_real_namespace &= row.name == "cub" or token.next.text == "{"
        if self.is_portable and name != token.text and is_mappable(self.project, row) and not needs_real_namespace:
            return Change(token, include=include, mappings=[name_mapping(self.project, row, name)])
        return self.rename(token, name, include)

    def wrapper(self, name: str) -> str:
        """The spelling of a helper that is put around an expression."""
        return str(read_table("portable.toml")["wrappers"][name]) if self.is_portable else name

    def on_amd(self, code: str) -> str:
        """Added code, which a portable source hides from nvcc. Its change must include `on_amd_headers`."""
        return f"{ON_AMD}({code})" if self.is_portable else code

    @property
    def on_amd_headers(self) -> list[str]:
        return [PORTABLE] if self.is_portable else []

    def rename(self, token: Token, name: str, include: str | None = None) -> Change:
        """Gives the token another spelling on AMD."""
        if self.is_portable and name != token.text:
            return respell(self.file, token, name, include)
        return self.rename_everywhere(token, name, include)

    def rename_everywhere(self, token: Token, name: str, include: str | None = None) -> Change:
        if not name:
            return Change(token, [remove(self.source, token, token)])
        # A name that is split over lines leaves its line breaks behind it.
        splices = "".join(SPLICE.findall(self.source.text, token.start, token.end))
        edits = [Edit(token.start, token.end, name + splices)] if name != token.text else []
        return Change(token, edits, include)
