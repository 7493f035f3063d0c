| BEGIN.PRG. It reads BEGIN.PAK to the top of its memory, unpacks it, relocates it to where it stands itself, rewrites
| its basepage, copies the engine over itself and calls it. So the engine never passes through Pexec.
|
| BEGIN.PAK is a count of words, the engine's header, a dictionary and a packed stream.

        .include "common/tos.inc"

UNPACKED_AT             = 16000         | From the basepage.
STACK_BYTES             = 1024
PACK_HEADER             = 4
PACK_DICTIONARY         = PACK_HEADER + HEADER_BYTES

        program_header end-start, 0
start:  move.l  4(sp), a5               | The basepage.
        words   #0
        address name(pc)
        gemdos  FOPEN
        move.l  d0, d7
        bmi     fail
        words   #SEEK_END, d7
        longs   #0
        gemdos  FSEEK
        move.l  d0, d6
        words   #SEEK_START, d7
        longs   #0
        gemdos  FSEEK
        move.l  P_HITPA(a5), a4
        lea     -STACK_BYTES(a4), a4
        sub.l   d6, a4                  | The packed file.
        longs   a4, d6
        words   d7
        gemdos  FREAD
        cmp.l   d6, d0
        bne     fail
        words   d7
        gemdos  FCLOSE

        move.l  (a4), d0
        lea     PACK_DICTIONARY(a4), a2
        lea     2 * DICTIONARY_WORDS(a2), a0
        lea     UNPACKED_AT(a5), a1
        bsr     unpack

        move.l  PACK_HEADER + HEADER_TEXT(a4), d6
        move.l  PACK_HEADER + HEADER_BSS(a4), d7
        lea     UNPACKED_AT(a5), a0
        lea     BASEPAGE_BYTES(a5), a3  | Where the engine will run.
        move.l  a3, d2
        lea     (a0,d6.l), a1           | The relocation table: a long offset, then steps of a byte.
        move.l  a0, a2
        move.l  (a1)+, d0
1:      add.l   d0, a2
        add.l   d2, (a2)
        moveq   #0, d0
        move.b  (a1)+, d0
        bne.s   1b

        lea     (a3,d6.l), a2
        lea     P_TBASE(a5), a1
    .irp value, a3, d6, a2, #0, a2, d7  | The start and length of the text, the data and the BSS.
        move.l  \value, (a1)+
    .endr

        lea     move_end(pc), a1        | The last steps run from the stack.
        moveq   #(move_end - move_down) / 2 - 1, d0
1:      move.w  -(a1), -(sp)
        dbra    d0, 1b
        jmp     (sp)

| In: a0 the unpacked engine, a3 where it goes, d6.l its length, d7.l its BSS's, a5 the basepage.
move_down:
        move.l  a3, a1
1:      move.w  (a0)+, (a1)+
        subq.l  #2, d6
        bne.s   1b
2:      clr.w   (a1)+
        subq.l  #2, d7
        bne.s   2b
        move.l  a5, -(sp)
        jsr     (a3)
move_end:

fail:   move.w  #0x777, d0
        words   d0, #15
        xbios   SETCOLOR
        address failure(pc)
        gemdos  CCONWS
1:      bra.s   1b

        .include "../m68k/unpack.s"

name:           .asciz  "BEGIN.PAK"
failure:        .asciz  "\033HSYSTEM ERROR 01"
        .even
end:    .long   0                       | Nothing to relocate.
