| Memory, supervisor mode, time and chance.

HEAP_LEFT_OVER          = 20
SCRATCH_BYTES           = SCREEN_BYTES + SCREEN_ALIGNMENT
HEAP_NEEDED             = SCRATCH_BYTES + ALL_ITEMS_BYTES
AES_FILLING             = 0x5AC3

ERROR_NO_MEMORY         = 2
ERROR_BAD_FILE          = 3

    .if LARGEST_PACKED_ITEM > SCRATCH_BYTES
        .error  "an item does not fit the scratch memory"
    .endif

        global  scratch, 4              | In turn a second screen, a packed item, a track and a saved game.
        global  heap_next, 4
        global  aes_start, 4
        global  aes_words, 4
        global  supervised, 4

| In: a0 a supervisor routine. Out: d0.l from it.
run_as_supervisor:
        movem.l d4-d7/a3-a6, -(sp)
        move.l  a0, supervised(a4)
        address 1f(pc)
        xbios   SUPEXEC
        movem.l (sp)+, d4-d7/a3-a6
        tst.l   d0
        rts
1:      find_bases
        move.l  supervised(a4), a0
        jmp     (a0)

| Calls a supervisor routine between two calls of Super. In: a0 the routine. Out: d0.l from it.
run_under_super:
        movem.l d6/a3, -(sp)
        move.l  a0, a3
        longs   #0
        gemdos  SUPER
        move.l  d0, d6
        jsr     (a3)
        exg     d0, d6
        longs   d0
        gemdos  SUPER
        move.l  d6, d0
        movem.l (sp)+, d6/a3
        rts

| Stops for good. In: d0.w one of ERROR_*, below ten.
system_error:
        move.w  d0, d7
        words   #PALETTE_BITS, #COLOUR_WHITE
        xbios   SETCOLOR
        with_text "longs a0", "\033HSYSTEM ERROR 0"
        gemdos  CCONWS
        add.w   #'0', d7
        words   d7
        gemdos  CCONOUT
1:      bra.s   1b

| Gives back what the engine does not fill, then takes nearly all of it again as the heap. In: a3 the basepage.
claim_memory:
        move.l  P_BBASE(a3), d0
        add.l   P_BLEN(a3), d0
        sub.l   a3, d0
        longs   d0, a3
        words   #0
        gemdos  MSHRINK
        longs   #-1
        gemdos  MALLOC
        sub.l   #HEAP_LEFT_OVER, d0
        cmp.l   #HEAP_NEEDED, d0
        blt.s   1f
        longs   d0
        gemdos  MALLOC
        move.l  d0, scratch(a4)
        beq.s   1f
        add.l   #SCRATCH_BYTES, d0
        move.l  d0, heap_next(a4)
        supervise fill_aes_area
        rts
1:      moveq   #ERROR_NO_MEMORY, d0
        bra     system_error

| Supervisor. The game takes the memory that TOS keeps for the AES as well.
fill_aes_area:
        move.l  SYSBASE, a0
        move.l  OS_MAGIC(a0), a1
        move.l  GEM_END(a1), d0
        move.l  OS_END(a0), a0
        sub.l   a0, d0
        bls.s   2f
        lsr.l   #1, d0
        move.l  a0, aes_start(a4)
        move.l  d0, aes_words(a4)
1:      move.w  #AES_FILLING, (a0)+
        subq.l  #1, d0
        bhi.s   1b
2:      rts

| Passes if TOS has left the logo's stray bytes and the AES's area alone, and has only what the heap did not take.
check_memory:
        lea     STRAY_ADDRESS, a0
        moveq   #STRAY_BYTES - 1, d0
1:      cmp.b   #STRAY_VALUE, (a0)+
        dbne    d0, 1b
        bne.s   2f
        longs   #-1
        gemdos  MALLOC
        cmp.l   #HEAP_LEFT_OVER, d0
        bhi.s   2f
        move.l  aes_start(a4), a0
        move.l  aes_words(a4), d0
        beq.s   2f
1:      cmp.w   #AES_FILLING, (a0)+
        bne.s   2f
        subq.l  #1, d0
        bne.s   1b
2:      judge   MEMORY
        rts

        .include "../m68k/words.s"

| In: d0.w frames, at least one.
wait_frames:
        move.w  d0, -(sp)
1:      xbios   VSYNC
        subq.w  #1, (sp)
        bne.s   1b
        addq.l  #2, sp
        rts

        .include "../m68k/chance.s"
