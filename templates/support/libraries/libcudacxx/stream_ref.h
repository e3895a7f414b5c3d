// cuda::stream_ref, a stream that the holder does not own.
#pragma once

#include "namespaces.h"

#ifdef __cplusplus
extern "C++" {

#include <hip/hip_runtime_api.h>
#include <stdexcept>

namespace w2w::cuda {

class stream_ref {
public:
    using value_type = hipStream_t;

    stream_ref() = default;
    constexpr stream_ref(hipStream_t stream) noexcept : stream_(stream) {}

    constexpr hipStream_t get() const noexcept { return stream_; }

    void sync() const { check(hipStreamSynchronize(stream_)); }
    void wait() const { sync(); }

    bool is_done() const {
        const hipError_t status = hipStreamQuery(stream_);
        if (status != hipErrorNotReady) check(status);
        return status == hipSuccess;
    }

    bool ready() const { return is_done(); }

    int priority() const {
        int value = 0;
        check(hipStreamGetPriority(stream_, &value));
        return value;
    }

    friend constexpr bool operator==(stream_ref a, stream_ref b) noexcept { return a.stream_ == b.stream_; }
    friend constexpr bool operator!=(stream_ref a, stream_ref b) noexcept { return a.stream_ != b.stream_; }

private:
    static void check(hipError_t status) {
        if (status != hipSuccess) throw ::std::runtime_error(hipGetErrorString(status));
    }

    hipStream_t stream_ = nullptr;
};

}  // namespace w2w::cuda

}  // extern "C++"
#endif
