// A team's leader clears a total before its loop and again at the end of each turn, in every form of loop.
// expect: port
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;
constexpr int kJobs = 9, kThreads = 128;

struct Queue {
    int next, totals[kJobs];
};

template <int Size>
struct Team {
    Queue* queue;
    int *total, *slot;

    __device__ static bool leads() { return threadIdx.x % Size == 0; }
    __device__ static void meet() {
        if constexpr (Size == kThreads) {
            __syncthreads();
        } else if constexpr (Size == 32) {
            __syncwarp();
        } else {
            cg::tiled_partition<Size>(cg::this_thread_block()).sync();
        }
    }
    __device__ void clear() const {
        if (leads()) *total = 0;
    }
    __device__ int claim() const {
        if (leads()) *slot = atomicAdd(&queue->next, 1);
        meet();
        return *slot;
    }
    __device__ bool pop(int& job) const { return (job = claim()) < kJobs; }
    __device__ void add(int job) const {
        atomicAdd(total, job + 1);
        meet();
    }
    __device__ void publish() const {
        queue->totals[*slot] = *total;
        *total = 0;
    }
    __device__ void finish() const {
        if (leads()) publish();
    }
    __device__ void work(int job) const {
        add(job);
        finish();
    }
};

template <typename T>
struct Finisher {
    const T& team;
    __device__ ~Finisher() { team.finish(); }
};

template <typename T>
struct Jobs {
    const T& team;
    int job;
    __device__ Jobs begin() const { return *this; }
    __device__ int end() const { return kJobs; }
    __device__ bool operator!=(int) { return team.pop(job); }
    __device__ void operator++() {}
    __device__ int operator*() const { return job; }
};

template <typename T>
__device__ void recur(T team) {
    int job;
    if (!team.pop(job)) return;
    team.work(job);
    recur(team);
}

#define EACH_JOB(team, job) while (team.pop(job))
#define UNTIL_EMPTY(team, job) while (team.pop(job))

template <int Size, int Form>
__global__ void drain(Queue* queue, int limit) {
    __shared__ int totals[kThreads / Size], slots[kThreads / Size];
    const int own = Size == kThreads ? 0 : threadIdx.x / Size;
    const Team<Size> team{queue, totals + own, slots + own};
    int job = 0;
    if constexpr (Form != 2) team.clear();
    if constexpr (Form == 0) {
        while (true) {
            if (!team.pop(job)) break;
            team.work(job);
        }
    } else if constexpr (Form == 1) {
        while (team.pop(job)) team.work(job);
    } else if constexpr (Form == 2) {
        for (team.clear(); team.pop(job); team.finish()) team.add(job);
    } else if constexpr (Form == 3) {
        do {
            if (!team.pop(job)) return;
            team.work(job);
        } while (true);
    } else if constexpr (Form == 4) {
    again:
        if (!team.pop(job)) return;
        team.add(job);
        if (!team.leads()) goto again;
        team.publish();
        goto again;
    } else if constexpr (Form == 5) {
        while (team.pop(job)) {
            team.add(job);
            if (!team.leads()) continue;
            team.publish();
        }
    } else if constexpr (Form == 6) {
        while (team.pop(job)) {
            const Finisher<Team<Size>> finisher{team};
            team.add(job);
        }
    } else if constexpr (Form == 7) {
        // The compiler may peel the first turn, which then ends just before the loop.
        for (bool is_first = true; team.pop(job); is_first = false) {
            if (is_first && limit < 0) queue->next = 0;
            team.work(job);
        }
    } else if constexpr (Form == 8) {
        for (int round = 0; round < limit / kJobs; ++round) {
            team.meet();
            team.clear();
            while (const int left = max(kJobs - team.claim(), 0)) team.work(kJobs - left);
        }
    } else if constexpr (Form == 9) {
        for (int turns = 0; turns < limit; ++turns) {
            if (!team.pop(job)) break;
            team.work(job);
        }
    } else if constexpr (Form == 10) {
        recur(team);
    } else if constexpr (Form == 11) {
        EACH_JOB(team, job) { team.work(job); }
    } else if constexpr (Form == 12) {
        if (team.pop(job)) do {
                team.work(job);
            }
        UNTIL_EMPTY(team, job);
    } else if constexpr (Form == 13) {
        for (;;) {
            for (;;) {
                if (!team.pop(job)) return;
                team.add(job);
                if (job % 3 == 0) break;
                team.finish();
            }
            team.finish();
        }
    } else {
        for (const int each : Jobs<Team<Size>>{team}) team.work(each);
    }
}

template <int Size, int Form = 14>
bool drains(Queue* queue) {
    *queue = {};
    drain<Size, Form><<<2, kThreads>>>(queue, 2 * kJobs);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int job = 0; job < kJobs; ++job) ok = ok && queue->totals[job] == Size * (job + 1);
    if (!ok) printf("form %d fails for teams of %d\n", Form, Size);
    if constexpr (Form > 0) ok &= drains<Size, Form - 1>(queue);
    return ok;
}

int main() {
    Queue* queue;
    cudaMallocManaged(&queue, sizeof *queue);
    printf("matches cpu: %s\n", drains<kThreads>(queue) && drains<32>(queue) && drains<8>(queue) ? "yes" : "no");
}
