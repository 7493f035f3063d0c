| The blitter, which nothing else uses.

A_OR_C                  = 0x03FA        | BLTCON0, with A a constant.
C_BUT_NOT_A             = 0x030A

| Out: a6 CUSTOM. Changes nothing else.
take_blitter:
        lea     CUSTOM, a6
give_blitter:
        rts

| In: d0.w x, d1.w y, d2.l the height in the high word and the width in the low, d3.w a colour.
fill_box:
        bsr     find_pixel
        bsr.s   take_blitter
        moveq   #-1, d1
        move.w  d1, BLTADAT(a6)
        lsr.w   d0, d1
        move.w  d1, BLTAFWM(a6)
        add.w   d2, d0
        subq.w  #1, d0                  | The last pixel, from the first group's left.
        move.w  d0, d1
        and.w   #15, d1
        move.w  #0x8000, d2
        asr.w   d1, d2
        move.w  d2, BLTALWM(a6)
        lsr.w   #4, d0
        addq.w  #1, d0
        swap    d2
        mulu    #BLTSIZE_ROW, d2
        or.w    d0, d2
        moveq   #ROW_BYTES, d1
        sub.w   d0, d1
        sub.w   d0, d1
        move.w  d1, BLTCMOD(a6)
        move.w  d1, BLTDMOD(a6)
        moveq   #PLANES - 1, d1
1:      move.l  #A_OR_C << 16, d0
        lsr.w   #1, d3
        bcs.s   2f
        move.l  #C_BUT_NOT_A << 16, d0
2:      move.l  d0, BLTCON0(a6)
        move.l  a0, BLTCPT(a6)
        move.l  a0, BLTDPT(a6)
        move.w  d2, BLTSIZE(a6)
        lea     PLANE_BYTES(a0), a0
        await_blitter
        dbra    d1, 1b
        rts
