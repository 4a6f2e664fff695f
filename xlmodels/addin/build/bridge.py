"""xlwings' own VBA, changed so that no workbook, and no file near one, has a say in what runs."""

import re

from xlmodels import names

SCRIPT = "xlmodels.applescript"  # our copy of xlwings' script for the Mac, which leaves an xlwings install its own
_SHELL = 'Environ("ComSpec") & "'

# Each is a pattern, its replacement, and how often it must occur.
_PATCHES = [
    # The text becomes a class: any cell may call a module's functions, RunPython among them, but not a class's.
    (r'^Attribute VB_Name = "xlwings"\n', "", 1),
    (r"^( *)Declare ", r"\1Private Declare ", 5),
    (r"^Public Const ", "Private Const ", 2),
    (r"^Private Sub CleanUp", "Public Sub CleanUp", 1),
    (r'"myaddin"', '"xlmodels"', 1),
    # Settings come from the user's own file, never from a sheet or from a file beside a workbook.
    (r'Optional source As String = ""', 'Optional source As String = "user"', 1),
    # No workbook's name reaches a command line, no sheet is taken for code, and one Python serves all workbooks.
    (r"\bActiveWorkbook\b", "ThisWorkbook", 22),
    (r'("ADD_WORKBOOK_TO_PYTHONPATH"), "true"', r'\1, "false"', 2),
    # Neither Windows nor Python looks in the current folder, which is often a workbook's.
    (r'(= |Run\()"cmd\.exe ', rf"\1{_SHELL} ", 3),
    (r" -B -c ", " -B -P -c ", 2),
    (
        r'"\|" \+ PythonInterpreter',
        r""""|'" + Replace(PythonInterpreter, "'", "'\\''") + "' -P" """.strip(),
        1,
    ),
    # Cells need neither of these, and xlwings would spend a second on importing them.
    (
        r"import sys, os;",
        "import sys, os;os.chdir(sys.prefix);sys.modules.update(pandas=None,matplotlib=None);",
        1,
    ),
    # The shell ends with Python, so that Excel learns of a failed start at once instead of after a minute.
    (r'" /K "', '" /C "', 2),
    (r'"xlwings-" & XLWINGS_VERSION & "\.applescript"', f'"{SCRIPT}"', 1),
    (r"xlwings runpython install", "xlmodels addin install", 1),
]


def bridge_source(module: str, version: str) -> str:
    """The class XlwingsBridge, from the `xlwings` module of xlwings `version`."""
    text = module.replace("\r\n", "\n")
    unexpected = [] if f'XLWINGS_VERSION As String = "{version}"' in text else ["XLWINGS_VERSION"]
    for pattern, replacement, expected in _PATCHES:
        text, count = re.subn(pattern, replacement, text, flags=re.MULTILINE)
        if count != expected:
            unexpected.append(pattern)
    if unexpected:
        raise RuntimeError(
            f"The VBA of xlwings {version} is not what xlmodels expects, at {names.listed(unexpected)}, so no add-in "
            "was built. Install xlwings 0.37.8."
        )
    return text
