| Rushlight's engine, which BEGIN.PRG unpacks.
|
| It starts with a table of jumps, which are all that is relocated and which A5 points to.
| It runs in user mode, except where a routine says "supervisor".

        .include "common/hardware.inc"
        .include "common/tos.inc"
        .include "art.inc"
        .include "../m68k/engine.inc"

REPORT_MAGIC            = 0x52555348    | "RUSH"

.macro find_bases
        lea     globals(pc), a4
        lea     jump_table(pc), a5
.endm

| Calls a routine through the jump table.
.macro call routine
        jsr     jump_to_\routine - jump_table(a5)
.endm

.macro jump routine
        jmp     jump_to_\routine - jump_table(a5)
.endm

| Runs a supervisor routine by Supexec. Only d0.l comes back.
.macro supervise routine
        lea     \routine(pc), a0
        bsr     run_as_supervisor
.endm

        program_header globals-jump_table, GLOBALS_BYTES
jump_table:
    .irp routine, main, draw_panel, draw_mirrored_panel, draw_text, fill_box, play_sound, sum_words, pile_worth
jump_to_\routine:
        .word   0x4EF9                  | jmp
        .long   \routine - jump_table
    .endr
code:
JUMP_BYTES = 6
JUMPS = (code - jump_table) / JUMP_BYTES

        .include "common/panel.s"
        .include "../m68k/unpack.s"
        .include "../m68k/report.s"
        .include "engine/system.s"
        .include "engine/files.s"
        .include "engine/draw.s"
        .include "engine/pointer.s"
        .include "engine/messages.s"
        .include "engine/samples.s"
        .include "engine/music.s"
        .include "engine/controller.s"
        .include "engine/floppy.s"
        .include "engine/interrupts.s"
        .include "engine/view.s"
        .include "../m68k/status.s"
        .include "../m68k/party.s"
        .include "../m68k/creatures.s"
        .include "engine/integrity.s"
        .include "engine/saves.s"
        .include "engine/play.s"
        .include "engine/opening.s"

GLOBALS_BYTES = globals_so_far

        .text   2
        .even
        .word   0                       | The builder sets this so that the words from `code` add up to CODE_SUM.
globals:
        .long   2                       | The relocation table, which the globals replace.
        .fill   JUMPS - 1, 1, JUMP_BYTES
        .byte   0
        .even
