| From the engine's first instruction to the first step in the dungeon: the title, the loading and the entrance.

STACK_BYTES             = 2048
BANNER_LOW              = 160
BANNER_HIGH             = 60
BANNER_STEP             = 4
PROGRESS_X              = (SCREEN_WIDTH - PROGRESS_STEP * ITEMS) / 2
PROGRESS_Y              = 130
PROGRESS_STEP           = 10
ENTER_X                 = 244
ENTER_Y                 = 45
ENTER_WIDTH             = 56
ENTER_HEIGHT            = 17
ENTRANCE_SETTLING       = 32            | Frames, in which the messages scroll in.
ENTRANCE_FRAMES         = 150           | After which the door opens by itself.
DOOR_STEP               = VIEW_HEIGHT / 8

        global  stack, STACK_BYTES
        global  fade_goal, 4
        global  black_palette, 2*16

main:   move.l  4(sp), a3               | The basepage.
        find_bases
        lea     stack + STACK_BYTES(a4), sp
        bsr     check_unpacking
        bsr     check_boot
        bsr     claim_memory
        xbios   RANDOM
        move.l  d0, random_state(a4)
        xbios   LOGBASE
        move.l  d0, screen(a4)
        move.l  #POINTER_START, pointer_x(a4)
        bsr     make_reversed_bytes
        bsr     take_over

        bsr     open_pictures
        moveq   #0, d6
1:      bsr     load_item
        cmp.w   #ITEM_BANNER, d6
        blo.s   3f
        bhi.s   2f
        bsr     show_title
2:      moveq   #PROGRESS_X, d0
        move.w  #PROGRESS_Y, d1
        moveq   #1, d2
        add.w   d6, d2
        mulu    #PROGRESS_STEP, d2
        add.l   #2 << 16, d2
        moveq   #COLOUR_IRON, d3
        call    fill_box
3:      addq.w  #1, d6
        cmp.w   #ITEMS, d6
        blo.s   1b
        bsr     close_file
        bsr     new_game
        say     "ARROWS OR Q W E A S D MOVE."
        say     "SPACE STRIKES. K KEEPS, L LOADS."
        say     "FIND THE KEY AND THE WAY DOWN."
        bsr     check_master
        bsr     check_memory
        bsr     show_entrance
        bra     play

| Moves each of the palette's components a step at a time, by reading it back. Passes if it arrives.
| In: a0 the palette to reach.
fade:   move.l  d7, -(sp)
        move.l  a0, fade_goal(a4)
        moveq   #7, d7
1:      moveq   #2, d0
        bsr     wait_frames
        supervise fade_step
        dbeq    d7, 1b
        judge   PALETTE
        move.l  (sp)+, d7
        rts

| Supervisor. Out: d0.l zero if there was nothing left to change.
fade_step:
        lea     PALETTE, a0
        move.l  fade_goal(a4), a1
        moveq   #0, d0
        moveq   #16 - 1, d3
1:      move.w  (a0), d4
        and.w   #PALETTE_BITS, d4
    .irp unit, 0x001, 0x010, 0x100
        move.w  #7 * \unit, d1
        move.w  d1, d2
        and.w   d4, d1
        and.w   (a1), d2
        cmp.w   d1, d2
        beq.s   3f
        bhi.s   2f
        sub.w   #2 * \unit, d4
2:      add.w   #\unit, d4
        moveq   #1, d0
3:
    .endr
        move.w  d4, (a0)+
        addq.l  #2, a1
        dbra    d3, 1b
        rts

| The banner rises, on two screens in turn. Passes if each is the one shown.
show_title:
        movem.l d5-d7, -(sp)
        lea     black_palette(a4), a0
        bsr     fade
        move.l  screen(a4), d5
        move.l  scratch(a4), d6
        add.l   #SCREEN_ALIGNMENT - 1, d6
        clr.b   d6
    .irp page, d5, d6
        move.l  \page, a0
        bsr     clear_screen
    .endr
        lea     dungeon_palette(pc), a0
        bsr     fade
        move.w  #BANNER_LOW * ROW_BYTES, d7
1:      exg     d5, d6
        item    BANNER, a0
        move.l  d5, a1
        add.w   d7, a1
        bsr     draw_on_screen
        words   #-1
        longs   d5, #-1
        xbios   SETSCREEN
        xbios   VSYNC
        xbios   PHYSBASE
        cmp.l   d5, d0
        judge   PALETTE
        sub.w   #BANNER_STEP * ROW_BYTES, d7
        cmp.w   #BANNER_HIGH * ROW_BYTES, d7
        bhs.s   1b                      | An even number of times, which ends on TOS's screen.
        write   91, 104, TEXT, "AN UNDERCROFT REHEARSAL"
        movem.l (sp)+, d5-d7
        rts

show_entrance:
        lea     black_palette(a4), a0
        bsr     fade
        item    SCREEN, a0
        move.l  screen(a4), a1
        bsr     draw_on_screen
        bsr     show_numbers
        fill_area ENTER, IRON
        write   ENTER_X+14, ENTER_Y+6, GOLD, "ENTER"
        moveq   #0, d7
        bsr     draw_door
        st      screen_is_free(a4)
        address interface_palette(pc)
        xbios   SETPALETTE
        st      split_is_on(a4)
        moveq   #ENTRANCE_SETTLING, d0
        bsr     wait_frames
        bsr     check_split
        st      stall_wanted(a4)
        sound   DESCEND
        bsr     check_sample_rate

        move.w  #STAGE_ENTRANCE, stage(a4)
        move.w  #ENTRANCE_FRAMES, d7
1:      xbios   VSYNC
        bsr     poll_answer
        dbne    d7, 1b

        bsr     take_screen
        fill_area ENTER, BLACK
        st      screen_is_free(a4)
        sound   DOOR
        moveq   #DOOR_STEP, d7
2:      bsr.s   draw_door
        add.w   #DOOR_STEP, d7
        cmp.w   #VIEW_HEIGHT, d7
        bls.s   2b
        bra     check_sample_rate

        .include "../m68k/door.s"
