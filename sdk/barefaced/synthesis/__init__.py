"""Repaints what the headset hides."""
