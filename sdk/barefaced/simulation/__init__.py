"""Headsets and eye cameras drawn over ordinary video."""
