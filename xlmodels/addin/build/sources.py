"""The text that follows from the declared functions and buttons: VBA, the ribbon, and the reference page."""

from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from xlmodels.addin.cells.functions import EXPLAINER, FUNCTIONS, Function
from xlmodels.addin.ribbon.actions import BUTTONS
from xlmodels.workbook.embedded import SHEET

_RIBBON = "http://schemas.microsoft.com/office/2006/01/customui"  # the version that xlwings' template relates to


def modules() -> dict[str, str]:
    """Our VBA by file name."""
    written = {
        file.name: file.read_text("ascii")
        for file in files("xlmodels.addin.build").joinpath("vba").iterdir()
    }
    return dict(sorted(written.items())) | {"XlmFunctions.bas": _functions_module()}


def ribbon() -> str:
    root = Element("customUI", xmlns=_RIBBON)
    tab = SubElement(
        SubElement(SubElement(root, "ribbon"), "tabs"), "tab", id="xlmodels", label="xlmodels"
    )
    groups: dict[str, Element] = {}
    for key, button in BUTTONS.items():
        if button.group not in groups:
            groups[button.group] = SubElement(
                tab, "group", id=f"group{len(groups)}", label=button.group
            )
        look = {
            "label": button.label,
            "supertip": button.tip,
            "imageMso": button.image,
            "size": "large",
        }
        if button.choices:
            menu = SubElement(groups[button.group], "menu", look, id=key)
            for place, choice in enumerate(button.choices):
                SubElement(
                    menu, "button", id=f"{key}_{place}", label=choice, onAction="XlmOnButton"
                )
        else:
            SubElement(groups[button.group], "button", look, id=key, onAction="XlmOnButton")
    return tostring(root, "unicode")


def reference() -> str:
    """The page docs/functions.md."""
    parts = [files("xlmodels.addin.build").joinpath("functions.md").read_text("utf-8").strip()]
    for function in FUNCTIONS.values():
        names = [f"[{name}]" if function.is_optional(name) else name for name in function.arguments]
        parts += [f"## {function.name}({', '.join(names)})", *function.paragraphs]
        if function.arguments:
            rows = [f"| `{name}` | {text} |" for name, text in function.arguments.items()]
            parts.append("\n".join(["| Argument | Meaning |", "|---|---|", *rows]))
        parts.append(f"    {function.example}")
    return "\n\n".join(parts) + "\n"


def _functions_module() -> str:
    lines = [
        "' Generated from xlmodels/addin/cells/functions.py.",
        "Option Explicit",
        "",
        f"Public Const XLM_MODELS_SHEET As String = {_quoted(SHEET)}",
        f"Public Const XLM_EXPLAINER As String = {_quoted(EXPLAINER)}",
        *map(_wrapper, FUNCTIONS.values()),
        "",
        "Public Sub XlmDescribe()",
        *map(_help, FUNCTIONS.values()),
        "End Sub",
    ]
    return "\n".join(lines) + "\n"


def _wrapper(function: Function) -> str:
    declared = [
        f"{'Optional ' * function.is_optional(name)}{name} As Variant"
        for name in function.arguments
    ]
    passed = [f"XlmPlain({name})" for name in function.arguments]
    return (
        f"\nPublic Function {function.name}({', '.join(declared)}) As Variant\n"
        f"    {function.name} = XlmEvaluate({_quoted(function.name)}, Array({', '.join(passed)}))\n"
        "End Function"
    )


def _help(function: Function) -> str:
    options = [
        f'Macro:="\'" & ThisWorkbook.Name & "\'!{function.name}"',
        f"Description:={_quoted(function.paragraphs[0])}",
        'Category:="xlmodels"',
    ]
    if function.arguments:
        options.append(
            f"ArgumentDescriptions:=Array({', '.join(map(_quoted, function.arguments.values()))})"
        )
    return "    Application.MacroOptions " + ", _\n        ".join(options)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


if __name__ == "__main__":
    print(reference(), end="")
