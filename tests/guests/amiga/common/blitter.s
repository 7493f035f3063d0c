| Drawing with the blitter. A panel is four words (its first group and row, and how many groups and rows it has), a mask
| with ones where the background shows, and then the four planes.

VIEW_PLANE_BYTES        = VIEW_HEIGHT * VIEW_ROW_BYTES
BLTSIZE_ROW             = 64
| BLTCON0 and BLTCON1.
B_OR_A_AND_C            = 0x0FEC0000
COPY_A                  = 0x09F00000

.macro await_blitter
        tst.b   DMACONR(a6)             | The first Agnus is late to say that it is busy.
busy\@: btst    #BLITTER_BUSY_BIT, DMACONR(a6)
        bne.s   busy\@
.endm

| In: a0 a panel, a1 a picture as high as the view, d0.w its bytes to a row, d1.w how many of the panel's rows have slid
| off its top.
draw_panel:
        movem.l d4-d7, -(sp)
        movem.w (a0)+, d4-d7
        move.w  d7, d3
        sub.w   d1, d7
        beq     2f
        mulu    #BLTSIZE_ROW, d7
        or.w    d6, d7
        add.w   d6, d6
        mulu    d6, d3                  | The bytes of each of the panel's planes.
        mulu    d6, d1
        add.l   d1, a0
        mulu    d0, d5
        add.l   d5, a1
        add.w   d4, d4
        add.w   d4, a1
        bsr     take_blitter
        move.l  #B_OR_A_AND_C, BLTCON0(a6)
        move.l  #-1, BLTAFWM(a6)
        move.w  d0, d1
        sub.w   d6, d1
        move.w  d1, BLTCMOD(a6)
        move.w  d1, BLTDMOD(a6)
        move.l  #0, BLTBMOD(a6)
        mulu    #VIEW_HEIGHT, d0
        move.l  a0, a2
        moveq   #PLANES - 1, d2
1:      add.l   d3, a2
        move.l  a0, BLTAPT(a6)
        move.l  a2, BLTBPT(a6)
        move.l  a1, BLTCPT(a6)
        move.l  a1, BLTDPT(a6)
        move.w  d7, BLTSIZE(a6)
        add.l   d0, a1
        await_blitter
        dbra    d2, 1b
        bsr     give_blitter
2:      movem.l (sp)+, d4-d7
        rts

| The blitter cannot mirror, so the CPU does, into the scratch memory.
| In: a0 a panel on the left of the view, to draw on its right.
draw_mirrored_panel:
        move.l  d4, -(sp)
        move.l  scratch(a4), a1
        movem.w (a0)+, d0-d3
        add.w   d2, d0
        neg.w   d0
        add.w   #VIEW_GROUPS, d0
        movem.w d0-d3, (a1)
        addq.l  #8, a1
        mulu    #1 + PLANES, d3
        lea     reversed_bytes(pc), a2
        move.w  d2, d4
        add.w   d4, d4
        subq.w  #1, d2
        moveq   #0, d0
        bra.s   3f
1:      add.w   d4, a1
        move.l  a1, a6
        move.w  d2, d1
2:  .rept GROUP_BYTES
        move.b  (a0)+, d0
        move.b  (a2,d0.w), -(a6)
    .endr
        dbra    d1, 2b
3:      dbra    d3, 1b
        move.l  (sp)+, d4
        move.l  scratch(a4), a0
        moveq   #0, d1
        bra     draw_in_view

reversed_bytes:
        .incbin "reversed_bytes.bin"

| Copies the view to the screen if it is ready, once the beam has passed it.
show_view:
        tst.b   view_is_ready(a4)
        beq.s   2f
        sf      view_is_ready(a4)
        move.w  copper_calls(a4), d0
1:      cmp.w   copper_calls(a4), d0
        beq.s   1b
        bra.s   copy_view
2:      rts

copy_view:
        bsr     take_blitter
        move.l  #COPY_A, BLTCON0(a6)
        move.l  #-1, BLTAFWM(a6)
        move.l  #ROW_BYTES - VIEW_ROW_BYTES, BLTAMOD(a6)
        lea     view_buffer(a4), a0
        move.l  a0, BLTAPT(a6)
        move.l  screen(a4), a1
        lea     VIEW_Y * ROW_BYTES(a1), a1
        moveq   #PLANES - 1, d0
1:      move.l  a1, BLTDPT(a6)
        move.w  #VIEW_HEIGHT * BLTSIZE_ROW + VIEW_GROUPS, BLTSIZE(a6)
        lea     PLANE_BYTES(a1), a1
        await_blitter
        dbra    d0, 1b
        bra     give_blitter

| With the door shut. Passes if the screen shows each word of it.
check_blitter:
        item    DOOR, a0
        lea     8 + VIEW_PLANE_BYTES(a0), a0
        move.l  screen(a4), a1
        lea     VIEW_Y * ROW_BYTES(a1), a1
        moveq   #PLANES - 1, d2
1:      move.w  #VIEW_HEIGHT - 1, d1
2:      moveq   #VIEW_GROUPS - 1, d0
3:      cmpm.w  (a0)+, (a1)+
        dbne    d0, 3b
        lea     ROW_BYTES - VIEW_ROW_BYTES(a1), a1
        dbne    d1, 2b
        lea     PLANE_BYTES - VIEW_HEIGHT * ROW_BYTES(a1), a1
        dbne    d2, 1b
        judge   BLITTER
        rts
