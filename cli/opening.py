"""Opening the database for a command."""

from isa_db.api import Database

from .output import progress_bar


def open_api(db: str | None, source: str | None = None, target: str | None = None) -> Database:
    """With a progress bar if the bundled database has to be built first, or the user's upgraded."""
    with progress_bar("Upgrading the database" if db else "Building the database (once)") as progress:
        return Database(db, source=source, target=target, progress=progress)
