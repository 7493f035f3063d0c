        .include "../m68k/view.s"

        global  reversed_bytes, 256
        global  mirrored_row, VIEW_GROUPS*PANEL_GROUP_BYTES

| In: a0 a panel on the left of the view, to draw on its right.
draw_mirrored_panel:
        movem.l d4-d7/a3/a6, -(sp)
        movem.w (a0)+, d4-d7
        move.l  a0, a6
        add.w   d6, d4
        neg.w   d4
        add.w   #VIEW_GROUPS, d4
        lea     view_buffer(a4), a1
        moveq   #VIEW_ROW_BYTES, d0
        bsr     find_panel_corner
        lea     reversed_bytes(a4), a2
        bra.s   4f
1:      lea     mirrored_row + VIEW_GROUPS * PANEL_GROUP_BYTES(a4), a0
        moveq   #0, d0
        move.w  d6, d1
        bra.s   3f
2:      lea     -PANEL_GROUP_BYTES(a0), a0
    .irp offset, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8
        move.b  (a6)+, d0
        move.b  (a2,d0.w), \offset(a0)
    .endr
3:      dbra    d1, 2b
        move.l  a3, a1
        bsr     draw_panel_row
        add.w   d5, a3
4:      dbra    d7, 1b
        movem.l (sp)+, d4-d7/a3/a6
        rts

make_reversed_bytes:
        lea     reversed_bytes + 256(a4), a0
        move.w  #255, d0
1:      move.b  d0, d1
    .rept 8
        lsr.b   #1, d1
        addx.b  d2, d2
    .endr
        move.b  d2, -(a0)
        dbra    d0, 1b
        rts

| Called by the VBL.
show_view:
        tst.b   view_is_ready(a4)
        bne.s   1f
        rts
1:      sf      view_is_ready(a4)
        lea     view_buffer(a4), a0
        moveq   #VIEW_ROW_BYTES, d1
        move.l  screen(a4), a1
        lea     VIEW_Y * ROW_BYTES(a1), a1
        move.w  #VIEW_HEIGHT, d0
        bra     copy_view_rows
