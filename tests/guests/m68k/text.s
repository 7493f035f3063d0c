| In: a0 text, d0.w x, d1.w y, d3.w a colour.
draw_text:
        move.l  a0, a2
        movem.w d0-d1, -(sp)
        bra.s   2f
1:      sub.b   #' ', d0
        mulu    #GLYPH_HEIGHT, d0
        lea     font(pc), a1
        add.w   d0, a1
        movem.w (sp), d0-d1
        moveq   #GLYPH_HEIGHT, d2
        bsr.s   stamp
        addq.w  #GLYPH_ADVANCE, (sp)
2:      moveq   #0, d0
        move.b  (a2)+, d0
        bne.s   1b
        addq.l  #4, sp
        rts
