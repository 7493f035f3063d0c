| Runs of words.

CODE_SUM                = 0x1234

| In: a0 words, d0.w how many. Out: d0.w their sum.
sum_words:
        move.w  d0, d1
        moveq   #0, d0
        bra.s   2f
1:      add.w   (a0)+, d0
2:      dbra    d1, 1b
        rts

| In: a0 words, a1 where to, d0.w how many.
copy_words:
        subq.w  #1, d0
1:      move.w  (a0)+, (a1)+
        dbra    d0, 1b
        rts

| In: a0 words, d0.w how many.
clear_words:
        subq.w  #1, d0
1:      clr.w   (a0)+
        dbra    d0, 1b
        rts
