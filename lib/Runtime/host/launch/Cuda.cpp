//===- Cuda.cpp - The part of CUDA that the host runtime uses -------------===//

#include "Cuda.h"
#include "Threads.h"
#include <dlfcn.h>
#include <string.h>

namespace smemguard::cuda {

static Driver Calls;
static rt::Atomic<const Driver *> Loaded;
static rt::Mutex Loading;

static Error notSupported() { return 801; }

const Driver *driver() {
  if (const Driver *D = Loaded)
    return D;
  // Outside the lock: a library's constructor may launch a kernel.
  void *Library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!Library)
    return nullptr;
#define SMEMGUARD_NAME(Name, Suffix, Parameters) #Name Suffix "\0"
  const char *Name = SMEMGUARD_DRIVER_CALLS(SMEMGUARD_NAME);
#undef SMEMGUARD_NAME
  void *Found[sizeof Calls / sizeof(void *)];
  for (void *&Call : Found) {
    if (!(Call = dlsym(Library, Name)))
      Call = reinterpret_cast<void *>(notSupported);
    Name += strlen(Name) + 1;
  }
  rt::Locked Guard(Loading);
  if (!Loaded) {
    memcpy(&Calls, Found, sizeof Calls);
    Loaded = &Calls;
  }
  return &Calls;
}

DevicePointer findGlobal(Handle Module, const char *Name, size_t Bytes) {
  DevicePointer Address;
  size_t Size;
  if (driver()->cuModuleGetGlobal(&Address, &Size, Module, Name) ||
      Size != Bytes)
    return 0;
  return Address;
}

Error copy(Direction Way, DevicePointer Device, void *Host, size_t Bytes) {
  const Driver &D = *driver();
  Handle Stream;
  if (Error E = D.cuStreamCreate(&Stream, NonBlockingStream))
    return E;
  Error E = Way == Direction::ToDevice
                ? D.cuMemcpyHtoDAsync(Device, Host, Bytes, Stream)
                : D.cuMemcpyDtoHAsync(Host, Device, Bytes, Stream);
  if (!E)
    E = D.cuStreamSynchronize(Stream);
  D.cuStreamDestroy(Stream);
  return E;
}

} // namespace smemguard::cuda
