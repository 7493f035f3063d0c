| The program that Startup-sequence runs. It loads the FTL module TAPER.FTL and calls its first export.
| In memory a module is its data, which ends at A5; a region, which holds its jump table; and its code.

        .include "common/libraries.inc"

MODULE_MAGIC            = 0x6160
HEADER_SUM = 2; HEADER_SUMMED = 4; HEADER_SECTIONS = 0x12; HEADER_BYTES = 0x14
SECTION_OFFSET = 4; SECTION_SIZE = 8; SECTION_BYTES = 12
TAG_INFO = 0x10; TAG_DATA = 0x11; TAG_CODE = 0x12
INFO_REGION = 0; INFO_DATA = 4; INFO_TABLE_BYTES = 8; INFO_TABLE = 12; INFO_CODE = 0x14; INFO_SUM = 0x22
INFO_CODE_SUM = 0x24; INFO_DATA_SUM = 0x26; INFO_EXPORTS = 0x28
DATA_RUNS_BYTES = 2; DATA_RELOCATIONS_BYTES = 6; DATA_RUNS = 10
CODE_WORDS = 4; CODE_DICTIONARY = 8
JUMP_OPCODE             = 0x4EF9
JUMP_BYTES              = 8
MOST_FILE_BYTES         = 32768
RETURN_FAIL             = 20

| Throughout, d7 is dos.library, a3 the file and a4 its info section.
start:  movem.l d2-d7/a2-a6, -(sp)
        move.l  sp, d6
        text_in a1, "dos.library"
        moveq   #0, d0
        exec    OpenLibrary
        move.l  d0, d7
        text_in a2, "Loading Taper.\n"
        bsr     print
        bsr     read_file
        bsr     check_header
        moveq   #TAG_INFO, d0
        bsr     find_section
        move.l  a0, a4
        moveq   #0, d1
        sub.w   INFO_SUM(a4), d1
1:      add.w   (a0)+, d1
        subq.l  #2, d0
        bgt.s   1b
        cmp.w   INFO_SUM(a4), d1
        bne     fail

        move.l  INFO_DATA(a4), d0
        add.l   INFO_REGION(a4), d0
        add.l   INFO_CODE(a4), d0
        move.l  #MEMF_CHIP + MEMF_CLEAR, d1
        bsr     allocate
        move.l  d0, a5
        bsr     expand_data
        bsr     unpack_code
        move.l  a5, a2
        add.l   INFO_TABLE(a4), a2
        move.l  a2, a1
        lea     INFO_EXPORTS(a4), a0
        move.l  INFO_TABLE_BYTES(a4), d0
2:      move.l  #JUMP_OPCODE, (a1)+
        move.l  (a0)+, (a1)
        add.l   d5, (a1)+
        subq.l  #JUMP_BYTES, d0
        bgt.s   2b
        move.l  a3, a1
        move.l  #MOST_FILE_BYTES, d0
        exec    FreeMem
        jmp     2(a2)

| In: d0.l bytes, d1.l MEMF_*. Out: d0.l the memory.
allocate:
        exec    AllocMem
        tst.l   d0
        beq.s   fail
        rts

| Out: a3 the file.
read_file:
        move.l  #MOST_FILE_BYTES, d0
        moveq   #0, d1
        bsr.s   allocate
        move.l  d0, a3
        text_in a0, "TAPER.FTL"
        move.l  a0, d1
        move.l  #MODE_OLDFILE, d2
        library d7, Open
        move.l  d0, d4
        beq.s   fail
        move.l  d4, d1
        move.l  a3, d2
        move.l  #MOST_FILE_BYTES, d3
        library d7, Read
        move.l  d4, d1
        library d7, Close
        rts

fail:   text_in a2, "TAPER.FTL cannot be loaded.\n"
        bsr.s   print
        move.l  d6, sp
        movem.l (sp)+, d2-d7/a2-a6
        moveq   #RETURN_FAIL, d0
        rts

| In: a2 text.
print:  library d7, Output
        move.l  d0, d1
        move.l  a2, d2
        moveq   #-1, d3
1:      addq.l  #1, d3
        tst.b   (a2)+
        bne.s   1b
        library d7, Write
        rts

| Each byte is weighted: in the header by its offset, and in the table by its place, from one.
check_header:
        cmp.w   #MODULE_MAGIC, (a3)
        bne.s   fail
        lea     HEADER_SUMMED(a3), a0
        moveq   #0, d3
        moveq   #HEADER_SUMMED, d1
        moveq   #HEADER_BYTES - HEADER_SUMMED, d2
        bsr.s   1f
        moveq   #1, d1
        moveq   #SECTION_BYTES, d2
        mulu    HEADER_SECTIONS(a3), d2
        bsr.s   1f
        cmp.w   HEADER_SUM(a3), d3
        bne.s   fail
        rts
1:      moveq   #0, d0
        move.b  (a0)+, d0
        mulu    d1, d0
        add.w   d0, d3
        addq.w  #1, d1
        subq.w  #1, d2
        bne.s   1b
        rts

| In: d0.w a tag. Out: a0 the section, d0.l its size.
find_section:
        lea     HEADER_BYTES - SECTION_BYTES(a3), a0
        move.w  HEADER_SECTIONS(a3), d1
1:      subq.w  #1, d1
        bmi     fail
        lea     SECTION_BYTES(a0), a0
        cmp.w   (a0), d0
        bne.s   1b
        move.l  SECTION_SIZE(a0), d0
        move.l  SECTION_OFFSET(a0), a0
        add.l   a3, a0
        rts

| In: a1 bytes, d0.l how many, d1.w the sum that they must have.
check_bytes:
        moveq   #0, d2
1:      move.b  (a1)+, d2
        sub.w   d2, d1
        subq.l  #1, d0
        bgt.s   1b
        tst.w   d1
        bne     fail
        rts

| A word of zero is followed by a count of further zero bytes. In: a5 cleared memory. Out: a5 the end of the data.
expand_data:
        moveq   #TAG_DATA, d0
        bsr.s   find_section
        move.l  a0, a1
        move.w  INFO_DATA_SUM(a4), d1
        bsr.s   check_bytes
        move.l  a5, a1
        add.l   INFO_DATA(a4), a5
        move.l  DATA_RELOCATIONS_BYTES(a0), d1
        move.l  DATA_RUNS_BYTES(a0), a2
        lea     DATA_RUNS(a0), a0
        add.l   a0, a2
        bra.s   2f
1:      move.w  (a0)+, (a1)+
        bne.s   2f
        add.w   (a0)+, a1
2:      cmp.l   a2, a0
        blo.s   1b
        move.l  a5, d0
        bra.s   4f
3:      move.w  (a0)+, d2
        add.l   d0, (a5,d2.w)
4:      subq.l  #2, d1
        bpl.s   3b
        rts

| Out: d5.l the code.
unpack_code:
        moveq   #TAG_CODE, d0
        bsr     find_section
        move.l  a5, d5
        add.l   INFO_REGION(a4), d5
        move.l  CODE_WORDS(a0), d0
        lea     CODE_DICTIONARY(a0), a2
        lea     2 * DICTIONARY_WORDS(a2), a0
        move.l  d5, a1
        bsr.s   unpack
        move.l  d5, a1
        move.l  INFO_CODE(a4), d0
        move.w  INFO_CODE_SUM(a4), d1
        bra     check_bytes

        .include "../m68k/unpack.s"
