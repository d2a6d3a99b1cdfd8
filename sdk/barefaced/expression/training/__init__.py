"""Learning action units from labelled videos, and measuring how well (the paper's section 4)."""
