import os
import shutil

import pytest


def need_libreoffice():
    """Skips the test where LibreOffice is absent, but never in CI."""
    if shutil.which("soffice"):
        return
    if os.environ.get("CI"):
        pytest.fail("LibreOffice is not installed")
    pytest.skip("LibreOffice is not installed")
