| Random numbers, by the recurrence that the game uses.

RANDOM_MULTIPLIER       = 3141592621

        global  random_state, 4

| In: d0.w a limit. Out: d0.w a random number below it.
random_below:
        move.w  d0, d3
        movem.w random_state(a4), d0-d1
        move.w  d1, d2
        mulu    #RANDOM_MULTIPLIER & 0xFFFF, d0
        mulu    #RANDOM_MULTIPLIER >> 16, d1
        mulu    #RANDOM_MULTIPLIER & 0xFFFF, d2
        add.w   d1, d0
        swap    d0
        clr.w   d0
        add.l   d2, d0
        add.l   #11, d0
        move.l  d0, random_state(a4)
        lsr.l   #8, d0
        mulu    d3, d0
        swap    d0
        rts
