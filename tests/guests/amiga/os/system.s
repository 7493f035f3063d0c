| Libraries, ports, devices and time.

HANDLER_PRIORITY        = 100           | Above Intuition's.
NO_REQUESTERS           = -1

        global  dos_base, 4
        global  graphics_base, 4
        global  intuition_base, 4
        global  process, 4
        global  port, PORT_BYTES
        global  refusals, 2

.macro open_library name
        text_in a1, "\name\().library"
        bsr     open_vital_library
        move.l  d0, \name\()_base(a4)
.endm

| PATCH passes if a call of AutoRequest reaches the routine that SetFunction has put in its place.
open_system:
        open_library dos
        open_library graphics
        open_library intuition
        sub.l   a1, a1
        exec    FindTask
        move.l  d0, process(a4)
        move.l  d0, a0
        move.l  #NO_REQUESTERS, PR_WINDOW(a0)
        lea     port(a4), a2
        bsr.s   make_port

        lea     refusal_counter(pc), a0
        lea     refusals(a4), a1
        move.l  a1, (a0)
        lea     refuse_request(pc), a0
        move.l  a0, d0
        move.l  intuition_base(a4), a1
        move.w  #AutoRequest, a0
        exec    SetFunction
        library intuition_base(a4), AutoRequest
        cmp.w   #1, refusals(a4)
        judge   PATCH
        rts

| Any task may call this, so it finds its counter through the code.
refuse_request:
        move.l  refusal_counter(pc), a0
        addq.w  #1, (a0)
        moveq   #0, d0
        rts
refusal_counter:
        .long   0

| In: a2 zeroed memory for it.
make_port:
        moveq   #-1, d0
        exec    AllocSignal
        move.b  d0, MP_SIGNAL_BIT(a2)
        move.l  process(a4), MP_TASK(a2)
        lea     MP_LIST(a2), a0
        move.l  a0, LH_TAIL_PREDECESSOR(a0)
        move.l  a0, (a0)
        addq.l  #LH_TAIL, (a0)
        rts

| In: a1 a name. Out: d0.l the library.
open_vital_library:
        moveq   #0, d0
        exec    OpenLibrary
        tst.l   d0
        beq.s   lack_system
        rts

| In: a1 a name. Out: d0.l the resource.
open_vital_resource:
        exec    OpenResource
        tst.l   d0
        beq.s   lack_system
        rts

| In: a0 a name, d0.l a unit, a1 a request, a2 its port. Out: Z if it opened.
open_device:
        move.l  a2, MN_REPLY_PORT(a1)
        move.w  #REQUEST_BYTES, MN_LENGTH(a1)
        moveq   #0, d1
        exec    OpenDevice
        tst.b   d0
        rts

open_vital_device:
        bsr.s   open_device
        bne.s   lack_system
        rts

lack_system:
        with_text "bra give_up", "TAPER LACKS A PART OF THE SYSTEM."

| In: a1 a request, d0.w a command. Out: Z if there was no error, and d0.l the request's io_Actual.
do_command:
        move.l  a1, -(sp)
        move.w  d0, IO_COMMAND(a1)
        exec    DoIO
        move.l  (sp)+, a1
        move.l  IO_ACTUAL(a1), d0
        tst.b   IO_ERROR(a1)
        rts

| In: a1 an Interrupt structure, a0 its code. Keeps a1.
fill_interrupt:
        move.b  #NT_INTERRUPT, LN_TYPE(a1)
        move.l  a4, IS_DATA(a1)
        move.l  a0, IS_CODE(a1)
        rts

| In: d0.w frames, at least one. Changes only d0-d1 and a0-a1.
wait_frames:
        move.w  d0, -(sp)
1:      graphics WaitTOF
        subq.w  #1, (sp)
        bne.s   1b
        addq.l  #2, sp
        rts

| Takes the next message at the port.
await_reply:
        lea     port(a4), a0
        exec    WaitPort
        lea     port(a4), a0
        exec    GetMsg
        rts
