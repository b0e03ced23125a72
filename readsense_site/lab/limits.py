"""What a study takes in. docs/limits.md states the same figures."""

FILE_BYTES = 2 * 2**30
REQUEST_BYTES = FILE_BYTES + 2**20
# A parser gets the first, and the second for each byte that the file and its companions take unpacked.
PARSER_MEMORY_BYTES = 3 * 2**30
PARSER_MEMORY_PER_BYTE = 8
PARSER_CPU_S = 600
STUDY_FILES = 30_000
FILE_RECORDINGS = 2_000
ZIP_MEMBERS = 20_000
ZIP_INDEX_BYTES = ZIP_MEMBERS * 1024
ZIP_DEPTH = 3
ZIP_UNPACKED_BYTES = 20 * 2**30
# Real recordings shrink up to about 50 times. A small zip may always unpack to the allowance.
ZIP_EXPANSION = 200
ZIP_ALLOWANCE_BYTES = 16 * 2**20
