| The tune, on the three tone channels. It goes on unheard while a sample has them.

VOICES                  = 3

.macro sound_the_voices
        move.b  sample_playing(pc), d0
        beq.s   sound_voices
        rts
.endm

        .include "../m68k/tune.s"

sound_voices:
        lea     YM_SELECT, a0
        lea     voices(a4), a2
    .irp channel, 0, 1, 2
        move.b  #2 * \channel, (a0)
        move.b  VOICE_PERIOD + 1(a2), 2(a0)
        move.b  #2 * \channel + 1, (a0)
        move.b  VOICE_PERIOD(a2), 2(a0)
        move.w  VOICE_VOLUME(a2), d0
        lsr.w   #4, d0
        move.b  #YM_VOLUME_A + \channel, (a0)
        move.b  d0, 2(a0)
        addq.l  #VOICE_BYTES, a2
    .endr
        move.b  #YM_MIXER, (a0)
        move.b  #MIX_TONES, 2(a0)
        rts

instruments:
        .word   lead - instruments, 12 * 16 + 8, 1, 9 * 16
        .word   harp - instruments, 11 * 16, 4, 4 * 16
        .word   bass - instruments, 11 * 16, 1, 8 * 16
lead:   .incbin "lead.bin"
harp:   .incbin "harp.bin"
bass:   .incbin "bass.bin"
