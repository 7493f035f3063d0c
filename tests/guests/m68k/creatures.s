| Creatures live in the map, as the cells from CELL_SLIME up. Those near the party close in and bite.

SCENT                   = 3             | How many steps away a creature notices the party.
HARDEST_BLOW            = 4

SPECIES_TOUGHNESS       = 0
SPECIES_BITE            = 2
SPECIES_HIT_TEXT        = 4             | Texts are offsets from the species.
SPECIES_DEAD_TEXT       = 6
SPECIES_BITE_TEXT       = 8
SPECIES_BYTES           = 10

.macro species toughness, bite, texts:vararg
1:      .word   \toughness, \bite
    .irp text, \texts
        .word   2f - 1b
        .text   1
2:      .asciz  "\text"
        .text   0
    .endr
.endm

bestiary:
        species 5, 1, "YOU HIT THE SLIME.", "THE SLIME BURSTS.", "THE SLIME STINGS!"
        species 12, 3, "YOU HIT THE WATCHER.", "THE WATCHER FALLS.", "THE WATCHER LASHES OUT!"

| In: a2 a creature's cell. Out: a0 its species. Changes only d0.
find_species:
        moveq   #0, d0
        move.b  (a2), d0
        mulu    #SPECIES_BYTES, d0
        lea     bestiary - CELL_SLIME * SPECIES_BYTES(pc), a0
        add.w   d0, a0
        rts

| The party hits. In: a2 a creature's cell.
attack: moveq   #HARDEST_BLOW, d0
        bsr     random_below
        addq.b  #1, d0
        add.b   d0, wounds - map(a2)
        bsr.s   find_species
        move.w  SPECIES_HIT_TEXT(a0), d1
        move.w  SPECIES_TOUGHNESS(a0), d0
        cmp.b   wounds - map(a2), d0
        bhi.s   1f
        move.w  SPECIES_DEAD_TEXT(a0), d1
        clr.b   (a2)
        clr.b   wounds - map(a2)
1:      add.w   d1, a0
        bsr     queue_message
        sound   STRIKE
        rts

| They are stacked first, so that none moves twice.
creatures_act:
        move.w  #-1, -(sp)
        lea     map + MAP_CELLS(a4), a0
        move.w  #MAP_CELLS - 1, d0
1:      cmp.b   #CELL_SLIME, -(a0)
        blo.s   2f
        move.w  d0, -(sp)
2:      dbra    d0, 1b
        bra.s   4f
3:      bsr.s   creature_acts
4:      move.w  (sp)+, d2
        bpl.s   3b
        tst.w   health(a4)
        bgt.s   5f
        say     "YOU FALL, AND WAKE AT THE DOOR."
        bsr     new_game
        bra     recheck_master
5:      rts

| Makes `distance` positive, and gives `step` its sign, or zero.
.macro towards distance, step, size
        moveq   #\size, \step
        tst.w   \distance
        bgt.s   1f
        neg.w   \step
        neg.w   \distance
        bne.s   1f
        moveq   #0, \step
1:
.endm

| In: d2.w a creature's cell.
creature_acts:
        lea     map(a4), a2
        add.w   d2, a2
        move.w  position(a4), d1
        moveq   #MAP_STRIDE - 1, d0
        move.w  d0, d3
        and.w   d1, d0
        and.w   d2, d3
        sub.w   d3, d0
        lsr.w   #5, d1
        lsr.w   #5, d2
        sub.w   d2, d1
        towards d0, d2, 1
        towards d1, d3, MAP_STRIDE
        add.w   d1, d0
        cmp.w   #1, d0
        beq.s   bite
        cmp.w   #SCENT, d0
        bhi.s   3f
        lea     (a2,d2.w), a0
        tst.b   (a0)
        beq.s   2f
        lea     (a2,d3.w), a0
        tst.b   (a0)
        bne.s   3f
2:      move.b  (a2), (a0)
        move.b  wounds - map(a2), wounds - map(a0)
        clr.b   (a2)
        clr.b   wounds - map(a2)
        st      view_is_stale(a4)
3:      rts

| One bite in three misses. In: a2 the creature's cell.
bite:   moveq   #3, d0
        bsr     random_below
        tst.w   d0
        beq.s   1f
        bsr     find_species
        move.w  SPECIES_BITE(a0), d0
        sub.w   d0, health(a4)
        add.w   SPECIES_BITE_TEXT(a0), a0
        bsr     queue_message
        sound   HURT
        st      view_is_stale(a4)
1:      rts
