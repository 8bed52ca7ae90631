"""Scores each site on a service whose only model never saw that site's brand."""

import os
import shlex
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from gate.shared import harness
from gate.watch import score_site

MODELS = Path("tamis/compiler/scoring/models")


def run(sites, source, jobs):
    # -P keeps the working folder off the path, so that only the copy can be imported.
    os.environ["TAMIS_CMD"] = shlex.join([sys.executable, "-P", "-m", "tamis"])
    results = []
    with tempfile.TemporaryDirectory(prefix="tamis-accuracy-") as folder:
        copy = Path(folder)
        shutil.copytree(source / "tamis", copy / "tamis")
        models = {path.name: path.read_bytes() for path in (copy / MODELS).glob("*.npz")}
        if not models:
            return _on_one_service(sites, copy, jobs, "no models, so no folds")
        folds = sorted({site.fold for site in sites})
        if missing := [fold for fold in folds if f"{fold}.npz" not in models]:
            sys.exit(f"There is no {missing[0]}.npz in {source / MODELS}. See --fold.")
        for fold in folds:
            for name in models:
                (copy / MODELS / name).unlink(missing_ok=True)
            (copy / MODELS / f"{fold}.npz").write_bytes(models[f"{fold}.npz"])
            own = [site for site in sites if site.fold == fold]
            results += _on_one_service(own, copy, jobs, f"fold {fold}")
    return results


def _on_one_service(sites, package, jobs, title):
    # A brand's sites go one at a time: two rows at once on one host would teach each other.
    brands = defaultdict(list)
    for site in sites:
        brands[site.brand].append(site)
    longest_first = sorted(brands.values(), key=lambda own: -sum(map(_size, own)))
    started = time.monotonic()
    with (
        harness.Service(PYTHONPATH=str(package), OPENBLAS_NUM_THREADS="1") as service,
        ProcessPoolExecutor(jobs) as pool,
    ):
        scored = pool.map(partial(_score_all, service.port), longest_first)
        results = [result for own in scored for result in own]
        log = (service.home / "serve.log").read_text(errors="replace")
    for line in log.splitlines():
        if "Traceback" in line:
            print(line, file=sys.stderr)
    print(f"{title}: {len(sites)} sites in {time.monotonic() - started:.0f} s", file=sys.stderr)
    return results


def _size(site):
    return site.path.stat().st_size


def _score_all(port, sites):
    return [score_site(port, site) for site in sites]
