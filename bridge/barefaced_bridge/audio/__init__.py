"""Sound to go with the picture: from a microphone or a file, on the frames' own clock."""
