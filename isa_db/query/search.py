"""A request as one SQL statement, and what its result leaves out."""

from collections.abc import Iterator
from itertools import chain
from textwrap import indent
from typing import Any

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import MAY_BE_REAL, Condition, any_of, group
from isa_db.isa.presence import Presence
from isa_db.isa.ptx_spellings import ptx_instructions
from isa_db.query.columns import Columns
from isa_db.query.conditions import condition_of, expanded
from isa_db.query.fields import field_named
from isa_db.query.fields.field import ValueType
from isa_db.query.fields.gpus import presences
from isa_db.query.request import Request, option_text
from isa_db.query.scope import MNEMONIC_OF_HALF, Scope, each_half
from isa_db.query.tree import Comparison, Node, Operator, all_of, alternatives, comparisons, conjuncts, equals
from isa_db.store.inheritance import WITH_PSEUDO

_MOST_VALUES = 100
_NAMED_ELSEWHERE = 3
_MOST_REPLACED = 20  # an answer of more mnemonics is about no one operation
_NOT_OF_PSEUDOS = {"gpu", "wave", "encoding", "opcode", "form"}  # that a pseudo has none says nothing of a source
_IS_ONLY_SECOND = """r.second_mnemonic NOT NULL AND NOT EXISTS (
  SELECT 1 FROM record first WHERE first.mnemonic = r.second_mnemonic AND +first.mode_set_id = r.mode_set_id)"""


class Search:
    """Raises IsadbError for an unknown name, and for a test that needs what the source lacks altogether."""

    def __init__(self, catalog: Catalog, request: Request) -> None:
        self.request = request
        self._scope = scope = Scope(catalog, request.mattr, request.wave, request.by_mnemonic)
        if len(list(comparisons(request.where))) > _MOST_VALUES:
            raise IsadbError(f"a query takes at most {_MOST_VALUES} values")
        parts = self._with_gpus(conjuncts(expanded(scope, request.where)))
        self._from = f"FROM record r {WITH_PSEUDO}"
        if request.by_mnemonic and scope.rows(
            f"SELECT 1 FROM record r WHERE second_mnemonic > '' AND {scope.on_gpus} LIMIT 1"
        ):
            scope.mnemonic = MNEMONIC_OF_HALF
            self._from += f"\n{each_half(_IS_ONLY_SECOND)}"
        self._conditions = {part: condition_of(scope, part) for part in parts if not _is_extreme(part)}
        for part in parts:
            if isinstance(part, Comparison) and _is_extreme(part):
                self._conditions[part] = condition_of(scope, self._at_extreme(part))
        for part, condition in self._conditions.items():
            if condition.unknown and not self._any(f"{_among(part)} AND ({condition.undecided()}) IS NOT TRUE"):
                source, target = scope.table_set.source, scope.table_set.target
                raise IsadbError(
                    f"source {source} gives no {condition.lacks} for {target}, which {option_text(part)} needs"
                )
        self.columns = Columns(scope, request)

    def statement(self, columns: tuple[str, ...] | None = None) -> str:
        """With the columns of the request, or else these."""
        if self.request.is_count and not self.request.group_by and columns is None:
            counted = f"DISTINCT {self._scope.mnemonic}" if self.request.by_mnemonic else "*"
            return f"SELECT count({counted}) AS count\n{self._from}\n{self._where()}"
        return self.columns.statement(columns or self.columns.names, self._from, self._where())

    def rows(self, columns: tuple[str, ...] | None = None) -> Iterator[tuple[Any, ...]]:
        return self._checked(self.statement(columns or self.columns.names))

    def _checked(self, statement: str) -> Iterator[tuple[Any, ...]]:
        """Raises IsadbError where the result is empty only because the source does not say."""
        rows = self._scope.table_set.connection.execute(statement)
        if not (first := rows.fetchmany(1)):
            self._refuse_if_blind()
        return chain(first, rows)

    def records(self) -> Iterator[tuple[Any, ...]]:
        """Those that pass, in the usual columns, whatever a row stands for."""
        columns = Columns(Scope(self._scope.catalog), Request())
        where = f"WHERE r.id IN (SELECT r.id {self._from}\n{self._where()}\n)"
        return self._checked(columns.statement(columns.names, "FROM record r", where))

    def counts(self) -> tuple[int, int]:
        """Of records, and of mnemonics."""
        records, mnemonics = self._one(f"count(DISTINCT r.id), count(DISTINCT {self._scope.mnemonic})", self._where())
        if not records:
            self._refuse_if_blind()
        return records, mnemonics

    def finds_any(self) -> bool:
        return self._one("1", f"{self._where()}\nLIMIT 1") is not None

    def notes(self) -> list[str]:
        """How names were taken, and what was borrowed."""
        table_set = self._scope.table_set
        sample = f"source {table_set.source} holds only a sample of the records of {table_set.target}"
        notes = [*([] if table_set.is_complete else [sample]), *self._scope.notes]
        if lacking := sum(not each.has_llvm_record for each in ptx_instructions(self._scope.catalog)):
            notes.append(
                f"these are LLVM's records, and it has none for {lacking} instructions of PTX; "
                "`isadb show` and the view ptx_instructions have them all"
            )
        return list(dict.fromkeys(notes))

    def omissions(self) -> list[str]:
        """Sentences about the records that the result leaves out although they might belong in it."""
        found = []
        count, are_real, facts = self._unjudged()
        if count:
            lack = f"{self._scope.table_set.source} lacks their {facts}"
            found.append(f"{_records(count)} could not be judged: {lack}{'' if are_real else ' (all are pseudos)'}")
        if self.request.by_mnemonic and (count := self._one("count(*)", self._where("IS NULL"))[0]):
            found.append(f"{_records(count)} without a mnemonic, such as pseudos, left out")
        return found + self._unjudged_halves() + self._doubtful_halves()

    def has_unjudged_reals(self) -> bool:
        return self._unjudged()[1]

    def _unjudged(self) -> tuple[int, bool, str]:
        """How many records might pass, whether any of them is real, and what the source lacks."""
        if not (doubts := [each for each in self._conditions.values() if each.unknown]):
            return 0, False, ""
        possible = [any_of([each.holds, each.undecided()]) for each in doubts]
        sure = [each.holds for each in self._conditions.values() if not each.unknown]  # these are quick, and go first
        clauses = [
            *sure,
            any_of(each.unknown or "" for each in doubts),
            *possible,
            any_of(map(Condition.undecided, doubts)),
        ]
        sums = ", ".join(f"max({each.undecided()})" for each in doubts)
        count, are_real, *lacking = self._one(f"count(*), max({MAY_BE_REAL}), {sums}", self._where_all(*clauses))
        lacks = [each.lacks for each, is_lacking in zip(doubts, lacking, strict=True) if is_lacking]
        return count, bool(are_real), " or ".join(dict.fromkeys(" or ".join(lacks).split(" or ")))

    def elsewhere(self) -> str | None:
        """For an empty result, a sentence on the other GPUs where there would be one."""
        from isa_db.isa.definitions import short_gpu_list

        gpus = self._scope.gpus
        rest = [part for part in self._conditions if part != self._gpu_part]
        if not gpus or not rest or any(each.field in ("gpu", "also_on", "form") for each in comparisons(all_of(rest))):
            return None
        anywhere = Search(self._scope.catalog, Request(all_of(rest)))
        rows = self._scope.rows(f"SELECT DISTINCT r.mnemonic, r.mode_set_id {anywhere._from} {anywhere._where()}")
        places: dict[str, list[str]] = {}
        for mnemonic, mode_set_id in rows:
            if processors := self._scope.catalog.gpus(mode_set_id):
                places.setdefault(mnemonic, []).extend(processors)
        advice = self._replacements(anywhere) if len(places) <= _MOST_REPLACED else []
        if len(places) > _NAMED_ELSEWHERE:
            places = {f"{len(places)} mnemonics match, each on some of": list(chain(*places.values()))}
        else:
            places = {f"{mnemonic} matches on": processors for mnemonic, processors in places.items()}
        found = (f"{lead} {short_gpu_list(self._scope.catalog, processors)}" for lead, processors in places.items())
        return "; ".join([*found, *advice[:1]]) or None

    def _replacements(self, anywhere: "Search") -> list[str]:
        """What to write on the GPU asked for, in place of each mnemonic that matches elsewhere, the best first."""
        from isa_db.isa.replacements import replacement_of

        catalog, configuration = self._scope.catalog, self._scope.gpus[0].configurations[0]
        names = dict.fromkeys(name for (name,) in anywhere.rows(("mnemonic",)) if name)
        return [
            f"for {name} here, {each.advice}"
            for name in names
            if (each := replacement_of(catalog, name, configuration))
        ]

    def _with_gpus(self, parts: tuple[Node, ...]) -> list[Node]:
        """The first part that only names GPUs chooses the records. The others look at those."""
        scope, request = self._scope, self.request
        self._gpu_part = next(
            (part for part in parts if [test for test in alternatives(part) if test.field == "gpu"]), None
        )
        if self._gpu_part:
            scope.gpus = [gpu for test in alternatives(self._gpu_part) for gpu in presences(scope, test)]
        about_gpus = [part for part in parts if any(each.field == "gpu" for each in comparisons(part))]
        if len(about_gpus) > 1 and not request.by_mnemonic:
            scope.notes.append("each generation has records of its own; --by mnemonic compares GPUs by mnemonic")
        if request.mattr and not about_gpus:
            raise IsadbError("--mattr changes the features of a GPU; name one with --gpu")
        waves = [equals("wave", str(request.wave))] if request.wave is not None and not about_gpus else []
        return list(dict.fromkeys([*about_gpus, *waves, *parts]))

    def _at_extreme(self, test: Comparison) -> Comparison:
        """`latency = max`, with the highest value among the records that pass the other tests."""
        field = field_named(test.field)
        if not field.values or field.is_of_operand:
            raise IsadbError(f"cannot test {test}; only a column of numbers has a {test.value}")
        of_record = f"(SELECT {test.value}(value) FROM {group(field.values(self._scope).each())})"
        (extreme,) = self._one(f"{test.value}({of_record})", self._where())
        if extreme is None:
            raise IsadbError(f"no instruction that passes the other tests has a {test.field}")
        self._scope.notes.append(f"the {'highest' if test.value == 'max' else 'lowest'} {test.field} is {extreme}")
        return test._replace(value=str(extreme))

    def _unjudged_halves(self) -> list[str]:
        if self._scope.mnemonic != MNEMONIC_OF_HALF:
            return []
        judged = [condition.holds for part, condition in self._conditions.items() if _is_of_half(part)]
        if len(judged) == len(self._conditions):
            return []
        (names,) = self._one(
            "group_concat(DISTINCT r.second_mnemonic)",
            self._where_all("r.second_mnemonic > '' AND h.is_second", *judged),
        )
        cause = "LLVM describes a pair by its first half, and these are only ever the second"
        return [f"{names.replace(',', ', ')} could not be judged: {cause}"] if names else []

    def _doubtful_halves(self) -> list[str]:
        tests = [condition.holds for part, condition in self._conditions.items() if not _is_of_half(part)]
        if self._scope.mnemonic != MNEMONIC_OF_HALF or not tests:
            return []
        is_own = _in_every_pair(self._scope, " AND ".join(map(group, tests)))
        rows = self._scope.table_set.connection.execute(
            f"SELECT r.mnemonic {self._from}\n{self._where()}\nGROUP BY 1 HAVING NOT max({is_own})"
        )
        names = ", ".join(name for (name,) in rows)
        return [f"{names} may pass only through the other half of a pair"] if names else []

    def _refuse_if_blind(self) -> None:
        """For a test that can judge none of the records that pass all the others."""
        for part, condition in self._conditions.items():
            if not condition.unknown:
                continue
            others = [group(each.holds) for key, each in self._conditions.items() if key != part]
            among, undecided = " AND ".join([_among(part), *others]), condition.undecided()
            if not self._any(f"{among} AND ({undecided}) IS NOT TRUE") and self._any(f"{among} AND {undecided}"):
                lack = f"source {self._scope.table_set.source} lacks their {condition.lacks}"
                raise IsadbError(f"{option_text(part)} cannot judge these records: {lack}")

    def _where(self, mnemonic: str = "IS NOT NULL") -> str:
        clauses = [f"-- {option_text(part)}\nAND {condition.holds}" for part, condition in self._conditions.items()]
        clauses += [f"AND r.mnemonic {mnemonic}"] if self.request.by_mnemonic else []
        return "\n".join([f"WHERE {self._scope.own('r')}", *(indent(clause, "  ") for clause in clauses)])

    def _where_all(self, *clauses: str) -> str:
        return " AND ".join([f"WHERE {self._scope.own('r')}", *map(group, clauses)])

    def _any(self, clause: str) -> bool:
        return self._one("1", f"WHERE r.table_set_id = {self._scope.table_set.id} AND {clause} LIMIT 1") is not None

    def _one(self, columns: str, where: str) -> Any:
        return self._scope.table_set.connection.execute(f"SELECT {columns} {self._from}\n{where}").fetchone()


def names_where(catalog: Catalog, field: str, value: str, gpu: Presence | None = None) -> list[str]:
    """What one filter finds: mnemonics or, in a source that has none, the names of records."""
    scope = Scope(catalog)
    scope.gpus = [gpu] if gpu else []
    holds = condition_of(scope, equals(field, value)).holds
    entries = catalog.entries(f"{scope.on_gpus} AND {holds} AND {_in_every_pair(scope, holds)}")
    return sorted({entry.mnemonic for entry in entries if entry.mnemonic} or {entry.name for entry in entries})


def _in_every_pair(scope: Scope, holds: str) -> str:
    """The record is no pair, or its first half passes beside any second. Beside v_dual_cndmask_b32, all read VCC."""
    half = "r.mnemonic, r.format, r.mode_set_id"
    is_pair = f"{scope.own('r')} AND r.second_mnemonic > '' AND {scope.on_gpus}"
    tables = f"record r {WITH_PSEUDO}\n{each_half('0')}"
    failing = f"SELECT {half} FROM {tables}\nWHERE {is_pair} AND {group(holds)} IS NOT TRUE"
    return any_of(["r.second_mnemonic IS NULL", f"({half}) NOT IN {group(failing)}"])


def _is_extreme(part: Node) -> bool:
    is_equality = isinstance(part, Comparison) and part.operator is Operator.EQUAL and part.value in ("max", "min")
    return is_equality and all(field_named(each.field).type is ValueType.NUMBER for each in comparisons(part))


def _among(part: Node) -> str:
    return MAY_BE_REAL if {each.field for each in comparisons(part)} <= _NOT_OF_PSEUDOS else "1"


def _is_of_half(part: Node) -> bool:
    fields = [field_named(each.field) for each in comparisons(part)]
    return bool(fields) and all(field.is_of_half for field in fields)


def _records(count: int) -> str:
    return f"{count:,} record{'' if count == 1 else 's'}"
