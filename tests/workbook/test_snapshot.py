import shutil
import subprocess
import sys
from pathlib import Path

RELEASED = Path(__file__).parents[1] / "released" / "1" / "simulated.xlsx"
# In a process of its own, since an audit hook cannot be removed.
RETRAIN = """
import sys
from xlmodels.jobs import training
from xlmodels.workbook.file_host import FileHost

def watch(event, arguments):
    if event == "open" and str(arguments[0]) == sys.argv[1]:
        print(arguments[1])

sys.addaudithook(watch)
training.train(FileHost(sys.argv[1]), {"models": "linear"}, jobs=1)
"""


def test_retraining_reads_the_workbook_once_and_again_only_to_see_that_nobody_saved_it(tmp_path):
    path = shutil.copy(RELEASED, tmp_path)
    modes = subprocess.check_output([sys.executable, "-c", RETRAIN, path], text=True).split()
    assert modes.count("r") == 2
