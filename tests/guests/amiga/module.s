| Taper as an FTL module, which leaves the operating system running and works through it.
| A5 points to the end of the module's data; its jump table and then its globals lie above.

        .include "common/hardware.inc"
        .include "common/libraries.inc"
        .include "os/system.inc"
        .include "art.inc"
        .include "../m68k/engine.inc"

JUMP_BYTES              = 8

.macro call routine
        jsr     jump_to_\routine(a5)
.endm

.macro jump routine
        jmp     jump_to_\routine(a5)
.endm

| For the builder, which takes this off: the region's size and each export.
        .long   REGION_BYTES, EXPORTS
next_jump = JUMP_TABLE_OFFSET
    .irp routine, main, draw_panel, draw_mirrored_panel, draw_text, fill_box, play_sound, sum_words, pile_worth
        .long   \routine - main
jump_to_\routine = next_jump + 2
next_jump = next_jump + JUMP_BYTES
    .endr
EXPORTS = (next_jump - JUMP_TABLE_OFFSET) / JUMP_BYTES
GLOBALS_OFFSET = next_jump

main:   lea     GLOBALS_OFFSET(a5), a4
        lea     -DATA_BYTES(a5), a0     | The data ends with a pointer to its own start.
        cmp.l   -4(a5), a0
        judge   MODULE
        bsr     open_system
        bsr     load_items
        bsr     open_audio
        bsr     take_display
        bsr     take_input
        bsr     show_entrance
        bsr     check_view
        bsr     recheck_master
        bra     enter

        .include "common/engine.s"
        .include "os/system.s"
        .include "os/files.s"
        .include "os/graphics.s"
        .include "os/input.s"
        .include "os/audio.s"
        .include "os/protection.s"
        .include "os/saves.s"

REGION_BYTES = GLOBALS_OFFSET + globals_so_far

        .text   2
        .even
