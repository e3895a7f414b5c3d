// Shared memory past the size of the LDS.
//
// A kernel that may ask for that much is compiled twice from one body. Its own form uses the LDS, and is launched when
// that is enough. Its backed form claims a slot of global memory for each block. backed_launch.h picks between them.
//
//     __global__ void reverse(int* data) { W2W_LARGE_SHARED(decltype(data)& data) {
//         extern __shared__ int tile[];
//         w2w::shared(tile)[threadIdx.x] = data[threadIdx.x];
//     } W2W_END_LARGE_SHARED((data), w2w::blocks_of<1024>, w2w::extent(), reverse) }
#pragma once

#ifdef __HIP__
extern "C++" {

#include "../backed_launch.h"
#include "../launch_bounds.h"
#include "../unconstructed.h"
#include "backing.h"

namespace w2w {
namespace detail {

// All that a backed block keeps in its dynamic LDS.
struct slot_claim {
    uint32_t slot, threads_left;
};

W2W_DEVICE_INLINE slot_claim& block_claim() {
    extern __shared__ slot_claim w2w_slot_claims[];
    return *w2w_slot_claims;
}

// Any function can find the hidden arguments, and a backed kernel's last argument lies just before them.
template <typename Value>
W2W_DEVICE_INLINE const __attribute__((address_space(4))) Value& hidden_argument(intptr_t offset) {
    using constant_byte = const __attribute__((address_space(4))) char;
    return *(const __attribute__((address_space(4)))
             Value*)((constant_byte*)__builtin_amdgcn_implicitarg_ptr() + offset);
}

W2W_DEVICE_INLINE auto& launch_backing() {
    return hidden_argument<backed_arguments>(-intptr_t{sizeof(backed_arguments)});
}

// Each kernel tells the compiler the answers, so these cost something only in a function that is not inlined.
W2W_DEVICE_INLINE bool has_backed_size() {
    constexpr int dynamic_lds_size = 120;
    return hidden_argument<uint32_t>(dynamic_lds_size) % backed_size_step == backed_size_mark;
}

W2W_DEVICE_INLINE bool has_backed_mark() { return launch_backing().mark == backed_mark; }

W2W_DEVICE_INLINE backing find_backing(backing_tag, int) {
    if (!has_backed_size() || !has_backed_mark()) return {};
    auto* slots = (__attribute__((address_space(1))) char*)launch_backing().slots;
    return {true, (char*)(slots + block_claim().slot * slot_bytes), slot_bytes, launch_backing().dynamic_bytes,
            launch_backing().static_bytes};
}

// There is a slot for every block that can be resident, so the search ends. It starts from the compute unit's number,
// so that a slot tends to stay in one cache.
W2W_DEVICE_INLINE void claim_slot(const backed_arguments& pool) {
    if ((__builtin_amdgcn_workitem_id_x() | __builtin_amdgcn_workitem_id_y() | __builtin_amdgcn_workitem_id_z()) == 0) {
        uint32_t slot = __smid() * backed_blocks_per_unit % pool.slot_count;
        while (__hip_atomic_exchange(pool.taken + slot, 1u, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT))
            slot = (slot + 1) % pool.slot_count;
        block_claim() = {slot, uint32_t{__builtin_amdgcn_workgroup_size_x()} * __builtin_amdgcn_workgroup_size_y() *
                                   __builtin_amdgcn_workgroup_size_z()};
    }
    __syncthreads();
}

// Threads may leave at any time, so the last one gives the slot back.
W2W_DEVICE_INLINE void let_go_of_backing(backing_tag, int) {
    if (!block_backing().is_used) return;
    slot_claim& claim = block_claim();
    if (__hip_atomic_fetch_add(&claim.threads_left, ~0u, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP) == 1)
        __hip_atomic_store(launch_backing().taken + claim.slot, 0u, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

// clang names a kernel's local classes differently in its two passes, so the body's class cannot be part of the backed
// form's name. It is looked up from the kernel instead.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-internal"
#pragma clang diagnostic ignored "-Wundefined-inline"
#pragma clang diagnostic ignored "-Wunused-function"
template <auto Kernel>
struct body_key {
    friend constexpr auto body_of(body_key);
};

template <auto Kernel, typename Body>
struct body_entry {
    friend constexpr auto body_of(body_key<Kernel>) { return Body{}; }
};
#pragma clang diagnostic pop

template <auto Kernel, typename... Parameters>
W2W_DEVICE_INLINE void run_backed(const backed_arguments& pool, Parameters&... parameters) {
    const bool has_size = has_backed_size(), has_mark = has_backed_mark();
    __builtin_assume(has_size);
    __builtin_assume(has_mark);
    claim_slot(pool);
    decltype(body_of(body_key<Kernel>{}))::run(parameters...);
    leave_block();
}

template <auto Kernel, unsigned MostThreads, typename... Parameters>
__global__ __attribute__((amdgpu_flat_work_group_size(1, MostThreads))) void backed(Parameters... parameters,
                                                                                    backed_arguments pool) {
    run_backed<Kernel>(pool, parameters...);
}

template <auto Kernel, typename Body, typename Blocks, typename... Parameters>
backed_form backed_form_of(void (*)(Parameters...)) {
    static_assert(sizeof(body_entry<Kernel, Body>), "");
    return {Blocks::template backed_form<Kernel, Parameters...>(), sizeof...(Parameters)};
}

// Tells the host how much of a kernel's static memory is backed. Naming the class is enough.
template <typename Body, size_t Bytes, size_t Span>
struct backed_static {
#ifndef __HIP_DEVICE_COMPILE__
    __attribute__((constructor(101))) static void enter() { static_backing_of<Body>().cover(Bytes, Span); }

    template <void (*)()>
    struct instantiating {};
    using instantiated = instantiating<enter>;
#endif
};

}  // namespace detail

// The first argument of a kernel's launch bounds, which decides how many registers its backed form may have.
template <unsigned MostThreads>
struct blocks_of {
    template <auto Kernel, typename... Parameters>
    static const void* backed_form() {
        return (const void*)detail::backed<Kernel, detail::bound_threads(MostThreads), Parameters...>;
    }
};

// The same for a kernel with a lane map, whose functions know that map by the section in which the kernel lies.
#define W2W_BLOCKS_OF(name, attributes)                                                                 \
    template <auto Kernel, unsigned MostThreads, typename... Parameters>                                \
    attributes __global__ void backed_##name(Parameters... parameters, detail::backed_arguments pool) { \
        detail::run_backed<Kernel>(pool, parameters...);                                                \
    }                                                                                                   \
    template <unsigned MostThreads>                                                                     \
    struct name##_blocks_of {                                                                           \
        template <auto Kernel, typename... Parameters>                                                  \
        static const void* backed_form() {                                                              \
            return (const void*)backed_##name<Kernel, MostThreads, Parameters...>;                      \
        }                                                                                               \
    }

// Tells the compiler that this kernel's shared memory is the LDS.
W2W_DEVICE_INLINE void assume_lds() {
    const bool has_size = detail::has_backed_size();
    __builtin_assume(!has_size);
}

// Takes the place of a kernel's parameter that has no name.
struct unnamed {
    template <typename Argument>
    __device__ unnamed(const Argument&) {}
};

// Starts a kernel's chain of static variables, with the bytes of LDS that those outside the chain leave.
template <size_t Bytes>
struct lds_room {
    static constexpr size_t lds_left = Bytes, backed_bytes = 0, backed_span = 0;
};

// A static variable, which is in the LDS if it fits after the one that is declared before it. Only the last may take
// the room that the backed form needs. Those that are backed are laid out from the slot's end.
template <typename Object, typename Previous, typename Body, bool IsLast = false>
struct placed {
    static constexpr size_t kept_free = IsLast && !Previous::backed_bytes ? 0 : detail::claim_room;
    static constexpr bool fits = sizeof(Object) + kept_free <= Previous::lds_left;
    static constexpr size_t lds_left = Previous::lds_left - (fits ? sizeof(Object) : 0);
    static constexpr size_t backed_bytes = Previous::backed_bytes + (fits ? 0 : sizeof(Object));
    static constexpr size_t backed_span = Previous::backed_span + (fits ? 0 : (sizeof(Object) + 1023) / 1024 * 1024);
    static_assert(backed_span <= detail::slot_bytes, "more shared memory than the assumed NVIDIA GPU has");
    static_assert(sizeof(detail::backed_static<Body, backed_bytes, backed_span>), "");

    unconstructed<typename std::conditional<fits, Object, char>::type> in_lds;
};

// Stands around each use of a variable that may be backed.
template <typename Object, typename Previous, typename Body, bool IsLast>
W2W_DEVICE_INLINE Object& shared(placed<Object, Previous, Body, IsLast>& variable) {
    using place = placed<Object, Previous, Body, IsLast>;
    if constexpr (place::fits) {
        return variable.in_lds.value;
    } else {
        const detail::backing backing = detail::block_backing();
        if (!backing.is_used) __builtin_trap();
        return *reinterpret_cast<Object*>(backing.start + backing.bytes - place::backed_span);
    }
}

template <typename Element>
W2W_INLINE auto shared(Element (&dynamic)[]) -> Element (&)[] {
#ifdef __HIP_DEVICE_COMPILE__
    const detail::backing backing = detail::block_backing();
    if (backing.is_used) return *reinterpret_cast<Element(*)[]>(backing.start);
#endif
    return dynamic;
}

// An `extern` variable that is no open array, or whatever else a macro's body means by the same name.
template <typename Object>
W2W_INLINE Object&& shared(Object&& variable) {
#ifdef __HIP_DEVICE_COMPILE__
    const detail::backing backing = detail::block_backing();
    if (backing.is_used && (const volatile void*)__builtin_addressof(variable) == &detail::block_claim())
        return static_cast<Object&&>(*reinterpret_cast<decltype(__builtin_addressof(variable))>(backing.start));
#endif
    return static_cast<Object&&>(variable);
}

}  // namespace w2w

// These stand around a kernel's body. The first takes its parameters. The second takes their names, the size
// of its blocks, what the kernel is known to touch, and the kernel.
#define W2W_LARGE_SHARED(...) \
    struct w2wBody {          \
        static __device__ __attribute__((always_inline)) void run(__VA_ARGS__)

#define W2W_END_LARGE_SHARED(arguments, blocks, touched, ...)                                  \
    }                                                                                          \
    ;                                                                                          \
    struct w2wForms {                                                                          \
        __attribute__((host)) static ::w2w::detail::backed_form backed() {                     \
            return ::w2w::detail::backed_form_of<(__VA_ARGS__), w2wBody, blocks>(__VA_ARGS__); \
        }                                                                                      \
        __attribute__((host)) static ::w2w::detail::static_backing statics() {                 \
            return ::w2w::detail::static_backing_of<w2wBody>();                                \
        }                                                                                      \
        __attribute__((host)) static ::w2w::extent reach() { return touched; }                 \
    };                                                                                         \
    W2W_ADAPT(::w2w::detail::large_shared<w2wForms>, __VA_ARGS__)                              \
    ::w2w::assume_lds();                                                                       \
    w2wBody::run arguments;

}  // extern "C++"
#endif
