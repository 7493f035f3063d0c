; Captive's random generators, which Lantern lacks. They scatter pixels; then a sum of the screen, and one of this
; program's own code, are printed.

        cpu 8086
        org 100h

start:  mov ax, 13h
        int 10h
        mov ax, 0A000h
        mov es, ax
        mov si, ROUNDS
.round: mov cx, 1000
.dot:   call main_random
        mov di, ax
        call combat_random
        add di, ax
        call map_random
        stosb
        loop .dot
        dec si
        jnz .round

        mov cx, 64000
        call print_sum
        push ds
        pop es
        mov si, start
        mov cx, code_end - start
        call print_sum
        mov ax, 4C00h
        int 21h

; generator STATE, ROTATION, INVERTED BITS, WHETHER THE RESULT IS KEPT. Returns AX, and changes DX.
%macro generator 4
        mov ax, [%1]
        mov dx, 5E5h
        mul dx
        add ax, 29h
        mov [%1], ax
        times %2 ror ax, 1
        xor ax, %3
    %if %4
        mov [%1], ax
    %endif
        ret
%endmacro

main_random:    generator main_state, 3, 800h, 1
combat_random:  generator combat_state, 2, 0, 0
map_random:     generator map_state, 4, 800h, 0

; Of CX bytes at ES:SI, as four letters.
print_sum:
        xor bx, bx
.byte:  rol bx, 1
        add bl, [es:si]
        inc si
        loop .byte
        mov cx, 4
.letter:
        times 4 rol bx, 1
        mov dl, 15
        and dl, bl
        add dl, "A"
        mov ah, 2
        int 21h
        loop .letter
        ret
code_end:

main_state:     dw 1
combat_state:   dw 3039h
map_state:      dw 0ABCDh
