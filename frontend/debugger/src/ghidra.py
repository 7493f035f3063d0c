# -*- coding: utf-8 -*-
# Marks what a run in Undercroft executed and touched. Offsets count from the program's lowest address.
# @category Undercroft
from java.awt import Color
from ghidra.program.model.address import AddressSet
from ghidra.program.model.symbol import SourceType

RUN = None  # type: dict


def address(offset):
    # type: (int) -> object
    first = currentProgram.getMinAddress()
    return first.getAddressSpace().getAddress(first.getOffset() + offset)


def paint(ranges, colour):
    # type: (list, Color) -> None
    for start, end in ranges:
        setBackgroundColor(AddressSet(address(start), address(end - 1)), colour)


for start, end in RUN["executed"]:
    for offset in range(start, end):
        disassemble(address(offset))
for offset in RUN["routines"]:
    createFunction(address(offset), None)
for offset, name in RUN["names"]:
    createLabel(address(offset), name, True, SourceType.IMPORTED)
paint(RUN["read"], Color(210, 225, 255))
paint(RUN["written"], Color(255, 220, 200))
paint(RUN["executed"], Color(205, 245, 205))
