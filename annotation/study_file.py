"""A study's definition as YAML."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from annotation.definition import StudyDefinition
from annotation.errors import DefinitionError, SettingPath, describe
from annotation.kinds import parse_definition
from scoring.errors import InputError
from scoring.formats.text import read_text

MAX_VALUES = 100_000


@contextmanager
def open_study_file(path: Path) -> Iterator[tuple[StudyDefinition, dict[str, bytes]]]:
    """The definition and the files that it names. A DefinitionError in the block is given its line."""
    with open_definition(path) as definition:
        yield definition, _files_beside(path, definition.file_names())


@contextmanager
def open_definition(path: Path) -> Iterator[StudyDefinition]:
    reader = _Reader(path.name)
    try:
        yield parse_definition(reader.settings(read_text(path)))
    except DefinitionError as error:
        lines = [f"{reader.place(where)}: {describe(where, message)}" for where, message in error.problems]
        raise InputError("\n".join(lines)) from error


def _files_beside(study_file: Path, names: list[str]) -> dict[str, bytes]:
    files, problems = {}, []
    for name in names:
        path = study_file.parent / name
        try:
            files[name] = path.read_bytes()
        except OSError as error:
            problems.append(f"{study_file.name}: can't read {path} ({error.strerror}). Paths start at the study file.")
    if problems:
        raise InputError("\n".join(problems))
    return files


def study_file_text(definition: StudyDefinition, without: set[str] | None = None) -> str:
    document = definition.model_dump(mode="json", exclude_defaults=True, exclude=without)
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=110)


def _plain_spaces(text: str) -> str:
    """Text pasted from a web page has no-break spaces where YAML needs plain ones: as indents, and after `key:`."""
    return re.sub(r"(?m)^[ \xa0-]*(?:\w+:[ \xa0]*)?", lambda found: found[0].replace("\xa0", " "), text)


class _Reader:
    """Keeps every value as text, so that `007` and `no` stay names, and notes each setting's line."""

    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self.lines: dict[SettingPath, int] = {}

    def settings(self, text: str) -> dict[str, Any]:
        try:
            root = yaml.compose(_plain_spaces(text), Loader=yaml.SafeLoader)
            if not isinstance(root, yaml.MappingNode):
                raise InputError(f"{self.file_name}: a study file is a list of settings, such as `slug: my-study`.")
            return self._mapping(root, ())
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{self.file_name}, line {mark.line + 1}" if mark else self.file_name
            problem = getattr(error, "problem", None) or getattr(error, "reason", "")
            raise InputError(
                f"{place}: this is not valid YAML ({problem}). Indent with spaces, and put quotes around any text "
                "that holds a colon or starts with punctuation."
            ) from error
        except RecursionError as error:
            raise InputError(f"{self.file_name}: the settings nest too deeply, or contain themselves.") from error

    def _value(self, node: yaml.Node, path: SettingPath) -> Any:
        self.lines.setdefault(path, node.start_mark.line + 1)
        if len(self.lines) > MAX_VALUES:
            raise InputError(f"{self.file_name}: a study file holds at most {MAX_VALUES:,} values.")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(child, (*path, index)) for index, child in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        return node.value

    def _mapping(self, node: yaml.MappingNode, path: SettingPath) -> dict[str, Any]:
        settings = {}
        for key, child in node.value:
            place = f"{self.file_name}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{place}: a setting's name must be plain text.")
            if (*path, key.value) in self.lines:
                raise InputError(f"{place}: {key.value} is set twice. Remove one of the two.")
            self.lines[(*path, key.value)] = key.start_mark.line + 1
            if not child.tag.endswith(":null"):
                settings[key.value] = self._value(child, (*path, key.value))
        return settings

    def place(self, path: SettingPath) -> str:
        while path and path not in self.lines:
            path = path[:-1]
        return f"{self.file_name}, line {self.lines[path]}" if path else self.file_name
