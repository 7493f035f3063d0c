| In: a0 a game. Out: d0.w its sum, less the one that it should have, and Z if they agree.
sum_game:
        move.w  #GAME_BYTES / 2, d0
        call    sum_words
        sub.w   #CODE_SUM, d0
        rts

| In: whatever `fetch_game` needs.
read_game:
        bsr.s   fetch_game
        beq.s   1f
        say     "THERE IS NO GAME ON THAT DISK."
        rts
1:      move.l  scratch(a4), a0
        lea     game(a4), a1
        move.w  #GAME_BYTES / 2, d0
        bsr     copy_words
        say     "THE GAME IS LOADED."
        rts
