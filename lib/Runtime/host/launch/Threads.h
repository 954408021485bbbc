//===- Threads.h - Locks, atomics and time ----------------------*- C++ -*-===//
//
// The runtime goes into programs built with either C++ library, so it uses
// neither. Nothing here needs a constructor or a destructor to run.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_HOST_LAUNCH_THREADS_H
#define SMEMGUARD_RUNTIME_HOST_LAUNCH_THREADS_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

namespace smemguard::rt {

template <typename T> T acquire(const T &From) {
  T Value;
  __atomic_load(&From, &Value, __ATOMIC_ACQUIRE);
  return Value;
}
template <typename T> void release(T &To, T Value) {
  __atomic_store(&To, &Value, __ATOMIC_RELEASE);
}

template <typename T> class Atomic {
public:
  operator T() const { return acquire(Value); }
  void operator=(T New) { release(Value, New); }

private:
  T Value{};
};

/// A list that only grows, so that readers need no lock. Newest first.
template <typename Node> class GrowingList {
public:
  Node *first() const { return acquire(Head); }
  void push(Node *N) {
    N->Next = first();
    while (!__atomic_compare_exchange_n(&Head, &N->Next, N, /*weak=*/true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      ;
  }

private:
  Node *Head = nullptr;
};

struct Mutex {
  pthread_mutex_t Native = PTHREAD_MUTEX_INITIALIZER;
};

class Locked {
public:
  explicit Locked(Mutex &M) : M(M) { pthread_mutex_lock(&M.Native); }
  ~Locked() { pthread_mutex_unlock(&M.Native); }

private:
  Mutex &M;
};

inline uint64_t milliseconds() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * uint64_t(1000) + Now.tv_nsec / 1000000;
}

inline void sleepMicroseconds(long Count) {
  timespec Span{0, Count * 1000};
  nanosleep(&Span, nullptr);
}

} // namespace smemguard::rt

#endif
