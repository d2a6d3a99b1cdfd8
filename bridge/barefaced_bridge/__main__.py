"""`python -m barefaced_bridge`, for when the `barefaced` script is not on the PATH."""

from barefaced_bridge.cli import main

main()
