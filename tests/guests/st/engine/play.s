| Keys and the VBL's tick, for the main loop. It never executes `stop`.

SCANCODE                = 0x80          | Added to the scancode of a key that has no character.
KEY_STEP_RIGHT          = SCANCODE + 0x47       | Home.
KEY_UP                  = SCANCODE + 0x48
KEY_LEFT                = SCANCODE + 0x4B
KEY_RIGHT               = SCANCODE + 0x4D
KEY_DOWN                = SCANCODE + 0x50
KEY_STEP_LEFT           = SCANCODE + 0x52       | Insert.

TICKS_TO_A_CREATURE_MOVE = 4
TICKS_TO_A_DISK_CHECK   = 2048
SOUNDS_TO_A_DISK_CHECK  = 88

        global  ticks, 2

        .include "../m68k/play.s"

tick:   addq.w  #1, ticks(a4)
        bsr     check_patching
        supervise check_clocks
        bsr     show_verdicts
        moveq   #TICKS_TO_A_CREATURE_MOVE - 1, d0
        and.w   ticks(a4), d0
        bne.s   1f
        bsr     creatures_act
1:      cmp.w   #SOUNDS_TO_A_DISK_CHECK, sounds_played(a4)
        bhs.s   2f
        move.w  ticks(a4), d0
        and.w   #TICKS_TO_A_DISK_CHECK - 1, d0
        beq.s   2f
        rts
2:      clr.w   sounds_played(a4)
        bra     start_direct_check

| Out: d0.b a capital, another character or one of KEY_*; or Z if no key has been pressed.
poll_key:
        gemdos  CCONIS
        tst.w   d0
        beq.s   2f
        gemdos  CRAWCIN
        tst.b   d0
        bne.s   1f
        swap    d0
        or.b    #SCANCODE, d0
        rts
1:      cmp.b   #'a', d0
        blo.s   2f
        sub.b   #'a' - 'A', d0
2:      rts

        .include "../m68k/answers.s"
