/* tools/test links this into every program, in place of the C library's dlclose.
 *
 * Mesa keeps a few allocations in global variables for good. When the Vulkan loader unloads the
 * driver those variables vanish, and LeakSanitizer reports leaks from an unknown module. A driver
 * that stays loaded needs no suppression, so a Vulkan object that we fail to destroy is still
 * reported, and by name. */
#include <dlfcn.h>

int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
