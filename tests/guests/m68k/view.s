| The first-person view: the floor and ceiling, then a panel for each of the 5 by 5 cells ahead, from far to near.
| It is composed aside, and `show_view` copies it to the screen once `view_is_ready`.

VIEW_GROUPS             = VIEW_WIDTH / 16
VIEW_ROW_BYTES          = VIEW_GROUPS * GROUP_BYTES
QUARTER_TURN            = 2

        global  view_buffer, VIEW_HEIGHT*VIEW_WIDTH/2
        global  view_is_stale, 1
        global  view_is_ready, 1

| One cell north, east, south and west. The repeats let a facing be turned by up to three without wrapping.
steps:  .rept 2
        .word   -MAP_STRIDE, 1, MAP_STRIDE, -1
        .endr

| Cells ahead and cells to the right, for each place in the view.
places: .incbin "places.bin"

compose_view:
        movem.l d6-d7/a3, -(sp)
1:      tst.b   view_is_ready(a4)
        bne.s   1b
        item    BACKDROP, a0            | Mirroring the floor at each step and turn makes it seem to move.
        move.w  position(a4), d0
        move.w  d0, d1
        lsr.w   #5, d1
        add.w   d1, d0
        move.w  facing(a4), d1
        lsr.w   #1, d1
        add.w   d1, d0
        lsr.w   #1, d0
        bcc.s   2f
        item    MIRRORED_BACKDROP, a0
2:      moveq   #0, d1
        bsr.s   draw_in_view
        lea     places(pc), a3
        moveq   #0, d7
3:      bsr.s   draw_place
        addq.w  #4, d7
        cmp.w   #4 * PLACES, d7
        blo.s   3b
        movem.l (sp)+, d6-d7/a3
        rts

| In: a0 a panel, d1.w how many of its rows have slid off the top.
draw_in_view:
        lea     view_buffer(a4), a1
        moveq   #VIEW_ROW_BYTES, d0
        jump    draw_panel

| In: a3 an entry of `places`, d7.w four times its number. Out: a3 the next. Changes d6.
draw_place:
        lea     steps(pc), a0
        add.w   facing(a4), a0
        move.b  (a3)+, d0
        ext.w   d0
        muls    (a0), d0
        move.b  (a3)+, d6
        ext.w   d6
        move.w  d6, d1
        muls    QUARTER_TURN(a0), d1
        add.w   d1, d0
        add.w   position(a4), d0
        and.w   #MAP_CELLS - 1, d0
        lea     map(a4), a0
        moveq   #0, d1
        move.b  (a0,d0.w), d1
        beq.s   1f
        lsl.w   #2, d1
        lea     items + 4 * (ITEM_CELLS - CELL_WALL)(a4), a0
        move.l  (a0,d1.w), a0
        move.l  (a0,d7.w), d0
        beq.s   1f
        add.l   d0, a0
        moveq   #0, d1
        tst.w   d6
        ble.s   draw_in_view
        call    draw_mirrored_panel
1:      rts
