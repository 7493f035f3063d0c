/* Bookkeeping: a heap sort, a hash table, a text search, long multiplication and a CRC. */
#include "bench.h"

#define KEYS 300
#define BUCKETS 512
#define TEXT 1500
#define DIGITS 40

static u16 seed, keys[KEYS], table[BUCKETS];
static u8 text[TEXT], left[DIGITS], right[DIGITS], product[2 * DIGITS];

static u16 next(void) {
    seed ^= (u16)(seed << 7);
    seed ^= (u16)(seed >> 9);
    seed ^= (u16)(seed << 8);
    return seed;
}

static void sift(u16 root, u16 end) {
    u16 child, key = keys[root];
    while ((child = (u16)(2 * root + 1)) < end) {
        if (child + 1 < end && keys[child] < keys[child + 1]) child++;
        if (keys[child] <= key) break;
        keys[root] = keys[child];
        root = child;
    }
    keys[root] = key;
}

static u16 sort(void) {
    u16 i, top;
    for (i = 0; i < KEYS; i++) keys[i] = next() | 1;
    for (i = KEYS / 2; i > 0; i--) sift(i - 1, KEYS);
    for (i = KEYS - 1; i > 0; i--) {
        top = keys[0];
        keys[0] = keys[i];
        keys[i] = top;
        sift(0, i);
    }
    return keys[KEYS / 2];
}

static u16 probes(void) {
    u16 i, slot, count = 0;
    for (i = 0; i < BUCKETS; i++) table[i] = 0;
    for (i = 0; i < 3 * KEYS; i++) {
        u16 key = keys[i < KEYS ? i : next() & 255];
        for (slot = (key ^ key >> 6) & (BUCKETS - 1); table[slot] && table[slot] != key; count++)
            slot = (slot + 1) & (BUCKETS - 1);
        table[slot] = key;
    }
    return count;
}

static u16 search(void) {
    u16 i, j, word, found = 0;
    for (i = 0; i < TEXT; i++) text[i] = 'a' + (next() >> 5 & 3);
    for (word = 0; word < 20; word += 4)
        for (i = 0; i + 4 <= TEXT; i++) {
            for (j = 0; j < 4 && text[i + j] == text[word + j]; j++) {}
            found += j == 4;
        }
    return found;
}

static u16 multiply(void) {
    u16 i, j, carry;
    for (i = 0; i < DIGITS; i++) left[i] = next(), right[i] = next(), product[i] = 0;
    for (i = 0; i < DIGITS; i++) {
        for (carry = j = 0; j < DIGITS; j++) {
            carry += (u16)((u16)left[i] * right[j]) + product[i + j];
            product[i + j] = carry;
            carry >>= 8;
        }
        product[i + DIGITS] = carry;
    }
    return product[DIGITS] | (u16)product[DIGITS + 1] << 8;
}

u16 workload_round(void) {
    u16 i, bit, crc;
    seed = 1;
    crc = sort();
    crc += probes();
    crc += search();
    crc += multiply();
    for (i = 0; i < TEXT; i++) {
        view[i] = text[i];
        crc ^= text[i];
        for (bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xA001 : crc >> 1;
    }
    return crc;
}
