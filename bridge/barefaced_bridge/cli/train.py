"""`barefaced train`, and the options that `evaluate` shares with it."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from barefaced_bridge.cli.console import progress_bar

if TYPE_CHECKING:
    from barefaced import LabelledClip, Recipe

# The SDK's own lists would load its networks just to show the help.
Features = StrEnum("Features", ["hog", "distances", "both"])
Regressor = StrEnum("Regressor", ["mlp", "svr-linear", "svr-rbf"])

DataArgument = Annotated[
    Path, typer.Argument(metavar="FOLDER", help="DISFA's folder, or one of videos with a CSV of labels beside each.")
]
FeaturesOption = Annotated[Features | None, typer.Option(help="What to learn from. [default: both]")]
RegressorOption = Annotated[Regressor | None, typer.Option(help="What learns. [default: mlp]")]
NeutralOption = Annotated[
    bool | None, typer.Option("--neutral/--no-neutral", help="Take off each video's median first. [default: neutral]")
]
EveryOption = Annotated[int, typer.Option(min=1, metavar="N", help="Use one frame in N, to save time and memory.")]
ScaleOption = Annotated[float | None, typer.Option(metavar="N", help="Full intensity in the CSV files. [default: 5]")]
FirstFrameOption = Annotated[
    int | None, typer.Option(min=0, max=1, metavar="0|1", help="What the CSV files call a video's first frame.")
]


def recipe_from(features: Features | None, regressor: Regressor | None, neutral: bool | None) -> Recipe:
    import barefaced

    usual = barefaced.Recipe()
    return barefaced.Recipe(
        barefaced.FeatureSet(features or usual.features),
        barefaced.Regressor(regressor or usual.regressor),
        usual.subtract_neutral if neutral is None else neutral,
    )


def files_of(clips: list[LabelledClip]) -> list[Path]:
    return [path for clip in clips for path in (clip.video, *clip.files.values())]


def train(
    folder: DataArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model to write.")] = Path(
        "units.onnx"
    ),
    features: FeaturesOption = None,
    regressor: RegressorOption = None,
    neutral: NeutralOption = None,
    every: EveryOption = 1,
    scale: ScaleOption = None,
    first_frame: FirstFrameOption = None,
) -> None:
    """Train an action-unit model on your own labelled videos."""
    import barefaced

    clips = barefaced.find_clips(folder, scale=scale, first_frame=first_frame)
    barefaced.check_outputs([output], files_of(clips))
    with progress_bar() as show:
        dataset = barefaced.read_dataset(clips, every=every, progress=show)
        model = barefaced.train_model(dataset, recipe_from(features, regressor, neutral), progress=show)
    model.save(output)
    print(f"Wrote {output}, from {len(dataset.labels)} frames. {model.summary}")
