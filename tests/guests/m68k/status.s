| The lamps, the chart and the numbers.

CHART_CELL              = CHART_WIDTH / MAP_WIDTH
FULL_HEALTH             = HEALTH_WIDTH / 2
CELLS_SEEN_AHEAD        = 3

        global  shown_verdicts, CHECKS  | One more than each, so that none has been shown at first.
        global  charted, MAP_CELLS      | The colour that each cell has on the screen.
        global  digits, 6

| Lights the lamps whose verdicts have changed.
show_verdicts:
        move.l  d7, -(sp)
        moveq   #CHECKS - 1, d7
1:      lea     verdicts(a4), a0
        lea     shown_verdicts(a4), a1
        moveq   #1, d3
        add.b   (a0,d7.w), d3
        cmp.b   (a1,d7.w), d3
        beq.s   2f
        move.b  d3, (a1,d7.w)
        move.b  lamp_colours - 1(pc,d3.w), d3
        bsr     take_screen
        move.l  d7, d0
        divu    #LAMPS_DOWN, d0
        move.l  d0, d1
        swap    d1
        mulu    #LAMP_COLUMN_STEP, d0
        mulu    #LAMP_ROW_STEP, d1
        add.w   #LAMP_X, d0
        addq.w  #LAMP_Y, d1
        move.l  #(LAMP_HEIGHT << 16) + LAMP_WIDTH, d2
        call    fill_box
        st      screen_is_free(a4)
2:      dbra    d7, 1b
        move.l  (sp)+, d7
        rts

lamp_colours:
        .byte   COLOUR_UNLIT, COLOUR_GREEN, COLOUR_RED
        .even

| Shows a global in a window of the same name, as that many digits.
.macro show_number area, value, count
        fill_area \area, BLACK
        move.w  \value(a4), d0
        moveq   #\count, d1
        bsr     format_number
        move.w  #\area\()_X + 1, d0
        move.w  #\area\()_Y + 1, d1
        moveq   #COLOUR_GOLD, d3
        call    draw_text
.endm

| The caller has taken the screen.
show_numbers:
        show_number GOLD, gold, 4
        show_number KEYS, keys, 1
        show_number DEPTH, depth, 2
        fill_area HEALTH, BLACK
        move.w  #HEALTH_X, d0
        moveq   #HEALTH_Y + 1, d1
        move.l  #(HEALTH_HEIGHT - 2) << 16, d2
        move.w  health(a4), d2
        add.w   d2, d2
        moveq   #COLOUR_RED, d3
        call    fill_box
        rts

| In: d0.w a number, d1.w how many digits. Out: a0 the text.
format_number:
        lea     digits + 5(a4), a0
        bra.s   2f
1:      and.l   #0xFFFF, d0
        divu    #10, d0
        swap    d0
        add.b   #'0', d0
        move.b  d0, -(a0)
        swap    d0
2:      dbra    d1, 1b
        rts

| Marks what lies around the party, and around the open cells straight ahead.
note_what_is_seen:
        lea     steps(pc), a0
        add.w   facing(a4), a0
        lea     map(a4), a1
        add.w   position(a4), a1
        moveq   #CELLS_SEEN_AHEAD - 1, d1
1:  .irp row, -MAP_STRIDE, 0, MAP_STRIDE
      .irp column, -1, 0, 1
        st      seen - map + \row + \column(a1)
      .endr
    .endr
        add.w   (a0), a1
        move.b  (a1), d0
        subq.b  #CELL_WALL, d0
        cmp.b   #CELL_STAIRS - CELL_WALL, d0
        dbls    d1, 1b
        rts

| Draws the cells whose colours have changed. The caller has taken the screen.
show_chart:
        movem.l d7/a3, -(sp)
        bsr.s   note_what_is_seen
        lea     map + MAP_CELLS(a4), a3
        move.w  #MAP_CELLS - 1, d7
1:      moveq   #0, d3
        move.b  -(a3), d3
        move.b  cell_colours(pc,d3.w), d3
        and.b   seen - map(a3), d3
        cmp.w   position(a4), d7
        bne.s   2f
        moveq   #COLOUR_WHITE, d3
2:      cmp.b   charted - map(a3), d3
        beq.s   3f
        move.b  d3, charted - map(a3)
        moveq   #MAP_STRIDE - 1, d0
        and.w   d7, d0
        move.w  d7, d1
        lsr.w   #5, d1
        mulu    #CHART_CELL, d0
        mulu    #CHART_CELL, d1
        add.w   #CHART_X, d0
        add.w   #CHART_Y, d1
        move.l  #(CHART_CELL << 16) + CHART_CELL, d2
        call    fill_box
3:      dbra    d7, 1b
        movem.l (sp)+, d7/a3
        rts

cell_colours:
        .incbin "cell_colours.bin"
        .even
