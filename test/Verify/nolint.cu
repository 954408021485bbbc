// NOLINT silences the checks that it names on its line, and NOLINTNEXTLINE on the next.
// RUN: %verify -Wno-array-bounds %s

__global__ void kernel(int *out) {
  __shared__ int a[4];
  a[4] = 0; // NOLINT(smemguard-out-of-bounds)
  a[5] = 0; // NOLINT(other-check, smemguard-*): meant
  a[6] = 0; // NOLINT
  // NOLINTNEXTLINE(smemguard-out-of-bounds)
  a[7] = 0;
  a[8] = 0;  // expected-warning {{past the end}}
  a[9] = 0;  // NOLINT(smemguard-race) expected-warning {{past the end}}
  a[10] = 0; // NOLINTNEXTLINE expected-warning {{past the end}}
  *out = a[0];
}
