! Nexus's three routines as functions, which Cresset lacks. Each round unpacks random bytes as PRS3, copies the result
! into a bitmap that VDP2 shows, and clears a part of VDP1's VRAM and of that bitmap. It ends asleep.

BLOCK           = 0x06020000
UNPACKED        = 0x06030000
RING            = 0x06040000
VDP1_VRAM       = 0x25C00000
BITMAP          = 0x25E00000
VDP2            = 0x25F80000
STREAM_BYTES    = 1024

        .macro  li value, register
        mov.l   .Lconstant\@, \register
        .text   1
        .balign 4
.Lconstant\@:
        .long   \value
        .text   0
        .endm

        .macro  set_vdp2 offset, value
        li      VDP2+\offset, r1
        li      \value, r0
        mov.w   r0, @r1
        .endm

! Steps the generator in r14, and leaves 16 bits in r0.
        .macro  random
        mul.l   r13, r14
        sts     macl, r14
        add     #11, r14
        mov     r14, r0
        shlr16  r0
        .endm

        .macro  call routine
        bsr     \routine
        nop
        .endm

        li      0xF0, r0
        ldc     r0, sr
        li      0x060FFFFC, r15
        set_vdp2 0x10, 0x4444           ! CYCA0: every cycle is NBG0's
        set_vdp2 0x20, 0x0001           ! BGON
        set_vdp2 0x28, 0x0032           ! CHCTLA: a bitmap of 32,768 colours
        set_vdp2 0x78, 0x0001           ! ZMXIN0
        set_vdp2 0x7C, 0x0001           ! ZMYIN0
        set_vdp2 0xF8, 0x0001           ! PRINA
        set_vdp2 0x00, 0x8000           ! TVMD
        li      3141592621, r13
        mov     #1, r14
        li      ROUNDS, r12
        mov     #0, r11                 ! where in the bitmap

round:  li      BLOCK, r4
        li      0x50525333, r0
        mov.l   r0, @r4
        random
        and     #0xFF, r0
        add     #100, r0
        add     r0, r0
        mov     r0, r10                 ! the size
        mov.l   r0, @(8, r4)
        add     #16, r4
        li      STREAM_BYTES/2, r1
1:      random
        mov.w   r0, @r4
        dt      r1
        bf/s    1b
        add     #2, r4

        li      BLOCK, r4
        li      UNPACKED, r5
        call    unpack_prs3
        li      UNPACKED, r4
        li      BITMAP, r5
        add     r11, r5
        mov     r10, r6
        call    copy_bytes
        shlr2   r10
        li      BITMAP+16, r4
        add     r11, r4
        mov     r10, r5
        call    clear_words
        li      VDP1_VRAM+0x1000, r4
        mov     r10, r5
        call    clear_words
        li      0x400, r0
        add     r0, r11
        li      0x1FFFF, r0
        and     r0, r11
        dt      r12
        bf      round
2:      sleep
        bra     2b
        nop

! r6 bytes from r4 to r5.
copy_bytes:
        mov.b   @r4+, r0
        mov.b   r0, @r5
        dt      r6
        bf/s    copy_bytes
        add     #1, r5
        rts
        nop

! r5 words at r4.
clear_words:
        mov     #0, r0
1:      mov.w   r0, @r4
        dt      r5
        bf/s    1b
        add     #2, r4
        rts
        nop

! The block at r4 to r5. In the loop: r2 the flags under a marker, r3 the place in the ring at r6, r8 the bytes left.
unpack_prs3:
        mov.l   r8, @-r15
        mov.l   r9, @-r15
        mov.l   r10, @-r15
        mov.l   @r4, r0
        mov.l   @(8, r4), r8
        add     #16, r4
        li      RING+4096, r6
        li      1024, r1
        mov     #0, r0
1:      dt      r1
        bf/s    1b
        mov.l   r0, @-r6
        li      4095, r7
        li      0xFEE, r3
        mov     #1, r2
2:      mov     r2, r0
        cmp/eq  #1, r0
        bf      3f
        mov.b   @r4+, r2
        extu.b  r2, r2
        li      0x100, r0
        or      r0, r2
3:      shlr    r2
        mov.b   @r4+, r1
        bt/s    5f
        mov     #1, r10
        extu.b  r1, r9
        mov.b   @r4+, r0
        mov     #15, r10
        and     r0, r10
        add     #3, r10
        and     #0xF0, r0
        shll2   r0
        shll2   r0
        or      r0, r9
4:      mov     r9, r0
        mov.b   @(r0, r6), r1
        add     #1, r9
        and     r7, r9
5:      mov.b   r1, @r5
        add     #1, r5
        mov     r3, r0
        mov.b   r1, @(r0, r6)
        add     #1, r3
        dt      r8
        bt/s    6f
        and     r7, r3
        dt      r10
        bf      4b
        bra     2b
        nop
6:      mov.l   @r15+, r10
        mov.l   @r15+, r9
        rts
        mov.l   @r15+, r8
