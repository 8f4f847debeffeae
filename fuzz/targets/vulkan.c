#include "fuzz/targets/vulkan.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "fuzz/resources.h"
#include "fuzz/targets/library.h"

/* The start of VkPhysicalDeviceProperties, and room for its rest. */
typedef struct {
    uint32_t versions_and_ids[4];
    uint32_t type;
    char name[256];
    uint64_t rest[256];
} Properties;

static VulkanDevices list_devices(void *loader) {
    enum { INSTANCE_INFO = 1, CPU_TYPE = 4, MOST_DEVICES = 16 };
    int (*create)(const void *, const void *, void **) = dlsym(loader, "vkCreateInstance");
    int (*list)(void *, uint32_t *, void **) = dlsym(loader, "vkEnumeratePhysicalDevices");
    void (*describe)(void *, Properties *) = dlsym(loader, "vkGetPhysicalDeviceProperties");
    void (*destroy)(void *, const void *) = dlsym(loader, "vkDestroyInstance");
    VulkanDevices found = {0};
    const uint32_t plainest_request[16] = {INSTANCE_INFO};
    void *instance;
    if (!create || !list || !describe || !destroy || create(plainest_request, NULL, &instance) != 0)
        return found;
    void *devices[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (list(instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Properties properties;
        describe(devices[i], &properties);
        found.has_gpu |= properties.type != CPU_TYPE;
        if (properties.type == CPU_TYPE)
            found.software = phrase("%s", properties.name);
    }
    destroy(instance, NULL);
    return found;
}

static const char *find_file(const char *near, const char *pattern, Arena *arena) {
    const char *const prefixes[] = {path_join(arena, path_folder(near, arena), ".."),
                                    getenv("CONDA_PREFIX"),
                                    resource_path("runtimes/lavapipe", arena)};
    const char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(prefixes); i++)
        found = library_match(prefixes[i], pattern, arena);
    return found;
}

VulkanDevices vulkan_start(const char *near) {
    Arena arena = {0};
    /* Lavapipe spends far longer on optimizing a shader than our small cases on running it. */
    setenv("GALLIVM_PERF", "nopt", 0);
    /* A runtime that asks for the loader by its name then gets this one. */
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    const char *path = loader ? NULL : find_file(near, "lib/libvulkan.so.1", &arena);
    if (path)
        loader = dlopen(path, RTLD_NOW);
    VulkanDevices devices = loader ? list_devices(loader) : (VulkanDevices){0};
    const char *lavapipe = find_file(near, "share/vulkan/icd.d/lvp_icd*.json", &arena);
    if (loader && lavapipe && !devices.has_gpu && !*devices.software.text) {
        setenv("VK_ADD_DRIVER_FILES", lavapipe, 0);
        devices = list_devices(loader);
    }
    arena_free(&arena);
    return devices;
}
