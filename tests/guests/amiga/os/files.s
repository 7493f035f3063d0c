| Files, through dos.library. Disks are named by their volumes, so either may be in any drive.

        global  open_handle, 4          | There is one at a time.

| In: a0 a path. Out: Z if it is not there.
open_file:
        move.l  #MODE_OLDFILE, d2
| In: also d2.l a mode.
open_in_mode:
        move.l  a0, d1
        dos     Open
        move.l  d0, open_handle(a4)
        rts

close_file:
        move.l  open_handle(a4), d1
        dos     Close
        rts

open_pictures:
        with_text "bsr.s open_file", "Taper:PICTURES.DAT"
        beq.s   bad_file
        rts

| Asks for the master disk until it is there.
open_levels:
        with_text "bsr.s open_file", "Taper:LEVELS.DAT"
        bne.s   1f
        say     "PUT THE MASTER DISK IN DRIVE 0,"
        say     "THEN PRESS RETURN."
        bsr     await_answer
        bra.s   open_levels
1:      rts

bad_file:
        with_text "bra give_up", "TAPER CANNOT READ ITS DISK."

| In: d0.l an offset, d1.l a length, a0 where to. Out: Z if it was all there.
read_part:
        movem.l d1/a0, -(sp)
        move.l  open_handle(a4), d1
        move.l  d0, d2
        moveq   #OFFSET_BEGINNING, d3
        dos     Seek
        move.l  (sp)+, d3
        move.l  (sp)+, d2
        move.l  open_handle(a4), d1
        dos     Read
        cmp.l   d3, d0
        rts

| The same, for what the program cannot do without.
read_vital_part:
        bsr.s   read_part
        bne.s   bad_file
        rts

        .include "../m68k/files.s"
