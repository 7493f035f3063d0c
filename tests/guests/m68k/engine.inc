| The dungeon that Rushlight and Taper share. Each includes the files of this folder among its own, which give them
| drawing, files, input and sound, and the macros `call` and `jump`.
|
| A4 points to the globals. A routine may change D0-D3 and A0-A2, and keeps the rest. "Z" in a result is the flag, and
| means yes.

SOUND_STEP              = 0
SOUND_BUMP              = 1
SOUND_STRIKE            = 2
SOUND_HURT              = 3
SOUND_TREASURE          = 4
SOUND_GATE              = 5
SOUND_DESCEND           = 6
SOUND_DOOR              = 7

globals_so_far = 0

| Reserves zeroed bytes at NAME(a4).
.macro global name, bytes
        \name = globals_so_far
        global.\name = \name            | For the list of symbols.
        globals_so_far = globals_so_far + ((\bytes + 1) & ~1)
.endm

| A check has passed if Z is set. A failure is never forgotten.
.macro judge check
        sne     d0
        moveq   #CHECK_\check, d1
        bsr     record_verdict
.endm

| Jumps to `routine` with the address of some text in A0.
.macro with_text routine, text
        lea     text\@(pc), a0
        \routine
        .text   1
text\@: .asciz  "\text"
        .text   0
.endm

.macro say text
        with_text "bsr queue_message", "\text"
.endm

.macro sound name
        moveq   #SOUND_\name, d0
        call    play_sound
.endm

.macro item name, register
        move.l  items + 4 * ITEM_\name(a4), \register
.endm

.macro fill_area area, colour
        move.w  #\area\()_X, d0
        move.w  #\area\()_Y, d1
        move.l  #(\area\()_HEIGHT << 16) + \area\()_WIDTH, d2
        moveq   #COLOUR_\colour, d3
        call    fill_box
.endm

| Sets `game_sum`, so that `sum_game` accepts the game.
.macro seal_game
        clr.w   game_sum(a4)
        lea     game(a4), a0
        bsr     sum_game
        sub.w   d0, game_sum(a4)
.endm

| Out: Z if the scratch memory holds the game that is being played.
.macro compare_game
        move.l  scratch(a4), a0
        lea     game(a4), a1
        move.w  #GAME_BYTES / 2 - 1, d0
1:      cmpm.w  (a0)+, (a1)+
        dbne    d0, 1b
.endm
