| The master disk's files, through GEMDOS.

| In: a0 a path. Out: d0.l a handle or an error, and N for an error.
open_file:
        words   #0
        longs   a0
        gemdos  FOPEN
        tst.l   d0
        rts

| In: d7.w a handle.
close_file:
        words   d7
        gemdos  FCLOSE
        rts

| In: d7.w a handle, d0.l an offset, d1.l a length, a0 where to. Out: Z if it was all there.
read_part:
        movem.l d1/a0, -(sp)
        words   #SEEK_START, d7
        longs   d0
        gemdos  FSEEK
        movem.l (sp), d1/a0
        longs   a0, d1
        words   d7
        gemdos  FREAD
        cmp.l   (sp), d0
        addq.l  #8, sp
        rts

| The same, for what the program cannot do without.
read_vital_part:
        bsr.s   read_part
        bne.s   bad_file
        rts

bad_file:
        moveq   #ERROR_BAD_FILE, d0
        bra     system_error

| Out: d7.w the handle.
open_pictures:
        with_text "bsr.s open_file", "A:\\PICTURES.DAT"
        bmi.s   bad_file
        move.w  d0, d7
        moveq   #0, d0
        move.l  #items - item_starts, d1
        lea     item_starts(a4), a0
        bra.s   read_vital_part

        .include "../m68k/files.s"

| Asks for the master disk until it is there. Out: d7.w the handle of LEVELS.DAT.
open_levels:
        moveq   #DRIVE_A, d7
        bsr     has_disk
        bne.s   1f
        bsr     force_media_change
        with_text "bsr open_file", "\\LEVELS.DAT"
        bmi.s   1f
        move.w  d0, d7
        rts
1:      say     "PUT THE MASTER DISK IN DRIVE A,"
        say     "THEN PRESS RETURN."
        bsr     await_answer
        bra.s   open_levels
