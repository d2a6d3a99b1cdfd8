"""Checks of this machine, each of which ends in a line with the fix."""
