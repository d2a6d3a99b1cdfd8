"""The options that name eye cameras."""

from typing import Annotated, Any

import typer


def _source(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="SOURCE", help=text)


def _mount(side: str) -> Any:
    return typer.Option(metavar="MOUNT", help=f"How the {side} eye camera sits: 180, 90,mirrored, or auto. Remembered.")


EyeLeftOption = Annotated[str | None, _source("--eye-left", "The camera on the wearer's left eye.")]
EyeRightOption = Annotated[str | None, _source("--eye-right", "The camera on the wearer's right eye.")]
EyesOption = Annotated[str | None, _source("--eyes", "One stream with both eyes side by side.")]
EyeOffsetOption = Annotated[
    float | None, typer.Option(metavar="MS", help="How much later than the face camera the eye cameras run.")
]
LeftMountOption = Annotated[str | None, _mount("left")]
RightMountOption = Annotated[str | None, _mount("right")]
