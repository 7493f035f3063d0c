| The game is a file on the volume TaperSave. A disk in drive 1 can be made into one: DOS is kept off it, the tracks
| that an empty volume and a game need are formatted, and the volume is given its name.

SAVE_DRIVE              = 1
ROOT_TRACK              = ROOT_BLOCK / TRACK_BLOCKS
TRACKS_FROM_ROOT        = 4
DOS_DISK                = 0x444F5300
FLUSHING_TICKS          = 100           | Of 50 Hz: a file system writes what it holds once it has been idle.
SAVE_NAME_BYTES         = 10

        global  save_request, REQUEST_BYTES
        global  save_drive_is_open, 1
        global  packet_memory, MESSAGE_BYTES+PACKET_BYTES+3
        global  name_memory, SAVE_NAME_BYTES+3

save_path:      .asciz  "TaperSave:TAPER.SAV"
backup_path:    .asciz  "TaperSave:TAPER.BAK"
        .even
save_name:      .ascii  "\011TaperSave"
| The root block and the bitmap of an empty volume.
empty_volume:   .incbin "empty_volume.bin"

| Out: Z if it was written.
store_game:
        bsr     find_save_volume
        beq.s   1f
        bsr     make_save_volume
        bne.s   2f
1:      lea     backup_path(pc), a2
        move.l  a2, d1
        dos     DeleteFile
        lea     save_path(pc), a0
        move.l  a0, d1
        move.l  a2, d2
        dos     Rename
        lea     save_path(pc), a0
        move.l  #MODE_NEWFILE, d2
        bsr     open_in_mode
        beq     give_no
        move.l  d0, d1
        lea     game(a4), a0
        move.l  a0, d2
        move.l  #GAME_BYTES, d3
        dos     Write
        sub.l   d0, d3
        bsr     close_file
        moveq   #FLUSHING_TICKS, d1
        dos     Delay
        tst.l   d3
2:      rts

| Out: Z if the scratch memory holds the file.
read_kept_game:
        lea     save_path(pc), a0
        bsr     open_file
        beq.s   give_no
        moveq   #0, d0
        move.l  #GAME_BYTES, d1
        move.l  scratch(a4), a0
        bsr     read_part
        sne     d2
        bsr     close_file
        tst.b   d2
        rts

| Out: Z if it is in a drive.
find_save_volume:
        text_in a0, "TaperSave:"
        move.l  a0, d1
        moveq   #SHARED_LOCK, d2
        dos     Lock
        move.l  d0, d1
        beq.s   give_no
        dos     UnLock
        moveq   #0, d0
        rts

give_no:
        moveq   #1, d0
        rts

| In: d0.w a command that answers in io_Actual. Out: Z if that is zero.
ask_save_drive:
        lea     save_request(a4), a1
        bsr     do_command
        bne.s   1f
        tst.l   d0
1:      rts

| FORMAT passes if the volume is found afterwards. Out: Z if it is.
make_save_volume:
        tst.b   save_drive_is_open(a4)
        bne.s   1f
        lea     save_request(a4), a1
        lea     port(a4), a2
        moveq   #SAVE_DRIVE, d0
        with_text "bsr open_device", "trackdisk.device"
        seq     save_drive_is_open(a4)
        bne.s   2f
1:      moveq   #TD_CHANGESTATE, d0
        bsr.s   ask_save_drive
        beq.s   3f
2:      say     "PUT A SAVE DISK IN DRIVE 1."
        bra.s   give_no
3:      moveq   #TD_PROTSTATUS, d0
        bsr.s   ask_save_drive
        beq.s   4f
        say     "THE DISK IS WRITE PROTECTED."
        bra.s   give_no
4:      say     "DRIVE 1 HOLDS NO SAVE DISK."
        say     "F FORMATS IT, WHICH ERASES IT."
        bsr     await_answer
        cmp.b   #'F', d0
        bne     give_no

        say     "FORMATTING."
        moveq   #ACTION_INHIBIT, d2
        moveq   #-1, d3
        bsr     send_packet
        bsr.s   format_tracks
        moveq   #ACTION_INHIBIT, d2
        moveq   #0, d3
        bsr     send_packet
        moveq   #FLUSHING_TICKS, d1
        dos     Delay
        lea     name_memory + 3(a4), a1
        move.l  a1, d3
        lsr.l   #2, d3                  | A pointer as BCPL has them.
        move.l  d3, d0
        lsl.l   #2, d0
        move.l  d0, a1
        lea     save_name(pc), a0
        moveq   #SAVE_NAME_BYTES / 2, d0
        bsr     copy_words
        moveq   #ACTION_RENAME_DISK, d2
        bsr     send_packet
        bsr     find_save_volume
        judge   FORMAT
        rts

format_tracks:
        bsr.s   clear_track
        move.l  #DOS_DISK, (a1)
        moveq   #0, d2
        bsr.s   format_track
        lea     empty_volume(pc), a0
        move.w  #2 * BLOCK_BYTES / 2, d0
        bsr     copy_words
        moveq   #ROOT_TRACK, d2
1:      bsr.s   format_track
        addq.w  #1, d2
        cmp.w   #ROOT_TRACK + TRACKS_FROM_ROOT, d2
        blo.s   1b
        rts

| In: d2.w a track, to fill from the scratch memory. Out: as `clear_track`.
format_track:
        lea     save_request(a4), a1
        move.w  d2, d0
        mulu    #TRACK_BYTES, d0
        move.l  d0, IO_OFFSET(a1)
        move.l  #TRACK_BYTES, IO_LENGTH(a1)
        move.l  scratch(a4), IO_DATA(a1)
        moveq   #TD_FORMAT, d0
        bsr     do_command
| Out: a1 the scratch memory, with a track's bytes cleared.
clear_track:
        move.l  scratch(a4), a0
        move.l  a0, a1
        move.w  #TRACK_BYTES / 2, d0
        bra     clear_words

| To drive 1's file system. In: d2.l an action, d3.l its argument.
send_packet:
        text_in a0, "DF1:"
        move.l  a0, d1
        dos     DeviceProc
        move.l  d0, a0
        tst.l   d0
        beq.s   1f
        lea     packet_memory + 3(a4), a1
        move.l  a1, d0
        and.w   #~3, d0
        move.l  d0, a1
        lea     MESSAGE_BYTES(a1), a2
        move.l  a2, LN_NAME(a1)
        move.l  a1, (a2)
        move.l  d2, DP_TYPE(a2)
        move.l  d3, DP_ARGUMENT(a2)
        lea     port(a4), a6
        move.l  a6, DP_PORT(a2)
        move.l  a6, MN_REPLY_PORT(a1)
        exec    PutMsg
        bra     await_reply
1:      rts
