"""From settings to a source, sinks and a runtime, for the command line, the studio and the doctor alike."""
