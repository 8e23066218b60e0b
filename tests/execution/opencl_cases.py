"""For each kernel of features.cl, its arguments and what it must give."""

import numpy as np

i32, u32 = np.int32, np.uint32


def places(launch, random):
    out = np.zeros((4, 9, 10), u32)
    launch((2, 3, 2), (5, 3, 2), out)
    z, y, x = np.indices(out.shape)
    assert np.array_equal(out, x + 100 * y + 10000 * z)


def sums(launch, random):
    numbers, out = random.integers(-999, 999, 300, i32), np.zeros(3, i32)
    launch(3, 128, numbers, out, np.zeros(4, i32), i32(300))
    assert np.array_equal(out, np.add.reduceat(numbers, [0, 128, 256]))


def tally(launch, random):
    keys, counts, tickets = random.integers(0, 2**32, 300, u32), np.zeros(17, u32), np.zeros(300, u32)
    total, most = np.zeros(1, np.float32), np.zeros(1, np.uint64)
    launch(3, 100, keys, counts, total, most, tickets)
    assert counts.tolist() == [*np.bincount(keys % 16), 300]
    assert (total[0], most[0]) == (3 * 28, int(keys.max()) << 20)
    assert sorted(tickets) == sorted(keys)


def locked(launch, random):
    lock, total = np.zeros(1, u32), np.zeros(1, u32)
    launch(5, 3, lock, total)
    assert (lock[0], total[0]) == (0, 121)


def pointers(launch, random):
    out, i = np.zeros(70, u32), np.arange(70)
    launch(1, 70, out)
    tables = np.array([[2, 3, 5, 7, 11, 13, 17, 19], np.arange(8) ** 2])
    called = np.where(i % 4, np.array([0, 1, 1, 2, 3, 5])[i % 6], 2 * (i % 6))
    assert np.array_equal(out, 6 + tables[i // 8 % 2, i % 8] + called)


def values(launch, random):
    out = np.zeros((12, 4), np.float32)
    line = np.array(([1, 2, 3, 4], -7), {"names": ["slope", "offset"], "formats": ["4f4", "i1"], "itemsize": 32})[()]
    launch(1, 12, np.int8(-2), out, line, np.float64(0.5), np.int16(10))
    assert np.array_equal(out[:10], np.outer(range(10), [1, 2, 3, 4]) - 8.5)
    assert not out[10:].any()


def neighbours(launch, random):
    own, out, i = random.integers(-999, 999, 32, i32), np.zeros((32, 5), i32), np.arange(32)
    launch(1, 32, own, out)
    columns = own[i ^ 5], np.where(i % 16 < 2, -1, own[i - 2]), own[i ^ 1], own[7], (own > 0).sum()
    assert np.array_equal(out, np.stack(np.broadcast_arrays(*columns), axis=1))


CASES = {case.__name__: case for case in (places, sums, tally, locked, pointers, values, neighbours)}


def check(database, name, file, **options):
    def launch(groups, threads, *arguments):
        database.run(file, arguments, groups=groups, threads=threads, kernel=name, **options)

    CASES[name](launch, np.random.default_rng(2))
