| Each routine takes its arguments as Megamax C passes them, and changes only d0-d3 and a0-a1. They go a pixel at a
| time, so as to share nothing with the hooks, which go a word at a time.

ARGUMENTS       = 36

.macro  enter
        movem.l d4-d7/a2-a3/a5-a6, -(sp)
.endm

.macro  leave
        movem.l (sp)+, d4-d7/a2-a3/a5-a6
        rts
.endm

| In: a0 a bitmap, d0.w x, d1.w y, d2.w its bytes to a row. Out: a0 the unit, d1.w the pixel's bit.
.macro  find_pixel
        mulu    d2, d1
        add.l   d1, a0
        move.w  d0, d1
        lsr.w   #4, d1
        lsl.w   #3, d1
        add.w   d1, a0
        not.w   d0
        and.w   #15, d0
        moveq   #0, d1
        bset    d0, d1
.endm

| Out: d3.w the colour.
get_pixel:
        find_pixel
        moveq   #0, d3
    .irp plane, 0, 1, 2, 3
        move.w  (a0)+, d0
        and.w   d1, d0
        beq.s   1f
        addq.w  #1 << \plane, d3
1:
    .endr
        rts

| In: also d3.w the colour, which is kept.
put_pixel:
        find_pixel
    .irp plane, 0, 1, 2, 3
        or.w    d1, (a0)+
        btst    #\plane, d3
        bne.s   1f
        eor.w   d1, -2(a0)
1:
    .endr
        rts

| In: a0 a box. Out: a2, d4 its left and right; d5, d6 its top and bottom.
read_box:
        movem.w (a0), d3-d6
        tst.w   boxes_are_bytes(a4)
        beq.s   1f
    .irp side, d3, d4, d5, d6
        moveq   #0, \side
        move.b  (a0)+, \side
    .endr
1:      move.w  d3, a2
        rts

| In: a0 a bitmap, d0.w its width, d1.w its height. Out: d2.w its bytes to a row.
clear_bitmap:
        moveq   #15, d2
        add.w   d0, d2
        lsr.w   #4, d2
        lsl.w   #3, d2
        mulu    d2, d1
1:      clr.w   (a0)+
        subq.w  #2, d1
        bne.s   1b
        rts

| source, target, box, x, y, source's bytes to a row, target's, the clear colour or -1
blit:   enter
        move.l  ARGUMENTS + 8(sp), a0
        bsr.s   read_box
        move.w  ARGUMENTS + 14(sp), a3
1:      move.w  a2, d7
        move.w  ARGUMENTS + 12(sp), a5
2:      move.l  ARGUMENTS(sp), a0
        move.w  a5, d0
        move.w  a3, d1
        move.w  ARGUMENTS + 16(sp), d2
        bsr     get_pixel
        cmp.w   ARGUMENTS + 20(sp), d3
        beq.s   3f
        move.l  ARGUMENTS + 4(sp), a0
        move.w  d7, d0
        move.w  d5, d1
        move.w  ARGUMENTS + 18(sp), d2
        bsr     put_pixel
3:      addq.w  #1, a5
        addq.w  #1, d7
        cmp.w   d4, d7
        bls.s   2b
        addq.w  #1, a3
        addq.w  #1, d5
        cmp.w   d6, d5
        bls.s   1b
        leave

| bitmap, box, colour, bytes to a row
fill_box:
        enter
        move.l  ARGUMENTS + 4(sp), a0
        bsr     read_box
        move.w  ARGUMENTS + 8(sp), d3
        move.w  ARGUMENTS + 10(sp), d2
1:      move.w  a2, d7
2:      move.l  ARGUMENTS(sp), a0
        move.w  d7, d0
        move.w  d5, d1
        bsr     put_pixel
        addq.w  #1, d7
        cmp.w   d4, d7
        bls.s   2b
        addq.w  #1, d5
        cmp.w   d6, d5
        bls.s   1b
        leave

| Puts the 16.16 step between two sizes, whose arguments are at these offsets, in an address register.
.macro  step from, to, register
        move.w  ARGUMENTS + \from(sp), d0
        mulu    #1024, d0
        divu    ARGUMENTS + \to(sp), d0
        mulu    #64, d0
        move.l  d0, \register
.endm

.macro  first_sample step, register
        move.l  \step, \register
        lsr.l   #1, \register
        add.l   #0x7FFF, \register
.endm

| source, target, width, height, new width, new height, ten times each new colour
shrink: enter
        move.l  ARGUMENTS + 4(sp), a0
        movem.w ARGUMENTS + 12(sp), d0-d1
        bsr     clear_bitmap
        move.w  d2, a6
        step    8, 12, a2
        step    10, 14, a3
        move.l  ARGUMENTS + 16(sp), a5
        first_sample a3, d5
        moveq   #0, d7
1:      first_sample a2, d4
        moveq   #0, d6
2:      move.l  ARGUMENTS(sp), a0
        move.l  d4, d0
        swap    d0
        move.l  d5, d1
        swap    d1
        moveq   #15, d2
        add.w   ARGUMENTS + 8(sp), d2
        lsr.w   #4, d2
        lsl.w   #3, d2
        bsr     get_pixel
        move.b  (a5,d3.w), d3
        divu    #10, d3
        move.l  ARGUMENTS + 4(sp), a0
        move.w  d6, d0
        move.w  d7, d1
        move.w  a6, d2
        bsr     put_pixel
        add.l   a2, d4
        addq.w  #1, d6
        cmp.w   ARGUMENTS + 12(sp), d6
        blo.s   2b
        add.l   a3, d5
        addq.w  #1, d7
        cmp.w   ARGUMENTS + 14(sp), d7
        blo.s   1b
        leave

.macro  at_column column, routine
        move.l  a2, a0
        move.w  \column, d0
        move.w  d7, d1
        bsr     \routine
.endm

| bitmap, bytes to a row, height
flip_horizontally:
        enter
        move.l  ARGUMENTS(sp), a2
        move.w  ARGUMENTS + 4(sp), d2
        move.w  ARGUMENTS + 6(sp), d7
        subq.w  #1, d7
1:      moveq   #0, d4
        move.w  d2, d5
        add.w   d5, d5
2:      subq.w  #1, d5
        at_column d4, get_pixel
        move.w  d3, d6
        at_column d5, get_pixel
        at_column d4, put_pixel
        move.w  d6, d3
        at_column d5, put_pixel
        addq.w  #1, d4
        cmp.w   d5, d4
        blo.s   2b
        dbra    d7, 1b
        leave

flip_vertically:
        move.l  4(sp), a0
        move.w  8(sp), d2
        move.w  10(sp), d3
        move.w  d3, d0
        mulu    d2, d0
        lea     (a0,d0.l), a1
        lsr.w   #1, d3
        bra.s   3f
1:      sub.w   d2, a1
        move.w  d2, d1
2:      move.l  (a0), d0
        move.l  (a1), (a0)+
        move.l  d0, (a1)+
        subq.w  #4, d1
        bne.s   2b
        sub.w   d2, a1
3:      dbra    d3, 1b
        rts

| bitmap, colour, units
fill:   move.l  4(sp), a0
        move.w  8(sp), d2
    .irp planes, d0, d1
        lsr.w   #1, d2
        subx.w  \planes, \planes
        swap    \planes
        lsr.w   #1, d2
        subx.w  \planes, \planes
    .endr
        move.w  10(sp), d2
        bra.s   2f
1:      move.l  d0, (a0)+
        move.l  d1, (a0)+
2:      dbra    d2, 1b
        rts

| bitmap, bytes to a row, x, y, colour, background, string
text:   enter
        move.w  ARGUMENTS + 4(sp), d2
        move.w  ARGUMENTS + 6(sp), d4
        move.l  ARGUMENTS + 14(sp), a2
1:      moveq   #0, d0
        move.b  (a2)+, d0
        beq.s   5f
        move.l  font_pointer(a4), a3
        add.w   d0, a3
        moveq   #4, d6
2:      moveq   #0, d5
3:      move.w  d5, d0
        lsl.w   #7, d0
        move.w  ARGUMENTS + 10(sp), d3
        btst    d6, (a3,d0.w)
        bne.s   4f
        move.w  ARGUMENTS + 12(sp), d3
4:      move.l  ARGUMENTS(sp), a0
        move.w  d4, d0
        moveq   #-4, d1
        add.w   ARGUMENTS + 8(sp), d1
        add.w   d5, d1
        bsr     put_pixel
        addq.w  #1, d5
        cmp.w   #6, d5
        blo.s   3b
        addq.w  #1, d4
        dbra    d6, 2b
        addq.w  #1, d4
        bra.s   1b
5:      leave

| packed, bitmap. In the loop: a3 the bitmap, a5 and a6 its padded width and its height, d4 and d5 the next pixel, d7 the code.
expand: enter
        movem.l ARGUMENTS(sp), a2-a3
        moveq   #15, d0
        add.w   (a2)+, d0
        and.w   #-16, d0
        move.w  d0, a5
        move.w  (a2)+, a6
        move.l  a3, a0
        move.w  a5, d0
        move.w  a6, d1
        bsr     clear_bitmap
        moveq   #0, d4
        moveq   #0, d5
1:      cmp.w   a6, d5
        bhs     9f
        move.b  (a2)+, d7
        moveq   #15, d3
        and.b   d7, d3
        moveq   #0, d6
        move.b  d7, d6
        lsr.b   #4, d6
        tst.b   d7
        bpl.s   3f
        move.b  (a2)+, d6
        btst    #6, d7
        beq.s   2f
        lsl.w   #8, d6
        move.b  (a2)+, d6
2:      btst    #4, d7
        bne.s   4f
3:      bsr.s   next_pixel
        dbra    d6, 3b
        bra.s   1b
4:      btst    #5, d7
        beq.s   6f
5:      move.l  a3, a0
        move.w  d4, d0
        moveq   #-1, d1
        add.w   d5, d1
        bsr     get_pixel
        bsr.s   next_pixel
        dbra    d6, 5b
        move.b  d7, d3
        bsr.s   next_pixel
        bra.s   1b
6:      addq.w  #1, d6
        lsr.w   #1, d6
        bcc.s   8f
        bsr.s   next_pixel
        bra.s   8f
7:      move.b  (a2), d3
        lsr.b   #4, d3
        bsr.s   next_pixel
        move.b  (a2)+, d3
        bsr.s   next_pixel
8:      dbra    d6, 7b
        bra.s   1b
9:      leave

| The last code may go on past the end.
next_pixel:
        cmp.w   a6, d5
        bhs.s   1f
        move.l  a3, a0
        move.w  d4, d0
        move.w  d5, d1
        bsr     put_pixel
        addq.w  #1, d4
        cmp.w   a5, d4
        blo.s   1f
        moveq   #0, d4
        addq.w  #1, d5
1:      rts

first_byte      = lzw_state
last_byte       = lzw_state + 2
is_repeating    = lzw_state + 3

| packed, its length, output. Returns the output's length. In the loop: d3 the last code, d4 the width, d5 the next
| free code, a3 a group of codes, d6 and d7 its bits that are used and that it has.
unpack_lzw:
        enter
        movem.l ARGUMENTS(sp), a0-a2
        add.l   a0, a1
        lea     prefixes(a4), a5
        lea     suffixes(a4), a6
        clr.w   last_byte(a4)
lzw_clear:
        moveq   #9, d4
        move.w  #257, d5
        moveq   #-1, d3
lzw_group:
        move.l  a1, d7
        sub.l   a0, d7
        beq     lzw_done
        cmp.l   d4, d7
        ble.s   1f
        move.l  d4, d7
1:      move.l  a0, a3
        add.l   d7, a0
        lsl.w   #3, d7
        moveq   #0, d6
lzw_code:
        move.w  d6, d0
        add.w   d4, d0
        cmp.w   d7, d0
        bhi.s   lzw_group
        move.w  d6, d1
        lsr.w   #3, d1
        move.b  2(a3,d1.w), d0
        lsl.w   #8, d0
        move.b  1(a3,d1.w), d0
        lsl.l   #8, d0
        move.b  (a3,d1.w), d0
        moveq   #7, d1
        and.w   d6, d1
        lsr.l   d1, d0
        moveq   #1, d1
        lsl.w   d4, d1
        subq.w  #1, d1
        and.w   d1, d0
        add.w   d4, d6
        cmp.w   #256, d0
        beq.s   lzw_clear
        move.w  d0, d2
        move.w  #-1, -(sp)              | The string goes on the stack, from its end.
        cmp.w   d5, d0
        blo.s   2f
        move.w  first_byte(a4), -(sp)
        move.w  d3, d0
2:      cmp.w   #256, d0
        blo.s   3f
        add.w   d0, d0
        move.w  (a6,d0.w), -(sp)
        move.w  (a5,d0.w), d0
        bra.s   2b
3:      move.w  d0, first_byte(a4)
        move.w  d0, -(sp)
        tst.w   d3
        bmi.s   4f
        cmp.w   #4096, d5
        beq.s   4f
        move.w  d5, d1
        add.w   d1, d1
        move.w  d3, (a5,d1.w)
        move.w  d0, (a6,d1.w)
        addq.w  #1, d5
4:      move.w  d2, d3
5:      move.w  (sp)+, d0
        bmi.s   6f
        bsr.s   put_byte
        bra.s   5b
6:      btst    d4, d5
        beq     lzw_code
        cmp.w   #12, d4
        beq     lzw_code
        addq.w  #1, d4
        bra     lzw_group
lzw_done:
        move.l  a2, d0
        sub.l   ARGUMENTS + 8(sp), d0
        leave

| The stage for runs.
put_byte:
        bclr    #0, is_repeating(a4)
        bne.s   2f
        cmp.b   #0x90, d0
        seq     is_repeating(a4)
        beq.s   1f
        move.b  d0, last_byte(a4)
        move.b  d0, (a2)+
1:      rts
2:      subq.w  #1, d0
        bpl.s   4f
        move.b  #0x90, (a2)+
        rts
3:      move.b  last_byte(a4), (a2)+
4:      dbra    d0, 3b
        rts
