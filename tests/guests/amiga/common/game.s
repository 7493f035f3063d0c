| From loading to play, the tick, keeping the game, and the lines that go to the serial port.

REPORT_MAGIC            = 0x54415052    | "TAPR"
SCRATCH_BYTES           = LARGEST_PACKED_ITEM
HEAP_BYTES              = SCRATCH_BYTES + ALL_ITEMS_BYTES
TICKS_TO_A_CREATURE_MOVE = 4
DOOR_STEP               = VIEW_HEIGHT / 4
LONGEST_SOUND_FRAMES    = 120
SERIAL_115200_BAUD      = 30
SERIAL_STOP_BIT         = 0x100
VIEWS_TO_A_LINE         = 256

    .if SCRATCH_BYTES < TRACK_BYTES + 2 * TURN_WORDS
        .error  "a track does not fit the scratch memory"
    .endif

        global  scratch, 4              | In turn a packed item, a mirrored panel, a track and a saved game.
        global  heap_next, 4
        global  ticks, 2
        global  sent_verdicts, CHECKS

| Takes the heap, and unpacks every item onto it.
load_items:
        move.l  EXEC_BASE, a6
        move.b  VBLANK_FREQUENCY(a6), frame_rate + 1(a4)
        move.l  #POINTER_START, pointer_x(a4)
        move.l  #HEAP_BYTES, d0
        moveq   #MEMF_CHIP, d1
        exec    AllocMem
        move.l  d0, scratch(a4)
        bne.s   1f
        with_text "bra give_up", "TAPER NEEDS MORE CHIP MEMORY."
1:      add.l   #SCRATCH_BYTES, d0
        move.l  d0, heap_next(a4)
        bsr     open_pictures
        moveq   #0, d0
        move.l  #items - item_starts, d1
        lea     item_starts(a4), a0
        bsr     read_vital_part
        moveq   #0, d6
2:      bsr     load_item
        addq.w  #1, d6
        cmp.w   #ITEMS, d6
        blo.s   2b
        item    SCREEN, screen(a4)
        bsr     make_copper_list
        bra     close_file

| Shows the shut door, and checks the display.
show_entrance:
        bsr     new_game
        bsr     show_numbers
        moveq   #0, d7
        bsr     draw_door
        bsr     show_view
        bsr     check_blitter
        move.w  #STAGE_ENTRANCE, stage(a4)
        move.w  #BRIGHTEST, fade_steps_left(a4)
        bsr     check_display
        bsr     show_verdicts
        say     "ARROWS OR Q W E A S D MOVE."
        say     "SPACE STRIKES. K KEEPS, L LOADS."
        say     "FIND THE KEY AND THE WAY DOWN."
        rts

enter:  sound   DOOR
        move.w  frames(a4), d6
        moveq   #DOOR_STEP, d7
1:      bsr     sound_is_over
        beq.s   2f
        moveq   #1, d0
        bsr     wait_frames
        move.w  frames(a4), d0
        sub.w   d6, d0
        cmp.w   #LONGEST_SOUND_FRAMES, d0
        blo.s   1b
2:      move.w  frames(a4), d0
        sub.w   d6, d0
        bsr     judge_door_sound
        st      music_is_on(a4)
3:      bsr     draw_door
        bsr     show_view
        add.w   #DOOR_STEP, d7
        cmp.w   #VIEW_HEIGHT, d7
        blo.s   3b
        bra     play

        .include "../m68k/door.s"

| Raises the door over the bare floor again and again, with nothing but the blitter, until a key is pressed. Out: Z.
exercise_blitter:
        movem.l d6-d7, -(sp)
        say     "THE BLITTER WORKS UNTIL A KEY."
        moveq   #0, d7
1:      move.w  #VIEWS_TO_A_LINE - 1, d6
2:      item    BACKDROP, a0
        moveq   #0, d1
        bsr     draw_in_view
        item    DOOR, a0
        addq.w  #1, d7
        and.w   #127, d7
        move.w  d7, d1
        bsr     draw_in_view
        bsr     copy_view
        move.w  keys_in(a4), d0
        cmp.w   keys_out(a4), d0
        dbne    d6, 2b
        bne.s   3f
        with_text "bsr send_line", "256 VIEWS"
        bra.s   1b
3:      move.w  d0, keys_out(a4)
        st      view_is_stale(a4)
        movem.l (sp)+, d6-d7
        moveq   #0, d0
        rts

tick:   bsr     show_verdicts
        bsr.s   send_verdicts
        addq.w  #1, ticks(a4)
        moveq   #TICKS_TO_A_CREATURE_MOVE - 1, d0
        and.w   ticks(a4), d0
        beq     creatures_act
        rts

| A line for each verdict that has changed.
send_verdicts:
        lea     verdicts(a4), a2
        moveq   #0, d2
1:      move.b  (a2)+, d3
        cmp.b   sent_verdicts - verdicts - 1(a2), d3
        beq.s   3f
        move.b  d3, sent_verdicts - verdicts - 1(a2)
        lea     check_names(pc), a0
        add.w   d2, a0
        bsr.s   send_text
        text_in a0, " PASSED"
        cmp.b   #VERDICT_PASSED, d3
        beq.s   2f
        text_in a0, " FAILED"
2:      bsr.s   send_line
3:      addq.w  #CHECK_NAME_BYTES, d2
        cmp.w   #CHECKS * CHECK_NAME_BYTES, d2
        blo.s   1b
        rts

| In: a0 text. Both change only d0 and a0.
send_line:
        bsr.s   send_text
        text_in a0, "\r\n"
send_text:
        move.w  #SERIAL_115200_BAUD, CUSTOM + SERPER
        move.w  #SERIAL_STOP_BIT, d0
        bra.s   2f
1:      btst    #SERIAL_EMPTY_BIT, CUSTOM + SERDATR
        beq.s   1b
        move.w  d0, CUSTOM + SERDAT
2:      move.b  (a0)+, d0
        bne.s   1b
        rts

| Stops for good. In: a0 why.
give_up:
        bsr.s   send_line
1:      move.w  #0xF00, CUSTOM + COLOR00
        bra.s   1b

check_names:
        .incbin "check_names.bin"

keep_game:
        lea     write_game(pc), a0
        bra.s   1f
load_game:
        lea     read_game(pc), a0
1:      move.w  #STAGE_SAVE_DISK, stage(a4)
        jsr     (a0)
        move.w  #STAGE_PLAYING, stage(a4)
        rts

| Passes if what is written can be read back.
write_game:
        seal_game
        bsr     store_game
        bne.s   2f
        bsr.s   fetch_game
        bne.s   1f
        compare_game
1:      judge   SAVE
        bne.s   2f
        say     "THE GAME IS KEPT."
        rts
2:      say     "THE GAME IS NOT KEPT."
        rts

| Reads the kept game into the scratch memory. Out: Z if it is there and whole.
fetch_game:
        bsr     read_kept_game
        move.l  scratch(a4), a0
        beq.s   sum_game
        rts

        .include "../m68k/kept_game.s"
