"""The stated limits on input. Each is far above real use, and past it a file is refused at once."""

from csdt_lib.errors import InputError

MAX_COLUMNS = 10_000
MAX_LEVELS = 1_000_000
MAX_CLASSES = 255
MAX_EXPRESSION_LENGTH = 500
MAX_LINE_BYTES = 16 << 20
# Real tables shrink 3 to 50 times. Anything may unpack to the small size, however well it packs.
MAX_UNPACKING_RATIO = 200
SMALL_UNPACKED_BYTES = 64 << 20


def require_few_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"The table has {count:,} columns; the limit is {MAX_COLUMNS:,}.")


def require_modest_unpacking(packed: int, unpacked: int) -> None:
    if unpacked > max(SMALL_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed):
        raise InputError(
            f"The file unpacks to more than {SMALL_UNPACKED_BYTES >> 20} MB and to more than "
            f"{MAX_UNPACKING_RATIO} times its size, which is the limit. If it is a real table, "
            "save it as plain CSV."
        )
