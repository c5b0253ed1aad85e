"""Makes a chDB library load faster, which shortens every Job and query of the tests. No code changes.

The library has nearly a million pointers to its own C++ symbols, and the loader looks them up by name at every start.
Nothing else in the process defines those symbols, so this writes down the answers once.
Usage: prelink.py LIBRARY
"""

import mmap
import struct
import sys

RELA_SECTION, ABSOLUTE, GLOBAL, CALL, RELATIVE = 4, 1, 6, 7, 8
OBJECT, FUNCTION = 1, 2

with open(sys.argv[1], "r+b") as file, mmap.mmap(file.fileno(), 0) as elf:
    (table,), (count,) = struct.unpack_from("<Q", elf, 0x28), struct.unpack_from("<H", elf, 0x3C)
    # Each section's type, address, offset, size, and the section that it refers to.
    sections = [struct.unpack_from("<4xI8xQQQI", elf, table + 64 * index) for index in range(count)]

    def offset_of(address: int) -> int:
        return int(next(offset + address - base for _, base, offset, size, _ in reversed(sections) if base and base <= address < base + size))

    for _, _, start, size, link in (section for section in sections if section[0] == RELA_SECTION):
        symbols, names = sections[link][2], sections[sections[link][4]][2]
        for entry in range(start, start + size, 24):
            place, kind, symbol, addend = struct.unpack_from("<QIIq", elf, entry)
            if kind not in (ABSOLUTE, GLOBAL, CALL):
                continue
            name, info, is_defined, address = struct.unpack_from("<IBxHQ", elf, symbols + 24 * symbol)
            if not (is_defined and info & 15 in (OBJECT, FUNCTION) and elf[names + name : names + name + 2] == b"_Z"):
                continue
            if kind == CALL:
                # The loader only adds the library's address to such a slot, which normally leads to a lookup at the first call.
                struct.pack_into("<Q", elf, offset_of(place), address)
            else:
                struct.pack_into("<IIq", elf, entry + 8, RELATIVE, 0, address + addend)
