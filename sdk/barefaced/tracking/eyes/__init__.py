"""Near-infrared pictures of eyes in; pupils, lids, gaze and brows out."""
