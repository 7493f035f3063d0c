| The files are read before the system is put aside: PICTURES.DAT in order, and LEVELS.DAT whole.

FROM_DISK               = 0             | The two handles.
FROM_MEMORY             = 1

| In: a3 the reader.
load_levels:
        text_in a2, "\012LEVELS.DAT"
        bsr     open_file
        move.l  #LEVELS * LEVEL_BYTES, d2
        lea     levels(a4), a2
        bra     read_on

| In: a3 the reader. Out: d7.w the handle.
open_pictures:
        moveq   #FROM_DISK, d7
        text_in a2, "\014PICTURES.DAT"
        bra     open_file

open_levels:
        moveq   #FROM_MEMORY, d7
close_file:
recheck_master:                         | This disk is not protected.
        rts

bad_file:
        with_text "bra give_up", "TAPER CANNOT READ ITS DISK."

| In: d7.w a handle, d0.l an offset, d1.l a length, a0 where to; and for the disk, a3 the reader, at that offset.
read_vital_part:
        tst.w   d7
        bne.s   1f
        move.l  d1, d2
        move.l  a0, a2
        bra     read_on
1:      move.l  a0, a1
        lea     levels(a4), a0
        add.l   d0, a0
        move.w  d1, d0
        lsr.w   #1, d0
        bra     copy_words

        .include "../m68k/files.s"

        global  levels, LEVELS*LEVEL_BYTES
