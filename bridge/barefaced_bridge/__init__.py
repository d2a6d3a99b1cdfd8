"""Outputs, outside trackers and the command line, on top of the Barefaced SDK."""
