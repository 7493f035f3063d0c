/* Pictures: lines, a flood fill, the game of Life and a recursive curve. */
#include "bench.h"

#define SIDE 32
#define STACK 4000

static u16 seed, stack[STACK];
static u8 cells[2][(SIDE + 2) * (SIDE + 2)];

static u16 next(void) {
    return seed = (u16)(seed * 25173u + 13849u);
}

static void line(i16 x, i16 y, i16 to_x, i16 to_y, u8 ink) {
    i16 wide = to_x > x ? to_x - x : x - to_x, tall = to_y > y ? y - to_y : to_y - y, error = wide + tall, twice;
    u8 *pixel = view + (u16)y * VIEW_W + x;
    while (*pixel = ink, x != to_x || y != to_y) {
        twice = 2 * error;
        if (twice >= tall) error += tall, to_x > x ? (x++, pixel++) : (x--, pixel--);
        if (twice <= wide) error += wide, to_y > y ? (y++, pixel += VIEW_W) : (y--, pixel -= VIEW_W);
    }
}

static void curve(i16 x, i16 y, i16 to_x, i16 to_y, u16 depth) {
    i16 mid_x = (u16)(x + to_x + y - to_y) >> 1, mid_y = (u16)(y + to_y + to_x - x) >> 1;
    if (depth == 0) {
        line(x, y, to_x, to_y, 3);
        return;
    }
    curve(x, y, mid_x, mid_y, depth - 1);
    curve(to_x, to_y, mid_x, mid_y, depth - 1);
}

static u16 flood(u16 start) {
    u16 at, top = 0, count = 0;
    for (stack[top++] = start; top > 0 && count < STACK / 4;) {
        at = stack[--top];
        if (at < VIEW_W || at >= VIEW_W * (VIEW_H - 1) || view[at]) continue;
        view[at] = 5, count++;
        stack[top++] = at - VIEW_W, stack[top++] = at + VIEW_W, stack[top++] = at - 1, stack[top++] = at + 1;
    }
    return count;
}

static u16 live(u8 *old, u8 *young) {
    u16 x, y, at = SIDE + 3, alive = 0;
    for (y = 0; y < SIDE; y++, at += 2)
        for (x = 0; x < SIDE; x++, at++) {
            u8 *above = old + at - (SIDE + 2), *below = old + at + (SIDE + 2);
            u8 near = above[-1] + above[0] + above[1] + old[at - 1] + old[at + 1] + below[-1] + below[0] + below[1];
            alive += young[at] = near == 3 || (near == 2 && old[at]);
        }
    return alive;
}

u16 workload_round(void) {
    u16 i, x, y, sum = 0;
    seed = 7;
    for (i = 0; i < VIEW_W * VIEW_H; i += 2) view[i] = view[i + 1] = 0;
    for (i = 0; i < 24; i++) {
        x = next() >> 9, y = next() >> 10;
        line(x, y, VIEW_W - 1 - (i << 2), VIEW_H - 1 - i, 1 + (i & 7));
    }
    curve(48, 50, 104, 50, 7);
    for (i = 0; i < 6; i++) sum += flood(VIEW_W + (next() >> 3));
    for (i = 0; i < sizeof cells[0]; i++) cells[0][i] = next() >> 15;
    for (i = 0; i < 3; i++) sum += live(cells[i & 1], cells[~i & 1]);
    for (i = 0; i < VIEW_W * VIEW_H; i += 7) sum = (u16)(sum << 1 | sum >> 15) + view[i];
    return sum;
}
