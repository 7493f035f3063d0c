| The calls and structures that only the module needs.

NT_INTERRUPT = 2; NT_MESSAGE = 5
IS_DATA = 14; IS_CODE = 18; INTERRUPT_BYTES = 22
MP_SIGNAL_BIT = 15; MP_TASK = 16; MP_LIST = 20; PORT_BYTES = 34
LH_TAIL = 4; LH_TAIL_PREDECESSOR = 8
REQUEST_BYTES           = 68            | Enough for any device.
BeginIO = -30; IOF_QUICK = 1

PR_WINDOW = 184
DP_PORT = 4; DP_TYPE = 8; DP_ARGUMENT = 20; PACKET_BYTES = 48
ACTION_RENAME_DISK = 9; ACTION_INHIBIT = 31

InitRastPort = -198; LoadView = -222; WaitBlit = -228; WaitTOF = -270; RectFill = -306; SetAPen = -342; InitView = -360
InitBitMap = -390; GetSprite = -408; OwnBlitter = -456; DisownBlitter = -462
GB_ACTIVE_VIEW = 34; GB_LONG_FRAME_LIST = 50; GB_SHORT_FRAME_LIST = 54
V_LONG_FRAME_LIST = 4; V_SHORT_FRAME_LIST = 8; VIEW_STRUCTURE_BYTES = 18
CRL_START = 4; CRL_COUNT = 8; CPRLIST_BYTES = 10
BM_PLANES = 8; BITMAP_BYTES = 40; RP_BITMAP = 4; RASTPORT_BYTES = 100; SIMPLE_SPRITE_BYTES = 12

AutoRequest = -348

IND_ADDHANDLER = 9; RawKeyConvert = -48; CONU_LIBRARY = -1
IE_CLASS = 4; IE_CODE = 6; IE_QUALIFIER = 8; IE_X = 10; EVENT_BYTES = 22
IECLASS_RAWKEY = 1; IECLASS_RAWMOUSE = 2; IECODE_LBUTTON = 0x68; IEQUALIFIER_CAPSLOCK = 4

IOA_DATA = 34; IOA_LENGTH = 38; IOA_PERIOD = 42; IOA_VOLUME = 44; IOA_CYCLES = 46
ADCMD_PERVOL = 12; ADIOF_PERVOL = 0x10; ADALLOC_MAXPREC = 127

GetUnit = -18; GiveUnit = -24
DRU_BLOCK = MESSAGE_BYTES; DRU_SYNC = DRU_BLOCK + INTERRUPT_BYTES; DRU_INDEX = DRU_SYNC + INTERRUPT_BYTES
DISK_UNIT_BYTES = DRU_INDEX + INTERRUPT_BYTES
AbleICR = -18

.macro dos function
        library dos_base(a4), \function
.endm

.macro graphics function
        library graphics_base(a4), \function
.endm

| Makes an interrupt's entry of a routine. It leaves Z set, so that other servers run too.
.macro server routine
        movem.l d2-d3/a2/a4-a6, -(sp)
        move.l  a1, a4
        lea     -GLOBALS_OFFSET(a4), a5
        bsr     \routine
        movem.l (sp)+, d2-d3/a2/a4-a6
        lea     CUSTOM, a0
        moveq   #0, d0
        rts
.endm

| Fills in the Interrupt structure at `place`(a4). Out: a1 it.
.macro make_interrupt place, entry
        lea     \place(a4), a1
        lea     \entry(pc), a0
        bsr     fill_interrupt
.endm
