import gc
import sys


def main() -> None:
    # Starting is mostly importing, which makes many objects and no garbage: collect less often.
    gc.set_threshold(20_000)
    try:
        if sys.argv[1:] == ["--private-server"]:
            from tamis.server.private import main as run
        else:
            from tamis.cli.main import main as run
        run()
    finally:
        gc.freeze()  # spares a last collection, of what is about to be freed anyway


if __name__ == "__main__":
    main()
