"""What only Windows shows. Elsewhere, `python -m scripts.wine tests/windows` runs these."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
