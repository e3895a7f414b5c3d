"""The first release changed a project's CUDA language to HIP. A tree that it ported gets the language back."""

import re

from translator.buildfiles.cmake_syntax import Command
from translator.buildfiles.script import Script
from translator.buildfiles.words import Word

_TAKE_LANGUAGES = ("project", "enable_language", "check_compiler_flag")
_WITHIN_WORDS = re.compile(r"(?<=_LANGUAGE:)(?:\w+,)*?(?P<CUDA>HIP)\b|^(?P<cuda>hip)_std_")


def restore_language(script: Script, commands: list[Command]) -> None:
    if not script.place.has_hip_language or script.is_portable:
        return
    for command in commands:
        name, words = command.identifier, command.words
        lists_languages = name in ("set", "list") and re.search("(?i)languages|langs", " ".join(words[:2]))
        for before, word in zip(["", *words], command.arguments, strict=False):
            is_language = name in _TAKE_LANGUAGES and (before or name != "project")
            if word.text == "HIP" and (is_language or lists_languages or before in ("LANGUAGE", "LINKER_LANGUAGE")):
                script.replace(word, "CUDA")
            for match in _WITHIN_WORDS.finditer(word.text):
                original = str(match.lastgroup)
                script.replace(Word(match[original], word.start + match.start(original)), original)
