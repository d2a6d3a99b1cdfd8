"""Frames in, the whole face out."""
