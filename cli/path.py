"""`isadb path`."""

from isa_db.store.database import database_path

from .options import Db, open_database


def command(db: Db = None) -> None:
    """Print the path of the SQLite file, for sqlite3 or Datasette.

    Example:
      datasette "$(isadb path)"
    """
    open_database(db).close()
    print(database_path(db))
