"""A kernel's arguments as they are typed, and its buffers as files."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import typer

from isa_db.errors import IsadbError, did_you_mean
from isa_db.execution.arguments import Given
from isa_db.files import write_file

from .. import streams

_NUMPY_TYPES = {
    f"{kind}{bits}": f"{kind}{bits // 8}" for kind in "iuf" for bits in (8, 16, 32, 64) if (kind, bits) != ("f", 8)
}
_SMALL_FLOATS = {
    "bf16": "bfloat16",
    "fp8": "float8_e4m3fn",
    "bf8": "float8_e5m2",
    "fp8_fnuz": "float8_e4m3fnuz",
    "bf8_fnuz": "float8_e5m2fnuz",
}
_ZEROS = re.compile(r"(\w+)\[\s*(\d{1,20}(?:\s*,\s*\d{1,20})*)\s*\]")
_VALUE = re.compile(r"(\w+)=(.*)")
_FORMS = "a .npy file, zeros such as f32[64,64], a value such as i32=5, or null"


def read_size(option: str, text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\s*\d{1,20}(\s*[,x]\s*\d{1,20}){0,2}\s*", text) or 0 in (size := _numbers(text)):
        raise typer.BadParameter(f"{option} takes one to three whole numbers from 1, such as 64 or 16,16, not {text!a}")
    return size


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)))


def read_argument(text: str) -> Given:
    word = text.strip().lower()
    if word == "null":
        return None
    if word.endswith(".npy"):
        return _load(text)
    if zeros := _ZEROS.fullmatch(word):
        try:
            return np.zeros(_numbers(zeros[2]), _dtype(zeros[1]))
        except (ValueError, MemoryError):
            raise IsadbError(f"there is not enough memory for {text}") from None
    if value := _VALUE.fullmatch(word):
        return _scalar(value[1], value[2].strip())
    raise IsadbError(f"{text[:60]!a} is no argument; give {_FORMS}")


def _dtype(name: str) -> np.dtype[Any]:
    if name in _SMALL_FLOATS:
        import ml_dtypes

        return cast("np.dtype[Any]", np.dtype(getattr(ml_dtypes, _SMALL_FLOATS[name])))
    if name not in _NUMPY_TYPES:
        known = [*_NUMPY_TYPES, *_SMALL_FLOATS]
        raise IsadbError(f"there is no type {name[:20]!a}" + (did_you_mean(name, known) or f"; use {', '.join(known)}"))
    return np.dtype(_NUMPY_TYPES[name])


def _scalar(name: str, text: str) -> np.generic:
    dtype, width = _dtype(name), 8 * _dtype(name).itemsize
    try:
        if name[0] not in "iu":
            real = float.fromhex(text) if "x" in text and "p" in text else float(text)
            with np.errstate(over="ignore"):
                value: np.generic = dtype.type(real)
            if np.isfinite(real) and not np.isfinite(value):
                raise IsadbError(f"{text} is beyond the range of {name}")
            return value
        number = int(text, 0 if re.match(r"[-+]?0[a-z]", text) else 10)
    except (ValueError, OverflowError):
        raise IsadbError(f"{text[:40]!a} is no value of the type {name}") from None
    is_bits = text.startswith("0x") and number < 1 << width
    if not is_bits and not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        raise IsadbError(f"{text[:40]} does not fit in {name}")
    return cast(np.generic, np.array(number % (1 << width), f"u{dtype.itemsize}").view(dtype)[()])


def _load(file: str) -> np.ndarray[Any, Any]:
    try:
        with Path(file).open("rb") as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    except (ValueError, TypeError, OverflowError) as error:
        cause = (
            "it holds Python objects, which are never unpickled" if "allow_pickle" in str(error) else str(error)[:200]
        )
        raise IsadbError(f"cannot read {file} as an array: {cause}") from None
    return array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)


def _files(folder: Path, given: Sequence[Given]) -> Iterator[tuple[Path, np.ndarray[Any, Any]]]:
    return ((folder / f"{position}.npy", each) for position, each in enumerate(given) if isinstance(each, np.ndarray))


def check_outputs(folder: Path, given: Sequence[Given], inputs: Sequence[str]) -> None:
    """Before the run, so that none is wasted."""
    if folder.exists() and not folder.is_dir():
        raise typer.BadParameter(streams.printable(f"-o {folder} is no folder"))
    for file, _ in _files(folder, given):
        streams.protect_inputs(str(file), inputs)


def write_buffers(folder: Path, given: Sequence[Given]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file, array in _files(folder, given):
        # numpy cannot read back what it writes as the name of a small float, so those are plain bytes.
        stored = array.view(f"V{array.itemsize}") if array.dtype.isbuiltin == 2 else array
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(stored))
        write_file(file, [header.getvalue(), stored.reshape(-1).view(np.uint8).data])  # type: ignore[list-item]
