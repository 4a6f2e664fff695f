"""The options of `train` that are settings. They follow from `Settings`."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from typer import Option

from xlmodels.study.settings import SETTINGS, Setting, SettingKind

Command = TypeVar("Command", bound=Callable[..., None])


def with_settings(command: Command) -> Command:
    """Make Typer see an option for each setting, after the command's first parameter.

    The command takes them as keyword arguments. One that was not given is None.
    """
    first, *others, _keywords = inspect.signature(command).parameters.values()
    settings = [
        inspect.Parameter(name, first.kind, default=None, annotation=_annotation(setting))
        for name, setting in SETTINGS.items()
    ]
    parameters = [first, *settings, *others]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _annotation(setting: Setting) -> Any:
    flag = f"--{setting.word}"
    if setting.kind is SettingKind.FLAG:
        flag += f"/--no-{setting.word}"
    metavar = "COL" if setting.kind is SettingKind.COLUMN else None
    return Annotated[
        _value_type(setting) | None, Option(flag, metavar=metavar, help=_help(setting))
    ]


def _value_type(setting: Setting) -> Any:
    if setting.is_list:
        return list[str]
    if setting.limits:
        return int if setting.limits.whole else float
    return bool if setting.kind is SettingKind.FLAG else str


def _help(setting: Setting) -> str:
    sentences = [setting.help]
    if setting.is_list and setting.choices:
        sentences.append(f"Any of: {', '.join(setting.choices)}.")
    if setting.is_list:
        sentences.append("Repeat it for several.")
    if setting.unset:
        sentences.append(f"Default: {setting.unset}.")
    elif setting.default not in (None, "", ()):
        sentences.append(f"Default: {setting.default}.")
    return " ".join(sentences)
