"""The data folder, where clients and the server find each other."""

import os
from pathlib import Path

ADVERT = "server.json"
LOOPBACK_NETWORKS = "127.0.0.0/8,::1/128"


def home_folder() -> Path:
    if chosen := os.environ.get("TAMIS_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("tamis")
