/* Vulkan on a machine that may have no GPU. */
#pragma once
#include <stdbool.h>

#include "base/text.h"

#define SOFTWARE_DEVICE_NOTE "a software device"

typedef struct {
    bool has_gpu;
    Phrase software; /* the name of a device that runs on the CPU; empty if there is none */
} VulkanDevices;

/* Loads Vulkan for this process. If the machine has no device, it adds Mesa's lavapipe from the
 * prefix that holds the library `near`, from the conda environment, or from `make runtimes`. */
VulkanDevices vulkan_start(const char *near);
