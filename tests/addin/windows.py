"""Run as a script: starts like the add-in's Python on Windows, and calls cells through xlwings' real UDF server.

pywin32 is faked, which is why this needs a process of its own. The calls come as JSON on stdin.
"""

import ctypes
import datetime
import json
import sys
from unittest.mock import MagicMock

sys.modules.update(pandas=None, matplotlib=None)
PYWIN32 = "pythoncom pywintypes win32api win32con win32event win32gui win32process win32timezone"
for name in PYWIN32.split():
    sys.modules[name] = MagicMock()
for name in ("", ".client", ".server", ".server.dispatcher", ".server.policy", ".server.util"):
    sys.modules[f"win32com{name}"] = MagicMock()
sys.modules["pywintypes"].TimeType = datetime.datetime
sys.modules["win32com"].server.util.unwrap.side_effect = ValueError
sys.modules["pythoncom"].__file__ = ""
ctypes.oledll = ctypes.windll = ctypes.PyDLL = MagicMock()

import xlwings  # noqa: E402
from xlwings import _xlwindows, com_server, udfs  # noqa: E402

# What xlwings' __init__ does on Windows.
xlwings.engines.add(xlwings.Engine(impl=_xlwindows.engine))
xlwings.func, xlwings.arg, xlwings.ret = udfs.xlfunc, udfs.xlarg, udfs.xlret
_xlwindows.Apps.cleanup = None  # at exit it would look for Excel processes

replies = [
    com_server.XLPython().CallUDF("xlmodels.addin.server", *call) for call in json.load(sys.stdin)
]
json.dump(
    {"replies": replies, "modules": [name for name, module in sys.modules.items() if module]},
    sys.stdout,
)
