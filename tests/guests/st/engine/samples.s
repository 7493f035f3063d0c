| Sampled sound. At each interrupt of Timer A, a nibble chooses three volumes, with the tones and the noise off.

USUAL_COUNT             = 112           | 5,486 Hz.
DOOR_COUNT              = 145           | 4,237 Hz.
TIMER_A                 = 0
GIACCESS_WRITE          = 0x80
VOLUMES_BYTES           = 12
RATE_TOLERANCE          = 400           | MFP clocks a frame: one part in a hundred.

        global  timer_count, 2
        global  sounds_played, 2
        global  timed_frames, 2         | The VBLs during the last sound, and its place at the first and the last.
        global  timed_first, 4
        global  timed_last, 4

| In: d0.w one of SOUND_*.
play_sound:
        move.w  d0, -(sp)
        words   #CHANNEL_TIMER_A
        xbios   JDISINT
        move.w  (sp)+, d0
        moveq   #USUAL_COUNT, d1
        cmp.w   #SOUND_DOOR, d0
        bne.s   1f
        move.w  #DOOR_COUNT, d1
1:      move.w  d1, timer_count(a4)
        item    SOUNDS, a0
        add.w   d0, d0
        movem.w (a0,d0.w), d0-d1
        add.l   a0, a0
        add.l   a0, d0
        add.l   a0, d1
        lea     sample_place(pc), a0
        movem.l d0-d1, (a0)
        clr.w   timed_frames(a4)
        st      sample_playing - sample_place(a0)
        addq.w  #1, sounds_played(a4)
        words   #GIACCESS_WRITE + YM_MIXER, #MIX_NOTHING
        xbios   GIACCESS
        address next_sample(pc)
        words   timer_count(a4), #PRESCALE_4, #TIMER_A
        xbios   XBTIMER
        rts

next_sample:
        movem.l d0-d1/a0, -(sp)
        lea     sample_place(pc), a0
        move.l  (a0), d0
        addq.l  #1, (a0)+
        cmp.l   (a0)+, d0
        bhs.s   3f
        lsr.l   #1, d0
        move.l  d0, a0
        bcs.s   1f
        move.b  (a0), d0
        lsr.b   #4, d0
        bra.s   2f
1:      move.b  (a0), d0
2:      moveq   #15, d1
        and.w   d0, d1
        mulu    #VOLUMES_BYTES, d1
        lea     volumes(pc,d1.w), a0
    .rept 3
        move.l  (a0)+, YM_SELECT
    .endr
        bra.s   4f
3:      sf      (a0)
        clr.b   MFP_TIMER_A_CONTROL
4:      movem.l (sp)+, d0-d1/a0
        end_interrupt CHANNEL_TIMER_A
        rte

| As in the game, these lie among the code and change at every sample. Places are addresses of nibbles.
sample_place:   .long   0
sample_end:     .long   0
sample_playing: .word   0

volumes:
        .incbin "volumes.bin"

| Called at the very start of each VBL.
time_samples:
        move.b  sample_playing(pc), d0
        beq.s   2f
        move.l  sample_place(pc), timed_last(a4)
        tst.w   timed_frames(a4)
        bne.s   1f
        move.l  timed_last(a4), timed_first(a4)
1:      addq.w  #1, timed_frames(a4)
2:      rts

| Waits for a long sound to end. Passes if its samples kept the right pace against the frames.
check_sample_rate:
        move.w  timed_frames(a4), d2
        move.b  sample_playing(pc), d0
        beq.s   1f
        cmp.w   #LONGEST_WAIT, d2
        blo.s   check_sample_rate
1:      subq.w  #1, d2
        bls.s   2f
        move.l  timed_last(a4), d0
        sub.l   timed_first(a4), d0
        mulu    timer_count(a4), d0
        lsl.l   #2, d0
        divu    d2, d0                  | MFP clocks a frame.
        move.l  #MFP_CLOCK, d1
        divu    frame_rate(a4), d1
        sub.w   d1, d0
        add.w   #RATE_TOLERANCE, d0
        cmp.w   #2 * RATE_TOLERANCE, d0
        bhi.s   2f
        cmp.w   d0, d0
        bra.s   3f
2:      moveq   #1, d0
3:      judge   SAMPLES
        rts
