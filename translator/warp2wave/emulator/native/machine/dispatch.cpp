// Spreading a grid over host threads.
//
// A thread runs one workgroup at a time, so memory does not grow with the grid. It takes on more only when those that
// it has are waiting, and never more than an MI300X holds at once. If they all go round in circles, that is a deadlock.
#include "machine/dispatch.h"

#include <unistd.h>

#include <cfenv>

#include "machine/device_output.h"
#include "machine/threads.h"
#include "machine/workgroup.h"

namespace emulator {
namespace {

constexpr u64 never = ~u64{0};
constexpr std::chrono::seconds long_poll{1};

class Launch {
public:
    Launch(const Dispatch& dispatch, const Watch& watch, unsigned thread_count)
        : dispatch(dispatch),
          watch(watch),
          room_(i64{mi300x::compute_units} * std::max(1u, resident_workgroups(*dispatch.kernel, dispatch.block.count(),
                                                                              dispatch.dynamic_lds_bytes))),
          stuck_in_epoch_(thread_count, never),
          busy_threads_(thread_count) {
        if (dispatch.is_cooperative) barrier_.emplace(dispatch);
        if (sanitizer::Job* job = sanitizer::current_job()) order_.emplace(*job, *dispatch.kernel);
    }

    const Dispatch& dispatch;
    const Watch& watch;

    u64 grid_barrier() const { return barrier_ ? barrier_->address() : 0; }
    sanitizer::LaunchOrder* order() { return order_ ? &*order_ : nullptr; }
    bool has_failed() const { return has_failed_.load(std::memory_order_relaxed); }
    const std::optional<Fault>& fault() const { return fault_; }
    u64 epoch() const { return epoch_; }
    void note_progress() { ++epoch_; }

    // Workgroups start in order, as kernels that look back at earlier ones assume.
    std::optional<u64> next_workgroup() {
        u64 index = started_++;
        return index < dispatch.grid.count() ? std::optional(index) : std::nullopt;
    }

    // Claims the place of one more resident workgroup, which its successors then reuse.
    bool claim_room() {
        if (room_ <= 0 || started_ >= dispatch.grid.count()) return false;
        return room_-- > 0;
    }

    void fail(Fault fault) {
        std::scoped_lock lock(mutex_);
        if (!has_failed_.exchange(true)) fault_ = std::move(fault);
    }

    void retire() {
        std::scoped_lock lock(mutex_);
        --busy_threads_;
        note_progress();
    }

    // Notes that a thread can get no further in `epoch`, and tells whether that has long been true of all.
    bool is_deadlocked(unsigned thread, u64 epoch) {
        std::scoped_lock lock(mutex_);
        if (std::exchange(stuck_in_epoch_[thread], epoch) != epoch) stuck_since_ = Clock::now();
        return std::ranges::count(stuck_in_epoch_, epoch_.load()) == busy_threads_ && watch.is_hopeless(stuck_since_);
    }

private:
    std::optional<GridBarrier> barrier_;
    std::optional<sanitizer::LaunchOrder> order_;
    std::atomic<i64> room_;
    alignas(64) std::atomic<u64> started_ = 0;
    alignas(64) std::atomic<u64> epoch_ = 0;
    alignas(64) std::atomic<bool> has_failed_ = false;

    std::mutex mutex_;
    std::optional<Fault> fault_;
    std::vector<u64> stuck_in_epoch_;
    Clock::time_point stuck_since_;
    unsigned busy_threads_;
};

// One host thread's share of the work. Its buffers serve one launch after another.
class Worker {
public:
    Counts work(Launch& launch, unsigned number) {
        surroundings_ = {};
        if (profile_) profile_->start(launch.dispatch);
        std::fenv_t programs;  // -ffast-math on the host turns off denormals for the whole thread
        std::fegetenv(&programs);
        std::fesetenv(FE_DFL_ENV);
        try {
            KernelArguments arguments(launch.dispatch, hostcalls_.address(), launch.grid_barrier());
            run_workgroups(launch, WaveStart(launch.dispatch, arguments), number);
        } catch (const Trap& trap) {
            launch.fail({trap.kind, trap.message, launch.dispatch.kernel->name});
        } catch (Fault& fault) {
            launch.fail(std::move(fault));
        }
        launch.retire();
        std::fesetenv(&programs);
        groups_.resize(std::min<size_t>(groups_.size(), 1));
        return surroundings_.counts;
    }

private:
    void run_workgroups(Launch& launch, const WaveStart& start, unsigned number) {
        resident_ = 0;
        admit(launch, start, 1);
        std::optional<Clock::time_point> polling_since;
        bool were_stuck = false;
        while (resident_ > 0 && !launch.has_failed()) {
            u64 epoch = launch.epoch();
            bool are_waiting = true, are_stuck = true;
            for (size_t at = 0; at < resident_; ++at) {
                Workgroup& group = *groups_[at];
                if (group.take_turn(hostcalls_)) {
                    are_waiting = are_stuck = false;
                    replace(launch, start, at);
                    continue;
                }
                are_stuck &= group.is_stuck();
                are_waiting &= group.is_waiting();
            }
            // What this thread did last may free another, which must then look again.
            if (std::exchange(were_stuck, are_stuck) != are_stuck) launch.note_progress();
            if (!are_waiting) polling_since.reset();
            // Doubling keeps the cost of waiting in proportion to the number that are needed.
            if (are_waiting && admit(launch, start, resident_)) continue;
            if (are_waiting && !polling_since) polling_since = Clock::now();
            bool has_polled_long = polling_since && Clock::now() - *polling_since > long_poll;
            if (are_stuck || has_polled_long) check_coherence(launch);
            if (has_polled_long) {
                launch.watch.note_polling();
                polling_since.reset();
            }
            if (are_stuck && launch.is_deadlocked(number, epoch)) throw groups_.front()->deadlock();
        }
    }

    // The host may write the flag once it goes on, and here the kernel would see that.
    void check_coherence(const Launch& launch) const {
        const Workgroup& group = *groups_.front();
        for (u64 address : group.awaited()) {
            if (!launch.watch.hides_hosts_writes(find_allocation(address).value_or(Allocation{}))) continue;
            Fault fault = group.deadlock();
            fault.message =
                "deadlock: it waits on pinned memory that is not coherent, and may never see the host's write: "
                "allocate it with hipHostMallocMapped or hipHostMallocCoherent";
            throw fault;
        }
    }

    bool admit(Launch& launch, const WaveStart& start, size_t count) {
        size_t before = resident_;
        while (count-- && launch.claim_room()) {
            std::optional<u64> index = launch.next_workgroup();
            if (!index) break;
            if (resident_ == groups_.size())
                groups_.push_back(std::make_unique<Workgroup>(surroundings_, profile_.get()));
            groups_[resident_++]->start(start, *index, launch.order());
        }
        return resident_ > before;
    }

    void replace(Launch& launch, const WaveStart& start, size_t at) {
        if (std::optional<u64> index = launch.next_workgroup())
            groups_[at]->start(start, *index, launch.order());
        else
            std::swap(groups_[at], groups_[--resident_]);
    }

    Surroundings surroundings_;
    std::unique_ptr<profile::Profile> profile_ = profile::is_on() ? std::make_unique<profile::Profile>() : nullptr;
    HostcallQueue hostcalls_;
    std::vector<std::unique_ptr<Workgroup>> groups_;
    size_t resident_ = 0;
};

// What one launch needs to itself, as a kernel may wait for another.
struct Crew {
    const pid_t process = getpid();
    ThreadPool threads;
    std::vector<std::unique_ptr<Worker>> workers;
};

class IdleCrews {
public:
    Crew& take() {
        std::scoped_lock lock(mutex_);
        if (!crews_.empty() && crews_.back()->process != getpid()) crews_.clear();  // threads do not survive a fork
        if (crews_.empty()) return *new Crew;
        Crew* crew = crews_.back();
        crews_.pop_back();
        return *crew;
    }

    void add(Crew& crew) {
        std::scoped_lock lock(mutex_);
        crews_.push_back(&crew);
    }

private:
    std::mutex mutex_;
    std::vector<Crew*> crews_;
};

}  // namespace

void run(const Dispatch& dispatch, const Watch& watch) {
    report_start(dispatch.kernel->name);
    Crew& crew = immortal<IdleCrews>().take();
    unsigned thread_count = std::clamp<u64>(dispatch.grid.count(), 1, host_thread_count());
    while (crew.workers.size() < thread_count) crew.workers.push_back(std::make_unique<Worker>());

    Launch launch(dispatch, watch, thread_count);
    std::vector<Counts> counts(thread_count);
    crew.threads.run(thread_count,
                     [&](unsigned number) { counts[number] = crew.workers[number]->work(launch, number); });
    immortal<IdleCrews>().add(crew);
    close_launch_output();
    if (launch.fault()) fail_work(*launch.fault());

    Counts total;
    for (const Counts& each : counts) total += each;
    report_launch(dispatch.kernel->name, dispatch.grid.count() * divide_up(dispatch.block.count(), lane_count), total);
}

}  // namespace emulator
