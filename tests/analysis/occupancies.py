"""Compares the occupancy that `kernels` gives with llc's `; Occupancy:` remark, on random demands.

python tests/analysis/occupancies.py [KERNELS FOR EACH GPU]
"""

import random
import re
import sys

from mutations import GPUS, llc

from isa_db import Database

MODES = [
    *((gpu, "") for gpu in (*GPUS, "gfx700", "gfx1010", "gfx1102")),
    *((gpu, "+wavefrontsize64") for gpu in ("gfx1010", "gfx1030", "gfx1100")),
    *((gpu, "+cumode") for gpu in ("gfx1030", "gfx1201")),
]


def kernel(number, chance, has_agprs, lds_block):
    size = chance.choice([32, 64, 128, 192, 256, 320, 512, 768, 1024])
    is_required = chance.random() < 0.5
    lds = chance.choice([0, 0, 4 * chance.randrange(1, 2048), 4 * chance.randrange(1, 16384)])
    lds -= lds % lds_block  # LLVM 22 agrees only on whole blocks
    registers = [f"v{chance.randrange(chance.choice([8, 40, 64 if size > 256 else 250]))}", f"s{chance.randrange(96)}"]
    registers += [f"a{chance.randrange(60)}"] * (has_agprs and chance.random() < 0.5)
    store = f"store volatile i8 0, ptr addrspace(3) @lds{number}" * bool(lds)
    return f"""
@lds{number} = addrspace(3) global [{lds or 1} x i8] poison
define amdgpu_kernel void @k{number}() "amdgpu-flat-work-group-size"="{size if is_required else 1},{size}"
    {f"!reqd_work_group_size !{{i32 {size}, i32 1, i32 1}}" * is_required} {{
  call void asm sideeffect "", "{",".join(f"~{{{register}}}" for register in registers)}"()
  {store}
  ret void
}}"""


def disagreements(database, gpu, mattr, count):
    chance = random.Random(gpu + mattr)
    has_agprs = "mai-insts" in database.codec(gpu).features
    lds_block = database.codec(gpu).machine.limits["lds_block"]
    ir = "".join(kernel(number, chance, has_agprs, lds_block) for number in range(count))
    assembly = llc(ir, gpu, None, f"-mattr={mattr}")
    remarks = map(int, re.findall(r"; Occupancy: (\d+)", assembly))
    pairs = zip(database.kernels(assembly.encode()), remarks, strict=True)
    return [(summary, remark) for summary, remark in pairs if summary.occupancy != remark]


if __name__ == "__main__":
    with Database() as opened:
        for mode in MODES:
            wrong = disagreements(opened, *mode, int(sys.argv[1]) if sys.argv[1:] else 100)
            print(*mode, f"{len(wrong)} differ")
            for summary, remark in wrong[:5]:
                print(f"  {summary.name}: {summary.occupancy} for {remark}", summary.declared, summary.lds)
