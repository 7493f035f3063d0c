| The display, the sprites and the blitter, as graphics.library lends them.

        global  view, VIEW_STRUCTURE_BYTES
        global  hardware_list, CPRLIST_BYTES
        global  bitmap, BITMAP_BYTES
        global  rastport, RASTPORT_BYTES
        global  simple_sprites, 4*SIMPLE_SPRITE_BYTES
        global  vertb_server, INTERRUPT_BYTES
        global  copper_server, INTERRUPT_BYTES

take_display:
        lea     bitmap(a4), a0
        moveq   #PLANES, d0
        move.l  #SCREEN_WIDTH, d1
        move.l  #SCREEN_HEIGHT, d2
        graphics InitBitMap
        move.l  screen(a4), a0
        lea     bitmap + BM_PLANES(a4), a1
    .rept PLANES
        move.l  a0, (a1)+
        lea     PLANE_BYTES(a0), a0
    .endr
        lea     rastport(a4), a1
        graphics InitRastPort
        lea     bitmap(a4), a0
        move.l  a0, rastport + RP_BITMAP(a4)

        lea     simple_sprites(a4), a2
        moveq   #POINTER_SPRITE, d2
1:      move.l  a2, a0
        move.l  d2, d0
        graphics GetSprite
        lea     SIMPLE_SPRITE_BYTES(a2), a2
        addq.w  #1, d2
        cmp.w   #POINTER_SPRITE + 4, d2
        blo.s   1b

        lea     view(a4), a1
        graphics InitView
        lea     copper_list(a4), a2
        lea     hardware_list(a4), a0
        move.l  a2, CRL_START(a0)
        move.w  #COPPER_LIST_BYTES / 4, CRL_COUNT(a0)
        lea     view(a4), a1
        move.l  a0, V_LONG_FRAME_LIST(a1)
        move.l  a0, V_SHORT_FRAME_LIST(a1)
        graphics LoadView
        moveq   #2, d0
        bsr     wait_frames
        move.l  a2, GB_LONG_FRAME_LIST(a6)      | AROS takes no notice of a view's hardware lists: it blanks the screen.
        move.l  a2, GB_SHORT_FRAME_LIST(a6)
        move.w  #SET + DMA_PLANES + DMA_SPRITES, CUSTOM + DMACON

        make_interrupt vertb_server, serve_vertb
        moveq   #INTB_VERTB, d0
        exec    AddIntServer
        make_interrupt copper_server, serve_copper
        moveq   #INTB_COPER, d0
        exec    AddIntServer
        rts

serve_vertb:    server on_vertb
serve_copper:   server on_copper

| Passes if the view is still the active one, and the system's frames start its copper list.
check_view:
        move.l  graphics_base(a4), a6
        lea     view(a4), a0
        cmp.l   GB_ACTIVE_VIEW(a6), a0
        bne.s   1f
        lea     copper_list(a4), a0
        cmp.l   GB_LONG_FRAME_LIST(a6), a0
1:      judge   VIEW
        rts

| Out: a6 CUSTOM. Changes nothing else.
take_blitter:
        movem.l d0-d1/a0-a1, -(sp)
        graphics OwnBlitter
        graphics WaitBlit
        movem.l (sp)+, d0-d1/a0-a1
        lea     CUSTOM, a6
        rts

give_blitter:
        graphics DisownBlitter
        rts

| In: d0.w x, d1.w y, d2.l the height in the high word and the width in the low, d3.w a colour.
fill_box:
        movem.w d0-d1, -(sp)
        lea     rastport(a4), a1
        moveq   #COLOURS - 1, d0
        and.w   d3, d0
        graphics SetAPen
        movem.w (sp)+, d0-d1
        move.l  d2, d3
        swap    d3
        add.w   d0, d2
        add.w   d1, d3
        subq.w  #1, d2
        subq.w  #1, d3
        ext.l   d2
        ext.l   d3
        lea     rastport(a4), a1
        graphics RectFill
        graphics WaitBlit
        rts
