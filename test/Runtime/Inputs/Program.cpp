// Both runtimes, a mock CUDA, and a program that its arguments spell out.
//
// NAME=VALUE sets something for the launches that follow:
//   tables    a file from tables.py; without one, kernels have no checks
//   kernel    its symbol. static, need and unsized describe it at its first use
//   grid, block, bytes, device, at (FILE:LINE)      the launch
//   line, var, limit, size, address, recover        the check that threads run
//   other     the line of the second access, for `post`
//   race, barrier  whether that is a race, and the line of its last barrier
//   position  for a subscript or a part, the offset of the access in its variable
//   room      for a part, the bytes from it to the far end of its neighbour
//   offset, step   thread N of the grid is at offset + N * step
//   repeat, delay  how often each thread runs the check, and after how many ms
// Any other argument is one of the actions in act().

#include "CpuDevice.h"
#include "MockCuda.h"
#include <sys/wait.h>

#include "device/Report.cpp"
#include "host/launch/Cuda.cpp"
#include "host/launch/Kernels.cpp"
#include "host/launch/Printing.cpp"
#include "host/launch/TensorMaps.cpp"
#include "host/launch/Wrappers.cpp"
#include "host/report/Channels.cpp"
#include "host/report/Diagnosis.cpp"
#include "host/report/Environment.cpp"
#include "host/report/Findings.cpp"
#include "host/report/JsonFormat.cpp"
#include "host/report/LaunchHistory.cpp"
#include "host/report/Monitor.cpp"
#include "host/report/Output.cpp"
#include "host/report/Paths.cpp"
#include "host/report/Shadow.cpp"
#include "host/report/ShadowDiagnosis.cpp"
#include "host/report/TextFormat.cpp"

// What the pass defines. The tables are filled in at run time.
thread_local const LaunchSite *CurrentSite;
SiteState __smemguard_sites[256];
asm(".pushsection .bss; .balign 8; __smemguard_tables: .zero 1 << 20; .popsection");

namespace program {

char **Settings, **SettingsEnd;
const char *text(const char *Name, const char *Default = "") {
  size_t Length = strlen(Name);
  for (char **At = SettingsEnd; At-- != Settings;)
    if (!strncmp(*At, Name, Length) && (*At)[Length] == '=')
      return *At + Length + 1;
  return Default;
}
int64_t number(const char *Name, int64_t Default = 0) {
  return *text(Name) ? strtoll(text(Name), nullptr, 0) : Default;
}

[[noreturn]] void fail(const char *Why) {
  fprintf(stderr, "bad test: %s\n", Why);
  abort();
}

uint64_t CheckCount, CheckOffsets[256];
void loadTables() {
  FILE *File = CheckCount ? nullptr : fopen(text("tables"), "rb");
  if (!File)
    return;
  fread(&CheckCount, 8, 1, File);
  fread(CheckOffsets, 8, CheckCount, File);
  fread(const_cast<Tables *>(&__smemguard_tables), 1, 1 << 20, File);
  fclose(File);
}

const Group *findCheck(const char *Setting = "line") {
  for (unsigned I = 0; I != CheckCount; ++I) {
    const Group *G = __smemguard_tables[Ref<Group>{uint32_t(CheckOffsets[I])}];
    for (auto At = G->sites()->Where; At; At = __smemguard_tables[At]->Caller)
      if (__smemguard_tables[At]->Loc.Line == number(Setting))
        return G;
  }
  fail("no check starts on that line");
}

uint32_t findVariable() {
  const Tables &T = __smemguard_tables;
  for (uint32_t I = T.Variables.Count; I--;)
    if (!strcmp(T[T[T.Variables][I].Name], text("var")))
      return I;
  return NoVariable;
}

struct Thread {
  gpu::Registers Registers;
  const Group *Check;
  int64_t Offset, Limit, Address, Variable, Size, Recover, Repeat, Delay;
  pthread_t Native;
} Threads[256];
unsigned ThreadCount;
int BusyDevice;

void *runThread(void *Which) {
  Thread &T = *static_cast<Thread *>(Which);
  gpu::Mine = T.Registers;
  for (int Ms = 0; Ms != T.Delay; ++Ms)
    rt::sleepMicroseconds(1000);
  bool Bad = false;
  for (uint32_t I = 0; I != T.Check->Count; ++I) {
    const Site &S = T.Check->sites()[I];
    uint64_t Bytes = T.Check->Of == Scope::Subobject ? 1 : S.Size ?
                                                                  : T.Size;
    Bad |= isOutside(T.Offset + S.Delta, Bytes, T.Limit) ||
           (T.Address + S.Delta) % S.Alignment;
  }
  for (int I = 0; Bad && I != T.Repeat; ++I)
    (T.Recover ? __smemguard_report_recover : __smemguard_report)(
        T.Check, T.Offset, T.Limit, T.Address, T.Variable, T.Size);
  gpu::settle();
  return nullptr;
}

void synchronise() {
  while (ThreadCount)
    pthread_join(Threads[--ThreadCount].Native, nullptr);
}

mock::Kernel Kernels[8];
mock::Kernel *currentKernel() {
  mock::Kernel *K = Kernels;
  while (K->Symbol && strcmp(K->Symbol, text("kernel", "k")))
    ++K;
  if (K->Symbol)
    return K;
  *K = {text("kernel", "k"),
        int(number("static")),
        {uint32_t(number("need")), uint32_t(number("unsized"))},
        CheckCount ? &TheMailbox : nullptr};
  return K;
}

thread_local size_t Given;
Error launch(const char *Route, size_t Bytes) {
  mock::Device = number("device");
  const char *At = text("at"), *Colon = strrchr(At, ':');
  char *File = Colon ? strndup(At, Colon - At) : nullptr;
  LaunchSite Site{File, Colon ? uint32_t(atoi(Colon + 1)) : 0};
  CurrentSite = File ? &Site : nullptr;
  KernelNode N{currentKernel(), {uint32_t(number("grid", 1)), 1, 1}, {uint32_t(number("block", 1)), 1, 1}, unsigned(Bytes)};
  LaunchConfig Config{N.Grid, N.Block, Bytes};
  Handle Added;
  GraphNode Any{KernelNodeType, {}, {N}};
  Error E = !strcmp(Route, "launch-ex")
                ? __smemguard_cudaLaunchKernelExC(&Config, N.Function, nullptr)
            : !strcmp(Route, "add-node")
                ? __smemguard_cudaGraphAddKernelNode(&Added, nullptr, nullptr, 0, &N) ?: mock::launchGraph()
            : !strcmp(Route, "add-node-12")
                ? __smemguard_cudaGraphAddNode_5(&Added, nullptr, nullptr, 0, &Any) ?: mock::launchGraph()
            : !strcmp(Route, "opt-in")
                ? __smemguard_cudaFuncSetAttribute(N.Function, MaxDynamicBytes, Bytes)
            : !strcmp(Route, "launch-unseen")
                ? mock::launch(N.Function, N.Grid, N.Block, Bytes)
                : __smemguard_cudaLaunchKernel(N.Function, N.Grid, N.Block, nullptr, Bytes, nullptr);
  CurrentSite = nullptr;
  free(File);
  return E;
}

/// Each thread asks for other sizes than the rest, so that the opt-ins race.
void launchFromManyThreads() {
  currentKernel();
  pthread_t Workers[8];
  for (pthread_t &Worker : Workers)
    pthread_create(&Worker, nullptr, [](void *Seed) -> void * {
      for (size_t Bytes = uintptr_t(Seed); Bytes < 4000; Bytes += 8)
        if (launch("launch", Bytes) || Given != Bytes + number("need"))
          fail("a launch got the wrong bytes");
      return nullptr; }, reinterpret_cast<void *>(&Worker - Workers));
  for (pthread_t Worker : Workers)
    pthread_join(Worker, nullptr);
}

/// Does what the device runtime of a checker of two accesses would.
void postFaultOfTwo() {
  Mailbox &Box = *TheMailbox;
  gpu::Mine = {{}, {}, {1, 1, 1}, {1, 1, 1}};
  gpu::Settled = true;
  Box.Record.Kind = number("race") ? FaultKind::Race : FaultKind(1000);
  Box.Record.HasOther = true;
  auto At = [](const char *Line) { return Ref<Group>{uint32_t(uintptr_t(findCheck(Line)) - uintptr_t(&__smemguard_tables))}; };
  Box.Other = {At("other"), 0, {7}, uint32_t(shadow::Cause::BlockBarrier)};
  if (number("barrier"))
    Box.Other.LastSync = At("barrier");
  deliver(&Box, {findCheck(), 0, 0, 4, uint32_t(number("limit")), 1024, findVariable()}, /*Recovered=*/true);
  gpu::store(Box.Lock, 0u);
}

void act(const char *Action) {
  auto Is = [&](const char *Name) { return !strcmp(Action, Name); };
  loadTables();
  if (Is("launch") || Is("launch-ex") || Is("add-node") || Is("add-node-12") || Is("launch-unseen") || Is("opt-in")) {
    if (Error E = launch(Action, number("bytes")))
      fprintf(stderr, "error %d\n", E);
  } else if (Is("launch-from-threads")) {
    launchFromManyThreads();
  } else if (Is("get-and-set")) {
    GraphNode Any;
    KernelNode Own;
    __smemguard_cudaGraphNodeGetParams(&Any, &Any);
    __smemguard_cudaGraphNodeSetParams(&Any, &Any);
    __smemguard_cudaGraphKernelNodeGetParams(&Any, &Own);
    __smemguard_cudaGraphKernelNodeSetParams(&Any, &Own);
    mock::launchGraph();
  } else if (Is("post")) {
    postFaultOfTwo();
  } else if (Is("given")) {
    fprintf(stderr, "given %zu\n", Given);
  } else if (Is("sync")) {
    synchronise();
    while (mock::isBusy(mock::Device))
      rt::sleepMicroseconds(1000);
    fputs(gpu::Trapped ? "sync: error\n" : "sync: fine\n", stderr);
  } else if (Is("reset")) {
    __smemguard_cudaDeviceReset();
  } else if (Is("leave-device")) {
    mock::Device = 1 - mock::Device;
  } else if (Is("no-card")) {
    mock::NoCard = true;
  } else if (Is("miss-traps")) {
    mock::MissesTraps = true;
  } else if (Is("linger")) {
    rt::sleepMicroseconds(300000);
  } else if (Is("eager")) {
    mock::Eager = true;
  } else if (Is("primers")) {
    fprintf(stderr, "primers %d\n", mock::Primers);
  } else if (Is("size-printf")) {
    fprintf(stderr, "sized %d\n", __smemguard_cudaDeviceSetLimit(PrintfBufferLimit, number("buffer")));
  } else if (Is("recurse")) {
    mock::Recurses = true;
  } else if (Is("size-stack")) {
    __smemguard_cudaDeviceSetLimit(StackLimit, number("stack"));
  } else if (Is("show-stack")) {
    fprintf(stderr, "stack %zu, %s\n", mock::Stack, mock::ShadowSetup.Pool ? "checked" : "unchecked");
  } else if (Is("_exit")) {
    rt::__smemguard__exit(0);
  } else if (Is("fork")) {
    int Status;
    if (!fork())
      exit(0);
    ::wait(&Status);
    fprintf(stderr, "child status %d\n", Status);
  } else {
    fail(Action);
  }
}

/// A context has its own copy of the module's globals.
void reloadModule() {
  memset(__smemguard_sites, 0, sizeof __smemguard_sites);
  EarliestSite = 0;
  Reported = 0;
  gpu::Trapped = false;
}

} // namespace program

void mock::run(Dim3 Grid, Dim3 Block, size_t Bytes) {
  using namespace program;
  Given = Bytes;
  if (!program::number("line"))
    return;
  synchronise();
  if (BusyDevice != Device)
    reloadModule();
  BusyDevice = Device;
  gpu::Running = ThreadCount = Grid.X * Block.X;
  auto Get = [](const char *Name, int64_t Default = 0) { return program::number(Name, Default); };
  for (uint32_t N = 0; N != ThreadCount; ++N) {
    int64_t Offset = Get("offset") + N * Get("step");
    Threads[N] = {{{N % Block.X}, {N / Block.X}, Block, Grid, uint32_t(Bytes)},
                  findCheck(),
                  Offset,
                  Get("limit", Bytes),
                  uint32_t(Get("position", Get("address", 1024) + uint64_t(Offset))),
                  Get("room", findVariable()),
                  Get("size"),
                  Get("recover"),
                  Get("repeat", 1),
                  Get("delay")};
  }
  // Backwards, so that the lowest thread is not simply the first to arrive.
  for (uint32_t N = ThreadCount; N--;)
    pthread_create(&Threads[N].Native, nullptr, runThread, &Threads[N]);
}

bool mock::isBusy(int Which) {
  using namespace program;
  // The threads are the main thread's to join.
  if (MissesTraps || gettid() != getpid())
    return MissesTraps && gpu::Trapped;
  while (ThreadCount && !pthread_tryjoin_np(Threads[ThreadCount - 1].Native, nullptr))
    --ThreadCount;
  return ThreadCount && Which == BusyDevice;
}

void mock::endContext() {
  if (isBusy(Device))
    program::fail("the reset cut a kernel short");
  program::reloadModule();
  TheMailbox = nullptr;
  for (Kernel &K : program::Kernels)
    K.OptedIn[Device] = 0;
}

[[gnu::destructor]] static void finalise() { rt::__smemguard_finalise(); }
[[gnu::destructor(101)]] static void finish() { rt::__smemguard_finish(); }

int main(int, char **Argv) {
  rt::__smemguard_start();
  program::Settings = ++Argv;
  for (; *Argv; ++Argv) {
    program::SettingsEnd = Argv;
    if (!strchr(*Argv, '='))
      program::act(*Argv);
  }
}
