| Out: d0.b a key, or RETURN for a click; or Z if there is neither.
poll_answer:
        bsr     show_verdicts
        bsr.s   poll_key
        bne.s   1f
        moveq   #RETURN, d0
        bclr    #0, click_waiting(a4)
1:      rts

| Out: d0.b a key pressed from now on, or RETURN for a click.
await_answer:
        bsr.s   poll_answer
        bne.s   await_answer
        move.w  stage(a4), -(sp)
        move.w  #STAGE_ASKING, stage(a4)
1:      bsr.s   poll_answer
        beq.s   1b
        move.w  (sp)+, stage(a4)
        rts
