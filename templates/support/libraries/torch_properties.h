// Torch's device properties, with the warp size and compute capability that the translated kernels assume.
#pragma once

#include <map>
#include <mutex>

#include "target.h"

namespace w2w {

// Torch keeps one record for each device for ever, and so does this.
template <bool HasLogicalWarps, class Properties>
Properties* assumed_properties(Properties* actual) {
#ifdef __HIP_PLATFORM_AMD__
    static std::mutex mutex;
    static std::map<Properties*, Properties> copies;
    std::lock_guard<std::mutex> lock(mutex);
    auto entry = copies.emplace(actual, *actual);
    Properties& copy = entry.first->second;
    if (entry.second) {
        copy.major = W2W_COMPUTE_CAPABILITY / 10;
        copy.minor = W2W_COMPUTE_CAPABILITY % 10;
        if (HasLogicalWarps) copy.warpSize = W2W_WARP_SIZE;
#ifdef W2W_REPORTED_PROCESSOR_SHARED_BYTES
        copy.sharedMemPerBlockOptin = W2W_MOST_SHARED_BYTES;
        copy.sharedMemPerMultiprocessor = W2W_REPORTED_PROCESSOR_SHARED_BYTES;
#endif
    }
    return &copy;
#else
    return actual;
#endif
}

template <class Properties>
Properties* as_assumed(Properties* actual) {
    return assumed_properties<true>(actual);
}

template <class Properties>
Properties* as_assumed_at_hardware_width(Properties* actual) {
    return assumed_properties<false>(actual);
}

}  // namespace w2w
