; Code that changes itself, in the way that KIND picks. It runs for ever.
cpu 286
org 0x100

%ifidn KIND, variables
; A counter and a sum live between the instructions that use them.
again:  inc word [count]
        jmp short add_it
count:  dw 0
add_it: mov ax, [count]
        add [sum], ax
        jmp short again
sum:    dw 0

%elifidn KIND, operand
; Each round changes an immediate of the next.
again:  add ax, strict word 0
step    equ $ - 2
        xor bx, ax
        inc word [step]
        jmp again

%elifidn KIND, opcode
; The inner loop adds or subtracts, as the outer one has patched it.
again:  xor byte [inner], 0x01 ^ 0x29
        mov cx, 12
inner:  add ax, bx
        rol bx, 1
        xor bx, cx
        loop inner
        jmp again

%elifidn KIND, compiled
; A routine of 32 stores is written afresh, with other values, before each call.
again:  mov di, buffer
        mov cx, 32
write:  mov ax, 0x06C7                  ; MOV word [address], value
        stosw
        lea ax, [di + 0x4000]
        stosw
        inc dx
        mov ax, dx
        stosw
        loop write
        mov byte [di], 0xC3
        call buffer
        jmp again

%elifidn KIND, overlays
; Two routines are copied to one place by turns, and each loops 60 times there.
again:  mov si, first
        call run
        mov si, second
        call run
        jmp again
run:    mov di, buffer
        mov cx, second - first
        rep movsb
        mov cx, 60
        jmp buffer
first:  add ax, cx
        xor bx, ax
        rol bx, 1
        loop first
        ret
second: sub bx, cx
        ror ax, 1
        add ax, bx
        loop second
        ret
%endif

buffer:
