| A boot block that calls the system and checks its answers. It returns to `done` with the number of the first wrong one
| in d0, or zero. It needs a second drive with a blank disk.

	.macro call offset
	jsr	-\offset(a6)
	.endm
	.macro expect value, got=d0
	addq.l	#1,d7
	cmp.l	\value,\got
	bne.w	failed
	.endm
	.macro request command, length, offset
	move.l	a4,a1
	move.w	#\command,28(a1)
	move.l	#\length,36(a1)
	move.l	a3,40(a1)
	move.l	#\offset,44(a1)
	call	456			| DoIO
	.endm

	.ascii	"DOS\0"
	.long	0, 880
	moveq	#0,d7
	move.l	a1,a4

	move.l	#0x20002,d1
	call	216			| AvailMem, the largest of chip RAM
	move.l	d0,d6
	move.l	#0x2001,d0
	move.l	#0x10002,d1
	call	198			| AllocMem
	move.l	d0,a3
	expect	#0, (a3)
	move.l	a3,a1
	call	534			| TypeOfMem
	expect	#3
	move.l	#0x100,d0
	lea	0x60000,a1
	call	204			| AllocAbs
	expect	#0x60000
	move.l	#0x100,d0
	call	204
	expect	#0
	move.l	#0x100,d0
	call	210			| FreeMem
	move.l	#0x20002,d1
	call	216
	sub.l	#0x2008,d6
	expect	d6
	move.l	#0x80000,d0
	moveq	#2,d1
	call	198
	expect	#0

	request	2, 0x1000, 0x1400	| across two tracks; each long of the disk is its own offset
	expect	#0
	expect	#0x23FC, 0xFFC(a3)
	request	2, 0x200, 0x2C00	| a track of another format
	expect	#21
	lea	trackdisk(pc),a0
	moveq	#1,d0
	call	444			| OpenDevice
	expect	#0
	request	3, 0x400, 0x1400
	clr.l	0x3FC(a3)
	request	2, 0x400, 0x1400
	expect	#0x17FC, 0x3FC(a3)
	request	0x8003, 0x400, 0x1400	| ETD_WRITE, with a count from before this disk went in
	expect	#29

	lea	graphics(pc),a1
	call	408			| OldOpenLibrary
	expect	156(a6)
	move.l	d0,d5
	move.l	a3,a1
	clr.l	22(a1)
	clr.b	9(a1)
	move.l	a3,14(a1)
	lea	count(pc),a0
	move.l	a0,18(a1)
	exg	d5,a6
	call	270			| WaitTOF
	exg	d5,a6
	moveq	#5,d0
	call	168			| AddIntServer, for the vertical blank
	exg	d5,a6
	call	270
	call	270
	call	270
	exg	d5,a6
	expect	#3, 22(a3)
	lea	32(a3),a1
	moveq	#4,d0
	call	168			| the same for the copper
	call	174			| RemIntServer
	moveq	#0x10,d0
	and.w	0xDFF01C,d0
	expect	#0

	lea	read_mode(pc),a5
	call	30			| Supervisor
	expect	#0x2000
	move.l	sp,d6
	call	150			| SuperState
	move.w	#0x2000,sr
	call	156			| UserState
	move.l	sp,d0
	expect	d6

	moveq	#0,d7
failed:	lea	done(pc),a0
	moveq	#0,d0
	rts
done:	move.l	d7,d0
	rts

count:	addq.l	#1,22(a1)
	moveq	#0,d0
	rts
read_mode:
	move.w	sr,d0
	and.l	#0x2000,d0
	rte

trackdisk:
	.asciz	"trackdisk.device"
graphics:
	.asciz	"graphics.library"
