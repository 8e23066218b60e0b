"""A kernel around one call, whose arguments and result cost no instructions: empty assembly makes and takes them."""

import re

from isa_db.probing.calls import Call

END_MARK = 0xDEADC0DE
_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
_POINTER_BITS = {"2": 32, "3": 32, "5": 32, "6": 32, "8": 128}


def kernel(call: Call, wave: int, *, is_uniform: bool, uses_result: bool, is_shader: bool) -> str:
    register = "s" if is_uniform else "v"
    sources = "".join(_source(kind, name, register, wave) for kind, name in call.parameters)
    sink = _sink(*call.result, "%out") if call.result and uses_result else ""
    end = f'  call void asm sideeffect ".long {END_MARK:#x}", ""()\n  unreachable\n'
    convention = "amdgpu_ps" if is_shader else "amdgpu_kernel"
    body = _renamed(call.body + sink)
    return f"define {convention} void @k() {{\nentry:\n{sources}{body}{end}}}\n{call.metadata}"


def _renamed(text: str) -> str:
    """Clang numbers some values, and the numbers must not clash."""
    return re.sub(r"%(\d+)", r"%n\1", text)


def _bits(kind: str) -> int:
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
        return int(vector[1]) * _bits(vector[2])
    if kind.startswith("ptr"):
        return _POINTER_BITS.get(kind[-2], 64)
    return _FLOAT_BITS.get(kind) or int(kind[1:])


def _words(bits: int) -> str:
    return "i32" if bits <= 32 else f"<{bits // 32} x i32>"


def _source(kind: str, name: str, register: str, wave: int) -> str:
    if kind == "i1":
        mask = f'  {name}.w = call i{wave} asm sideeffect "", "=s"()\n'
        return f"{mask}  {name} = call i1 @llvm.amdgcn.inverse.ballot(i{wave} {name}.w)\n"
    bits = _bits(kind)
    narrowing, cast = "trunc" if bits < 32 else "bitcast", "inttoptr" if kind.startswith("ptr") else "bitcast"
    return (
        f'  {name}.w = call {_words(bits)} asm sideeffect "", "={register}"()\n'
        f"  {name}.b = {narrowing} {_words(bits)} {name}.w to i{bits}\n"
        f"  {name} = {cast} i{bits} {name}.b to {kind}\n"
    )


def _sink(kind: str, value: str, name: str) -> str:
    """Only a truth value costs an instruction, which selects 1 or 0."""
    if kind.startswith("{"):
        return "".join(
            f"  {name}{place} = extractvalue {kind} {value}, {place}\n"
            + _sink(part, f"{name}{place}", f"{name}{place}")
            for place, part in enumerate(kind.strip("{ }").split(", "))
        )
    if kind == "i1":
        return f"  {name}.z = zext i1 {value} to i32\n" + _sink("i32", f"{name}.z", name)
    bits = _bits(kind)
    lines = [f"{name}.b = {'ptrtoint' if kind.startswith('ptr') else 'bitcast'} {kind} {value} to i{bits}"]
    if bits < 32:
        padded = f"<{32 // bits} x i{bits}>"
        lines += [f"{name}.p = insertelement {padded} poison, i{bits} {name}.b, i32 0"]
        lines += [f"{name}.w = bitcast {padded} {name}.p to i32"]
    else:
        lines += [f"{name}.w = bitcast i{bits} {name}.b to {_words(bits)}"]
    lines += [f'call void asm sideeffect "", "v"({_words(bits)} {name}.w)']
    return "".join(f"  {line}\n" for line in lines)
