// A state machine whose every index is read from its own static table. The
// injected bug is one start state past the last.
#include "workload.h"

constexpr int STATES = 3000;

__global__ void walk(const int *moves, const int *gains, const int *starts,
                     int *out, int steps) {
  __shared__ int next[STATES], gain[STATES];
  for (int i = threadIdx.x; i < STATES; i += blockDim.x) {
    next[i] = moves[i];
    gain[i] = gains[i];
  }
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x, state = starts[i], score = 0;
  for (int step = 0; step < steps; step++) {
    score += gain[state];
    state = next[state];
  }
  out[i] = score;
}

static void run(int overrun) {
  int n = scaled(1 << 21), steps = 256;
  Input<int> moves(STATES, 1, STATES), gains(STATES, 2, 1000),
      starts(n, 3, STATES);
  Buffer<int> out(n);
  if (overrun)
    starts.set(n / 2, STATES);
  measure([&] {
    walk<<<n / 512, 512>>>(moves.data, gains.data, starts.data, out.data,
                           steps);
  });
  for (size_t i : samples(n, 1000)) {
    int score = 0;
    for (int step = 0, state = starts[i]; step < steps;
         step++, state = moves[state])
      score += gains[state];
    expect(out.at(i), score);
  }
}
