| Draws with the routines of Chaos Strikes Back that Rushlight lacks, on random arguments. Then it prints a sum of all
| that they made, and one of its own code. A4 addresses the globals, and A5 the next packed sample.

seed            = 0
screen          = 4
font_pointer    = 8
boxes_are_bytes = 12
sum             = 14
box             = 16
table           = 24
string          = 40
source          = 64                    | 64 by 32 pixels
font            = 1088
small           = 2048
lzw_state       = 3072
prefixes        = 4096
suffixes        = 12288
unpacked        = 20480
GLOBAL_BYTES    = 65536
ROW_BYTES       = 160

| Pushes a random word from LEAST to MOST.
.macro  any least, most
        move.w  #\most - \least + 1, d0
        bsr     random_below
        add.w   #\least, d0
        move.w  d0, -(sp)
.endm

.macro  invoke routine, bytes
        bsr     \routine
        lea     \bytes(sp), sp
.endm

        .word   0x601A
        .long   end - start, 0, GLOBAL_BYTES, 0, 0, 0
        .word   0

start:  lea     end(pc), a4
        move.w  #2, -(sp)               | Physbase
        trap    #14
        addq.l  #2, sp
        move.l  d0, screen(a4)
        lea     font(a4), a0
        move.l  a0, font_pointer(a4)
        lea     source(a4), a0
        move.w  #small - source - 1, d4
1:      move.w  #256, d0
        bsr     random_below
        move.b  d0, (a0)+
        dbra    d4, 1b
        move.w  #ROUNDS - 1, d7
        moveq   #0, d6

round:  subq.w  #1, d6
        bpl.s   1f
        moveq   #SAMPLES - 1, d6
        lea     samples(pc), a5
1:      bsr     choose_box
        any     0, 31
        cmp.w   #16, (sp)
        blo.s   1f
        move.w  #-1, (sp)
1:      move.w  #ROW_BYTES, -(sp)
        move.w  #32, -(sp)
        any     0, 23
        any     0, 23
        pea     box(a4)
        move.l  screen(a4), -(sp)
        pea     source(a4)
        invoke  blit, 22

        bsr     choose_box
        move.w  #ROW_BYTES, -(sp)
        any     0, 15
        pea     box(a4)
        move.l  screen(a4), -(sp)
        invoke  fill_box, 12

        lea     table(a4), a0
        moveq   #15, d4
1:      moveq   #16, d0
        bsr     random_below
        mulu    #10, d0
        move.b  d0, (a0)+
        dbra    d4, 1b
        pea     table(a4)
        any     3, 8
        any     5, 30
        any     20, 32
        any     49, 64
        pea     small(a4)
        pea     source(a4)
        invoke  shrink, 20
        bsr     add_small

        any     2, 4
        move.w  #32, -(sp)
        pea     source(a4)
        invoke  flip_horizontally, 8
        moveq   #0, d2                  | Or the next flip would seem to keep what the last one left there.
        any     4, 32
        move.w  #32, -(sp)
        pea     source(a4)
        invoke  flip_vertically, 8

        any     3, 100
        any     1, 15
        pea     small(a4)
        invoke  fill, 8
        bsr     add_small

        lea     string(a4), a0
        moveq   #5, d4
1:      moveq   #127, d0
        bsr     random_below
        addq.b  #1, d0
        move.b  d0, (a0)+
        dbra    d4, 1b
        pea     string(a4)
        any     0, 7
        any     8, 15
        any     4, 190
        any     0, 270
        move.w  #ROW_BYTES, -(sp)
        move.l  screen(a4), -(sp)
        invoke  text, 18

        move.w  (a5)+, d4               | A sample is its length and its bytes.
        pea     small(a4)
        pea     (a5)
        invoke  expand, 8
        bsr     add_small
        bsr     skip_sample
        move.w  (a5)+, d4
        pea     unpacked(a4)
        move.w  d4, -(sp)
        clr.w   -(sp)
        pea     (a5)
        invoke  unpack_lzw, 12
        lea     unpacked(a4), a0
        lsr.w   #1, d0
        bsr     add_words
        bsr     skip_sample
        dbra    d7, round

        move.l  screen(a4), a0
        move.w  #16000, d0
        bsr.s   print_sum
        lea     start(pc), a0
        move.w  #(samples - start) / 2, d0
        bsr.s   print_sum
        clr.w   -(sp)                   | Pterm0
        trap    #1

skip_sample:
        addq.w  #1, d4
        and.w   #-2, d4
        add.w   d4, a5
        rts

add_small:
        lea     small(a4), a0
        move.w  #400, d0
| In: a0 words, d0.w how many.
add_words:
        move.w  sum(a4), d1
1:      rol.w   #1, d1
        add.w   (a0)+, d1
        subq.w  #1, d0
        bne.s   1b
        move.w  d1, sum(a4)
        rts

print_sum:
        bsr.s   add_words
        move.w  sum(a4), d5
        moveq   #3, d4
1:      rol.w   #4, d5
        moveq   #15, d0
        and.w   d5, d0
        add.w   #'A', d0
        move.w  d0, -(sp)
        move.w  #2, -(sp)               | Cconout
        trap    #1
        addq.l  #4, sp
        dbra    d4, 1b
        rts

| In: d0.w a limit. Out: d0.w a number below it. Changes only d1 besides.
random_below:
        move.w  seed(a4), d1
        mulu    #25173, d1
        add.w   #13849, d1
        move.w  d1, seed(a4)
        mulu    d1, d0
        swap    d0
        rts

| Boxes are bytes and words by turns.
choose_box:
        any     3, 7
        any     0, 190
        any     8, 39
        any     0, 210
        movem.w (sp)+, d0-d3
        add.w   d0, d1
        add.w   d2, d3
        lea     box(a4), a0
        movem.w d0-d3, (a0)
        moveq   #1, d4
        and.w   d7, d4
        move.w  d4, boxes_are_bytes(a4)
        beq.s   1f
    .irp side, d0, d1, d2, d3
        move.b  \side, (a0)+
    .endr
1:      rts

        .include "st-routines.s"

samples:
        .incbin "samples.bin"
end:    .long   0
