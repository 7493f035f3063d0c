| Steps through the `instruments`' parts, and ends with the macro `sound_the_voices`.
| A part is pairs of words: a tone period, which is zero for a rest, and ticks. Zero ticks start it again.

TICKS_A_SECOND          = 70

| An instrument. Volumes are in sixteenths of the chip's steps.
INSTRUMENT_PART         = 0
INSTRUMENT_ATTACK       = 2
INSTRUMENT_DECAY        = 4
INSTRUMENT_SUSTAIN      = 6
INSTRUMENT_BYTES        = 8

VOICE_PLACE             = 0             | An offset into the part.
VOICE_TICKS             = 2
VOICE_PERIOD            = 4
VOICE_VOLUME            = 6
VOICE_BYTES             = 8

        global  voices, VOICES*VOICE_BYTES
        global  tick_fraction, 2

| Called once a frame.
play_music:
        add.w   #TICKS_A_SECOND, tick_fraction(a4)
        bra.s   3f
1:      sub.w   d0, tick_fraction(a4)
        lea     instruments(pc), a1
        lea     voices(a4), a2
        moveq   #VOICES - 1, d3
2:      bsr.s   advance_voice
        addq.l  #INSTRUMENT_BYTES, a1
        addq.l  #VOICE_BYTES, a2
        dbra    d3, 2b
3:      move.w  frame_rate(a4), d0
        cmp.w   tick_fraction(a4), d0
        bls.s   1b
        sound_the_voices

| In: a1 an instrument, a2 its voice. Changes only d0 and a0.
advance_voice:
        subq.w  #1, VOICE_TICKS(a2)
        ble.s   2f
        move.w  VOICE_VOLUME(a2), d0
        cmp.w   INSTRUMENT_SUSTAIN(a1), d0
        ble.s   4f
        sub.w   INSTRUMENT_DECAY(a1), d0
        bra.s   3f
1:      clr.w   VOICE_PLACE(a2)
2:      lea     instruments(pc), a0
        add.w   INSTRUMENT_PART(a1), a0
        add.w   VOICE_PLACE(a2), a0
        addq.w  #4, VOICE_PLACE(a2)
        move.w  2(a0), VOICE_TICKS(a2)
        beq.s   1b
        move.w  (a0), d0
        beq.s   3f
        move.w  d0, VOICE_PERIOD(a2)
        move.w  INSTRUMENT_ATTACK(a1), d0
3:      move.w  d0, VOICE_VOLUME(a2)
4:      rts
