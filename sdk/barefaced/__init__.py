"""Gives people in VR headsets their face back, as video and as expression curves."""
