| All four channels, through audio.device. Each has a request that writes; a fifth changes the voices as they play.

AUDIO_CHANNELS          = 4

        global  audio_port, PORT_BYTES
        global  audio_writes, AUDIO_CHANNELS*REQUEST_BYTES
        global  voice_change, REQUEST_BYTES
        global  effect_was_sent, 1

every_channel:
        .byte   (1 << AUDIO_CHANNELS) - 1
        .even

open_audio:
        lea     audio_port(a4), a2
        bsr     make_port
        lea     voice_change(a4), a1
        move.b  #ADALLOC_MAXPREC, LN_PRI(a1)
        lea     every_channel(pc), a0
        move.l  a0, IOA_DATA(a1)
        move.l  #1, IOA_LENGTH(a1)
        moveq   #0, d0
        with_text "bsr open_vital_device", "audio.device"
        lea     audio_writes(a4), a1
        moveq   #1, d2
1:      lea     voice_change(a4), a0
        moveq   #REQUEST_BYTES / 2, d0
        bsr     copy_words
        move.l  d2, IO_UNIT - REQUEST_BYTES(a1)
        add.w   d2, d2
        cmp.w   #1 << AUDIO_CHANNELS, d2
        blo.s   1b
    .irp voice, 0, 1
        lea     audio_writes + (FIRST_VOICE_CHANNEL + \voice) * REQUEST_BYTES(a4), a1
        item    WAVE, IOA_DATA(a1)
        move.l  #WAVE_BYTES, IOA_LENGTH(a1)
        move.l  #RESTING_PERIOD << 16, IOA_PERIOD(a1)
        bsr.s   start_writing           | With no count of cycles, it never ends.
    .endr
        rts

| In: a1 a request.
start_writing:
        move.w  #CMD_WRITE, IO_COMMAND(a1)
        move.b  #ADIOF_PERVOL, IO_FLAGS(a1)
begin_audio:
        move.b  #NT_MESSAGE, LN_TYPE(a1)
        library IO_DEVICE(a1), BeginIO
        rts

set_voices:
        lea     voices(a4), a2
    .irp voice, 0, 1
        bsr     voice_setting
        lea     voice_change(a4), a1
        movem.w d0-d1, IOA_PERIOD(a1)
        move.l  #1 << (FIRST_VOICE_CHANNEL + \voice), IO_UNIT(a1)
        move.w  #ADCMD_PERVOL, IO_COMMAND(a1)
        move.b  #IOF_QUICK, IO_FLAGS(a1)
        bsr.s   begin_audio
        addq.l  #VOICE_BYTES, a2
    .endr
        rts

| In: d0.w one of SOUND_*.
play_sound:
        bsr     find_sound
        move.l  a0, d2
        move.l  d0, d3
        lea     audio_writes(a4), a2
        bsr.s   1f
        lea     audio_writes + REQUEST_BYTES(a4), a2
        bsr.s   1f
        st      effect_was_sent(a4)
        rts
1:      tst.b   effect_was_sent(a4)
        beq.s   3f
        move.l  a2, a1
        exec    CheckIO
        tst.l   d0
        bne.s   2f
        move.l  a2, a1
        exec    AbortIO
2:      move.l  a2, a1
        exec    WaitIO
3:      move.l  a2, a1
        movem.l d2-d3, IOA_DATA(a1)
        move.l  #(EFFECT_PERIOD << 16) + EFFECT_VOLUME, IOA_PERIOD(a1)
        move.w  #1, IOA_CYCLES(a1)
        bra     start_writing

| Out: Z if it is.
sound_is_over:
        lea     audio_writes(a4), a1
        exec    CheckIO
        tst.l   d0
        seq     d0
        tst.b   d0
        rts
