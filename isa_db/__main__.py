"""Makes `python -m isa_db` run the command line."""

from isa_db.cli.start import start  # type: ignore[import-not-found]  # mypy sees this package as the top-level cli/

if __name__ == "__main__":
    start()
