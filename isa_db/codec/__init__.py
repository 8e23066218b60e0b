"""Encodes and decodes one instruction, with lookup dicts compiled from the database."""
