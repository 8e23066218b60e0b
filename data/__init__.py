"""The snapshots and the curated tables; see README.md."""
