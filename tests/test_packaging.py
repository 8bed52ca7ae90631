import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from support.service import environment

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_all_that_teaching_and_scraping_need(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert "tamis/py.typed" in wheel.namelist()
    env = environment(tmp_path / "home", PYTHONPATH=os.fspath(tmp_path / "site"))

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=env, cwd=tmp_path, text=True)

    assert str(tmp_path) in python("-c", "import tamis; print(tamis.__file__)")
    kettle, teapot = ROOT / "examples/kettle.html", ROOT / "examples/teapot.html"
    python("-m", "tamis", "teach", kettle, "title=Blue kettle", "price:number=47.82")
    data = python("-m", "tamis", "scrape", teapot, "-f", "title", "-f", "price:number")
    assert json.loads(data) == {"title": "Stoneware teapot", "price": 1023.5}
