//===- Kernels.cpp - What the host knows of each kernel -------------------===//

#include "Kernels.h"
#include "Printing.h"
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

extern "C" [[gnu::weak]] char *__cxa_demangle(const char *, char *, size_t *,
                                              int *);

namespace smemguard::rt {

constexpr size_t BucketCount = 509;
static GrowingList<Kernel> Buckets[BucketCount];
static unsigned long long HandleUnloads;
static Mutex OptingIn;

size_t Kernel::charge(size_t Asked) const {
  if (Need.HasUnsized && Asked <= INT_MAX)
    return Asked + Need.Bytes;
  return Asked > Need.Bytes ? Asked : Need.Bytes;
}

size_t Kernel::discount(size_t Given) const {
  if (!Need.HasUnsized)
    return Given;
  return Given > Need.Bytes ? Given - Need.Bytes : 0;
}

size_t Kernel::allowedDynamicBytes() const {
  int Bytes = 0;
  cuda::driver()->cuFuncGetAttribute(&Bytes, cuda::MaxDynamicBytes, Function);
  return Bytes;
}

size_t Kernel::provide(size_t Asked) const {
  size_t Given = charge(Asked);
  // The limit is read each time, as code that we never saw may lower it.
  if (Need.Bytes && Given <= mostDynamicBytes() &&
      Given > allowedDynamicBytes()) {
    Locked Guard(OptingIn);
    if (Given <= allowedDynamicBytes())
      return Given;
    // A limit set on the function would override the program's later calls.
    const cuda::Driver &D = *cuda::driver();
    if (InLibrary)
      D.cuKernelSetAttribute(cuda::MaxDynamicBytes, Given, InLibrary, Device);
    else
      D.cuFuncSetAttribute(Function, cuda::MaxDynamicBytes, Given);
  }
  return Given;
}

cuda::DevicePointer Kernel::mailboxPointer() const {
  return cuda::findGlobal(Module, SMEMGUARD_MAILBOX_SYMBOL,
                          sizeof(abi::Mailbox *));
}

void forgetHandles() {
  __atomic_fetch_add(&HandleUnloads, 1, __ATOMIC_RELEASE);
}

static unsigned long long unloads() {
  unsigned long long Count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Image, size_t, void *Out) {
        *static_cast<unsigned long long *>(Out) = Image->dlpi_subs;
        return 1;
      },
      &Count);
  return Count + acquire(HandleUnloads);
}

static GrowingList<Kernel> &bucketOf(const void *Key) {
  return Buckets[uintptr_t(Key) % BucketCount];
}

static Kernel *lookUp(const void *Key) {
  const cuda::Driver *D = cuda::driver();
  unsigned long long Id;
  if (!D || D->cuCtxGetId(nullptr, &Id))
    return nullptr;
  for (Kernel *K = bucketOf(Key).first(); K; K = K->Next)
    if (K->Key == Key && K->ContextId == Id)
      return !K->Unloadable || K->Unloads == unloads() ? K : nullptr;
  return nullptr;
}

static bool readNeed(Kernel &K) {
  char *Name;
  if (asprintf(&Name, SMEMGUARD_NEED_PREFIX "%s", K.Symbol) < 0)
    return false;
  cuda::DevicePointer At = cuda::findGlobal(K.Module, Name, sizeof K.Need);
  free(Name);
  return !At || !copy(cuda::Direction::ToHost, At, &K.Need, sizeof K.Need);
}

static Kernel *learn(const void *Key) {
  cuda::OutsideCapture Relaxed;
  Kernel K{nullptr, Key};
  K.Unloads = unloads();
  Dl_info Theirs, Ours;
  bool IsStub = dladdr(Key, &Theirs);
  K.Unloadable =
      !IsStub || !dladdr(Buckets, &Ours) || Ours.dli_fbase != Theirs.dli_fbase;
  // This is also what gives a new thread, or a device just reset, its context.
  if (IsStub && cuda::cudaGetFuncBySymbol(&K.Function, Key))
    return nullptr;
  const cuda::Driver *D = cuda::driver();
  if (!D)
    return nullptr;
  // A kernel that is held by its handle needs the same.
  cuda::Handle Context = nullptr;
  if (!D->cuCtxGetCurrent(&Context) && !Context && !IsStub &&
      !cuda::cudaGetDevice(&K.Device))
    cuda::cudaSetDevice(K.Device);
  if (Kernel *Known = lookUp(Key))
    return Known;

  if (!IsStub && D->cuKernelGetFunction(&K.Function, Key))
    K.Function = const_cast<void *>(Key);
  if (D->cuCtxGetId(nullptr, &K.ContextId) || D->cuCtxGetDevice(&K.Device) ||
      D->cuFuncGetModule(&K.Module, K.Function) ||
      D->cuFuncGetName(&K.Symbol, K.Function) ||
      D->cuFuncGetAttribute(&K.StaticBytes, cuda::StaticSharedBytes,
                            K.Function) ||
      D->cuDeviceGetAttribute(&K.DeviceLimit, cuda::DeviceOptInBytes,
                              K.Device) ||
      !readNeed(K))
    return nullptr;
  if (!IsStub && Key != K.Function)
    K.InLibrary = Key;
  else if (IsStub && cuda::cudaGetKernel)
    cuda::cudaGetKernel(&K.InLibrary, Key);
  auto *Kept = static_cast<Kernel *>(malloc(sizeof K + strlen(K.Symbol) + 1));
  if (!Kept)
    return nullptr;
  K.Symbol = strcpy(reinterpret_cast<char *>(Kept + 1), K.Symbol);
  *Kept = K;
  noteLoaded(*Kept);
  bucketOf(Key).push(Kept);
  return Kept;
}

Kernel *findKernel(const void *Key) {
  Kernel *K = lookUp(Key);
  return K || !Key ? K : learn(Key);
}

char *sourceName(const char *Symbol) {
  // The linker drops the C++ library from a program that has no other use for
  // it.
  auto *Demangle = __cxa_demangle;
  if (!Demangle)
    Demangle = reinterpret_cast<decltype(Demangle)>(
        dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "__cxa_demangle"));
  // -fgpu-rdc adds this to the symbol of a static kernel.
  const char *End = strstr(Symbol, "__intern__");
  char *Own = End ? strndup(Symbol, End - Symbol) : strdup(Symbol);
  char *Name = Own && Demangle && !strncmp(Own, "_Z", 2)
                   ? Demangle(Own, nullptr, nullptr, nullptr)
                   : nullptr;
  if (!Name)
    return Own;
  free(Own);
  return Name;
}

} // namespace smemguard::rt
