| The commands, and the main loop, which polls for keys, clicks and the tick.

RETURN                  = 13

| A command's area on the screen, its two keys and its routine.
.macro command area, key, other_key, routine
        .word   \area\()_X, \area\()_WIDTH, \area\()_Y, \area\()_HEIGHT
        .byte   \key, \other_key
        .word   \routine - commands
.endm
COMMAND_KEYS            = 8
COMMAND_ROUTINE         = 10
COMMAND_BYTES           = 12

commands:
        command FORWARD, 'W', KEY_UP, step_forward
        command BACK, 'S', KEY_DOWN, step_back
        command LEFT, 'A', KEY_STEP_LEFT, step_left
        command RIGHT, 'D', KEY_STEP_RIGHT, step_right
        command TURN_LEFT, 'Q', KEY_LEFT, turn_left
        command TURN_RIGHT, 'E', KEY_RIGHT, turn_right
        command VIEW, 0x20, RETURN, strike
        command KEEP, 'K', 'K', keep_game
        command LOAD, 'L', 'L', load_game
COMMANDS = (. - commands) / COMMAND_BYTES

play:   move.w  #STAGE_PLAYING, stage(a4)
1:      bclr    #0, view_is_stale(a4)
        beq.s   2f
        bsr     compose_view
        bsr     take_screen
        bsr     show_chart
        bsr     show_numbers
        st      view_is_ready(a4)
        st      screen_is_free(a4)
2:      bsr     poll_key
        beq.s   3f
        bsr.s   obey_key
3:      bclr    #0, click_waiting(a4)
        beq.s   4f
        bsr.s   obey_click
4:      bclr    #0, tick_is_due(a4)
        beq.s   1b
        bsr     tick
        bra.s   1b

| In: d0.b a key.
obey_key:
        lea     commands(pc), a0
        moveq   #COMMANDS - 1, d1
1:      cmp.b   COMMAND_KEYS(a0), d0
        beq.s   obey
        cmp.b   COMMAND_KEYS + 1(a0), d0
        beq.s   obey
        lea     COMMAND_BYTES(a0), a0
        dbra    d1, 1b
        rts

obey_click:
        lea     commands(pc), a0
        moveq   #COMMANDS - 1, d2
1:      movem.w click_place(a4), d0-d1
        sub.w   (a0), d0
        sub.w   4(a0), d1
        cmp.w   2(a0), d0
        bhs.s   2f
        cmp.w   6(a0), d1
        blo.s   obey
2:      lea     COMMAND_BYTES(a0), a0
        dbra    d2, 1b
        rts

| In: a0 a command.
obey:   st      view_is_stale(a4)
        move.w  COMMAND_ROUTINE(a0), d0
        lea     commands(pc), a0
        jmp     (a0,d0.w)
