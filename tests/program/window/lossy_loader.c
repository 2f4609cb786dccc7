/* Stands in for the Vulkan loader, and reports a lost device or surface when a test asks.
 *
 * A file `lose-device` or `lose-surface` in the working folder fails one call, and is then
 * removed. While there is a file `stay-lost`, every submission fails. */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { DEVICE_LOST = -4, SURFACE_LOST = -1000000000 };
typedef void *(*Lookup)(void *, const char *);

static Lookup device_lookup;
static int (*submit)(void *, uint32_t, const void *, uint64_t);
static int (*acquire)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *);

static int lossy_submit(void *queue, uint32_t count, const void *infos, uint64_t fence) {
    int result = submit(queue, count, infos, fence);
    return unlink("lose-device") == 0 || access("stay-lost", F_OK) == 0 ? DEVICE_LOST : result;
}

static int lossy_acquire(void *device, uint64_t chain, uint64_t timeout, uint64_t semaphore,
                         uint64_t fence, uint32_t *image) {
    if (unlink("lose-surface") == 0) return SURFACE_LOST;
    return acquire(device, chain, timeout, semaphore, fence, image);
}

static void *lossy_device_lookup(void *device, const char *name) {
    void *found = device_lookup(device, name);
    if (!strcmp(name, "vkQueueSubmit")) return submit = found, lossy_submit;
    if (!strcmp(name, "vkAcquireNextImageKHR")) return acquire = found, lossy_acquire;
    return found;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    Lookup lookup = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    void *found = lookup(instance, name);
    if (!strcmp(name, "vkGetDeviceProcAddr")) return device_lookup = found, lossy_device_lookup;
    return found;
}
