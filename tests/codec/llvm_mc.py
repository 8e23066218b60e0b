"""llvm-mc as a peer: an answer for each input, even where it crashes on some.

A configuration with a third item names a later release. No llvm-mc is packaged for that, so the extraction's probe
puts the same questions to its libraries.
"""

import re
import subprocess

from llvms import installed_llvm

LLVM_MC = "llvm-mc-22"
_MARK_TEXT, _MARK_BYTES = "s_nop 0x7ace", "[0xce 0x7a 0x80 0xbf]"


def _run(config, options, source):
    gpu, mattr = config
    command = [LLVM_MC, "-triple=amdgcn", f"-mcpu={gpu}", f"-mattr={mattr}", *options]
    environment = {"LLVM_DISABLE_CRASH_REPORT": "1", "LLVM_DISABLE_SYMBOLIZATION": "1", "PATH": "/usr/bin:/bin"}
    return subprocess.run(
        command, input=source, capture_output=True, text=True, errors="replace", timeout=300, env=environment
    )


def _surviving(ask, inputs):
    """Halves the inputs until those that crash llvm-mc stand alone. They get None."""
    answers = ask(inputs) if inputs else []
    if answers is not None:
        return answers
    if len(inputs) == 1:
        return [None]
    step = -(-len(inputs) // 4)
    return [answer for start in range(0, len(inputs), step) for answer in _surviving(ask, inputs[start : start + step])]


def _ask_libraries(config, questions):
    gpu, mattr, source = config
    llvm = installed_llvm(int(source.removeprefix("llvm-")))
    return llvm.ask("amdgcn", [f"use {gpu} {mattr}", *questions])[1:]


def assemble(config, lines):
    """The bytes of each line; None where it is refused or needs a fixup."""
    if config[2:]:
        return [each and bytes.fromhex(each[1]) for each in _ask_libraries(config, (f"assemble {x}" for x in lines))]

    def ask(batch):
        run = _run(config, ["-show-encoding"], "".join(f"mark_{n}:\n{line}\n" for n, line in enumerate(batch)))
        if run.returncode not in (0, 1):
            return None
        refused = {int(line) // 2 - 1 for line in re.findall(r"<stdin>:(\d+):\d+: error", run.stderr)}
        outputs = dict(re.findall(r"mark_(\d+):\n([^\n]*encoding[^\n]*)", run.stdout))
        found = [re.search(r"encoding: \[([0-9a-fx,]*)\]", outputs.get(str(n), "")) for n in range(len(batch))]
        return [
            bytes(int(byte, 16) for byte in each[1].split(",")) if each and n not in refused else None
            for n, each in enumerate(found)
        ]

    return _surviving(ask, lines)


def disassemble(config, instructions):
    """The text of each; None where its bytes are not exactly one instruction."""
    if config[2:]:
        texts = _ask_libraries(config, (f"disassemble {data.hex()}" for data in instructions))
        return [text and " ".join(text.partition(";")[0].split()) for text in texts]

    def ask(batch):
        source = "".join(f"[{' '.join(map(hex, data))}]\n{_MARK_BYTES}\n" for data in batch)
        run = _run(config, ["-disassemble"], source)
        parts = run.stdout.replace("\t.text\n", "").split(_MARK_TEXT)[:-1]
        if run.returncode not in (0, 1) or len(parts) != len(batch):
            return None
        invalid = {int(line) // 2 for line in re.findall(r"<stdin>:(\d+):\d+: warning: invalid", run.stderr)}
        texts = [part.strip().splitlines() for part in parts]
        return [
            " ".join(lines[0].partition(";")[0].split()) if len(lines) == 1 and n not in invalid else None
            for n, lines in enumerate(texts)
        ]

    return _surviving(ask, instructions)
