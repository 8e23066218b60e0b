"""Cutting long code into parts, workers, and inputs that do not fit in memory."""

import os
import random
import signal
import subprocess
import sys
from functools import partial

import pytest

from isa_db.listing import inputs, listing, parallel, plan
from isa_db.listing.parts import cut
from isa_db.objects.stretches import Stretch

COMMAND = [sys.executable, "-m", "isa_db", "decode", "--gpu", "gfx1030"]
MOVE = "v_mov_b32_e32 v1, v1"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


def varied_code(seed, count):
    """Words with few bits set are often instructions, of every length."""
    chance = random.Random(seed)
    kinds = [chance.getrandbits(32) & chance.getrandbits(32) | chance.getrandbits(9) << 23 for _ in range(60)]
    kinds += [0xBF820000 | chance.randint(-90, 90) & 0xFFFF for _ in range(6)]
    return b"".join(word.to_bytes(4, "little") for word in chance.choices(kinds, k=count)) + b"\1"


@pytest.mark.parametrize("gpu", ["gfx950", "gfx1030", "gfx1250"])
def test_parts_decode_as_the_whole_does(db, gpu):
    codec = db.codec(gpu)
    # Each word of the second input starts an instruction of two, so readings of it never meet.
    for data in varied_code(gpu, 3000), codec.encode("v_mov_b32 v1, 0x7e0202ff") * 1500:
        one_by_one, offset = [], 0
        while offset < len(data):
            one_by_one.append(codec.decode(data, offset))
            offset += len(one_by_one[-1].data)
        parts = list(cut(Stretch(data), codec, 256))
        assert len(parts) > 10
        assert [each for part in parts for each in codec.decode_all(part.data)] == one_by_one


def test_the_vgpr_setting_is_shown_and_outlasts_parts(db, isadb, monkeypatch):
    monkeypatch.setattr(plan, "_PLAIN_PART", 16)
    lines = [MOVE, "s_set_vgpr_msb 0x41", *[MOVE] * 20, "s_set_vgpr_msb 0x4100", MOVE]
    code = b"".join(map(db.codec("gfx1250").encode, lines))
    moved = "v_mov_b32_e32 v1 /*v257*/, v1 /*v257*/"
    shown = isadb("decode", "--gpu", "gfx1250", "--format", "text", stdin=code).stdout.splitlines()
    assert [line for line in shown if line.startswith("v_")] == [MOVE, *[moved] * 20, MOVE]
    assert isadb("decode", "--gpu", "gfx1250", stdin=code).stdout.count(moved) == 20
    source = isadb("decode", "--gpu", "gfx1250", "--format", "asm", stdin=code).stdout
    assert isadb("encode", "--format", "raw", stdin=source).stdout_bytes == code


@on_linux
@pytest.mark.parametrize("format", ["listing", "asm", "text", "json"])
def test_workers_print_what_one_process_does(db, monkeypatch, format):
    def listed(forks):
        pages = db.listing(db.code_objects(varied_code(1, 2000), "gfx1030"), format, colour=True, forks=forks)
        return "".join(page.text for page in pages)

    alone = listed(forks=False)
    for module, name, value in [
        (plan, "_PLAIN_PART", 256),
        (parallel, "LEAST_SHARE", 256),
        (listing, "LEAST_SHARE", 256),
        (parallel, "_GREATEST_SHARE", 4096),
        (parallel, "usable_cores", lambda: 3),
    ]:
        monkeypatch.setattr(module, name, value)
    assert listed(forks=True) == alone


@on_linux
def test_a_word_within_an_instruction_that_looks_like_a_wait_does_not_cut_it(db, monkeypatch):
    load = db.codec("gfx1201").encode("buffer_load_b32 v1, v2, s[0:3], s4 offen")
    code = (load[:4] + bytes.fromhex("01 00 80 bf") + load[8:]) * 400

    def listed(forks):
        return "".join(page.text for page in db.listing(db.code_objects(code, "gfx1201"), forks=forks))

    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    for module in parallel, listing:
        monkeypatch.setattr(module, "LEAST_SHARE", 256)
    assert listed(forks=True) == listed(forks=False)
    assert listed(forks=True).count("\n") == 400


@on_linux
def test_the_job_of_a_killed_worker_is_done_again():
    parent, (reading, writing) = os.getpid(), os.pipe()

    def work(job):
        is_parent = os.getpid() == parent
        if job == 0:
            os.read(reading, 1)  # until the worker, which starts from the other end, has come this far
        if job == 2 and not is_parent:
            os.write(writing, b"!")
            os.kill(os.getpid(), signal.SIGKILL)
        return job, is_parent

    results = list(parallel.map_in_order(work, range(5), lambda _: parallel.LEAST_SHARE, 2))
    os.close(reading)
    os.close(writing)
    assert results == [(0, True), (1, True), (2, True), (3, False), (4, False)]


@on_linux
def test_ctrl_c_ends_every_process(tmp_path, db):
    (file := tmp_path / "code.bin").write_bytes(bytes.fromhex("02 07 02 06") * (4 << 20))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A suite that was started in the background ignores SIGINT, and its children would inherit that.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, file], start_new_session=True, preexec_fn=heed_interrupts, **pipes) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        _, messages = process.communicate(timeout=60)
    assert (process.returncode, b"Traceback" in messages) == (130, False)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@on_linux
def test_a_file_past_a_limit_on_memory_is_refused(tmp_path, db):
    import resource

    with (file := tmp_path / "huge.bin").open("wb") as stream:
        stream.truncate(3 << 30)
    done = subprocess.run(
        [*COMMAND, file], capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)
    )
    assert (done.returncode, b"limit on memory" in done.stderr) == (1, True)


def test_a_long_pipe_goes_to_disk_and_has_a_limit(isadb, monkeypatch):
    monkeypatch.setattr(inputs, "_LARGEST_IN_MEMORY", 8)
    monkeypatch.setattr(inputs, "MAX_PIPED", 40)
    end = bytes.fromhex("00 00 81 bf")
    assert isadb("decode", "--gpu", "gfx1030", "--format", "text", stdin=end * 10).stdout == "s_endpgm\n" * 10
    assert "for a pipe; name a file" in isadb("decode", "--gpu", "gfx1030", stdin=end * 11).stderr
