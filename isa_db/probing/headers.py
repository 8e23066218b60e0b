"""The names and signatures of builtins and intrinsics, from the installed headers."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

_BUILTIN = re.compile(r'^(?:TARGET_)?BUILTIN\((__builtin_amdgcn_\w+), *"(.*?)", *"(.*?)"(?:, *"(.*?)")?\)', re.M)
_C_TYPE = re.compile(
    r"(?P<prefix>[ISULWZ]*)(?:[VE](?P<lanes>\d+)(?P<inner>[SULWZ]*))?(?P<base>Q.|[a-z.])(?P<suffix>[CD*\d]*)"
)
_C_BASES = {
    **{"v": "void", "b": "bool", "c": "char", "s": "short", "i": "int", "f": "float", "d": "double", ".": "..."},
    **{"h": "__fp16", "x": "_Float16", "y": "__bf16", "Qb": "__amdgpu_buffer_rsrc_t", "Qt": "__amdgpu_texture_t"},
}
_QUALIFIERS = {"C": " const", "D": " volatile"}
_IR_SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "MetadataVT": "metadata"}
_OVERLOADS = {"Any": "any", "iAny": "anyint", "fAny": "anyfloat", "vAny": "anyvector", "pAny": "anyptr"}


class Declaration(NamedTuple):
    name: str
    results: tuple[str, ...]
    parameters: tuple[str, ...]
    constants: tuple[int, ...]  # the parameters that must be constants, counted from 0
    has_effects: bool
    feature: str = ""  # of a builtin, with a comma for "and" and a bar for "or"
    overloads: tuple[str, ...] = ()  # of an intrinsic, what its types T0, T1 and so on may be

    @property
    def signature(self) -> str:
        result = f"{{{', '.join(self.results)}}}" if self.results[1:] else next(iter(self.results), "void")
        free = ", ".join(f"T{number}: {kind}" for number, kind in enumerate(self.overloads))
        return f"{result} {self.name}({', '.join(self.parameters).replace(' as0', '')}){free and f' with {free}'}"


def read_builtins(include: Path) -> list[Declaration]:
    """A vector is written as in OpenCL, float4, and a pointer with its address space, float as3 *."""
    found = []
    for name, code, attributes, feature in _BUILTIN.findall((include / "clang/Basic/BuiltinsAMDGPU.def").read_text()):
        result, *parameters = _C_TYPE.finditer(code)
        constants = tuple(place for place, each in enumerate(parameters) if "I" in each["prefix"])
        results = () if result[0] == "v" else (_c_type(result),)
        found.append(
            Declaration(name, results, tuple(map(_c_type, parameters)), constants, "c" not in attributes, feature)
        )
    return found


def _c_type(code: re.Match[str]) -> str:
    prefix = code["prefix"] + (code["inner"] or "")
    text = "long" if {"L", "W"} & set(prefix) else _C_BASES[code["base"]]
    text = f"u{text}" if "U" in prefix else text
    if code["lanes"]:
        text = {"__fp16": "half", "_Float16": "half", "__bf16": "bfloat"}.get(text, text) + code["lanes"]
    for mark, space in re.findall(r"([CD*])(\d*)", code["suffix"]):
        text += _QUALIFIERS.get(mark) or (f" as{space} *" if space else " *")
    return text


def read_intrinsics(include: Path, tblgen: Path) -> list[Declaration]:
    source = 'include "llvm/IR/Intrinsics.td"\ninclude "llvm/IR/IntrinsicsAMDGPU.td"\n'
    command = [str(tblgen), "-DTEST_INTRINSICS_SUPPRESS_DEFS", f"-I{include}", "--dump-json"]
    records = json.loads(subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout)
    names = (name for name in records["!instanceof"]["Intrinsic"] if name.startswith("int_amdgcn_"))
    return [_intrinsic(records, name) for name in names]


def _intrinsic(records: dict[str, Any], name: str) -> Declaration:
    record, overloads = records[name], []

    def ir_type(reference: dict[str, str]) -> str:
        declared = records[reference["def"]]
        value_type = declared["VT"]["def"]
        if declared.get("Number") is not None:
            return f"T{declared['Number']}"
        if value_type in _OVERLOADS:
            overloads.append(_OVERLOADS[value_type])
            return f"T{len(overloads) - 1}"
        if "LLVMQualPointerType" in declared["!superclasses"]:
            return f"ptr addrspace({declared['Sig'][1]})" if declared["Sig"][1:] else "ptr"
        return "..." if reference["def"] == "llvm_vararg_ty" else ir_name(value_type)

    results, parameters = (tuple(map(ir_type, record[key])) for key in ("RetTypes", "ParamTypes"))
    properties = {each["def"]: records[each["def"]] for each in record["IntrProperties"]}
    constants = sorted(each["ArgNo"] - 1 for each in properties.values() if "ImmArg" in each["!superclasses"])
    full_name = record["LLVMName"] or "llvm." + name.removeprefix("int_").replace("_", ".")
    return Declaration(
        full_name, results, parameters, tuple(constants), "IntrNoMem" not in properties, "", tuple(overloads)
    )


def ir_name(short: str) -> str:
    """LLVM's assembly for a type as it is written in an intrinsic's name: v4f32, p3."""
    if vector := re.fullmatch(r"v(\d+)(\w+)", short):
        return f"<{vector[1]} x {ir_name(vector[2])}>"
    if pointer := re.fullmatch(r"p(\d)", short):
        return "ptr" if pointer[1] == "0" else f"ptr addrspace({pointer[1]})"
    return _IR_SCALARS.get(short, short)
