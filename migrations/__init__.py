"""Alembic's revisions. Every database is created and upgraded through them."""
