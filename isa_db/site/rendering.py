"""Filling the templates, and the names of files and links."""

import re
from collections.abc import Collection, Hashable, Mapping
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from isa_db.isa.catalog import Catalog
from isa_db.isa.ptx_spellings import ptx_instructions
from isa_db.reference.builtins import code_text
from isa_db.semantics.layouts import MatrixLayout
from isa_db.site.lanes import grid, shape_of, structure_runs
from isa_db.site.lineup import Lineup

File = tuple[str, str]  # its name in the folder, and its text
STATIC = Path(__file__).with_name("static")
_LONGEST_NAME = 200
_LONG_NAME = re.compile(r"(llvm\.[\w.]*\w|\b\w+_\w+)")  # A word without an underscore may be plain English.


def file_name(name: str) -> str:
    """A name from any source stays one plain file name."""
    safe = quote(name, safe="")
    safe = "%2E" + safe[1:] if safe.startswith(".") else safe
    return safe if len(safe) <= _LONGEST_NAME else f"{safe[:_LONGEST_NAME]}-{sha256(safe.encode()).hexdigest()[:8]}"


class Renderer:
    """For one target. `names` has, for each of its folders, the things that get a page."""

    def __init__(
        self, catalog: Catalog, lineup: Lineup, homes: Mapping[str, str], names: Mapping[str, Collection[str]]
    ) -> None:
        table_set = catalog.table_set
        self._folder = file_name(table_set.target)
        self.links = {
            kind: {name: quote(f"{kind}/{file_name(name)}.html") for name in each} for kind, each in names.items()
        }
        self._environment = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=StrictUndefined,
        )
        self._environment.globals |= {
            "source": table_set.source,
            "target": table_set.target,
            "is_partial": bool(ptx_instructions(catalog)),
            "homes": {target: quote(home) for target, home in homes.items()},
            "lineup": lineup,
            "links": self.links,
            "grid": self._grid,
            "structure_runs": structure_runs,
            "code_text": code_text,
            "prose": self._prose,
            "linked": self._linked,
        }
        self._environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        self._grids: dict[Hashable, Markup] = {}

    def _grid(self, layout: MatrixLayout) -> Markup:
        """Many instructions share a grid, and it has thousands of cells."""
        if (shape := shape_of(layout)) not in self._grids:
            template = self._environment.get_template("grid.html")
            self._grids[shape] = Markup(template.render(rows=grid(layout), has_blocks=layout.instruction.blocks > 1))
        return self._grids[shape]

    def _prose(self, text: str, base: str = "../") -> Markup:
        """A sentence in which backquotes mark code. The command that shows a thing leads to its page."""
        pieces = []
        for number, piece in enumerate(text.split("`")):
            command, _, name = piece.rpartition(" ")
            if number % 2 == 0:
                pieces.append(self._linked(piece, base))
            elif command == "isadb show" and (link := self._link_of(name, *self.links)):
                pieces.append(Markup('<a href="{}{}">the page of <code>{}</code></a>').format(base, link, name))
            else:
                pieces.append(Markup("<code>{}</code>").format(self._linked(piece, base)))
        return Markup().join(pieces)

    def _linked(self, text: str, base: str = "../") -> Markup:
        """With a link on each name of an instruction or a builtin that has a page."""
        pieces = []
        for number, piece in enumerate(_LONG_NAME.split(text)):
            link = self._link_of(piece, "instructions", "builtins") if number % 2 else None
            pieces.append(Markup('<a href="{}{}">{}</a>').format(base, link, piece) if link else escape(piece))
        return Markup().join(pieces)

    def _link_of(self, name: str, *kinds: str) -> str | None:
        mnemonic = re.sub(r"(_e32|_e64)?(_dpp|_sdwa)?$", "", name)
        return next(
            (self.links[kind][each] for kind in kinds for each in (name, mnemonic) if each in self.links[kind]), None
        )

    def script(self, name: str, **values: object) -> File:
        return f"{self._folder}/{name}", self._environment.get_template(name).render(**values)

    def item(self, kind: str, name: str, template: str, **values: object) -> File:
        return self.page(f"{self._folder}/{kind}/{file_name(name)}.html", template, **values)

    def list(self, kind: str, **values: object) -> File:
        return self.page(f"{self._folder}/{kind}.html", f"{kind}.html", **values)

    def page(self, path: str, template: str, **values: object) -> File:
        """`root` leads from the page to the site's folder, and `base` to its target's."""
        depth = path.count("/")
        base = "../" * (depth - 1) if depth else f"{quote(self._folder)}/"
        text = self._environment.get_template(template).render(root="../" * depth, base=base, **values)
        return path, "\n".join(filter(None, map(str.strip, text.splitlines())))
