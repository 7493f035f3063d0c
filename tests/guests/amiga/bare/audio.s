| Paula's channels, worked directly.

EFFECT_CHANNELS         = 3             | In DMACON.
VOICE_CHANNELS          = 12
STOPPING_LINES          = 2 * EFFECT_PERIOD / CLOCKS_A_LINE + 2

        global  effect_interrupts_left, 2

start_voices:
        lea     CUSTOM + FIRST_VOICE_CHANNEL * AUDIO_CHANNEL_BYTES, a6
    .rept VOICES
        item    WAVE, AUD0LC(a6)
        move.w  #WAVE_BYTES / 2, AUD0LEN(a6)
        lea     AUDIO_CHANNEL_BYTES(a6), a6
    .endr
        bsr.s   set_voices
        move.w  #SET + VOICE_CHANNELS, CUSTOM + DMACON
        rts

set_voices:
        lea     voices(a4), a2
        lea     CUSTOM + FIRST_VOICE_CHANNEL * AUDIO_CHANNEL_BYTES, a6
    .rept VOICES
        bsr     voice_setting
        movem.w d0-d1, AUD0PER(a6)
        addq.l  #VOICE_BYTES, a2
        lea     AUDIO_CHANNEL_BYTES(a6), a6
    .endr
        rts

| In: d0.w one of SOUND_*.
play_sound:
        lea     CUSTOM, a6
        move.w  #1 << INTB_AUD0, INTENA(a6)
        move.w  #EFFECT_CHANNELS, DMACON(a6)
        bsr     find_sound
        lsr.w   #1, d0
    .irp channel, 0, AUDIO_CHANNEL_BYTES
        move.l  a0, AUD0LC + \channel(a6)
        move.w  d0, AUD0LEN + \channel(a6)
        move.l  #(EFFECT_PERIOD << 16) + EFFECT_VOLUME, AUD0PER + \channel(a6)
    .endr
        moveq   #STOPPING_LINES, d1
        bsr     wait_lines
        move.w  #2, effect_interrupts_left(a4)
        move.w  #1 << INTB_AUD0, INTREQ(a6)
        move.w  #SET + (1 << INTB_AUD0), INTENA(a6)
        move.w  #SET + EFFECT_CHANNELS, DMACON(a6)
        rts

| A channel interrupts as it starts on its samples, and again as it starts to repeat them.
on_audio:
        lea     CUSTOM, a6
        move.w  #1 << INTB_AUD0, INTREQ(a6)
        subq.w  #1, effect_interrupts_left(a4)
        bne.s   1f
        move.w  #1 << INTB_AUD0, INTENA(a6)
        move.w  #EFFECT_CHANNELS, DMACON(a6)
        move.w  #0, AUD0VOL(a6)
        move.w  #0, AUD0VOL + AUDIO_CHANNEL_BYTES(a6)
1:      rts

| Out: Z if it is.
sound_is_over:
        tst.w   effect_interrupts_left(a4)
        rts
