// A subscript's report names the row or member that it left, and what it would have hit.
// RUN: %checked_ir=strict -mllvm -smemguard-parts %s | %tables > %t.tables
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

// The report of a part names its neighbour too. In place of a variable, the check passes the neighbour's size.
// RUN: not %t tables=%t.tables kernel=carved line=40 offset=36 limit=36 position=52 room=68 launch 2>&1 | %{check}=PART
// PART:      smemguard: part: 4-byte write past the end of 'keys', a part of 'pool' (dynamic shared memory)
// PART:      'keys' is bytes 16..51 of 'pool', from {{.*}}members.cu:31
// PART-NEXT: would have hit 'values', bytes 56..119 of 'pool', from {{.*}}members.cu:32
// RUN: env SMEMGUARD_OPTIONS=format=json not %t tables=%t.tables kernel=carved line=40 offset=-4 limit=36 position=12 room=16 launch 2>&1 | %{check}=BELOW
// BELOW: {{.*}}"part":{"name":"keys","offset":16,"bytes":36,{{.*}}"hit_part":{"name":"head","offset":0,"bytes":16,{{.*}}

// RUN: not %t tables=%t.tables kernel=peer var=cell line=50 offset=2 limit=2 launch 2>&1 | %{check}=RANK
// RANK: smemguard: out-of-bounds: 4-byte read of 'cell' in block rank 2, which does not exist
// RANK: the cluster has 2 blocks

// A struct that the optimiser has split is still one access.
// RUN: not %t tables=%t.tables kernel=quads var=row line=60 offset=112 limit=120 launch 2>&1 | %{check}=WHOLE
// WHOLE: smemguard: out-of-bounds: 16-byte read across the end of 'row' (static shared memory)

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

#line 29
struct Layout {
  int head[4];
  int keys[9];
  long values[8];
};

extern "C" __global__ void carved(int *at) {
  extern __shared__ char pool[];
  Layout &layout = *(Layout *)pool;
  int *keys = layout.keys;
#line 40
  keys[*at] = 1;
}

extern "C" __global__ void peer(int *out, int rank) {
  __shared__ int cell;
#line 50
  *out = *(int *)__nvvm_mapa(&cell, rank);
}

extern "C" __global__ void quads(float *out) {
  __shared__ __align__(16) float row[30];
#line 60
  float4 v = ((float4 *)row)[threadIdx.x & 7];
  *out = v.x + v.y + v.z + v.w;
}
