"""Makes a chDB library load faster, which shortens every Job and query of the tests. No code changes.

The library has over half a million pointers to its own C++ symbols, and the loader looks each one up by name at every start.
Nothing else in the process defines those symbols, so this writes down the answers once.
Usage: prelink.py LIBRARY
"""

import mmap
import struct
import sys

RELA_SECTION, ABSOLUTE, RELATIVE = 4, 1, 8
OBJECT, FUNCTION = 1, 2

with open(sys.argv[1], "r+b") as file, mmap.mmap(file.fileno(), 0) as elf:
    (table,), (count,) = struct.unpack_from("<Q", elf, 0x28), struct.unpack_from("<H", elf, 0x3C)
    # Each section's type, offset, size, and the section that it refers to.
    sections = [struct.unpack_from("<4xI16xQQI", elf, table + 64 * index) for index in range(count)]
    _, start, size, link = next(section for section in sections if section[0] == RELA_SECTION)
    symbols, names = sections[link][1], sections[sections[link][3]][1]
    for entry in range(start, start + size, 24):
        kind, symbol, addend = struct.unpack_from("<IIq", elf, entry + 8)
        if kind != ABSOLUTE:
            continue
        name, info, is_defined, address = struct.unpack_from("<IBxHQ", elf, symbols + 24 * symbol)
        if is_defined and info & 15 in (OBJECT, FUNCTION) and elf[names + name : names + name + 2] == b"_Z":
            struct.pack_into("<IIq", elf, entry + 8, RELATIVE, 0, address + addend)
