"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        envvar="REMNANT_DATA_DIR",
        help="The data folder of `remnant up`.",
        show_default="a folder of your user's",
    ),
]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The API's port.", show_default="8080")]
