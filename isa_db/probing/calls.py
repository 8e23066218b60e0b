"""The calls to compile for each builtin and intrinsic, as LLVM's assembly. data/builtins/calls.tsv steers them."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from isa_db.probing.headers import Declaration, ir_name
from isa_db.sources.curated.builtins import names_pattern, short_name
from isa_db.tsv import read_table

_CLANG_TARGET = ("-x", "c", "-std=c23", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-S", "-emit-llvm", "-o", "-", "-")
_IR_TYPE = r"(?:ptr addrspace\(\d\)|<\d+ x \w+>|\{.*?\}|\w+)"
_ATTRIBUTES = re.compile(
    r"(?<!!)\b(?:noundef|zeroext|signext|nonnull|readonly|readnone|writeonly|immarg|hidden|inreg|noalias|nofpclass\(.*?\)"
    r"|range\(.*?\)|captures\(.*?\)|initializes\(\(.*?\)\)|dereferenceable\(\d+\)|align \d+(?= (?:%|ptr|deref))) ?"
)
_DEFINITION = re.compile(
    r"^define (?P<result>.*?) ?@probe(?P<number>\d+)\((?P<parameters>.*)\).*\{\n(?P<body>(?s:.*?))^\}", re.M
)
_DECLARATION = re.compile(r"^declare (?P<result>.*?) ?@(?P<name>llvm\.amdgcn\.[\w.]+)\((?P<parameters>.*)\)", re.M)
_RETURN = re.compile(rf"^  ret {_IR_TYPE} ?(.*)\n", re.M)
_USUAL_TYPES = {
    "anyfloat": "f32 f16 f64 bf16",
    "anyint": "i32 i64 i16",
    "any": "i32",
    "anyptr": "p1",
    "anyvector": "v2f16",
}
_VECTOR = re.compile(r"\b(u?(?:char|short|int|long)|half|bfloat|float|double)(\d+)\b")
_PRELUDE = """typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint;
typedef unsigned long ulong; typedef _Float16 half; typedef __bf16 bfloat;
#define as0 __attribute__((address_space(0)))
#define as1 __attribute__((address_space(1)))
#define as3 __attribute__((address_space(3)))
#define as4 __attribute__((address_space(4)))
#define __fp16 _Float16
"""


Typing = tuple[str, tuple[str, ...]]
"""The types of a result and of the parameters."""


class Call(NamedTuple):
    name: str
    case: str  # its types and chosen constants, where it is compiled in several ways
    parameters: tuple[tuple[str, str], ...]  # each with its type and its name
    body: str
    result: tuple[str, str] | None  # its type and its value
    metadata: str = ""


@cache
def setting(name: str, column: str) -> str:
    """Of the first rule for the name that fills the column."""
    side = "builtin" if name.startswith("__") else "intrinsic"
    for rule in read_table("builtins/calls"):
        if rule[column] and rule["side"] in ("", side) and names_pattern(rule["names"]).match(short_name(name)):
            return rule[column]
    return ""


class BuiltinCalls:
    """Has clang turn a call of every builtin into LLVM's assembly, once, with every feature on."""

    def __init__(self, builtins: Sequence[Declaration], clang: Path) -> None:
        cases = [(each, *case) for each in builtins for case in _arguments(each)]
        lines = [_with_features(each) + _c_function(n, each, values) for n, (each, _, values) in enumerate(cases)]
        done = _run_clang(clang, lines, "-O1")
        if done.returncode:
            raise SystemExit(f"mend these calls in data/builtins/calls.tsv:\n{done.stderr}")
        module = re.sub(r" #\d+|, !tbaa !\d+", "", _ATTRIBUTES.sub("", done.stdout))
        metadata = "".join(re.findall(r"^!\d+ = .*\n", module, re.M))
        self.calls = []
        for found in _DEFINITION.finditer(module):
            builtin, case, _ = cases[int(found["number"])]
            parameters = tuple(re.findall(rf"({_IR_TYPE}) (%[\w.]+)", found["parameters"]))
            returned = _RETURN.search(found["body"])
            result = (found["result"], returned[1]) if returned and returned[1] else None
            body = _RETURN.sub("", found["body"]).removeprefix("entry:\n").replace("  unreachable\n", "")
            self.calls.append(Call(builtin.name, case, parameters, body, result, metadata if "!" in body else ""))
        self.instances = {
            found["name"]: (found["result"], tuple(re.findall(_IR_TYPE, found["parameters"])))
            for found in _DECLARATION.finditer(module)
        }


def allowed_features(builtins: Sequence[Declaration], clang: Path, gpu: str, wave: int) -> frozenset[str]:
    """Of the features that builtins need, those that clang grants. They are not always the back end's."""
    samples = list({each.feature: each for each in builtins}.values())
    options = f"-mcpu={gpu}", *["-mwavefrontsize64"] * (wave == 64)
    # The calls share one function, since clang generates no further one after an error. It refuses a few calls even
    # earlier, which hides the rest, so it is asked until it refuses none.
    while True:
        blocks = [_c_block(each, next(_arguments(each))[1]) for each in samples]
        errors = _run_clang(clang, ["void probe() {", *blocks, "}"], *options).stderr
        if not errors:
            return frozenset(each.feature for each in samples)
        refused = re.findall(r"needs target feature.*\n.*?(__builtin_\w+)", errors)
        assert len(refused) == errors.count("error:"), errors
        samples = [each for each in samples if each.name not in refused]


def _with_features(builtin: Declaration) -> str:
    features = ",".join([*re.findall(r"[\w-]+", builtin.feature), "gfx950-insts"])  # which allows wide loads into LDS
    return f'__attribute__((target("{features}"))) '


def _c_function(number: int, builtin: Declaration, values: dict[int, str]) -> str:
    types = {place: each for place, each in enumerate(builtin.parameters) if each != "..."}
    parameters = ", ".join(f"{each} a{place}" for place, each in types.items() if place not in values)
    arguments = ", ".join(values.get(place, f"a{place}") for place in types)
    result = next(iter(builtin.results), "void")
    cast = f"({result}) " if _VECTOR.fullmatch(result) else ""  # a vector of __fp16 is not one of _Float16
    return f"{result} probe{number}({parameters}) {{ return {cast}{builtin.name}({arguments}); }}"


def _c_block(builtin: Declaration, values: dict[int, str]) -> str:
    types = {place: each for place, each in enumerate(builtin.parameters) if each != "..."}
    variables = " ".join(f"{each} a{place};" for place, each in types.items() if place not in values)
    return f"{{ {variables} {builtin.name}({', '.join(values.get(place, f'a{place}') for place in types)}); }}"


def _run_clang(clang: Path, lines: list[str], *options: str) -> subprocess.CompletedProcess[str]:
    functions = "\n".join(lines)
    vectors = sorted(set(_VECTOR.findall(functions)))
    typedefs = "".join(f"typedef {each} {each}{n} __attribute__((ext_vector_type({n})));\n" for each, n in vectors)
    leniency = "-w", "-Wno-incompatible-pointer-types", "-flax-vector-conversions=all", "-ferror-limit=0"
    command = [str(clang), *options, *leniency, "-fno-discard-value-names", *_CLANG_TARGET]
    source = f"{_PRELUDE}{typedefs}{functions}"
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def constant_parameters(declared: Declaration) -> list[int]:
    """The header does not mark them all, and a rule gives a value to each of the others."""
    return sorted(next(_arguments(declared))[1])


def _arguments(declared: Declaration) -> Iterator[tuple[str, dict[int, str]]]:
    """Each choice of constants, with its description. A rule's `3=1/2/4` counts from 1, or from -1 for the last."""
    choices = {place: ["0"] for place in declared.constants}
    for word in setting(declared.name, "arguments").removeprefix("none").split():
        number, _, listed = word.partition("=")
        choices[int(number) - 1 if int(number) > 0 else len(declared.parameters) + int(number)] = listed.split("/")
    for chosen in product(*choices.values()):
        values = dict(zip(choices, chosen, strict=True))
        yield ", ".join(f"argument {place + 1} = {values[place]}" for place in values if choices[place][1:]), values


def intrinsic_calls(declared: Declaration, instances: dict[str, Typing]) -> Iterator[Call]:
    """`instances` has the types with which clang calls it, by the ending that they give its name."""
    for ending, (result, types) in _typings(declared, instances).items():
        for case, values in _arguments(declared):
            parameters = tuple((each, f"%a{place}") for place, each in enumerate(types) if place not in values)
            arguments = ", ".join(f"{each} {values.get(place, f'%a{place}')}" for place, each in enumerate(types))
            call = f"call {result} @{declared.name}({arguments})\n"
            body, value = (f"  {call}", None) if result == "void" else (f"  %r = {call}", (result, "%r"))
            yield Call(declared.name, ", ".join(filter(None, [ending, case])), parameters, body, value)


def _typings(declared: Declaration, instances: dict[str, Typing]) -> dict[str, Typing]:
    """A rule's `f32 v2f32.i32` gives two choices of the free types. A `*` fills the middle with usual ones."""
    rule = setting(declared.name, "types") if declared.overloads else ""
    if not rule and len(declared.overloads) > 1 and instances:
        return instances
    typings = {} if rule else dict(instances)
    for choice in (rule or _USUAL_TYPES[declared.overloads[0]]).split() if declared.overloads else [""]:
        before, _, after = (list(filter(None, part.split("."))) for part in choice.partition("*"))
        middle = declared.overloads[len(before) : len(declared.overloads) - len(after)]
        given = [*before, *(_USUAL_TYPES[kind].split()[0] for kind in middle), *after]

        def resolved(text: str, given: list[str] = given) -> str:
            return re.sub(r"T(\d)", lambda free: ir_name(given[int(free[1])]), text)

        results = [resolved(each) for each in declared.results] or ["void"]
        result = f"{{ {', '.join(results)} }}" if results[1:] else results[0]
        typings[".".join(given)] = result, tuple(resolved(each) for each in declared.parameters if each != "...")
    return typings
