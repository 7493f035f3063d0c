| The boot block's code, for the disk that needs no more of the system than AllocMem, AllocAbs and DoIO. It loads the
| file TAPER at a fixed address. In: a1 trackdisk's request.

        .include "common/hardware.inc"
        .include "common/libraries.inc"
        .include "art.inc"

        move.l  a1, a5
        move.l  #PROGRAM_BYTES, d0
        lea     PROGRAM, a1
        exec    AllocAbs
        tst.l   d0
        beq.s   bad_file
        lea     PROGRAM + PROGRAM_BYTES, a0
        move.w  #PROGRAM_BYTES / 4 - 1, d0
1:      clr.l   -(a0)
        dbra    d0, 1b
        lea     PROGRAM + PROGRAM_BYTES - READER_BYTES, a3
        move.l  a5, READER_REQUEST(a3)
        text_in a2, "\005TAPER"
        bsr.s   open_file
        move.l  BLOCK_FILE_SIZE(a3), d2
        lea     PROGRAM, a2
        bsr     read_on
        jmp     PROGRAM

bad_file:
        move.w  #0xF00, CUSTOM + COLOR00
        bra.s   bad_file

        .include "bare/reader.s"
