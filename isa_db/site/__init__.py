"""The reference as static web pages. The templates only render the values of `reference`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.site.folder import SiteFolder
from isa_db.site.rendering import STATIC, file_name
from isa_db.site.target import Job, Made, TargetSite
from isa_db.store.shipped import Progress

RunJobs = Callable[[list[Job]], Iterable[Made]]
"""Calls each job, perhaps in another process, and gives the results in order."""


def write_site(
    path: Path, gpus: dict[Catalog, list[str]], globs: Sequence[str], run: RunJobs, progress: Progress | None
) -> int:
    """`gpus` has those wanted of each target, or none for all. Returns the number of pages."""
    homes: dict[str, str] = {}
    targets = [target for catalog, own in gpus.items() if (target := TargetSite(catalog, own, globs, homes)).has_pages]
    if not targets:
        raise IsadbError(
            f"no mnemonic matches {' or '.join(globs) or '*'}{' on these GPUs' if any(gpus.values()) else ''}"
        )
    homes |= {each.name: f"{file_name(each.name)}/index.html" for each in targets} | {targets[0].name: "index.html"}
    jobs = [(target, job) for target in targets for job in target.jobs()]
    entries: dict[TargetSite, list[object]] = {target: [] for target in targets}
    with SiteFolder(path) as folder:
        for file in STATIC.iterdir():
            folder.write(file.name, file.read_text(encoding="utf-8"))
        results = run([job for _, job in jobs])
        for number, ((target, _), made) in enumerate(zip(jobs, results, strict=True), 1):
            entries[target] += made.entries
            for name, text in made.files:
                folder.write(name, text)
            if progress:
                progress(target.name, number / len(jobs))
        found = [each for target in targets for each in target.searched(entries[target])]
        for name, text in (file for target in targets for file in target.lists(entries[target], found)):
            folder.write(name, text)
        return sum(name.endswith(".html") for name in folder.written)
