| What the party can do. Rushlight checks the sum of this code as it runs.

FLASK_HEALTH            = 10
COINS_A_LEVEL           = 10

guarded_code:

new_game:
        move.w  #FULL_HEALTH, health(a4)
        clr.w   gold(a4)
        clr.w   keys(a4)
        move.w  #1, depth(a4)
        bra     load_level

turn_left:
        subq.w  #2 * QUARTER_TURN, facing(a4)
turn_right:
        addq.w  #QUARTER_TURN, facing(a4)
        and.w   #3 * QUARTER_TURN, facing(a4)
        rts

step_left:
        moveq   #3 * QUARTER_TURN, d0
        bra.s   step
step_back:
        moveq   #2 * QUARTER_TURN, d0
        bra.s   step
step_right:
        moveq   #QUARTER_TURN, d0
        bra.s   step
step_forward:
        moveq   #0, d0
| In: d0.w how far round from the party's facing.
step:   bsr.s   find_neighbour
        moveq   #0, d0
        move.b  (a2), d0
        add.w   d0, d0
        move.w  on_entering(pc,d0.w), d0
        jmp     on_entering(pc,d0.w)

| In the order of CELL_*. Each is given the cell's number in d2.w and its address in a2.
on_entering:
    .irp routine, walk, bump, bump, bump, open_gate, descend, take_gold, take_key, take_flask, attack, attack
        .word   \routine - on_entering
    .endr

| In: d0.w how far round from the party's facing. Out: d2.w the cell there, a2 its address.
find_neighbour:
        add.w   facing(a4), d0
        lea     steps(pc), a0
        move.w  position(a4), d2
        add.w   (a0,d0.w), d2
        lea     map(a4), a2
        add.w   d2, a2
        rts

strike: moveq   #0, d0
        bsr.s   find_neighbour
        cmp.b   #CELL_SLIME, (a2)
        bhs     attack
        say     "YOU STRIKE AT NOTHING."
        sound   STRIKE
        rts

walk:   move.w  d2, position(a4)
        sound   STEP
        rts

open_gate:
        tst.w   keys(a4)
        beq.s   1f
        subq.w  #1, keys(a4)
        clr.b   (a2)
        say     "THE GATE GRINDS OPEN."
        sound   GATE
        rts
1:      say     "THE GATE IS LOCKED."
bump:   sound   BUMP
        rts

descend:
        say     "YOU CLIMB DOWN."
        sound   DESCEND
        addq.w  #1, depth(a4)
        bsr     load_level
        bra     recheck_master

take_gold:
        move.w  depth(a4), d0
        call    pile_worth
        add.w   d0, gold(a4)
        say     "YOU FIND A PILE OF COINS."
        bra.s   take

take_key:
        addq.w  #1, keys(a4)
        say     "YOU FIND A KEY!"
        bra.s   take

take_flask:
        say     "THE FLASK HEALS YOU."
        add.w   #FLASK_HEALTH, health(a4)
        cmp.w   #FULL_HEALTH, health(a4)
        bls.s   take
        move.w  #FULL_HEALTH, health(a4)
take:   clr.b   (a2)
        move.w  d2, position(a4)
        sound   TREASURE
        rts

| In: d0.w a depth. Out: d0.w the coins in a pile there. Changes nothing else.
pile_worth:
        mulu    #COINS_A_LEVEL, d0
        rts

guarded_code_end:
