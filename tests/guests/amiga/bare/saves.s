| The game is kept on the disk's own last track, in AmigaDOS's format, which is coded here. The builder marks that track,
| and no track is written that lacks the mark. The scratch memory holds the track's bytes, and after them its MFM.

SAVE_TRACK              = 2 * CYLINDERS - 1
GAP_WORDS               = 600           | The track's end overwrites some of them.
SECTOR_WORDS            = 544
WRITTEN_WORDS           = GAP_WORDS + TRACK_BLOCKS * SECTOR_WORDS + 2
DATA_BITS               = 0x55555555
SECTOR_FORMAT           = 0xFF
| Offsets from a sector's sync words.
MFM_HEADER = 0; MFM_HEADER_SUM = 40; MFM_DATA_SUM = 48; MFM_DATA = 56

| Out: Z if it was written.
store_game:
        bsr     find_save_track
        bne.s   1f
        btst    #DISK_PROTECTED_BIT, CIAA_PRA
        bne.s   2f
        say     "THE DISK IS WRITE PROTECTED."
1:      bsr     stop_drive
        moveq   #1, d0
        rts
2:      lea     game(a4), a0
        move.l  scratch(a4), a1
        move.w  #GAME_BYTES / 2, d0
        bsr     copy_words
        bsr     encode_track
        bsr.s   find_mfm
        move.w  #DSKLEN_START + DSKLEN_WRITE + WRITTEN_WORDS, d0
        move.w  #SET + ADK_MFM, d1
        bsr     transfer
        bra.s   finish_with_drive

| Out: Z if the scratch memory holds the track.
read_kept_game:
        bsr.s   find_save_track
| Keeps Z.
finish_with_drive:
        sne     d2
        bsr     stop_drive
        tst.b   d2
        rts

| Out: a0 the track's MFM.
find_mfm:
        move.l  scratch(a4), a0
        lea     TRACK_BYTES(a0), a0
        rts

| Starts the drive, and reads the track. Out: Z if it has the mark.
find_save_track:
        move.l  scratch(a4), a0
        move.w  #TRACK_BYTES / 2, d0
        bsr     clear_words
        bsr     start_drive
        bne.s   1f
        bsr     seek_outermost
        moveq   #SAVE_TRACK / 2, d2
        bsr     seek_inward
        bclr    #UPPER_HEAD_BIT, CIAB_PRB
        bsr.s   find_mfm
        bsr     read_turn
        bne.s   1f
        addq.w  #1, disk_checks(a4)
        bsr.s   decode_track
        move.l  scratch(a4), a0
        cmp.l   #REPORT_MAGIC, TRACK_BYTES - 4(a0)
        beq.s   2f
1:      say     "TAPER'S DISK IS NOT IN DRIVE 0."
        moveq   #1, d0
2:      rts

| A long is coded as its odd bits and, `distance` further on, its even ones. Out: d0.l the long, a0 advanced.
.macro decode_long distance
        move.l  \distance(a0), d1
        move.l  (a0)+, d0
        and.l   #DATA_BITS, d0
        and.l   #DATA_BITS, d1
        add.l   d0, d0
        or.l    d1, d0
.endm

decode_track:
        bsr     find_mfm
        lea     2 * (TURN_WORDS - SECTOR_WORDS)(a0), a2
1:      cmp.l   a2, a0
        bhs.s   3f
        cmp.w   #MFM_SYNC, (a0)+
        bne.s   1b
        cmp.w   #MFM_SYNC, (a0)
        beq.s   1b
        decode_long 4
        lsr.w   #8, d0
        cmp.w   #TRACK_BLOCKS, d0
        bhs.s   1b
        mulu    #BLOCK_BYTES, d0
        move.l  scratch(a4), a1
        add.l   d0, a1
        lea     MFM_DATA - 4(a0), a0
        moveq   #BLOCK_BYTES / 4 - 1, d2
2:      decode_long BLOCK_BYTES
        move.l  d0, (a1)+
        dbra    d2, 2b
        lea     BLOCK_BYTES(a0), a0
        bra.s   1b
3:      rts

| Without clock bits. In: d0.l a long, a0 where to, d3.l a sum. Out: d3.l the new sum.
.macro encode_long place, distance
        move.l  d0, d1
        lsr.l   #1, d1
        and.l   #DATA_BITS, d0
        and.l   #DATA_BITS, d1
        move.l  d1, \place(a0)
        move.l  d0, \place + \distance(a0)
        eor.l   d0, d3
        eor.l   d1, d3
.endm

encode_track:
        move.l  d7, -(sp)
        bsr     find_mfm
        move.w  #WRITTEN_WORDS, d0
        bsr     clear_words
        bsr     find_mfm
        lea     2 * GAP_WORDS + 8(a0), a0
        move.l  scratch(a4), a1
        move.l  #(SECTOR_FORMAT << 24) + (SAVE_TRACK << 16) + TRACK_BLOCKS, d7
1:      move.l  #(MFM_SYNC & DATA_BITS) * 0x10001, -4(a0)
        move.l  d7, d0
        moveq   #0, d3
        encode_long MFM_HEADER, 4
        move.l  d3, MFM_HEADER_SUM + 4(a0)      | A sum has no odd bits.
        moveq   #0, d3
        moveq   #BLOCK_BYTES / 4 - 1, d2
2:      move.l  (a1)+, d0
        encode_long MFM_DATA, BLOCK_BYTES
        addq.l  #4, a0
        dbra    d2, 2b
        move.l  d3, MFM_DATA_SUM + 4 - BLOCK_BYTES(a0)
        lea     2 * SECTOR_WORDS - BLOCK_BYTES(a0), a0
        add.w   #0x100 - 1, d7                  | The next sector, and one less before the gap.
        tst.b   d7
        bne.s   1b
        move.l  (sp)+, d7

        bsr     find_mfm                        | A clock bit goes between each two zeros.
        move.w  #WRITTEN_WORDS - 1, d2
        moveq   #0, d0
3:      swap    d0
        move.w  (a0), d0
        move.l  d0, d1
        lsr.l   #1, d1
        move.w  d0, d3
        add.w   d3, d3
        or.w    d3, d1
        not.w   d1
        and.w   #~DATA_BITS & 0xFFFF, d1
        or.w    d1, (a0)+
        dbra    d2, 3b

        bsr     find_mfm
        lea     2 * GAP_WORDS + 4(a0), a0
        moveq   #TRACK_BLOCKS - 1, d2
4:      move.l  #MFM_SYNC * 0x10001, (a0)
        lea     2 * SECTOR_WORDS(a0), a0
        dbra    d2, 4b
        rts
