"""The options that several commands share. Each defaults to None."""

from typing import Annotated

import typer

from isa_db.errors import IsadbError

from .completion import completer
from .opening import open_api as open_api
from .output import ListFormat as ListFormat

Db = Annotated[
    str | None,
    typer.Option("--db", envvar="ISADB_DB", metavar="PATH", help="A database of your own. Default: the bundled one."),
]
Source = Annotated[
    str | None,
    typer.Option(
        "--source",
        metavar="NAME",
        help="llvm-23, llvm-22, excerpts, or your own. Default: llvm-23 for questions, llvm-22 for bytes.",
        autocompletion=completer("sources"),
    ),
]
Target = Annotated[
    str | None,
    typer.Option(
        "--target",
        metavar="NAME",
        help="amdgpu (default), nvptx, or an imported target.",
        autocompletion=completer("targets"),
    ),
]
Gpu = Annotated[
    str | None,
    typer.Option(
        "--gpu",
        "--mcpu",
        metavar="NAME",
        help="A processor (gfx1030), code name (tonga), target ID (gfx90a:xnack-) or product (MI300X).",
        autocompletion=completer("gpus"),
    ),
]
Mattr = Annotated[
    str | None,
    typer.Option(
        "--mattr", metavar="LIST", help="Features as LLVM spells them: +wavefrontsize64,-real-true16. May repeat."
    ),
]
Wave = Annotated[int | None, typer.Option("--wave", metavar="32|64", help="The wave size.")]


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise IsadbError(f"expected REGISTER=VALUE, not {text[:40]!r}; put the whole instruction in quotes")
    return name, value
