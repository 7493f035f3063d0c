| Reads a file of the disk's root from its start, through trackdisk.device. A reader is a block of the old file system
| and the two fields below. A file's header looks like an empty data block.

READER_USED             = BLOCK_BYTES   | A word: the bytes taken from the block.
READER_REQUEST          = READER_USED + 2
READER_BYTES            = READER_REQUEST + 4

BLOCK_DATA_SIZE = 14; BLOCK_NEXT_DATA = 16; BLOCK_DATA = 24; BLOCK_HASH_TABLE = 24; BLOCK_FILE_SIZE = 324
BLOCK_NAME = 432; BLOCK_HASH_CHAIN = 496
HASH_TABLE_ENTRIES      = 72
HASH_MULTIPLIER         = 13
HASH_BITS               = 0x7FF

| In: a3 a reader, d0.l a block. Goes to `bad_file` if there is none.
read_block:
        move.l  READER_REQUEST(a3), a1
        mulu    #BLOCK_BYTES, d0
        beq     bad_file
        move.l  d0, IO_OFFSET(a1)
        move.l  a3, IO_DATA(a1)
        move.l  #BLOCK_BYTES, IO_LENGTH(a1)
        move.w  #CMD_READ, IO_COMMAND(a1)
        exec    DoIO
        tst.b   d0
        bne     bad_file
        clr.w   READER_USED(a3)
        rts

| In: a3 a reader, a2 a name's length and then its capitals.
open_file:
        move.l  #ROOT_BLOCK, d0
        bsr.s   read_block
        move.l  a2, a0
        moveq   #0, d0
        move.b  (a0)+, d0
        moveq   #0, d1
        move.w  d0, d2
        bra.s   2f
1:      mulu    #HASH_MULTIPLIER, d0
        move.b  (a0)+, d1
        add.w   d1, d0
        and.l   #HASH_BITS, d0
2:      dbra    d2, 1b
        divu    #HASH_TABLE_ENTRIES, d0
        swap    d0
        lsl.w   #2, d0
        move.l  BLOCK_HASH_TABLE(a3,d0.w), d0
3:      bsr.s   read_block
        move.l  BLOCK_HASH_CHAIN(a3), d0
        move.l  a2, a0
        lea     BLOCK_NAME(a3), a1
        moveq   #0, d2
        move.b  (a2), d2
4:      cmpm.b  (a0)+, (a1)+
        dbne    d2, 4b
        bne.s   3b
        rts

| In: a3 a reader, d2.l an even length, a2 where to.
read_on:
        move.w  BLOCK_DATA_SIZE(a3), d0
        move.w  READER_USED(a3), d1
        sub.w   d1, d0
        bne.s   1f
        move.l  BLOCK_NEXT_DATA(a3), d0
        bsr     read_block
        bra.s   read_on
1:      ext.l   d0
        cmp.l   d2, d0
        bls.s   2f
        move.l  d2, d0
2:      lea     BLOCK_DATA(a3,d1.w), a0
        add.w   d0, READER_USED(a3)
        sub.l   d0, d2
3:      move.w  (a0)+, (a2)+
        subq.w  #2, d0
        bgt.s   3b
        tst.l   d2
        bne.s   read_on
        rts
