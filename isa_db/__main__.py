"""Makes `python -m isa_db` run the command line."""

from isa_db.cli.main import main  # type: ignore[import-not-found]  # mypy sees this package as the top-level cli/

if __name__ == "__main__":
    main()
