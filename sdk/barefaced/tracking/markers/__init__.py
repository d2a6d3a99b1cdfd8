"""Printed markers on a headset: measuring a rig, and following it (Mask-off, section 3.2)."""
