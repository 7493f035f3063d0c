        .include "../m68k/messages.s"

| Copies rows as wide as the view. In: a0 from, d1.w its bytes to a row, a1 a place on the screen, d0.w rows.
copy_view_rows:
        movem.l d4-d7/a3, -(sp)
        sub.w   #VIEW_ROW_BYTES, d1
        bra.s   2f
1:  .irp offset, 0, 28, 56, 84
        movem.l (a0)+, d2-d7/a3
        movem.l d2-d7/a3, \offset(a1)
    .endr
        add.w   d1, a0
        lea     ROW_BYTES(a1), a1
2:      dbra    d0, 1b
        movem.l (sp)+, d4-d7/a3
        rts
