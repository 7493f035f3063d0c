| Keys and the mouse, as the interrupts or input.device hand them over.

RAW_KEY_UP_BIT          = 7
RAW_KEYS                = 0x60          | Shifts and the keyboard's own messages come after these.
RAW_NAMED_KEYS          = 0x46          | Those from here on have no character.
RAW                     = 0x80          | Added to their codes.
KEY_STEP_LEFT           = RAW + 0x46    | Del.
KEY_UP                  = RAW + 0x4C
KEY_DOWN                = RAW + 0x4D
KEY_RIGHT               = RAW + 0x4E
KEY_LEFT                = RAW + 0x4F
KEY_STEP_RIGHT          = RAW + 0x5F    | Help.
KEY_QUEUE_BYTES         = 16
POINTER_START           = (251 << 16) + 51

        global  key_queue, KEY_QUEUE_BYTES
        global  keys_in, 2              | Offsets into the queue.
        global  keys_out, 2
        global  last_key, 1
        global  pointer_x, 2
        global  pointer_y, 2
        global  click_waiting, 1
        global  click_place, 4          | X and y.

| KEYS passes when the key that was last pressed is let go. In: d0.b a raw code.
take_key_code:
        bclr    #RAW_KEY_UP_BIT, d0
        beq.s   1f
        cmp.b   last_key(a4), d0
        bne.s   2f
        judge   KEYS
        rts
1:      cmp.b   #RAW_KEYS, d0
        bhs.s   2f
        move.b  d0, last_key(a4)
        move.w  keys_in(a4), d1
        lea     key_queue(a4), a0
        move.b  d0, (a0,d1.w)
        addq.w  #1, d1
        and.w   #KEY_QUEUE_BYTES - 1, d1
        cmp.w   keys_out(a4), d1
        beq.s   2f
        move.w  d1, keys_in(a4)
2:      rts

.macro move_within axis, step, limit
        add.w   \axis(a4), \step
        bpl.s   1f
        moveq   #0, \step
1:      cmp.w   #\limit, \step
        blt.s   2f
        move.w  #\limit - 1, \step
2:      move.w  \step, \axis(a4)
.endm

| In: d0.w steps across, d1.w steps down. It stays over the chart until the sprites have been checked.
move_pointer:
        cmp.w   #STAGE_PLAYING, stage(a4)
        blo.s   3f
        move_within pointer_x, d0, SCREEN_WIDTH
        move_within pointer_y, d1, SCREEN_HEIGHT
3:      rts

| MOUSE passes at the first click after the pointer has moved.
take_click:
        move.l  pointer_x(a4), click_place(a4)
        st      click_waiting(a4)
        cmp.l   #POINTER_START, click_place(a4)
        beq.s   1f
        moveq   #0, d0
        judge   MOUSE
1:      rts

| Every loop that waits for the player comes here, so this is where a finished view is shown and idle frames pass.
| Out: d0.b a capital, another character or one of KEY_*; or Z if no key has been pressed.
poll_key:
        bsr     show_view
        move.w  keys_out(a4), d1
        cmp.w   keys_in(a4), d1
        bne.s   1f
        moveq   #1, d0
        bsr     wait_frames
        moveq   #0, d0
        rts
1:      lea     key_queue(a4), a0
        moveq   #0, d0
        move.b  (a0,d1.w), d0
        addq.w  #1, d1
        and.w   #KEY_QUEUE_BYTES - 1, d1
        move.w  d1, keys_out(a4)
        cmp.b   #RAW_NAMED_KEYS, d0
        blo.s   2f
        or.b    #RAW, d0
        rts
2:      bsr     character_of_key
        cmp.b   #'B', d0
        beq     exercise_blitter
        tst.b   d0
        rts
