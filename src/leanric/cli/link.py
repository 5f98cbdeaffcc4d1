"""leanric link"""

from pathlib import Path
from typing import Annotated

import typer

StateDir = Annotated[
    Path,
    typer.Option(
        "--state-dir", metavar="FOLDER", envvar="LEANRIC_STATE_DIR", help="Holds the token, settings and logs."
    ),
]
DEFAULT_STATE_DIR = Path(".leanric")


def link(
    state_dir: StateDir = DEFAULT_STATE_DIR,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="If the RIC is reached on another port.")] = None,
) -> None:
    """Print the dashboard's link, which carries the token."""
    from leanric.service.settings import RicSettings
    from leanric.service.token import dashboard_link

    print(dashboard_link(RicSettings.read(state_dir=state_dir), port))
