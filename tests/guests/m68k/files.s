| PICTURES.DAT holds where each item starts and the last one ends, a dictionary, then for each item a count of words
| and a packed stream. LEVELS.DAT holds each level as text.

LEVELS                  = 3
LEVEL_BYTES             = MAP_WIDTH * MAP_HEIGHT
FIRST_FACING            = 2             | East.

        global  item_starts, 4*(ITEMS+1)
        global  dictionary, 2*DICTIONARY_WORDS
        global  items, 4*ITEMS          | Where each is in memory.

| Unpacks an item onto the heap. In: d7.w the handle, d6.w its number.
load_item:
        move.w  d6, d0
        lsl.w   #2, d0
        lea     items(a4), a0
        move.l  heap_next(a4), (a0,d0.w)
        lea     item_starts(a4), a0
        movem.l (a0,d0.w), d0-d1
        sub.l   d0, d1
        move.l  scratch(a4), a0
        bsr.s   read_vital_part
        move.l  scratch(a4), a0
        move.l  (a0)+, d0
        move.l  heap_next(a4), a1
        lea     dictionary(a4), a2
        bsr     unpack
        move.l  a1, heap_next(a4)
        rts

| Reads the level for `depth`, and puts the party at its start. After the last level they come round again.
load_level:
        move.l  d7, -(sp)
        bsr     open_levels
        moveq   #0, d0
        move.w  depth(a4), d0
        subq.w  #1, d0
        divu    #LEVELS, d0
        swap    d0
        mulu    #LEVEL_BYTES, d0
        move.l  #LEVEL_BYTES, d1
        move.l  scratch(a4), a0
        bsr     read_vital_part
        bsr     close_file
        move.l  (sp)+, d7

        lea     map(a4), a0
        move.w  #(game_sum - map) / 2, d0
        bsr     clear_words
        move.w  #FIRST_FACING, facing(a4)
        move.l  scratch(a4), a0
        lea     map(a4), a1
        moveq   #0, d2                  | The cell.
1:      moveq   #MAP_WIDTH - 1, d3
2:      move.b  (a0)+, d0
        cmp.b   #'@', d0
        bne.s   3f
        move.w  d2, position(a4)
3:      moveq   #CELL_WATCHER, d1
4:      cmp.b   legend(pc,d1.w), d0
        beq.s   5f
        subq.w  #1, d1
        bne.s   4b
5:      move.b  d1, (a1,d2.w)
        addq.w  #1, d2
        dbra    d3, 2b
        add.w   #MAP_STRIDE - MAP_WIDTH, d2
        cmp.w   #MAP_CELLS, d2
        blo.s   1b
        st      view_is_stale(a4)
        rts

legend: .ascii  ".#%!=>$kfsw"           | In the order of CELL_*.
        .even
