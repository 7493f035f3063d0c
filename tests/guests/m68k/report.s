| What the program says of itself, and the state of the game. The report is copied to a fixed address.

REPORT_ADDRESS          = 0x300         | Among the vectors that nothing uses.

STAGE_LOADING           = 0
STAGE_ENTRANCE          = 1
STAGE_PLAYING           = 2
STAGE_ASKING            = 3
STAGE_SAVE_DISK         = 4

VERDICT_PENDING         = 0
VERDICT_PASSED          = 1
VERDICT_FAILED          = 2

| A level has solid edges, so nothing beyond them matters and cells' numbers may wrap.
MAP_STRIDE              = 32
MAP_WIDTH               = 22
MAP_HEIGHT              = 16
MAP_CELLS               = MAP_STRIDE * MAP_HEIGHT

        global  stage, 2
        global  disk_checks, 2          | How often the master disk has been read directly.
        global  verdicts, CHECKS
game = globals_so_far
        global  position, 2
        global  facing, 2               | An offset into `steps`.
        global  health, 2
        global  gold, 2
        global  keys, 2
        global  depth, 2
REPORT_WORDS = (globals_so_far - stage) / 2
        global  map, MAP_CELLS          | One of CELL_* each.
        global  wounds, MAP_CELLS
        global  seen, MAP_CELLS
        global  game_sum, 2
GAME_BYTES = globals_so_far - game

| Called once a frame.
publish_report:
        lea     REPORT_ADDRESS, a1
        move.l  #REPORT_MAGIC, (a1)+
        lea     stage(a4), a0
        moveq   #REPORT_WORDS - 1, d0
1:      move.w  (a0)+, (a1)+
        dbra    d0, 1b
        rts

| In: d0.b -1 for a failure or else 0, d1.w one of CHECK_*. Out: Z if it passed.
record_verdict:
        lea     verdicts(a4), a0
        add.w   d1, a0
        moveq   #VERDICT_PASSED, d1
        sub.b   d0, d1
        cmp.b   (a0), d1
        bls.s   1f
        move.b  d1, (a0)
1:      tst.b   d0
        rts
