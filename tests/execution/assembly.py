"""Small kernels in assembly, with a descriptor and no metadata."""

# It leaves the first argument in s[4:5], the second in s[6:7], and four times the thread's index in v1.
PROLOGUE = """
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
"""


def source(body, gpu="gfx942", prologue=PROLOGUE, **directives):
    """Statements may be separated by `|`. The workgroup's index is in s2, before GFX12."""
    settings = {"next_free_vgpr": 16, "next_free_sgpr": 32, "user_sgpr_kernarg_segment_ptr": 1}
    settings |= {"accum_offset": 16} if gpu in ("gfx90a", "gfx942", "gfx950") else {}
    lines = [f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"', ".text", ".globl k", ".p2align 8", "k:"]
    lines += [line.strip() for line in (prologue + body).replace(" | ", "\n").splitlines() if line.strip()]
    lines += ["s_endpgm", ".rodata", ".p2align 6", ".amdhsa_kernel k"]
    lines += [f".amdhsa_{name} {value}" for name, value in (settings | directives).items()]
    return "\n".join([*lines, ".end_amdhsa_kernel", ""]).encode()
