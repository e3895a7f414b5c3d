#include "machine/dispatch.h"

namespace emulator {

u32 resident_workgroups(const Kernel& kernel, u32 threads, u64 dynamic_lds_bytes) {
    using namespace mi300x;
    if (threads == 0 || threads > max_threads) return 0;
    constexpr u64 barriers = 16, most_sgprs_at_full_occupancy = 100;
    u64 waves = divide_up(threads, lanes);
    u64 by_registers = std::min<u64>(vector_registers / round_up(std::max(kernel.vgprs, 1u), vector_register_granule),
                                     waves_per_simd - (kernel.sgprs > most_sgprs_at_full_occupancy));
    u64 groups = simds_per_unit * by_registers / waves;
    if (waves > 1) groups = std::min(groups, barriers);
    if (u64 lds = round_up(kernel.lds_bytes + dynamic_lds_bytes, lds_granule))
        groups = std::min(groups, lds_bytes / lds);
    return groups;
}

}  // namespace emulator
