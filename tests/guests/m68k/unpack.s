| Each word of the output is a code of nibbles. A first nibble of 0 to 7 and one more are an index into the dictionary;
| 8 to 14 and two more are an index plus the dictionary's length; 15 is followed by the word itself.

DICTIONARY_WORDS        = 1920

| In: d0.l words to make, a0 the stream (even), a1 the output, a2 the dictionary. Out: a1 past the output.
unpack: moveq   #0, d3                  | Bits used of the word at A0.
1:      move.l  (a0), d1
        lsl.l   d3, d1
        bmi.s   2f
        rol.l   #8, d1
        ext.w   d1
        addq.w  #8, d3
        bra.s   3f
2:      cmp.l   #0xF0000000, d1
        bhs.s   6f
        swap    d1
        lsr.w   #4, d1
        sub.w   #DICTIONARY_WORDS, d1
        add.w   #12, d3
3:      add.w   d1, d1
        move.w  (a2,d1.w), (a1)+
4:      bclr    #4, d3
        beq.s   5f
        addq.l  #2, a0
5:      subq.l  #1, d0
        bne.s   1b
        rts
6:      lsl.l   #4, d1
        swap    d1
        move.w  d1, (a1)+
        addq.l  #2, a0
        addq.w  #4, d3
        bra.s   4b
