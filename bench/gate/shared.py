"""The scorer and the pages in `../shared`, and the folds that training uses."""

import sys
from importlib import import_module

from gate import ROOT

SHARED = ROOT.parent / "shared"
DATA = SHARED / "data" / "extraction"

if not DATA.is_dir():
    sys.exit(f"The labelled pages are not in {DATA}.")

sys.dont_write_bytecode = True  # that folder is not ours to write in
sys.path.insert(0, str(SHARED / "checks"))  # first, since bench/ has an extraction.py too
sys.path.append(str(ROOT / "training"))

scorer, harness, _folds = map(import_module, ("extraction", "harness", "folds"))
FOLDS, brand_of, fold_of = _folds.FOLDS, _folds.brand_of, _folds.fold_of
