| The lines below the view. An interrupt scrolls them up a row at a time to make room for each new one.

LINE_HEIGHT             = 7
QUEUE_BYTES             = 4 * 8

        global  message_queue, QUEUE_BYTES
        global  messages_in, 2          | Offsets into the queue.
        global  messages_out, 2
        global  rows_scrolled, 2

| In: a0 text that will stay where it is.
queue_message:
        move.w  messages_in(a4), d0
        lea     message_queue(a4), a1
        move.l  a0, (a1,d0.w)
        addq.w  #4, d0
        and.w   #QUEUE_BYTES - 1, d0
1:      cmp.w   messages_out(a4), d0
        beq.s   1b
        move.w  d0, messages_in(a4)
        rts

scroll_messages:
        move.w  messages_out(a4), d2
        cmp.w   messages_in(a4), d2
        beq.s   2f
        cmp.w   #LINE_HEIGHT, rows_scrolled(a4)
        beq.s   3f
        addq.w  #1, rows_scrolled(a4)
        move.l  screen(a4), a1
        lea     MESSAGES_Y * ROW_BYTES(a1), a1
        lea     ROW_BYTES(a1), a0
        moveq   #MESSAGES_HEIGHT - 1, d0        | The last row stays black.
        move.w  #ROW_BYTES, d1
        bra.s   copy_view_rows
2:      rts
3:      clr.w   rows_scrolled(a4)
        lea     message_queue(a4), a0
        move.l  (a0,d2.w), a0
        addq.w  #4, d2
        and.w   #QUEUE_BYTES - 1, d2
        move.w  d2, messages_out(a4)
        moveq   #MESSAGES_X + 2, d0
        move.w  #MESSAGES_Y + MESSAGES_HEIGHT - LINE_HEIGHT, d1
        moveq   #COLOUR_TEXT, d3
        jump    draw_text
