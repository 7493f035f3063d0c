| Keys and the mouse, through a handler of input.device that keeps them from Intuition.

        global  input_request, REQUEST_BYTES
        global  console_request, REQUEST_BYTES
        global  input_handler, INTERRUPT_BYTES
        global  key_event, EVENT_BYTES
        global  character, 1

take_input:
        lea     port(a4), a2
        lea     console_request(a4), a1
        moveq   #CONU_LIBRARY, d0
        with_text "bsr open_vital_device", "console.device"
        lea     input_request(a4), a1
        moveq   #0, d0
        with_text "bsr open_vital_device", "input.device"
        make_interrupt input_handler, handle_events
        move.b  #HANDLER_PRIORITY, LN_PRI(a1)
        move.l  a1, input_request + IO_DATA(a4)
        lea     input_request(a4), a1
        moveq   #IND_ADDHANDLER, d0
        bra     do_command

| In: a0 a list of events, a1 the globals. Out: d0.l the events that are left, which is none.
handle_events:
        movem.l a2/a4, -(sp)
        move.l  a1, a4
        move.l  a0, d0
        bra.s   4f
1:      move.l  d0, a2
        cmp.b   #IECLASS_RAWKEY, IE_CLASS(a2)
        bne.s   2f
        move.w  IE_CODE(a2), d0
        bsr     take_key_code
2:      cmp.b   #IECLASS_RAWMOUSE, IE_CLASS(a2)
        bne.s   3f
        movem.w IE_X(a2), d0-d1
        bsr     move_pointer
        cmp.w   #IECODE_LBUTTON, IE_CODE(a2)
        bne.s   3f
        bsr     take_click
3:      move.l  (a2), d0
4:      bne.s   1b
        movem.l (sp)+, a2/a4
        rts

| In: d0.w a raw code. Out: d0.b its character, or zero.
character_of_key:
        lea     key_event(a4), a0
        move.b  #IECLASS_RAWKEY, IE_CLASS(a0)
        move.w  d0, IE_CODE(a0)
        move.w  #IEQUALIFIER_CAPSLOCK, IE_QUALIFIER(a0)
        lea     character(a4), a1
        clr.b   (a1)
        moveq   #1, d1
        sub.l   a2, a2
        library console_request+IO_DEVICE(a4), RawKeyConvert
        move.b  character(a4), d0
        rts
