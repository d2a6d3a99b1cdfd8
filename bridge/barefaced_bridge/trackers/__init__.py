"""Other programs' face trackers, as inputs. docs/outside-trackers.md describes each."""
