"""The entry point. It comes before every other import, since most commands spend most of their time importing."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def start() -> None:
    # Nearly all that isadb allocates is tables that live to the end, so looking for cycles is mostly wasted.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from .main import main

    try:
        main()
    finally:
        gc.freeze()  # spares Python a last collection as it exits
