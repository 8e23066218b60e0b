"""Many instructions: source files, code objects and listings."""
