"""From a bare-face recording to a profile."""
