"""Ports and addresses, the framing of OSC, and datagrams that come in."""
