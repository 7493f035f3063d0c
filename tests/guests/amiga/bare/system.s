| The interrupts, with the keyboard and the mouse read from the hardware.

HANDSHAKE_LINES         = 3             | At least 85 microseconds.
USED_INTERRUPTS         = (1 << INTB_INTEN) + (1 << INTB_PORTS) + (1 << INTB_COPER) + (1 << INTB_VERTB)

        global  mouse_counts, 2
        global  button_was_down, 1

| In: a3 the reader.
take_over:
        move.l  READER_REQUEST(a3), a1
        move.w  #TD_MOTOR, IO_COMMAND(a1)
        clr.l   IO_LENGTH(a1)
        exec    DoIO
        lea     CUSTOM, a6
        move.w  #EVERY_BIT, INTENA(a6)
        await_blitter
1:      bsr     beam_line               | Sprites are stopped between frames, lest one be left showing.
        tst.w   d0
        bne.s   1b
        move.w  #EVERY_BIT, DMACON(a6)
        move.w  #EVERY_BIT, ADKCON(a6)
        move.b  #ICR_EVERY, CIAB_ICR
        move.b  #ICR_EVERY, CIAA_ICR
        move.b  #ICR_SET + ICR_SERIAL, CIAA_ICR
        bclr    #SERIAL_OUTPUT_BIT, CIAA_CRA
        tst.b   CIAB_ICR
        move.w  JOY0DAT(a6), mouse_counts(a4)
        lea     VECTOR_LEVEL_1, a1
    .irp handler, level_1, level_2, level_3, level_4
        lea     \handler(pc), a0
        move.l  a0, (a1)+
    .endr
        lea     copper_list(a4), a0
        move.l  a0, COP1LC(a6)
        move.w  d0, COPJMP1(a6)
        move.w  #EVERY_BIT, INTREQ(a6)
        move.w  #SET + DMA_MASTER + DMA_PLANES + DMA_COPPER + DMA_BLITTER + DMA_SPRITES, DMACON(a6)
        move.w  #SET + USED_INTERRUPTS, INTENA(a6)
        bra     start_voices

.macro handler routine
        movem.l d0-d3/a0-a2/a6, -(sp)   | A4 never changes.
        bsr     \routine
        movem.l (sp)+, d0-d3/a0-a2/a6
        rte
.endm

level_1: handler on_disk_block
level_2: handler on_ports
level_3: handler on_beam
level_4: handler on_audio

| The keyboard sends a code's bits inverted, with the top one last.
on_ports:
        moveq   #ICR_SERIAL, d0
        and.b   CIAA_ICR, d0
        move.w  #1 << INTB_PORTS, CUSTOM + INTREQ
        tst.b   d0
        beq.s   1f
        move.b  CIAA_SDR, d0
        bset    #SERIAL_OUTPUT_BIT, CIAA_CRA
        not.b   d0
        ror.b   #1, d0
        bsr     take_key_code
        moveq   #HANDSHAKE_LINES, d1
        bsr     wait_lines
        bclr    #SERIAL_OUTPUT_BIT, CIAA_CRA
1:      rts

on_beam:
        btst    #INTB_COPER, CUSTOM + INTREQR + 1
        beq.s   1f
        move.w  #1 << INTB_COPER, CUSTOM + INTREQ
        bra     on_copper
1:      move.w  #1 << INTB_VERTB, CUSTOM + INTREQ
        bsr.s   read_mouse
        bra     on_vertb

read_mouse:
        move.w  CUSTOM + JOY0DAT, d2
        move.b  d2, d0
        sub.b   mouse_counts + 1(a4), d0
        ext.w   d0
        move.w  d2, d1
        lsr.w   #8, d1
        sub.b   mouse_counts(a4), d1
        ext.w   d1
        move.w  d2, mouse_counts(a4)
        bsr     move_pointer
        move.b  button_was_down(a4), d0
        btst    #LEFT_BUTTON_BIT, CIAA_PRA
        seq     button_was_down(a4)
        bne.s   1f
        tst.b   d0
        beq     take_click
1:      rts

| In: d0.w frames. Changes only d0.
wait_frames:
        add.w   frames(a4), d0
1:      cmp.w   frames(a4), d0
        bne.s   1b
        rts

| In: d0.w a raw code below RAW_NAMED_KEYS. Out: d0.b its character, or zero.
character_of_key:
        move.b  characters(pc,d0.w), d0
        rts

characters:
        .ascii  "`1234567890-=\\\0000QWERTYUIOP[]\000123ASDFGHJKL;'\0\000456\0ZXCVBNM,./\0.789 \b\t\r\r\033"
        .even
