"""From files to the code objects in them that the user chose."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from isa_db.codec.codecs import Codecs
from isa_db.errors import IsadbError, did_you_mean, warn
from isa_db.listing.code_object import BareCode, CodeObject
from isa_db.listing.inputs import File, InputKind, LoadedFile, name_of, read_input
from isa_db.listing.spelling import quote
from isa_db.listing.targets import CodeTarget, Targets
from isa_db.objects import elf
from isa_db.objects.containers import Embedded, find_code_objects, located
from isa_db.objects.stretches import Stretch

_MOST_NAMES_OFFERED = 1000


def read_code_objects(
    files: Sequence[File],
    codecs: Codecs,
    kernel: str | None = None,
    number: int | None = None,
    reading: str = InputKind.auto,
    assemble: Callable[[LoadedFile], CodeObject] | None = None,
    on_skip: Callable[[str, str], None] | None = None,
) -> Iterator[CodeObject]:
    """In order, each with only the stretches that the glob `kernel` names. Refuses a choice that no file matches.

    A code object that cannot be read is skipped, and `on_skip` gets the file and the fault, or else they are a warning.
    The failure of a file is raised after the others.
    With `assemble`, a file that is no container is given to that, rather than read as machine code or hex.
    """
    search = _Search(codecs, kernel, number, assemble, on_skip or _warn_of_skip)
    failures = []
    for index, file in enumerate(files):
        try:
            for code_object in search.read(read_input(file, reading, takes_hex=assemble is None)):
                start, end = ((index + fraction) / len(files) for fraction in code_object.progress)
                code_object.progress = start, end
                yield code_object
        except (IsadbError, OSError) as error:
            if len(files) == 1:
                raise
            failures.append(f"{name_of(file)}: {error.strerror}" if isinstance(error, OSError) else str(error))
    if failures:
        for failure in failures[:-1]:
            warn(failure)
        others = f" ({len(failures)} of {len(files)} files failed)" if len(failures) > 1 else ""
        raise IsadbError(failures[-1] + others)
    with located(name_of(files[0]) if len(files) == 1 else f"the {len(files)} files"):
        search.require_match()


class _Search:
    """Remembers what it passed over, for the message where nothing is left."""

    def __init__(
        self,
        codecs: Codecs,
        kernel: str | None,
        number: int | None,
        assemble: Callable[[LoadedFile], CodeObject] | None,
        on_skip: Callable[[str, str], None],
    ) -> None:
        self._on_skip = on_skip
        self._codecs = codecs
        self._assemble = assemble
        self._targets = Targets(codecs)
        self._kernel = kernel
        self._number = number
        self._most_objects = 0
        self._gpus: dict[str, None] = {}
        self._names: dict[str, None] = {}
        self._noted: set[str] = set()
        self._has_gpu = self._has_retired = self._has_code = False
        _ = self._targets.chosen_processors  # an unknown GPU is refused once, not for each object

    def read(self, source: LoadedFile) -> Iterator[CodeObject]:
        found: Iterable[CodeObject]
        if source.is_container:
            found = self._in_container(source)
        else:
            found = [self._assemble(source) if self._assemble else self._bare_code(source)]
        for code_object in found:
            self._has_gpu = True
            if self._kernel is not None:
                code_object.stretches = list(self._matching(code_object.stretches, self._kernel))
                if not code_object.stretches:
                    continue
            elif not code_object.stretches:
                warn(f"{source.name}: code object {code_object.number} holds no code")
            self._has_code = True
            yield code_object

    def require_match(self) -> None:
        if self._has_code:
            return
        if not self._gpus and not self._has_gpu:
            raise IsadbError(f"there is no code object {self._number}; they count from 1 to {self._most_objects}")
        if not self._has_gpu:
            subject = "there is" if self._number is None else f"code object {self._number} has"
            raise IsadbError(f"{subject} no code for {self._codecs.gpu}, only for {', '.join(self._gpus)}")
        glob = self._kernel or ""
        if any(glob.lower() in name.lower() for name in self._names):
            hint = f"; did you mean {f'*{glob}*'!r}?"
        else:
            hint = did_you_mean(glob, map(quote, self._names)) or "; `decode --list` shows them"
        raise IsadbError(f"no kernel or function matches {glob!r}{hint}")

    def _bare_code(self, source: LoadedFile) -> CodeObject:
        if self._kernel is not None or self._number is not None:
            raise IsadbError(f"{source.name} is bare machine code, with no kernels or code objects to choose from")
        if self._codecs.gpu is None:
            raise IsadbError(f"{source.name}: only a code object names its GPU; give one with --gpu")
        target = self._targets.of_bare_code()
        self._note_retired(target)
        return BareCode(source.data, target.id, target.id_to_read_as, self._codecs, source.name)

    def _in_container(self, source: LoadedFile) -> Iterator[CodeObject]:
        """The file's code objects for the chosen GPU. If it has none, those for a retired GPU that it succeeds."""
        self._has_retired = is_found = False
        report = partial(self._on_skip, source.name)
        with located(source.name):
            for code_object in _skip_faults(self._open_each(source, takes_retired=False), report):
                is_found = True
                yield code_object
            if self._has_retired and not is_found:
                yield from _skip_faults(self._open_each(source, takes_retired=True), report)

    def _open_each(self, source: LoadedFile, takes_retired: bool) -> Iterator[CodeObject | IsadbError]:
        for number, embedded in enumerate(find_code_objects(source.data), 1):
            self._most_objects = max(self._most_objects, number)
            if self._number not in (None, number):
                continue
            try:
                with located(embedded.place):
                    code_object = self._open(embedded, source, number, takes_retired)
            except IsadbError as fault:
                yield fault
            else:
                yield from filter(None, [code_object])
            if self._number is not None:
                return

    def _open(self, embedded: Embedded, source: LoadedFile, number: int, takes_retired: bool) -> CodeObject | None:
        """None if it is for another GPU."""
        if not elf.is_code_object(embedded.data):
            raise IsadbError("corrupt: it is no AMDGPU code object")
        target = self._targets.of_code_object(embedded.data)
        self._gpus[target.id] = None
        if not self._targets.is_chosen(target, takes_retired):
            self._has_retired |= self._targets.is_chosen(target, takes_retired=True)
            return None
        if target.read_as is None:
            raise IsadbError(f"it is for {target.id}, which source {self._codecs.table_set.source} does not list")
        code_object = CodeObject(elf.read_object(embedded.data), target, self._codecs, source.name, number)
        self._note_retired(target)
        if not self._assemble and any(note.is_cut for note in code_object.value.notes):  # Analysis refuses it.
            warn(f"{source.name}: a note of code object {number} is corrupt, so its metadata cannot be read")
        end = min(embedded.offset + len(embedded.data), len(source.data))
        code_object.progress = embedded.offset / len(source.data), end / len(source.data)
        return code_object

    def _note_retired(self, target: CodeTarget) -> None:
        if target.processor != target.read_as and target.processor not in self._noted:
            self._noted.add(target.processor)
            warn(f"LLVM no longer has {target.processor}; its code is read as {target.read_as}")

    def _matching(self, stretches: Iterable[Stretch], glob: str) -> Iterator[Stretch]:
        for stretch in stretches:
            if any(name == glob or fnmatchcase(name.lower(), glob.lower()) for name in stretch.names):
                yield stretch
            elif len(self._names) < _MOST_NAMES_OFFERED:
                self._names.update(dict.fromkeys(stretch.names))


def _warn_of_skip(file: str, fault: str) -> None:
    warn(f"{file}: {fault}; skipped")


def _skip_faults(results: Iterable[CodeObject | IsadbError], on_skip: Callable[[str], None]) -> Iterator[CodeObject]:
    """Yields the code objects, and passes faults to `on_skip`. If none can be read, the last fault is raised."""
    held: list[IsadbError] = []
    is_found = False

    def report() -> None:
        while held:
            on_skip(str(held.pop(0)))

    try:
        for result in results:
            if isinstance(result, IsadbError):
                held.append(result)
                continue
            report()
            is_found = True
            yield result
        if held and not is_found:
            raise held.pop()
    finally:
        report()
