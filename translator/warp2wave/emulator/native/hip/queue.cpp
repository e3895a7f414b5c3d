#include "hip/queue.h"

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <list>
#include <set>

#include "machine/device_output.h"
#include "machine/threads.h"

namespace emulator {
namespace {

using namespace std::chrono_literals;

constexpr auto stall_after = 20ms;
// The program's own functions cannot be watched, so one that takes this long is taken to be waiting.
constexpr auto host_function_stalls_after = 1s;
// Another thread of the host might yet write what is waited for. One that does not wait itself is likelier to.
constexpr auto patience_while_host_waits = 1s, patience = 10s;

struct Queue {
    pid_t process = getpid();
    std::list<SharedTask> blocked;
    std::deque<SharedTask> ready;
    std::set<SharedTask> unfinished, started;
    size_t idle_threads = 0, waiting_hosts = 0;
    Clock::time_point host_waits_since, last_progress;
    std::condition_variable_any has_ready, has_changed;
};

Queue& queue() {
    static Queue* instance = nullptr;
    if (!instance || instance->process != getpid()) instance = new Queue;  // threads do not survive a fork
    return *instance;
}

thread_local Task* running;

bool is_ready(const SharedTask& task) { return std::ranges::all_of(task->after, is_done); }

void serve();

void start(const SharedTask& task) {
    queue().started.insert(task);
    queue().ready.push_back(task);
    if (queue().ready.size() > queue().idle_threads) {
        ++queue().idle_threads;
        start_thread(serve);
    }
    queue().has_ready.notify_one();
}

// On whichever thread it runs, other work may have been queued behind it.
void run(const SharedTask& task) {
    running = task.get();
    for (const SharedTask& earlier : task->after) sanitizer::put_after(task->job, earlier ? earlier->job : nullptr);
    try {
        sanitizer::Running job(task->job);
        task->work->run();
    } catch (hipError_t error) {
        stop({FaultKind::memory, format("work that was queued earlier failed with %s", hipGetErrorName(error))});
    } catch (const Fault& fault) {
        report(fault);
    }
    // The host ran beside it, and may have seen a flag that it set.
    if (task->is_stalled) sanitizer::host_waited_for(task->job);
    task->after.clear();
    task->work = nullptr;
    Queue& tasks = queue();
    tasks.unfinished.erase(task);
    tasks.started.erase(task);
    tasks.last_progress = Clock::now();
    tasks.blocked.remove_if([](const SharedTask& each) { return is_ready(each) && (start(each), true); });
    tasks.has_changed.notify_all();
}

void serve() {
    Queue& tasks = queue();
    for (std::unique_lock lock(runtime_mutex);;) {
        tasks.has_ready.wait(lock, [&] { return !tasks.ready.empty(); });
        SharedTask task = std::move(tasks.ready.front());
        tasks.ready.pop_front();
        --tasks.idle_threads;
        run(task);
        ++tasks.idle_threads;
    }
}

void release_host(Task& task) {
    if (!std::exchange(task.is_stalled, true)) queue().has_changed.notify_all();
}

// Any running work might write what the rest waits for, so all of it must have been stuck for the whole time.
bool is_hopeless(Task& task, Clock::time_point stuck_since) {
    if (Clock::now() - stuck_since < stall_after) return false;
    usleep(1000);  // the host needs a core, and the lock
    std::scoped_lock lock(runtime_mutex);
    release_host(task);
    Queue& tasks = queue();
    task.last_seen_stuck = Clock::now();
    tasks.last_progress = std::max(tasks.last_progress, stuck_since);
    Clock::time_point deadline = tasks.waiting_hosts
                                     ? std::max(tasks.last_progress, tasks.host_waits_since) + patience_while_host_waits
                                     : tasks.last_progress + patience;
    return std::ranges::all_of(tasks.started, [&](const SharedTask& each) { return each->last_seen_stuck > deadline; });
}

void wait_until(const std::function<bool()>& condition) {
    Queue& tasks = queue();
    ++tasks.waiting_hosts;
    tasks.host_waits_since = Clock::now();
    tasks.has_changed.wait(runtime_mutex, condition);
    --tasks.waiting_hosts;
    flush_device_output();
}

}  // namespace

void submit(const SharedTask& task) {
    queue().unfinished.insert(task);
    if (task->work->is_synchronous())
        for (const SharedTask& earlier : task->after) wait_for_task(earlier);
    if (task->work->needs_caller() && !is_ready(task)) wait_until([&] { return is_ready(task); });
    if (is_ready(task) && !task->work->may_block()) return run(task);
    if (!is_ready(task)) return queue().blocked.push_back(task);
    bool is_host_function = task->work->type == hipGraphNodeTypeHost;
    auto is_over = [&] { return is_done(task) || task->is_stalled; };
    start(task);
    if (is_host_function)
        queue().has_changed.wait_for(runtime_mutex, host_function_stalls_after, is_over);
    else
        queue().has_changed.wait(runtime_mutex, is_over);
}

void wait_for_task(SharedTask task) {
    wait_until([&] { return is_done(task); });
    if (task) sanitizer::host_waited_for(task->job);
}

void wait_for_queue() {
    wait_until([tasks = queue().unfinished] { return std::ranges::all_of(tasks, is_done); });
    sanitizer::host_waited_for_all();
}

Watch watch_for_deadlock() {
    auto note_polling = [task = running] {
        std::scoped_lock lock(runtime_mutex);
        release_host(*task);
    };
    return {note_polling, [task = running](Clock::time_point stuck_since) { return is_hopeless(*task, stuck_since); }};
}

}  // namespace emulator
