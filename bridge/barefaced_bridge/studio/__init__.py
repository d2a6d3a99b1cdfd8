"""The web page from which Barefaced is set up, enrolled and run."""
