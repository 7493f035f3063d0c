| The master disk's protected track, which is read past trackdisk.device, with the hardware lent by disk.resource.
| Cylinder 0 of the upper side has ten sectors in IBM's format. In the second, the top bit of most bytes is weak.

IBM_SECTORS             = 10
WEAK_SECTOR             = 2
WEAK_FIRST              = 20
WEAK_BYTES              = 489
WEAK_VALUE              = 0x68
MFM_ID_MARK             = 0x5554
MFM_DATA_MARK           = 0x5545
ID_SECTOR               = 2             | Bytes after the mark.
MOST_READS              = 4
TURN_FRAMES             = 13            | A turn takes 10 at 50 Hz, and 12 at 60.

        global  master_request, REQUEST_BYTES
        global  disk_resource, 4
        global  ciab_resource, 4
        global  disk_unit, DISK_UNIT_BYTES
        global  index_pulses, 2
        global  sectors_seen, 2         | A bit for each number.
        global  weak_bytes, 2*WEAK_BYTES        | From the first read and from the last.

open_master_drive:
        text_in a1, "disk.resource"
        bsr     open_vital_resource
        move.l  d0, disk_resource(a4)
        text_in a1, "ciab.resource"
        bsr     open_vital_resource
        move.l  d0, ciab_resource(a4)
        lea     port(a4), a2
        move.l  a2, disk_unit + MN_REPLY_PORT(a4)
        make_interrupt disk_unit+DRU_BLOCK, serve_disk_block
        make_interrupt disk_unit+DRU_SYNC, serve_nothing
        make_interrupt disk_unit+DRU_INDEX, serve_index
        lea     master_request(a4), a1
        moveq   #0, d0
        with_text "bra open_vital_device", "trackdisk.device"

serve_disk_block:
        server  on_disk_block
serve_index:
        addq.w  #1, index_pulses(a1)
serve_nothing:
        rts

| The head is put back where trackdisk.device left it.
recheck_master:
        movem.l d6-d7, -(sp)
        tst.l   disk_resource(a4)
        bne.s   1f
        bsr     open_master_drive
1:      moveq   #1, d0
        bsr.s   set_master_motor
2:      lea     disk_unit(a4), a1
        library disk_resource(a4), GetUnit
        tst.l   d0
        bne.s   3f
        bsr     await_reply
        bra.s   2b
3:      bsr     start_drive
        bsr     seek_outermost
        move.w  d2, d7
        bclr    #UPPER_HEAD_BIT, CIAB_PRB
        bsr.s   check_index
        bsr     check_weak_sector
        move.w  d7, d2
        bsr     seek_inward
        st      CIAB_PRB
        library disk_resource(a4), GiveUnit
        addq.w  #1, disk_checks(a4)
        movem.l (sp)+, d6-d7
        moveq   #0, d0
| In: d0.l 1 for on, or 0.
set_master_motor:
        lea     master_request(a4), a1
        move.l  d0, IO_LENGTH(a1)
        moveq   #TD_MOTOR, d0
        bra     do_command

| Passes if a little more than a turn brings a pulse or two, after any that was waiting.
check_index:
        move.w  #ICR_SET + ICR_FLAG, d0
        library ciab_resource(a4), AbleICR
        moveq   #1, d0
        bsr     wait_frames
        clr.w   index_pulses(a4)
        moveq   #TURN_FRAMES, d0
        bsr     wait_frames
        moveq   #ICR_FLAG, d0
        library ciab_resource(a4), AbleICR
        move.w  index_pulses(a4), d0
        subq.w  #1, d0
        lsr.w   #1, d0
        judge   INDEX
        rts

| WEAK passes if a later read differs from the first, and only in the weak bits. Changes d6.
check_weak_sector:
        lea     weak_bytes(a4), a1
        bsr.s   read_protected_track
        bne.s   3f
        moveq   #MOST_READS - 2, d6
1:      lea     weak_bytes + WEAK_BYTES(a4), a1
        bsr.s   read_protected_track
        bne.s   3f
        lea     weak_bytes(a4), a0
        lea     WEAK_BYTES(a0), a1
        move.w  #WEAK_BYTES - 1, d0
2:      cmpm.b  (a0)+, (a1)+
        dbne    d0, 2b
        dbne    d6, 1b
        seq     d0
        tst.b   d0
3:      judge   WEAK
        beq.s   4f
        say     "THAT IS NOT THE MASTER DISK."
4:      rts

| TRACK passes if all the sectors are there. In: a1 where to put the weak bytes. Out: Z if their stable bits are right.
read_protected_track:
        movem.l a1/a3, -(sp)
        clr.w   sectors_seen(a4)
        move.l  scratch(a4), a0
        bsr     read_turn
        bne.s   4f
        move.l  scratch(a4), a0
        lea     2 * (TURN_WORDS - BLOCK_BYTES - 2)(a0), a3
        moveq   #0, d3                  | The sector that the last ID named.
1:      cmp.l   a3, a0
        bhs.s   4f
        cmp.w   #MFM_SYNC, (a0)+
        bne.s   1b
        cmp.w   #MFM_ID_MARK, (a0)
        bne.s   2f
        addq.l  #2 * (1 + ID_SECTOR), a0
        bsr.s   decode_byte
        moveq   #15, d3
        and.w   d0, d3
        bra.s   1b
2:      cmp.w   #MFM_DATA_MARK, (a0)
        bne.s   1b
        moveq   #1, d0
        lsl.w   d3, d0
        or.w    d0, sectors_seen(a4)
        cmp.w   #WEAK_SECTOR, d3
        bne.s   1b
        lea     2 * (1 + WEAK_FIRST)(a0), a0
        move.l  (sp), a1
        move.w  #WEAK_BYTES - 1, d2
3:      bsr.s   decode_byte
        move.b  d0, (a1)+
        dbra    d2, 3b
        bra.s   1b

4:      move.w  sectors_seen(a4), d0
        lsr.w   #1, d0
        cmp.w   #(1 << IBM_SECTORS) - 1, d0
        judge   TRACK
        movem.l (sp)+, a1/a3
        bne.s   6f
        move.w  #WEAK_BYTES - 1, d2
5:      moveq   #0x7F, d0
        and.b   (a1)+, d0
        cmp.b   #WEAK_VALUE, d0
        dbne    d2, 5b
6:      rts

| In: a0 a word of MFM. Out: d0.b its data bits, a0 advanced. Changes only d1 besides.
decode_byte:
        move.w  (a0)+, d1
    .rept 8
        lsl.w   #2, d1
        addx.b  d0, d0
    .endr
        rts
