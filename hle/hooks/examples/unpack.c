/* A port of the PC rehearsal's `unpack_groups`: five bytes give eight pixels. */

#include "../include/undercroft_hook.h"

undercroft_hook unpack_groups;

int unpack_groups(struct undercroft_call *call)
{
    const uint32_t source = call->arguments[0], target = call->arguments[1], groups = call->arguments[2];
    for (uint32_t group = 0; group < groups; group++) {
        uint8_t in[5];
        if (!call->read(call, source + 5 * group, in, sizeof in))
            return 0;
        const uint8_t pixels[8] = {
            in[0] & 31, in[1] & 31, in[1] >> 6 << 3 | in[0] >> 5, (in[2] & 15) << 1 | (in[1] >> 5 & 1),
            in[3] & 31, in[3] >> 5 << 2 | in[2] >> 6, in[4] & 31, in[4] >> 5 << 2 | (in[2] >> 4 & 3),
        };
        call->write(call, target + 8 * group, pixels, sizeof pixels);
    }
    call->results[0] = 5 * groups;
    call->results[1] = 8 * groups;
    return 1;
}
