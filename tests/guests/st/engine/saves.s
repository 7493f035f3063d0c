| Keeping a game on a save disk, which is any disk but the master: in drive B if there is one there, or else in A.

SAVE_TRACKS             = 80
SAVE_SECTORS            = 9
FORMAT_MAGIC            = 0x87654321
FORMAT_FILLING          = 0xE5E5
SINGLE_SIDED_80_TRACKS  = 2
RANDOM_SERIAL           = 0x01000000
EMPTY_FAT               = 0xF9FFFF00

| Out: a0 the path, on drive d7.w.
save_path:
        with_text "bra on_drive", "A:\\RUSHGAME.DAT"
backup_path:
        with_text "bra on_drive", "A:\\RUSHGAME.BAK"

keep_game:
        lea     write_game(pc), a0
        bra.s   with_save_disk
load_game:
        lea     read_game(pc), a0
| In: a0 a routine, which is given the drive in d7.w.
with_save_disk:
        movem.l d6-d7/a3, -(sp)
        move.l  a0, a3
        move.w  #STAGE_SAVE_DISK, stage(a4)
        say     "LOOKING FOR A SAVE DISK."
        bsr.s   find_save_disk
        bne.s   1f
        bsr     force_media_change
        jsr     (a3)
1:      bsr     open_levels
        bsr     close_file
        bsr     check_master
        bsr     check_memory
        move.w  #STAGE_PLAYING, stage(a4)
        movem.l (sp)+, d6-d7/a3
        rts

| Out: d7.w its drive, and Z unless the player gives up.
find_save_disk:
        move.w  drives(a4), d7
        bra.s   2f
1:      bsr     has_disk
        bne.s   2f
        bsr     is_master
        beq.s   2f
        moveq   #0, d0
        rts
2:      dbra    d7, 1b
        say     "PUT A SAVE DISK IN A DRIVE, THEN"
        say     "PRESS RETURN. ESC GIVES UP."
        bsr     await_answer
        cmp.b   #ESCAPE, d0
        bne.s   find_save_disk
give_up:
        moveq   #1, d0
        rts

| Writes the first sector of drive d7.w from the first buffer. Out: d0.w an error, or zero and Z.
write_boot_sector:
        words   #1, #0, #0, #1, d7
        longs   #0
        address first_sector(a4)
        xbios   FLOPWR
        tst.w   d0
        rts

| Out: Z if the disk in drive d7.w is ready to take the game.
prepare_save_disk:
        read    1, first_sector
        bne.s   1f
        bsr.s   write_boot_sector       | As the game does, to learn whether it is protected.
        cmp.w   #ERROR_WRITE_PROTECTED, d0
        beq.s   3f
        bsr     save_path
        bsr     open_file
        bmi.s   1f
        words   d0
        gemdos  FCLOSE
        bra.s   2f
1:      say     "NO GAME IS KEPT ON THIS DISK."
        say     "F FORMATS IT, WHICH ERASES IT."
        say     "RETURN USES IT AS IT IS. ESC QUITS."
        bsr     await_answer
        cmp.b   #'F', d0
        beq.s   format_disk
        cmp.b   #RETURN, d0
        rts
2:      moveq   #0, d0
        rts
3:      say     "THE DISK IS WRITE PROTECTED."
        bra     give_up

| In: d7.w a drive. Out: Z if it worked. Changes d6.
format_disk:
        say     "FORMATTING."
        moveq   #SAVE_TRACKS - 1, d6
1:      words   #FORMAT_FILLING
        longs   #FORMAT_MAGIC
        words   #1, #0, d6, #SAVE_SECTORS, d7
        longs   #0, scratch(a4)
        xbios   FLOPFMT
        tst.w   d0
        dbne    d6, 1b
        bne     saving_failed

        lea     first_sector(a4), a0
        move.w  #SECTOR_BYTES / 2, d0
        bsr     clear_words
        words   #0, #SINGLE_SIDED_80_TRACKS
        longs   #RANDOM_SERIAL
        address first_sector(a4)
        xbios   PROTOBT
        bsr     write_boot_sector
        bne     saving_failed

        move.l  scratch(a4), a0         | The FATs and the directory.
        move.w  #SCRATCH_BYTES / 2, d0
        bsr     clear_words
        words   d7
        bios    GETBPB
        tst.l   d0
        beq     saving_failed
        move.l  d0, a0
        move.l  scratch(a4), a1
        move.w  BPB_FAT_SECTORS(a0), d0
        mulu    #SECTOR_BYTES, d0
        move.l  #EMPTY_FAT, (a1)
        move.l  (a1), (a1,d0.l)
        move.w  BPB_FIRST_DATA(a0), d0
        subq.w  #1, d0
        words   d7, #1, d0
        longs   a1
        words   #RWABS_WRITE
        bios    RWABS
        tst.w   d0
        bne     saving_failed
        bsr     force_media_change
        moveq   #0, d0
        rts

| Passes if what is written can be read back once GEMDOS has forgotten it. In: d7.w a drive. Changes d6.
write_game:
        bsr     prepare_save_disk
        bne     2f
        bsr     backup_path
        longs   a0
        gemdos  FDELETE
        bsr     backup_path
        longs   a0
        bsr     save_path
        longs   a0
        words   #0
        gemdos  FRENAME

        seal_game
        bsr     save_path
        words   #0
        longs   a0
        gemdos  FCREATE
        move.l  d0, d6
        bmi.s   saving_failed
        address game(a4)
        longs   #GAME_BYTES
        words   d6
        gemdos  FWRITE
        words   d6
        gemdos  FCLOSE

        bsr     force_media_change
        bsr.s   fetch_game
        bne.s   saving_failed
        compare_game
        bne.s   saving_failed
        judge   SAVE
        say     "THE GAME IS KEPT."
2:      rts

| Out: Z clear.
saving_failed:
        say     "THE GAME COULD NOT BE KEPT."
        moveq   #1, d0
        judge   SAVE
        rts

| Reads the game on drive d7.w into the scratch memory. Out: Z if it is there and whole.
fetch_game:
        bsr     save_path
        bsr     open_file
        bmi.s   1f
        movem.l d6-d7, -(sp)
        move.w  d0, d7
        moveq   #0, d0
        move.l  #GAME_BYTES, d1
        move.l  scratch(a4), a0
        bsr     read_part
        sne     d6
        bsr     close_file
        tst.b   d6
        movem.l (sp)+, d6-d7
        bne.s   1f
        move.l  scratch(a4), a0
        bra.s   sum_game
1:      rts

        .include "../m68k/kept_game.s"
