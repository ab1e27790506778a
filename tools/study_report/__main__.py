"""Usage: python3 -m study_report FOLDER, where FOLDER holds study.json."""

import sys
from pathlib import Path

try:
    from study_report.outputs import write_all
except ModuleNotFoundError as missing:
    sys.exit(f"{sys.executable} has no {missing.name}. It needs numpy, scipy and matplotlib.")

write_all(Path(sys.argv[1]))
