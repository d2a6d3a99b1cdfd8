"""Action units and ARKit curves."""
