// Runs a region for one thread of a wavefront at a time, or for one warp. So nobody spins beside a lock's holder.
//
//     W2W_TURNS_BEGIN(thread, void); lock(); work(); unlock(); W2W_TURNS_END();
//
// The region is a lambda, so that every way out of it, with its destructors, leads to the end of the turn. A path
// that left the loop of turns would be put off until the other threads were done, with the lock still held.
#pragma once

#ifdef __HIP__

#include "warp/wavefront.h"

// `taker` is `thread` or `warp`, or `wavefront` if every wait in the region yields. After it comes the type of what
// the region returns from its function.
#define W2W_TURNS_BEGIN(taker, ...)                               \
    {                                                             \
        ::w2w::turns<::w2w::taker##_turn, __VA_ARGS__> w2w_turns; \
        w2w_turns.take([&]() __attribute__((always_inline)) -> __VA_ARGS__ { \
            do {                                                            \
                (void)0
// It is given the jumps that may leave the region, which are made once all have had their turn.
#define W2W_TURNS_END(...)                           \
    return w2w_turns.end(::w2w::turn_end::finished); \
    }                                                \
    while (w2w_turns.note_continue());               \
    return w2w_turns.end_by_jump();                  \
    });                                              \
    __VA_ARGS__                                      \
    }                                                \
    (void)0
#define W2W_TURNS_BREAK \
    if (w2w_turns.has_ended(::w2w::turn_end::broke)) break;
#define W2W_TURNS_CONTINUE \
    if (w2w_turns.has_ended(::w2w::turn_end::continued)) continue;
#define W2W_TURNS_RETURN \
    if (w2w_turns.has_ended(::w2w::turn_end::returned)) return w2w_turns.result();
#define W2W_TURNS_ALWAYS_RETURN return w2w_turns.result();

// After the test of a loop. A thread that must still wait lets the others go first, and then starts the region anew.
#define W2W_TURNS_YIELD                                                             \
    &&({                                                                            \
        if (w2w_turns.has_polled()) return w2w_turns.end(::w2w::turn_end::yielded); \
        true;                                                                       \
    })

// The same for `atomic.wait(...)` and `semaphore.acquire()`.
#define W2W_TURNS_WAIT(atomic, ...) \
    while (::w2w::detail::still_holds(atomic, __VA_ARGS__) W2W_TURNS_YIELD) (void)0
#define W2W_TURNS_ACQUIRE(semaphore) \
    while (!(semaphore).try_acquire() W2W_TURNS_YIELD) (void)0

// The same for a loop in a function that the region calls. The function returns early, with the result that is given
// here, and then the call yields. Other callers leave the parameter out.
#define W2W_TURNS_PARAMETER , ::w2w::turn_patience* w2w_patience = nullptr
// The `|| true` shows the compiler's warnings that an endless loop is still endless.
#define W2W_TURNS_GIVE_UP(...)                                                 \
    &&(({                                                                      \
           if (w2w_patience && w2w_patience->has_polled()) return __VA_ARGS__; \
           false;                                                              \
       }) ||                                                                   \
       true)
#define W2W_TURNS_ARGUMENT , &w2w_turns
#define W2W_TURNS_CHECK                                                               \
    , ({                                                                              \
        if (w2w_turns.has_given_up()) return w2w_turns.end(::w2w::turn_end::yielded); \
    })
// clang-format off
#define W2W_TURNS_TRY ({ auto w2w_result =
#define W2W_TURNS_TRIED ; (void)0 W2W_TURNS_CHECK; w2w_result; })
// clang-format on

// A thread that yields finds the variable as it was when the region began.
#define W2W_TURNS_UNDO(name) ::w2w::turn_undo<sizeof(name)> w2w_undo_##name((void*)__builtin_addressof(name), w2w_turns)

// These carry a variable out of the region that declares it.
#define W2W_TURNS_KEEP(name, ...) __decay(__VA_ARGS__) w2w_kept_##name
#define W2W_TURNS_SAVE(name) w2w_kept_##name = name
#define W2W_TURNS_RESTORE(name) __attribute__((unused)) auto name = w2w_kept_##name

#define W2W_TURN_INLINE __attribute__((host, device, always_inline))

extern "C++" {
namespace w2w {

// How many lanes share a turn.
constexpr unsigned thread_turn = 1, warp_turn = 32, wavefront_turn = 64;

enum class turn_end { returned, finished, broke, continued, yielded };

namespace detail {

// An atomic's `wait` compares bytes, not values.
template <typename Atomic, typename... Order>
W2W_TURN_INLINE bool still_holds(const Atomic& atomic, decltype(atomic.load()) before, Order... order) {
    const auto now = atomic.load(order...);
    bool is_same = true;
    for (unsigned byte = 0; byte < sizeof(now); ++byte) {
        is_same &= reinterpret_cast<const char*>(&now)[byte] == reinterpret_cast<const char*>(&before)[byte];
    }
    return is_same;
}

template <typename Flag, typename... Order>
W2W_TURN_INLINE bool still_holds(const Flag& flag, decltype(flag.test()) before, Order... order) {
    return flag.test(order...) == before;
}

template <typename Result>
class turn_result {
public:
    W2W_TURN_INLINE Result result() { return static_cast<Result&&>(result_); }

protected:
    template <typename Region>
    W2W_TURN_INLINE void run(Region& region) {
        result_ = region();
    }

private:
    __remove_cv(Result) result_{};
};

template <>
class turn_result<void> {
public:
    W2W_TURN_INLINE void result() {}

protected:
    template <typename Region>
    W2W_TURN_INLINE void run(Region& region) {
        region();
    }
};

}  // namespace detail

// How often a thread may go round the loops that wait, in one turn.
class turn_patience {
public:
    W2W_TURN_INLINE bool has_polled() { return --polls_left_ < 0; }
    W2W_TURN_INLINE bool has_given_up() const { return polls_left_ < 0; }

protected:
    // 1, 2, 1, 4, 1, 2, 1, 8 and so on. A loop's body may be what reads the flag, so a thread that waits for nobody
    // may need any number, and yet most turns must be short.
    W2W_TURN_INLINE void allow_polls() {
        tries_ = tries_ % (1 << 30) + 1;
        polls_left_ = tries_ & -tries_;
    }

private:
    int tries_ = 0, polls_left_ = 0;
};

template <unsigned long Size>
class turn_undo {
public:
    W2W_TURN_INLINE turn_undo(void* variable, const turn_patience& patience)
        : variable_(variable), patience_(patience) {
        __builtin_memcpy(first_, variable, Size);
    }

    W2W_TURN_INLINE ~turn_undo() {
        if (patience_.has_given_up()) __builtin_memcpy(variable_, first_, Size);
    }

private:
    void* variable_;
    const turn_patience& patience_;
    char first_[Size];
};

template <unsigned Lanes, typename Result>
class turns : public detail::turn_result<Result>, public turn_patience {
public:
    template <typename Region>
    W2W_TURN_INLINE void take(Region region) {
#ifdef __HIP_DEVICE_COMPILE__
        const unsigned long long own_lanes = lanes_with(detail::wavefront_lane());
        unsigned long long waiting = detail::wavefront_ballot(true);
        do {
            const unsigned long long chosen = lanes_with(static_cast<unsigned>(__builtin_ctzll(waiting)));
            if (chosen == own_lanes && has_ended(turn_end::yielded)) {
                end_ = turn_end::returned;  // the one way out that leaves no mark
                allow_polls();
                this->run(region);
            }
            // It is convergent, so the compiler can send no thread round by another way.
            detail::wavefront_barrier();
            waiting &= ~chosen;
            if (waiting == 0) waiting = detail::wavefront_ballot(has_ended(turn_end::yielded));
        } while (waiting != 0);
#else
        do {
            end_ = turn_end::returned;
            allow_polls();
            this->run(region);
        } while (has_ended(turn_end::yielded));
#endif
    }

    W2W_TURN_INLINE bool has_ended(turn_end how) const { return end_ == how; }

    W2W_TURN_INLINE Result end(turn_end how) {
        end_ = how;
        return Result();
    }

    W2W_TURN_INLINE bool note_continue() {
        end_ = turn_end::continued;
        return false;
    }

    W2W_TURN_INLINE Result end_by_jump() { return end(has_ended(turn_end::continued) ? end_ : turn_end::broke); }

private:
    W2W_TURN_INLINE static unsigned long long lanes_with(unsigned lane) {
        return (~0ull >> (64 - Lanes)) << (lane / Lanes * Lanes);
    }

    turn_end end_ = turn_end::yielded;
};

}  // namespace w2w
}  // extern "C++"

#else  // A host compiler may meet device code in a shared header.

#include "vendor.h"

#endif
