// JSON holds the whole report, and names come out as written in both formats.
// RUN: %checked_ir %s | %tables > %t.tables
// RUN: %asan -o %t
// DEFINE: %{run} = %t tables=%t.tables kernel=größe var=Maß static=8 limit=8 line=7 offset=8 recover=1 block=2
// DEFINE: %{json} = %python -X utf8 -m json.tool --json-lines --compact --no-ensure-ascii
// RUN: not %{run} 'at=%%n "\ é.cu:3' launch 2>&1 | FileCheck %s --check-prefix=TEXT
// RUN: not env SMEMGUARD_OPTIONS=format=json %{run} 'at=%%n "\ é.cu:3' launch bytes=50000 launch 2>&1 \
// RUN:   | grep -v '^error' | sort | %{json} | FileCheck %s --check-prefix=JSON
// RUN: not env SMEMGUARD_OPTIONS=format=json %{run} at="$(printf 'caf\351\t\355\240\200:3')" launch 2>&1 \
// RUN:   | %{json} | FileCheck %s --check-prefix=LATIN

// TEXT:      past the end of 'Maß'
// TEXT-NEXT: at 100%s %n "odd" \ü.cu:7:{{[0-9]+}} in größe, thread
// TEXT:      launched at %n "\ é.cu:3 as
// TEXT:      2 100%s %n "odd" \ü.cu:7:{{[0-9]+}} out-of-bounds write of 'Maß'

// JSON:      {"version":1,"name":"launch-limit","pid":[[#PID:]],"static_bytes":8,"dynamic_bytes":50000,"limit":49152,"device_limit":232448,"device":0,"launches":[{"kernel":"größe",
// JSON-NEXT: {"version":1,"name":"out-of-bounds","pid":[[#PID]],"access":"write","bytes":4,"operation":"store",
// JSON-SAME: "variable":{"name":"Maß","type":"{{.*}}int[2]","storage":"static","file":"100%s %n \"odd\" \\ü.cu","line":6,"column":[[#]]},
// JSON-SAME: "offset":8,"limit":8,"alignment":4,"index":[2],"extents":[2],"subobject":null,"hit_element":null,"hit":null,"map":[{"offset":0,"bytes":8,"name":"Maß"}],
// JSON-SAME: "frames":[{"file":"100%s %n \"odd\" \\ü.cu","line":7,"column":[[#]],"function":"größe","user":true}],
// JSON-SAME: "kernel":"größe","thread":[0,0,0],"block":[0,0,0],"grid_dim":[1,1,1],"block_dim":[2,1,1],"dynamic_bytes":0,"device":0,"recovered":true,
// JSON-SAME: "launches":[{"kernel":"größe","file":"%n \"\\ é.cu","line":3,"grid_dim":[1,1,1],"block_dim":[2,1,1],"asked_bytes":0}],"hints":[]}
// JSON-NEXT: {"version":1,"name":"summary","pid":[[#PID]],"faults":2,"sites":[{"name":"out-of-bounds","access":"write","file":"100%s %n \"odd\" \\ü.cu","line":7,"column":[[#]],"variable":"Maß","count":2,"exact":true}]}

// LATIN: "file":"café\tí

#line 5 "100%s %n \"odd\" \\ü.cu"
extern "C" __global__ void größe(int At) {
  __shared__ volatile int Maß[2];
  Maß[At] = 1;
}
