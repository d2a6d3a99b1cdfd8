"""The one settings file: its tables, and reading and writing it."""
