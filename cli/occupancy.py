"""`isadb occupancy`."""

from typing import Annotated

import typer

from .options import Db, Gpu, Mattr, Source, Target, Wave, open_api
from .output import count
from .text import PageFormat, print_json


def command(
    gpu: Gpu,
    vgprs: Annotated[int, typer.Option("--vgprs", metavar="N", help="The VGPRs of a wave.", show_default=False)] = 0,
    agprs: Annotated[int, typer.Option("--agprs", metavar="N", help="Its AGPRs.", show_default=False)] = 0,
    sgprs: Annotated[
        int, typer.Option("--sgprs", metavar="N", help="Its SGPRs, with vcc and its kin.", show_default=False)
    ] = 0,
    lds: Annotated[int, typer.Option("--lds", metavar="BYTES", help="The LDS of a workgroup.", show_default=False)] = 0,
    threads: Annotated[
        int | None, typer.Option("--threads", metavar="N", help="The size of a workgroup. Default: the best one.")
    ] = None,
    format: Annotated[PageFormat, typer.Option("--format", case_sensitive=False, help="How to print the answer.")] = (
        PageFormat.table
    ),
    mattr: Mattr = None,
    wave: Wave = None,
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """Count the waves that a SIMD holds, from a kernel's registers and LDS. `isadb kernels` does so for a file.

    On RDNA a workgroup spreads over two compute units, unless --mattr +cumode is given.

    Examples:
      isadb occupancy --gpu gfx1100 --vgprs 96
      isadb occupancy --gpu MI300X --vgprs 64 --lds 13100 --threads 256
    """
    assert gpu is not None
    with open_api(db, source, target) as database:
        found = database.occupancy(gpu, mattr, wave, vgprs=vgprs, agprs=agprs, sgprs=sgprs, lds=lds, threads=threads)
    if format == PageFormat.json:
        print_json({"occupancy": found.waves, "limited_by": found.limited_by})
    else:
        assumed = ", with the best size of workgroup (--threads gives yours)" if lds and threads is None else ""
        print(f"{count(found.waves, 'wave')} per SIMD, limited by {' and '.join(found.limited_by)}{assumed}")
