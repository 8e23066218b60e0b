"""`isadb site`."""

from pathlib import Path
from typing import Annotated

import typer

from .completion import completer
from .options import Db, Source, Target, open_api
from .output import progress_bar


def command(
    folder: Annotated[
        str, typer.Argument(metavar="FOLDER", help="A new or empty folder, or one that this command wrote before.")
    ],
    gpus: Annotated[
        list[str] | None,
        typer.Option(
            "--gpu",
            "--mcpu",
            metavar="NAME",
            help="Only this GPU, generation or architecture. May repeat.",
            autocompletion=completer("gpus"),
        ),
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--name", metavar="GLOB", help="Only these mnemonics. May repeat.")
    ] = None,
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """Write the reference as static web pages, which need no server.

    Examples:
      isadb site reference
      isadb site matrices --gpu cdna3 --gpu rdna4 --name 'v_*ma_*'
    """
    with open_api(db, source, target) as database, progress_bar("Writing the site") as progress:
        pages = database.write_site(folder, gpus=gpus or (), names=names or (), progress=progress)
    print(f"Wrote {pages:,} pages. Open {Path(folder, 'index.html')}")
