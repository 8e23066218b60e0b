"""What today's compilers write: Triton's source against the code object that its own LLVM made of it."""

import pytest
from elf_contents import contents
from support import require_module

MULTIPLY = "v_mul_lo_u32 v1, v1, v2\n"
WITH_ZEROS, WITH_INLINE_ZERO = bytes.fromhex("01002cd7 01050200"), bytes.fromhex("01002cd7 01050202")


def bodies(data, *sections):
    return [contents(data)[name][0][-1] for name in sections]


@pytest.mark.parametrize(
    ("name", "gpu"),
    [
        ("axpy", "gfx90a"),
        ("matmul_f16", "gfx942"),
        ("axpy", "gfx950"),
        ("softmax", "gfx1100"),
        ("softmax", "gfx1201"),
        ("matmul_fp8", "gfx1201"),
        ("axpy", "gfx1250"),
    ],
)
def test_a_kernel_assembles_and_comes_apart(db, isadb, name, gpu):
    require_module("triton")
    from triton_kernels import compile_named

    compiled, loaded = compile_named(name, gpu), (".text", ".rodata", ".note")
    built = isadb("encode", "--format", "hsaco", stdin=compiled.assembly)
    assert built.stderr == ""
    assert bodies(built.stdout_bytes, *loaded) == bodies(compiled.code_object, *loaded)
    assert ";" not in isadb("decode", "--format", "text", stdin=compiled.code_object).stdout
    source = isadb("decode", "--format", "source", stdin=compiled.code_object).stdout
    assert ".long" not in source
    assert "isadb: unused" not in source
    again = isadb("encode", "--format", "hsaco", stdin=source).stdout_bytes
    assert bodies(again, *loaded) == bodies(compiled.code_object, *loaded)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (MULTIPLY, WITH_ZEROS),
        (f'{MULTIPLY}.ident "clang version 22.1.8"', WITH_ZEROS),
        (f'{MULTIPLY}; .ident "clang version 23.1.0"', WITH_ZEROS),
        (f'{MULTIPLY}.ident "Debian clang version 23.1.0"', WITH_INLINE_ZERO),
        (f'.amdgcn_target "amdgpu11.00-amd-amdhsa-unknown-gfx1100"\r\n{MULTIPLY}', WITH_INLINE_ZERO),
        (
            f'; isadb: llvm-23\n{MULTIPLY}.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\n{MULTIPLY}',
            WITH_INLINE_ZERO + WITH_ZEROS,
        ),
    ],
)
def test_only_a_source_of_newer_origin_gets_the_newer_bytes(db, source, code):
    assert db.assemble(source, "gfx1100") == code


def test_a_pair_on_rdna4_may_read_one_vgpr_twice(isadb):
    line = "v_dual_mul_f32 v0, v1, v13 :: v_dual_mul_f32 v3, v2, v13"
    assert isadb("encode", "--gpu", "gfx1201", line).exit_code == 0
    assert "different VGPR banks" in isadb("encode", "--gpu", "gfx1100", line).stderr
