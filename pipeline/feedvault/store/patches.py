"""A page as its difference from an earlier copy: a Zstandard frame with that copy as its prefix.

`zstd -d --patch-from=EARLIER` gives the page back.
"""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SMALLEST_WINDOW = 10  # bits


def patch_of(earlier: bytes, later: bytes) -> bytes:
    option = zstd.CompressionParameter
    options: dict[int, int] = {
        option.window_log: max(SMALLEST_WINDOW, (len(earlier) + len(later)).bit_length()),
        option.enable_long_distance_matching: True,
        option.checksum_flag: True,
    }
    prefix = zstd.ZstdDict(earlier, is_raw=True).as_prefix
    return zstd.compress(later, options=options, zstd_dict=prefix)
