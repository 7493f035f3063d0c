| The operating system's calls and structures. A call may change D0-D1, A0-A1 and A6.

EXEC_BASE               = 4
VBLANK_FREQUENCY        = 530

AddIntServer = -168; AllocMem = -198; AllocAbs = -204; FreeMem = -210; FindTask = -294; AllocSignal = -330
PutMsg = -366; GetMsg = -372; WaitPort = -384; SetFunction = -420; OpenDevice = -444; DoIO = -456; CheckIO = -468
WaitIO = -474; AbortIO = -480; OpenResource = -498; OpenLibrary = -552

MEMF_CHIP               = 2
MEMF_CLEAR              = 0x10000

LN_TYPE = 8; LN_PRI = 9; LN_NAME = 10
MN_REPLY_PORT = 14; MN_LENGTH = 18; MESSAGE_BYTES = 20
IO_DEVICE = 20; IO_UNIT = 24; IO_COMMAND = 28; IO_FLAGS = 30; IO_ERROR = 31; IO_ACTUAL = 32; IO_LENGTH = 36
IO_DATA = 40; IO_OFFSET = 44
CMD_READ = 2; CMD_WRITE = 3; TD_MOTOR = 9; TD_FORMAT = 11; TD_CHANGESTATE = 14; TD_PROTSTATUS = 15

BLOCK_BYTES             = 512
TRACK_BLOCKS            = 11
TRACK_BYTES             = TRACK_BLOCKS * BLOCK_BYTES
ROOT_BLOCK              = 880

Open = -30; Close = -36; Read = -42; Write = -48; Output = -60; Seek = -66; DeleteFile = -72; Rename = -78; Lock = -84
UnLock = -90; DeviceProc = -174; Delay = -198

MODE_OLDFILE = 1005; MODE_NEWFILE = 1006; OFFSET_BEGINNING = -1; SHARED_LOCK = -2

| Calls a function of the library whose base is at `base`.
.macro library base, function
        move.l  \base, a6
        jsr     \function(a6)
.endm

.macro exec function
        library EXEC_BASE, \function
.endm

| Puts the address of some text in a register.
.macro text_in register, text
        lea     text\@(pc), \register
        .text   1
text\@: .asciz  "\text"
        .text   0
.endm
