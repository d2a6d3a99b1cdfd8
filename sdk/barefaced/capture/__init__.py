"""Cameras, files and streams, as timestamped frames."""
