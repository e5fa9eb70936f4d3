"""How much a file may hold. Each is far above real use, and keeps a hostile file from filling memory."""

MAX_MEGABYTES = 300  # after unpacking
MAX_BYTES = MAX_MEGABYTES * 1_000_000
MAX_PACKING = 3  # archives inside archives
MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_NESTING = 100  # lists and objects inside one JSON record
