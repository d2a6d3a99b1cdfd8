"""Where the expression goes: Live Link, OSC, VMC and CSV files."""
