"""`barefaced models`"""

from typing import Annotated

import typer


def models(
    upgrade: Annotated[bool, typer.Option("--upgrade", help="Replace the older networks with the bundle.")] = False,
) -> None:
    """Fetch the face networks, and say which are in use."""
    from barefaced import load_models

    load_models(upgrade=upgrade)
