"""The schema, the views, loading records, and finding and opening a database."""
