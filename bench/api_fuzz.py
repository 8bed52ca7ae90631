"""Schemathesis on the OpenAPI document, in hosted mode, looking for any 500.

    python bench/api_fuzz.py [EXAMPLES_AN_OPERATION]

It invents URLs, so it runs in a network namespace that has only loopback.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rig import origin
from rig.measure import fresh_server, keep_to_loopback
from rig.peers import python_of
from support.accounts import HOSTED, User

# 502, 503 and 504 are the contract's answers for a target that fails.
CONFIG = """
[checks]
enabled = false
not_a_server_error = { enabled = true, expected-statuses = ["2xx", "3xx", "4xx", 502, 503, 504] }
"""
# These would end the run's own account, or stream for as long as a job runs.
SPARED = "^DELETE /v1/account|/events$"
# Most invented URLs are refused at once, so half are swapped for one that answers.
HOOKS = """
import random
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict) and random.random() < 0.5:
        for name, value in (("url", "{url}"), ("urls", ["{url}"])):
            if name in case.body:
                case.body[name] = value
"""
LIMITS = {"TAMIS_ACCOUNT_RPM": "1000000", "TAMIS_ACCOUNT_JOBS": "1000", "TAMIS_DEMO": "true"}


def main(examples="100"):
    schemathesis = python_of("schemathesis").with_name("schemathesis")
    keep_to_loopback()
    with (
        origin.running() as (site, _),
        fresh_server(**HOSTED | LIMITS, TAMIS_BROWSERS="none") as tamis,
        tempfile.TemporaryDirectory() as folder,
    ):
        Path(folder, "schemathesis.toml").write_text(CONFIG)
        command = [schemathesis, "run", f"{tamis.url}/openapi.json", "--max-examples", examples]
        command += ["--header", f"Authorization: Bearer {User(tamis).key}", "--seed", "1"]
        command += ["--request-timeout", "150"]
        Path(folder, "hooks.py").write_text(HOOKS.format(url=f"{site}/product/1"))
        run = {"cwd": folder, "env": os.environ | {"SCHEMATHESIS_HOOKS": "hooks"}}
        # Firecrawl's dialect has a failed target as 500, so there the log is the judge.
        status = subprocess.call([*command, "--exclude-name-regex", f"{SPARED}|/v2/"], **run)
        subprocess.call([*command, "--include-name-regex", "/v2/"], **run)
        errors = [line for line in tamis.log.splitlines() if '"level": "error"' in line]
        print(f"{len(tamis.log.splitlines())} requests, {len(errors)} errors in the log")
    print(*errors[:5], sep="\n")
    sys.exit(status or bool(errors))


if __name__ == "__main__":
    main(*sys.argv[1:])
