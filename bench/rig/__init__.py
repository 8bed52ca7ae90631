"""What the benchmarks share: an origin, a load, and ways to measure."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tests"))  # for `support`
