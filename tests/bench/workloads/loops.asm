; Loops that have exact hooks, of the kind that KIND picks. It runs for ever.
cpu 286
org 0x100

        mov ax, 0x13
        int 0x10
        push 0xA000
        pop es
again:  xor si, si
        xor di, di
        mov cx, 32000
%ifidn KIND, copy
        rep movsw
%elifidn KIND, fill
fill:   stosw
        loop fill
        inc ax
%elifidn KIND, retrace
        mov dx, 0x3DA
before: in al, dx
        test al, 8
        jz before
during: in al, dx
        test al, 8
        jnz during
%elifidn KIND, timer
        push 0x40
        pop ds
        mov ax, [0x6C]
same:   cmp ax, [0x6C]
        je same
%endif
        jmp again
