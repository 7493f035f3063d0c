| Boxes and text on the screen.

        global  screen, 4

| In: d0.w x, d1.w y. Out: a0 the group, d0.w the pixel within it. Changes only d1 besides.
find_pixel:
        move.l  screen(a4), a0
        mulu    #ROW_BYTES, d1
        add.l   d1, a0
        moveq   #-16, d1
        and.w   d0, d1
        sub.w   d1, d0
        lsr.w   #1, d1
        add.w   d1, a0
        rts

| In: a0 a group, d0.w which of its pixels, d3.w a colour. Changes only d1.
paint_group:
        move.w  d0, d1
        not.w   d1
    .irp plane, 0, 1, 2, 3
        and.w   d1, 2 * \plane(a0)
        btst    #\plane, d3
        beq.s   1f
        or.w    d0, 2 * \plane(a0)
1:
    .endr
        rts

| In: d0.w x, d1.w y, d2.l the height in the high word and the width in the low, d3.w a colour.
fill_box:
        move.l  d4, -(sp)
        bsr.s   find_pixel
        add.w   d0, d2                  | Pixels from the group's left to the box's right.
        move.w  d0, d1
        moveq   #-1, d0
        lsr.w   d1, d0
1:      cmp.w   #16, d2
        bge.s   2f
        moveq   #-1, d1
        lsr.w   d2, d1
        not.w   d1
        and.w   d1, d0
2:      lea     GROUP_BYTES(a0), a1
        move.l  d2, d4
        swap    d4
        bra.s   4f
3:      bsr     paint_group
        lea     ROW_BYTES(a0), a0
4:      dbra    d4, 3b
        move.l  a1, a0
        moveq   #-1, d0
        sub.w   #16, d2
        bgt.s   1b
        move.l  (sp)+, d4
        rts

| In: a1 a byte for each row, d0.w x, d1.w y, d2.w rows, d3.w a colour. Out: a1 past the bytes. Keeps d3 and a2.
stamp:  move.l  d4, -(sp)
        bsr     find_pixel
        move.w  d0, d4
        bra.s   3f
1:      moveq   #0, d0
        move.b  (a1)+, d0
        lsl.w   #8, d0
        ror.l   d4, d0                  | What falls off the word belongs to the next group.
        bsr     paint_group
        addq.l  #GROUP_BYTES, a0
        swap    d0
        tst.w   d0
        beq.s   2f
        bsr     paint_group
2:      lea     ROW_BYTES - GROUP_BYTES(a0), a0
3:      dbra    d2, 1b
        move.l  (sp)+, d4
        rts

        .include "../m68k/text.s"

.macro write x, y, colour, text
        move.w  #\x, d0
        move.w  #\y, d1
        moveq   #COLOUR_\colour, d3
        with_text "call draw_text", "\text"
.endm

| In: a0 a screen.
clear_screen:
        move.w  #SCREEN_BYTES / 2, d0
        bra     clear_words

font:   .incbin "font.bin"
        .even
