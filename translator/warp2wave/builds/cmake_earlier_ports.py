"""The first release changed a project's CUDA language to HIP. A tree that it ported gets the language back."""

import re

from warp2wave.builds.cmake_syntax import Command
from warp2wave.builds.script import Script
from warp2wave.builds.words import Word
from warp2wave.core.findings import Severity

_TAKE_LANGUAGES = ("project", "enable_language", "check_compiler_flag")
_WITHIN_WORDS = re.compile(r"(?<=_LANGUAGE:)(?:\w+,)*?(?P<CUDA>HIP)\b|^(?P<cuda>hip)_std_")
# What a user may have added to such a port. Its flags were read as nvcc's then too.
_SETTING = re.compile(
    r"(?:\bCMAKE_|^(?!HIP_FLAGS))(?P<CUDA>HIP)_(?:FLAGS|STANDARD|EXTENSIONS|VISIBILITY_PRESET)(?:_[A-Z]+)?\b"
)


def restore_language(script: Script, commands: list[Command]) -> None:
    has_changed = "toolkit/rocm.cmake" in script.source.text and not script.is_portable
    for command in commands:
        for word in command.arguments:
            _restore_settings(script, word)
        if has_changed:
            _restore_words(script, command)


def _restore_settings(script: Script, word: Word) -> None:
    if not script.is_portable:
        _restore(script, word, _SETTING)
    elif match := _SETTING.search(word.text):
        message = f"`{match[0]}` has no effect any more, since the port now keeps the CUDA language"
        help = "set CUDA's counterpart under `if(W2W_VENDOR STREQUAL amd)`"
        script.report(Severity.WARNING, "build-file", word, message, help)


def _restore_words(script: Script, command: Command) -> None:
    name, words = command.identifier, command.words
    lists_languages = name in ("set", "list") and re.search("(?i)languages|langs", " ".join(words[:2]))
    for before, word in zip(["", *words], command.arguments, strict=False):
        is_language = name in _TAKE_LANGUAGES and (before or name != "project")
        if word.text == "HIP" and (is_language or lists_languages or before in ("LANGUAGE", "LINKER_LANGUAGE")):
            script.replace(word, "CUDA")
        _restore(script, word, _WITHIN_WORDS)


def _restore(script: Script, word: Word, pattern: re.Pattern[str]) -> None:
    """The pattern's group is named for what it becomes."""
    for match in pattern.finditer(word.text):
        original = str(match.lastgroup)
        script.replace(Word(match[original], word.start + match.start(original)), original)
