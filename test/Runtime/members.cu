// A subscript's report names the row or member that it left, and what it would have hit.
// RUN: %checked_ir=strict %s | %tables > %t.tables
// RUN: %asan -o %t
// DEFINE: %{run} = not %t tables=%t.tables kernel=k var=cells
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix

// RUN: %{run} line=10 offset=8 limit=8 position=100 launch 2>&1 | %{check}=MEMBER
// MEMBER:      element [8], valid [0..7] in 'cells[1].keys'
// MEMBER-NEXT: 'cells' is Cell[2], declared at {{.*}}
// MEMBER-NEXT: would have hit 'cells[1].range.begin'

// RUN: %{run} line=20 offset=3 limit=3 position=52 launch 2>&1 | %{check}=ROW
// ROW: element [3], valid [0..2] in 'cells[0].grid[0]'
// ROW: would have hit 'cells[0].bytes[12]'

// RUN: env SMEMGUARD_OPTIONS=format=json %{run} line=10 offset=-1 limit=8 position=-4 launch 2>&1 | %{check}=OUTSIDE
// OUTSIDE: {{.*}}"subobject":"cells[0].keys","hit_element":null,"hit":null,{{.*}}

struct Keys {
  int keys[8];
};

struct Cell : Keys {
  struct {
    int begin, end;
  } range;
  union {
    char bytes[28];
    int grid[2][3];
  };
};

extern "C" __global__ void k(int *out, int i, int j) {
  __shared__ Cell cells[2];
#line 10
  cells[1].keys[i] = 1;
  __syncthreads();
#line 20
  *out = cells[0].grid[0][j];
}
