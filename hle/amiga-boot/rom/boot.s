| The built-in boot: what has to be guest code. The rest is in src/, and is reached by writing a number to SERVICE_PORT.
| The high byte of the number is a table, and the low byte a function or vector in it; src/rom.rs has the same numbers.

	.equ	SERVICE_PORT, 0xF7FFFE
	.equ	EXEC, 0x000
	.equ	GRAPHICS, 0x100
	.equ	TRACKDISK, 0x200
	.equ	EXCEPTIONS, 0x300
	.equ	POWER_ON, 0x400
	.equ	LOAD_BOOT_BLOCK, 0x401
	.equ	BOOT_BLOCK_RETURNED, 0x402
	.equ	PROGRAM_RETURNED, 0x403
	.equ	STUBS, 0x100		| from the start of the ROM
	.equ	STUB_SIZE, 10
	.equ	TABLE_LENGTH, 176

	.equ	CUSTOM, 0xDFF000
	.equ	DMACONR, 0x02
	.equ	VPOSR, 0x04
	.equ	INTENAR, 0x1C
	.equ	INTREQR, 0x1E
	.equ	DMACON, 0x96
	.equ	INTENA, 0x9A
	.equ	INTREQ, 0x9C
	.equ	CIAA, 0xBFE001
	.equ	CIAB, 0xBFD000
	.equ	PRA, 0x000
	.equ	PRB, 0x100
	.equ	DDRA, 0x200
	.equ	DDRB, 0x300
	.equ	ICR, 0xD00
	.equ	CRA, 0xE00
	.equ	INT_VECTORS, 84		| in ExecBase

	.macro service number
	move.w	#\number,SERVICE_PORT
	.endm

header:	.word	0x1111
	jmp	reset:l
	.word	0, 0xFFFF
	.word	34, 5			| the version that it stands for

| A stub for each function of a table, by its offset from its library's base divided by six.
	.macro stubs table, count
	.set	number, 0
	.rept	\count
	.org	STUBS + (\table / 0x100 * TABLE_LENGTH + number) * STUB_SIZE
	.if	\table + number == EXEC + 30/6
	bra.w	supervisor
	.elseif	\table + number == EXEC + 150/6
	bra.w	super_state
	.elseif	\table + number == EXEC + 156/6
	bra.w	user_state
	.elseif	\table + number == GRAPHICS + 228/6
	bra.w	wait_blit
	.elseif	\table + number == GRAPHICS + 270/6
	bra.w	wait_top_of_frame
	.else
	service	\table + number
	rts
	.endif
	.set	number, number + 1
	.endr
	.endm

	stubs	EXEC, TABLE_LENGTH
	stubs	GRAPHICS, TABLE_LENGTH
	stubs	TRACKDISK, TABLE_LENGTH
	stubs	EXCEPTIONS, 64
	.equ	exception_stubs, header + STUBS + EXCEPTIONS / 0x100 * TABLE_LENGTH * STUB_SIZE

reset:	move.w	#0x2700,sr
	lea	CIAA,a0
	move.b	#3,DDRA(a0)
	move.b	#0,PRA(a0)		| RAM in place of the ROM's overlay
	move.b	#0x7F,ICR(a0)
	move.b	#0x88,ICR(a0)		| the keyboard
	lea	CIAB,a0
	move.b	#0x7F,ICR(a0)
	move.b	#0xFF,PRB(a0)
	move.b	#0xFF,DDRB(a0)
	move.b	#0x87,PRB(a0)		| select every drive, with its motor off
	move.b	#0xFF,PRB(a0)
	lea	CUSTOM,a0
	move.w	#0x7FFF,INTENA(a0)
	move.w	#0x7FFF,INTREQ(a0)
	move.w	#0x7FFF,DMACON(a0)

	lea	8.w,a0
	lea	exception_stubs + 2 * STUB_SIZE(pc),a1
	moveq	#61,d0
1:	move.l	a1,(a0)+
	lea	STUB_SIZE(a1),a1
	dbra	d0,1b
	move.l	#privilege_violation,0x20.w
	lea	0x60.w,a0
	.irp	handler, ignore, level_1, level_2, level_3, level_4, level_5, level_6, ignore
	move.l	#\handler,(a0)+
	.endr

	lea	acknowledge(pc),a2
	lea	call_servers(pc),a3
	service	POWER_ON		| sets both stacks and a6
	move.w	#0xE02C,CUSTOM+INTENA	| as Kickstart leaves them: both CIAs, the vertical blank and software
	move.w	#0,sr

1:	service	LOAD_BOOT_BLOCK		| gives its entry in a0, or zero while there is no disk, and the request in a1
	move.l	a0,d0
	bne.s	2f
	bsr.s	wait_top_of_frame
	bra.s	1b
2:	jsr	(a0)
	service	BOOT_BLOCK_RETURNED
	move.l	4.w,a6
	jsr	(a0)
	service	PROGRAM_RETURNED
3:	bra.s	3b

wait_top_of_frame:
	moveq	#0,d1
1:	move.l	d1,d0
	move.l	CUSTOM+VPOSR,d1
	and.l	#0x1FF00,d1
	cmp.l	#0x10000,d0		| a read that straddles line 256 must not pass for the top
	bcs.s	1b
	cmp.l	d0,d1
	bcc.s	1b
	rts

wait_blit:
	tst.w	CUSTOM+DMACONR
1:	btst	#6,CUSTOM+DMACONR
	bne.s	1b
	rts

| Runs the routine at a5, which ends with rte.
supervisor:
	or.w	#0x2000,sr
	pea	just_return(pc)
	move.w	sr,-(sp)
	jmp	(a5)
privilege_violation:
	cmp.l	#supervisor,2(sp)
	bne.w	exception_stubs + 8 * STUB_SIZE
	move.l	#just_return,2(sp)
	jmp	(a5)

| Goes on in supervisor mode on the caller's stack. Gives the supervisor stack, or zero if it was in that mode.
super_state:
	move.l	a5,a0
	lea	1f(pc),a5
	bra.s	supervisor
1:	move.l	a0,a5
	moveq	#0,d0
	btst	#5,(sp)
	bne.s	ignore
	addq.l	#6,sp
	move.l	sp,d0
	move.l	usp,a0
	move.l	a0,sp
just_return:
	rts
ignore:	rte

user_state:
	tst.l	d0
	beq.s	just_return
	move.l	(sp)+,a0
	move.l	sp,usp
	move.l	d0,sp
	and.w	#0xDFFF,sr
	jmp	(a0)

	.macro level number, sources
level_\number:
	movem.l	d0-d1/a0-a1/a5-a6,-(sp)
	.if	\number == 2
	bsr.w	serve_keyboard
	.elseif	\number == 6
	tst.b	CIAB+ICR
	.endif
	move.w	#\sources,d0
	bra.w	interrupt
	.endm

	level	1, 0x0007
	level	2, 0x0008
	level	3, 0x0070
	level	4, 0x0780
	level	5, 0x1800
	level	6, 0x2000

| Calls the vector of the lowest of the sources in d0 that is active, with that source's bit in d0.
interrupt:
	lea	CUSTOM,a0
	move.w	INTENAR(a0),d1
	and.w	INTREQR(a0),d1
	and.w	d1,d0
	beq.s	3f
	move.l	4.w,a6
	lea	INT_VECTORS(a6),a5
	move.w	d0,a1
	moveq	#1,d0
1:	exg	d1,a1
	lsr.w	#1,d1
	exg	d1,a1
	bcs.s	2f
	lea	12(a5),a5
	add.w	d0,d0
	bra.s	1b
2:	movem.l	(a5),a1/a5
	jsr	(a5)
3:	movem.l	(sp)+,d0-d1/a0-a1/a5-a6
	rte

| Calls those in the list at a1, until one returns with the zero flag clear.
call_servers:
	movem.l	d0/a2,-(sp)
	move.l	(a1),a2
1:	tst.l	(a2)
	beq.s	2f
	movem.l	14(a2),a1/a5
	move.l	(a2),a2
	lea	CUSTOM,a0
	jsr	(a5)
	beq.s	1b
2:	movem.l	(sp)+,d0/a2
acknowledge:
	move.w	d0,CUSTOM+INTREQ
	rts

| The keyboard sends nothing more until its data line has been held low for 85 microseconds.
serve_keyboard:
	btst	#3,CIAA+ICR
	beq.s	2f
	bset	#6,CIAA+CRA
	moveq	#70,d0
1:	dbra	d0,1b
	bclr	#6,CIAA+CRA
2:	rts
