"""`isadb show`."""

from typing import Annotated

import typer

from ..completion import completer
from ..options import Db, Gpu, Mattr, Source, Target, Wave, open_api
from ..output import tell, write_json_array
from ..text import PageFormat


def command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="A mnemonic, alias or record; or a modifier, descriptor, register, limit, operand class, predicate, "
            "feature or GPU.",
            autocompletion=completer("mnemonics", "operands", "predicates", "features", "registers", "gpus"),
        ),
    ],
    gpu: Gpu = None,
    format: Annotated[
        PageFormat, typer.Option("--format", case_sensitive=False, help="json has an object per record.")
    ] = PageFormat.table,
    full: Annotated[bool, typer.Option("--full", help="Every list in whole, and LLVM's flags and records.")] = False,
    mattr: Mattr = None,
    wave: Wave = None,
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """Describe an instruction: what it does, its forms, operands, bits and GPUs. Where the GPU lacks it, say why.

    Examples:
      isadb show v_add_f32 --gpu gfx1030
      isadb show V_FMA_F64_gfx10 --format json
      isadb show add.f32 --gpu A100
      isadb show VSrc_b32
      isadb show buffer --gpu gfx942
      isadb show sc0
    """
    if gpu is None and (mattr or wave):
        raise typer.BadParameter("--mattr and --wave choose a mode of a GPU; name one", param_hint="'--gpu'")
    with open_api(db, source, target) as database:
        article = database.look_up(name, gpu, mattr, wave)
        for note in article.notes:
            tell(f"note: {note}")
        if format == PageFormat.json:
            write_json_array(article.as_json())
        elif article.ptx:
            from .ptx import print_ptx

            print_ptx(article.ptx, article.record_names, article.short_gpu_list(article.ptx.gpus))
        elif page := article.page():
            from .instruction import print_page

            print_page(page, article.target, database.source, is_gpu_given=gpu is not None, is_full=full)
        else:
            from isa_db.reference.hardware.glossary import HardwareTerm

            from .terms import print_term

            hardware_first = sorted(article.terms, key=lambda term: not isinstance(term, HardwareTerm))
            for number, term in enumerate(hardware_first):
                if number:
                    print()
                print_term(term, article.short_gpu_list, database.source, gpu)
