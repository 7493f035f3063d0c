/* A routine of your own, which Undercroft checks against a guest's or runs in its place. See docs/hooks.md. */

#ifndef UNDERCROFT_HOOK_H
#define UNDERCROFT_HOOK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Valid only during the call, and on its thread. Pass the pointer itself to `read` and `write`, never a copy. */
struct undercroft_call {
    /* 1. Later versions add fields at the end. */
    const uint32_t version;
    /* The values of the binding's `arguments`, in order. Addresses are linear. */
    const uint32_t argument_count;
    const uint32_t *const arguments;
    /* `result1` to `result4` of the binding. They start as 0. */
    uint32_t results[4];
    /* Both move `length` bytes in the guest's order, and a read sees earlier writes. They return 0 if that memory
       cannot be reached; the call is then left to the guest, whatever the hook returns. */
    int (*const read)(struct undercroft_call *call, uint32_t address, void *bytes, uint32_t length);
    int (*const write)(struct undercroft_call *call, uint32_t address, const void *bytes, uint32_t length);
};

/* Returns 1 when done, or 0 to leave this call to the guest. What it does must follow from its arguments and what it
   reads: going back in time calls it again. */
typedef int undercroft_hook(struct undercroft_call *call);

#ifdef __cplusplus
}
#endif

#endif
