| The copper list, the pointer's sprites, and the work of the VERTB and copper interrupts.

FIRST_LINE              = 0x2C
FIRST_COLUMN            = 0x80          | As sprites count. The display window counts from one more.
LINE_ABOVE_VIEW         = FIRST_LINE + VIEW_Y - 2
LINE_BELOW_VIEW         = FIRST_LINE + VIEW_Y + VIEW_HEIGHT
FRAMES_TO_A_TICK        = 12
COLOURS                 = 16
COLOUR_BURST            = 0x200
SPRITES_IN_FRONT        = 0x24
COPPER_LATENCY          = 3             | Lines, for the system to reach a server.
BRIGHTEST               = 15

COPPER_LIST_BYTES       = 512
COPPER_END              = 0xFFFFFFFE
POINTER_SPRITE          = 4             | The first of two attached pairs.
SPRITE_BYTES            = 4 * (POINTER_HEIGHT + 2)
SPRITE_ATTACHED         = 0x80
EVERY_SPRITE_COLLIDES   = 0xF040        | Where the first plane is clear.
SPRITES_ON_ODD_PLANES   = 0x001E
POINTER_ON_ODD_PLANES   = 0x0018

        global  copper_list, COPPER_LIST_BYTES
        global  no_sprite, 4
        global  colour_words, 4*3       | Where the list sets the colours above the view, in it and below it.
        global  fade_steps_left, 2
        global  frame_rate, 2
        global  frames, 2
        global  frames_into_tick, 2
        global  tick_is_due, 1
        global  copper_calls, 2
        global  earliest_vertb_line, 2
        global  earliest_copper_line, 2

display_settings:
        .word   BPLCON0, (PLANES << 12) + COLOUR_BURST, BPLCON1, 0, BPLCON2, SPRITES_IN_FRONT, BPL1MOD, 0, BPL2MOD, 0
        .word   DIWSTRT, FIRST_LINE * 256 + FIRST_COLUMN + 1, DIWSTOP, (FIRST_LINE + SCREEN_HEIGHT) * 256 + 0xC1
        .word   DDFSTRT, 0x38, DDFSTOP, 0xD0, CLXCON, EVERY_SPRITE_COLLIDES
DISPLAY_SETTINGS_WORDS = (. - display_settings) / 2

dungeon_palette:        .incbin "dungeon_palette.bin"
interface_palette:      .incbin "interface_palette.bin"

.macro put_wait line
        move.l  #((\line * 256 + 7) << 16) + 0xFFFE, (a1)+
.endm

| The playfield's colours start black.
make_copper_list:
        lea     display_settings(pc), a0
        lea     copper_list(a4), a1
        moveq   #DISPLAY_SETTINGS_WORDS, d0
        bsr     copy_words
        move.w  #BPL1PT, d1
        move.l  screen(a4), a0
        moveq   #PLANES, d0
        move.w  #PLANE_BYTES, d2
        bsr.s   put_pointers
        move.w  #SPR0PT, d1
        lea     no_sprite(a4), a0
        moveq   #POINTER_SPRITE, d0
        moveq   #0, d2
        bsr.s   put_pointers
        item    POINTER, a0
        moveq   #4, d0
        moveq   #SPRITE_BYTES, d2
        bsr.s   put_pointers
        lea     interface_palette(pc), a0
        move.w  #COLOR16, d1
        moveq   #COLOURS - 1, d0
1:      move.w  d1, (a1)+
        move.w  (a0)+, (a1)+
        addq.w  #2, d1
        dbra    d0, 1b

        lea     colour_words(a4), a0
        bsr.s   put_black_palette
        put_wait LINE_ABOVE_VIEW
        bsr.s   put_black_palette
        put_wait LINE_BELOW_VIEW
        move.l  #(INTREQ << 16) + SET + (1 << INTB_COPER), (a1)+
        bsr.s   put_black_palette
        move.l  #COPPER_END, (a1)
        rts

| In: a1 the list's end, d1.w a register, a0 an address, d2.w the step to the next, d0.w how many. Out: a1, d1 past them.
put_pointers:
        move.l  a0, d3
    .rept 2
        swap    d3
        move.w  d1, (a1)+
        move.w  d3, (a1)+
        addq.w  #2, d1
    .endr
        add.w   d2, a0
        subq.w  #1, d0
        bne.s   put_pointers
        rts

| In: a1 the list's end, a0 where to note it. Out: both advanced.
put_black_palette:
        move.l  a1, (a0)+
        move.w  #COLOR00, d1
        moveq   #COLOURS - 1, d0
1:      move.w  d1, (a1)+
        clr.w   (a1)+
        addq.w  #2, d1
        dbra    d0, 1b
        rts

| Out: d0.w the beam's line.
beam_line:
        move.l  CUSTOM + VPOSR, d0
        lsr.l   #8, d0
        and.w   #0x1FF, d0
        rts

.macro note_earliest_line earliest
        bsr     beam_line
        cmp.w   \earliest(a4), d0
        bhs.s   later\@
        move.w  d0, \earliest(a4)
later\@:
.endm

on_vertb:
        note_earliest_line earliest_vertb_line
        addq.w  #1, frames(a4)
        bsr     place_pointer
        bsr.s   fade_in
        bsr     advance_music
        addq.w  #1, frames_into_tick(a4)
        cmp.w   #FRAMES_TO_A_TICK, frames_into_tick(a4)
        blo.s   1f
        clr.w   frames_into_tick(a4)
        st      tick_is_due(a4)
1:      tst.b   screen_is_free(a4)
        beq.s   2f
        bsr     scroll_messages
2:      bra     publish_report

on_copper:
        note_earliest_line earliest_copper_line
        addq.w  #1, copper_calls(a4)
        rts

| Brings each component of the list's colours a step up towards its palette's.
fade_in:
        tst.w   fade_steps_left(a4)
        beq.s   3f
        subq.w  #1, fade_steps_left(a4)
        lea     colour_words(a4), a2
        lea     interface_palette(pc), a0
        bsr.s   1f
        lea     dungeon_palette(pc), a0
        bsr.s   1f
        lea     interface_palette(pc), a0
1:      move.l  (a2)+, a1
        moveq   #COLOURS - 1, d2
2:      addq.l  #2, a1
        move.w  (a0)+, d0
        eor.w   d0, (a1)
        move.w  (a1), d3                | The bits that differ.
        eor.w   d0, (a1)
    .irp unit, 0x001, 0x010, 0x100
        move.w  d3, d1
        and.w   #BRIGHTEST * \unit, d1
        beq.s   4f
        add.w   #\unit, (a1)
4:
    .endr
        addq.l  #2, a1
        dbra    d2, 2b
3:      rts

| Writes the control words of the four sprites.
place_pointer:
        item    POINTER, a0
        movem.w pointer_x(a4), d0-d1
        add.w   #FIRST_COLUMN, d0
        add.w   #FIRST_LINE, d1
        move.w  d1, d2
        add.w   #POINTER_HEIGHT, d2
        rol.w   #8, d2                  | The last line's top bit is now bit 0, and belongs in bit 1.
        add.b   d2, d2
        lsr.w   #1, d0
        bcc.s   1f
        addq.b  #1, d2
1:      lsl.w   #8, d1
        move.b  d0, d1
    .rept 2
        movem.w d1-d2, (a0)
        movem.w d1-d2, SPRITE_BYTES(a0)
        or.w    #SPRITE_ATTACHED, SPRITE_BYTES + 2(a0)
        lea     2 * SPRITE_BYTES(a0), a0
        addq.b  #16 / 2, d1
    .endr
        rts

| Watches some frames. VERTB passes if it comes above the picture; COPPER if it comes as often, on its line; SPRITES if
| the pointer's two pairs, and no others, touch the playfield.
check_display:
        move.l  #-1, earliest_vertb_line(a4)
        move.w  CUSTOM + CLXDAT, d0
        move.w  frames(a4), d0
        sub.w   copper_calls(a4), d0
        move.w  d0, -(sp)
        moveq   #BRIGHTEST + 1, d0
        bsr     wait_frames
        move.w  frames(a4), d0
        sub.w   copper_calls(a4), d0
        sub.w   (sp)+, d0               | One more or less, if we looked on either side of the copper's line.
        addq.w  #1, d0
        cmp.w   #2, d0
        bhi.s   1f
        move.w  earliest_copper_line(a4), d0
        sub.w   #LINE_BELOW_VIEW, d0
        cmp.w   #COPPER_LATENCY, d0
        shi     d0
        tst.b   d0
1:      judge   COPPER
        cmp.w   #FIRST_LINE, earliest_vertb_line(a4)
        scc     d0
        tst.b   d0
        judge   VERTB
        moveq   #SPRITES_ON_ODD_PLANES, d0
        and.w   CUSTOM + CLXDAT, d0
        cmp.w   #POINTER_ON_ODD_PLANES, d0
        judge   SPRITES
        rts
