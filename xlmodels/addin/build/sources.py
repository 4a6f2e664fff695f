"""The text that follows from the declared functions and buttons: VBA, the ribbon, and the reference page."""

from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from xlmodels.addin.cells.functions import EXPLAINER, FUNCTIONS, Function
from xlmodels.addin.ribbon.buttons import Button
from xlmodels.workbook.embedded import SHEET

# The version that xlwings' template relates to.
_RIBBON = "http://schemas.microsoft.com/office/2006/01/customui"
_ON_BUTTON = "XlmOnButton"


def modules() -> dict[str, str]:
    """Our VBA by file name."""
    written = {
        file.name: file.read_text("ascii")
        for file in files("xlmodels.addin.build").joinpath("vba").iterdir()
    }
    return dict(sorted(written.items())) | {"XlmFunctions.bas": _functions_module()}


def ribbon() -> str:
    """The XML of the ribbon's tab."""
    root = Element("customUI", xmlns=_RIBBON)
    tabs = SubElement(SubElement(root, "ribbon"), "tabs")
    tab = SubElement(tabs, "tab", id="xlmodels", label="xlmodels")
    groups: dict[str, Element] = {}
    for button in Button:
        look = button.value
        if look.group not in groups:
            groups[look.group] = SubElement(
                tab, "group", id=f"group{len(groups)}", label=look.group
            )
        group = groups[look.group]
        face = {"label": look.label, "supertip": look.tip, "imageMso": look.image, "size": "large"}
        if not look.choices:
            SubElement(group, "button", face, id=button.control(), onAction=_ON_BUTTON)
            continue
        menu = SubElement(group, "menu", face, id=button.control())
        for place, choice in enumerate(look.choices):
            SubElement(menu, "button", id=button.control(place), label=choice, onAction=_ON_BUTTON)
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
