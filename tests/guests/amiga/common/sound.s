| Channels 0 and 1 are a stereo pair for the effects. The tune has 2 and 3, which each repeat one wave.
| The item SOUNDS has a word for each sound and one more, which say where it starts and ends; then the samples.

VOICES                  = 2
FIRST_VOICE_CHANNEL     = 2
EFFECT_PERIOD           = 650
EFFECT_VOLUME           = 64
RESTING_PERIOD          = 256
LINES_A_SECOND          = 15660         | Between PAL's and NTSC's.
CLOCKS_A_LINE           = 227
SOUND_TOLERANCE         = 2             | Frames.

        global  music_is_on, 1

.macro sound_the_voices
        bra     set_voices
.endm

advance_music:
        tst.b   music_is_on(a4)
        bne.s   play_music
        rts

        .include "../m68k/tune.s"

instruments:
        .word   harp - instruments, 30 * 16, 16, 6 * 16
        .word   lead - instruments, 40 * 16, 6, 24 * 16
harp:   .incbin "harp.bin"
lead:   .incbin "lead.bin"

| In: a2 a voice. Out: d0.w its period, d1.w its volume.
voice_setting:
        move.w  VOICE_VOLUME(a2), d1
        lsr.w   #4, d1
        move.w  VOICE_PERIOD(a2), d0
        bne.s   1f
        move.w  #RESTING_PERIOD, d0
1:      rts

| In: d0.w one of SOUND_*. Out: a0 its samples, d0.l how many.
find_sound:
        item    SOUNDS, a0
        add.w   d0, d0
        movem.w (a0,d0.w), d0-d1
        add.l   d0, a0
        sub.l   d0, d1
        move.l  d1, d0
        rts

| Passes if the door's sound ended when its samples should have run out. In: d0.w the frames that it took.
judge_door_sound:
        move.w  d0, d2
        moveq   #SOUND_DOOR, d0
        bsr.s   find_sound
        mulu    #EFFECT_PERIOD, d0
        divu    #CLOCKS_A_LINE, d0
        mulu    frame_rate(a4), d0
        divu    #LINES_A_SECOND, d0
        sub.w   d0, d2
        addq.w  #SOUND_TOLERANCE, d2
        cmp.w   #2 * SOUND_TOLERANCE + 1, d2
        shi     d0
        tst.b   d0
        judge   AUDIO
        rts
