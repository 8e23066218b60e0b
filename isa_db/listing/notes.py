from isa_db.errors import warn

__all__ = ["warn"]
