"""Unreal beyond the live stream: takes, playing them back, and setting up a project."""
