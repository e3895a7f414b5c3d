// Loads, stores, copies and fences, with their ordering and scope.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../memory/coherence.h"
#include "addresses.h"

namespace w2w {
namespace ptx {

template <unsigned flags>
constexpr int scope_of = flags & sys   ? __HIP_MEMORY_SCOPE_SYSTEM
                         : flags & cta ? __HIP_MEMORY_SCOPE_WORKGROUP
                                       : __HIP_MEMORY_SCOPE_AGENT;

template <unsigned flags>
constexpr int order_of = flags & sc                     ? __ATOMIC_SEQ_CST
                         : (flags & acq_rel) == acq_rel ? __ATOMIC_ACQ_REL
                         : flags & acquire              ? __ATOMIC_ACQUIRE
                         : flags & release              ? __ATOMIC_RELEASE
                                                        : __ATOMIC_RELAXED;

// PTX requires an access to be aligned to its whole size.
template <typename Type, int count>
struct alignas(sizeof(Type) * count) __attribute__((may_alias)) stored {
    several<Type, count> values;
};

template <typename Type, int count = 1, unsigned flags = 0>
W2W_DEVICE_INLINE several<Type, count> ld(const char* address) {
    const auto* place = reinterpret_cast<const stored<Type, count>*>(address);
    if (!(flags & nc)) keep_order();
    if constexpr (flags & (relaxed | acquire) && !(flags & nc))
        return detail::coherent_load<scope_of<flags>, order_of<flags>>(place).values;
    else
        return detail::bit_cast<several<Type, count>>(*place);
}

template <typename Type, int count = 1, unsigned flags = 0>
W2W_DEVICE_INLINE void st(char* address, in_braces<Type, count> values) {
    auto* place = reinterpret_cast<stored<Type, count>*>(address);
    keep_order();
    if constexpr (flags & (relaxed | release))
        detail::coherent_store<scope_of<flags>, order_of<flags>>(place, {values});
    else
        *place = {values};
    keep_order();
}

// The strongest order serves for all.
template <unsigned flags>
W2W_DEVICE_INLINE void fence() {
    if (flags & sys)
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
    else if (flags & cta)
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    else
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

// The copy is made at once, so there is never anything to wait for. Bytes past `present` become zeros, and are not
// read.
template <int size>
W2W_DEVICE_INLINE void copy_filling(char* target, const char* source, uint32_t present) {
    stored<uint32_t, size / 4> data = {};
    if (present >= size) {
        data = *reinterpret_cast<const decltype(data)*>(source);
    } else if (present) {
#pragma unroll
        for (uint32_t at = 0; at < size; ++at)
            if (at < present) data.values.at[at / 4] |= uint32_t{uint8_t(source[at])} << at % 4 * 8;
    }
    *reinterpret_cast<decltype(data)*>(target) = data;
}

// The last operand is the number of bytes to read, or a predicate that says to read none.
template <typename Present = uint32_t>
W2W_DEVICE_INLINE void cp_async(char* target, const char* source, in<uint32_t> size, Present present = 16) {
    const uint32_t bytes = std::is_same_v<Present, bool> ? 16 * !present : as<uint32_t>(present);
    if (size.value == 4) copy_filling<4>(target, source, bytes);
    if (size.value == 8) copy_filling<8>(target, source, bytes);
    if (size.value == 16) copy_filling<16>(target, source, bytes);
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
