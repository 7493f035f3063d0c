| What the CPU draws: text, and the scrolling of the messages.

        global  screen, 4
        global  screen_is_free, 1

| Keeps the interrupts off the screen until `screen_is_free` is set again.
take_screen:
        sf      screen_is_free(a4)
        rts

| In: d0.w x, d1.w y. Out: a0 the group in the first plane, d0.w the pixel within it. Changes only d1 besides.
find_pixel:
        move.l  screen(a4), a0
        mulu    #ROW_BYTES, d1
        add.l   d1, a0
        move.w  d0, d1
        lsr.w   #4, d1
        add.w   d1, d1
        add.w   d1, a0
        and.w   #15, d0
        rts

| In: a1 a byte for each row, d0.w x, d1.w y, d2.w rows, d3.w a colour. Keeps d3 and a2.
stamp:  move.l  d4, -(sp)
        bsr.s   find_pixel
        move.w  d0, d4
        bra.s   3f
1:      moveq   #0, d0
        move.b  (a1)+, d0
        ror.l   #8, d0
        lsr.l   d4, d0
        move.l  d0, d1
        not.l   d1
    .irp plane, 0, 1, 2, 3
        and.l   d1, \plane * PLANE_BYTES(a0)
        btst    #\plane, d3
        beq.s   2f
        or.l    d0, \plane * PLANE_BYTES(a0)
2:
    .endr
        lea     ROW_BYTES(a0), a0
3:      dbra    d2, 1b
        move.l  (sp)+, d4
        rts

        .include "../m68k/text.s"
        .include "../m68k/messages.s"

| Copies rows as wide as the view, on the screen. In: a0 from, d1.w bytes to a row, a1 to, d0.w rows.
copy_view_rows:
        movem.l d4-d7/a3, -(sp)
        bra.s   2f
1:  .irp plane, 0, 1, 2, 3
        movem.l \plane * PLANE_BYTES(a0), d2-d7/a3
        movem.l d2-d7/a3, \plane * PLANE_BYTES(a1)
    .endr
        add.w   d1, a0
        add.w   d1, a1
2:      dbra    d0, 1b
        movem.l (sp)+, d4-d7/a3
        rts

font:   .incbin "font.bin"
        .even
