| Drive 0, worked through the CIAs and disk DMA.

MFM_SYNC                = 0x4489
TURN_WORDS              = 7200          | A whole turn and then a sector more.
DSKLEN_START            = 0x8000
DSKLEN_WRITE            = 0x4000        | Without DSKLEN_START, it stops the DMA.
STEP_LINES              = 64            | 4 ms.
SETTLING_FRAMES         = 2
PATIENCE_FRAMES         = 60
CYLINDERS               = 80

        global  disk_block_is_done, 1

| Out: Z if the drive has come up to speed.
start_drive:
        st      CIAB_PRB
        bclr    #MOTOR_BIT, CIAB_PRB
        bclr    #DRIVE_0_BIT, CIAB_PRB
        moveq   #PATIENCE_FRAMES, d2
1:      moveq   #1, d0
        bsr     wait_frames
        btst    #DISK_READY_BIT, CIAA_PRA
        dbeq    d2, 1b
        rts

stop_drive:
        st      CIAB_PRB
        bclr    #DRIVE_0_BIT, CIAB_PRB  | A drive takes the motor's line when it is selected.
        st      CIAB_PRB
        rts

| In: d1.w lines, at least one. Changes only d0-d1.
wait_lines:
        move.b  CUSTOM + VHPOSR, d0
1:      cmp.b   CUSTOM + VHPOSR, d0
        beq.s   1b
        subq.w  #1, d1
        bne.s   wait_lines
        rts

step_head:
        bclr    #STEP_BIT, CIAB_PRB
        bset    #STEP_BIT, CIAB_PRB
        moveq   #STEP_LINES, d1
        bra.s   wait_lines

| Out: d2.w the cylinder that the head was on.
seek_outermost:
        bset    #INWARD_BIT, CIAB_PRB
        moveq   #0, d2
1:      btst    #CYLINDER_0_BIT, CIAA_PRA
        beq.s   settle_head
        bsr.s   step_head
        addq.w  #1, d2
        cmp.w   #2 * CYLINDERS, d2
        blo.s   1b
settle_head:
        moveq   #SETTLING_FRAMES, d0
        bra     wait_frames

| In: d2.w cylinders.
seek_inward:
        bclr    #INWARD_BIT, CIAB_PRB
        bra.s   2f
1:      bsr.s   step_head
2:      dbra    d2, 1b
        bra.s   settle_head

| Reads TURN_WORDS, from the next sync word on. In: a0 where to. Out: Z if they came.
read_turn:
        move.w  #SET + ADK_MFM + ADK_WORDSYNC, d1
        move.w  #DSKLEN_START + TURN_WORDS, d0
| In: a0 the words, d0.w DSKLEN, d1.w ADKCON. Out: Z if the disk-block interrupt came.
transfer:
        lea     CUSTOM, a6
        move.w  #DSKLEN_WRITE, DSKLEN(a6)
        move.w  #ADK_DISK_BITS, ADKCON(a6)
        move.w  d1, ADKCON(a6)
        move.w  #MFM_SYNC, DSKSYNC(a6)
        move.l  a0, DSKPT(a6)
        move.w  #1 << INTB_DSKBLK, INTREQ(a6)
        sf      disk_block_is_done(a4)
        move.w  #SET + (1 << INTB_DSKBLK), INTENA(a6)
        move.w  #SET + DMA_DISK, DMACON(a6)
        move.w  d0, DSKLEN(a6)
        move.w  d0, DSKLEN(a6)
        moveq   #PATIENCE_FRAMES, d2
1:      moveq   #1, d0
        bsr     wait_frames
        cmp.b   #-1, disk_block_is_done(a4)
        dbeq    d2, 1b
        sne     d0
        move.w  #DSKLEN_WRITE, CUSTOM + DSKLEN
        tst.b   d0
        rts

on_disk_block:
        move.w  #1 << INTB_DSKBLK, CUSTOM + INTREQ
        st      disk_block_is_done(a4)
        rts
