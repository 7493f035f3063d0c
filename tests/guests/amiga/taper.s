| Taper as the boot block loads it: it reads its files through trackdisk.device, and then takes over the hardware.
| In: a3 the boot block's reader, at the end of the program's memory.

        .include "common/hardware.inc"
        .include "common/libraries.inc"
        .include "art.inc"
        .include "../m68k/engine.inc"

.macro call routine
        bsr     \routine
.endm

.macro jump routine
        bra     \routine
.endm

main:   lea     globals(pc), a4
        bsr     load_levels
        bsr     load_items
        bsr     take_over
        bsr     show_entrance
        bra     enter

        .include "common/engine.s"
        .include "bare/reader.s"
        .include "bare/files.s"
        .include "bare/system.s"
        .include "bare/blitter.s"
        .include "bare/audio.s"
        .include "bare/saves.s"

        .text   2
        .even
globals:
        .word   globals_so_far + READER_BYTES   | For the builder, which takes it off.
