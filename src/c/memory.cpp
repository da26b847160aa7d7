// Allocators and descriptions of memory. All memory is the CPU's.

#include <algorithm>
#include <cstddef>
#include <new>

#include "objects.hpp"

// tyke has its own pool of buffers and shares packed weights by itself, so these hold nothing.
struct OrtArenaCfg {};
struct OrtPrepackedWeightsContainer {};

namespace tyke::c {
namespace {

constexpr std::align_val_t alignment{detail::buffer_alignment};

Status new_memory_info(std::string_view name, OrtAllocatorType allocator, int id, OrtMemType kind,
                       OrtMemoryInfo*& out) {
  if (name != cpu_memory().name)
    return detail::fail_long(Code::unsupported, "tyke has only the memory 'Cpu', and not '{}'", name);
  return give(out, new OrtMemoryInfo{allocator, id, kind});
}

void add_memory_infos(OrtApi& api) {
  fill(api.CreateMemoryInfo,
       [](std::string_view name, OrtAllocatorType allocator, int id, OrtMemType kind, OrtMemoryInfo*& out) {
         return new_memory_info(name, allocator, id, kind, out);
       });
  fill(api.CreateCpuMemoryInfo, [](OrtAllocatorType allocator, OrtMemType kind, OrtMemoryInfo*& out) {
    return new_memory_info(cpu_memory().name, allocator, 0, kind, out);
  });
  fill(api.CompareMemoryInfo,
       [](const OrtMemoryInfo& a, const OrtMemoryInfo& b, int& out) { return give(out, a == b ? 0 : -1); });
  fill(api.MemoryInfoGetName,
       [](const OrtMemoryInfo& info, const char*& out) { return give(out, info.name.c_str()); });
  fill(api.MemoryInfoGetId, [](const OrtMemoryInfo& info, int& out) { return give(out, info.id); });
  fill(api.MemoryInfoGetMemType,
       [](const OrtMemoryInfo& info, OrtMemType& out) { return give(out, info.kind); });
  fill(api.MemoryInfoGetType,
       [](const OrtMemoryInfo& info, OrtAllocatorType& out) { return give(out, info.allocator); });
  fill(api.MemoryInfoGetDeviceType, [](const OrtMemoryInfo& /*info*/, OrtMemoryInfoDeviceType& out) {
    out = OrtMemoryInfoDeviceType_CPU;
  });
  fill_releases(api.ReleaseMemoryInfo);
}

}  // namespace

const OrtMemoryInfo& cpu_memory() {
  static const OrtMemoryInfo info;
  return info;
}

OrtAllocator& default_allocator() {
  static OrtAllocator allocator = [] {
    OrtAllocator made{};
    made.version = ORT_API_VERSION;
    made.Reserve = made.Alloc = [](OrtAllocator*, std::size_t bytes) {
      return bytes <= PTRDIFF_MAX ? ::operator new(bytes, alignment, std::nothrow) : nullptr;
    };
    made.Free = [](OrtAllocator*, void* memory) { ::operator delete(memory, alignment); };
    made.Info = [](const OrtAllocator*) { return &cpu_memory(); };
    return made;
  }();
  return allocator;
}

Result<void*> allocate(OrtAllocator& allocator, std::size_t bytes) {
  void* const memory = allocator.Alloc(&allocator, std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) return fail(Code::run_failed, "out of memory: cannot allocate {} bytes", bytes);
  return memory;
}

Status give_text(std::string_view text, OrtAllocator& allocator, char*& out) {
  TYKE_ASSIGN(void* const memory, allocate(allocator, text.size() + 1));
  out = static_cast<char*>(memory);
  out[text.copy(out, text.size())] = '\0';
  return {};
}

void add_memory(OrtApi& api) {
  add_memory_infos(api);
  fill(api.GetAllocatorWithDefaultOptions,
       [](OrtAllocator*& out) { return give(out, &default_allocator()); });
  // A session's allocator is the default one too, so values may outlive it.
  fill(api.CreateAllocator, [](const OrtSession& /*session*/, const OrtMemoryInfo& /*info*/,
                               OrtAllocator*& out) { return give(out, &default_allocator()); });
  fill(api.ReleaseAllocator, [](OrtAllocator* /*allocator*/) {});
  fill(api.AllocatorAlloc, [](OrtAllocator& allocator, std::size_t bytes, void*& out) -> Status {
    TYKE_ASSIGN(out, allocate(allocator, bytes));
    return {};
  });
  fill(api.AllocatorFree, [](OrtAllocator& allocator, void* memory) {
    allocator.Free(&allocator, memory);
    return Status();
  });
  fill(api.AllocatorGetInfo, [](const OrtAllocator& allocator, const OrtMemoryInfo*& out) {
    return give(out, allocator.Info(&allocator));
  });

  fill(api.CreateArenaCfg,
       [](std::size_t, int, int, int, OrtArenaCfg*& out) { return give(out, new OrtArenaCfg); });
  fill(api.CreateArenaCfgV2, [](const char* const*, const std::size_t*, std::size_t, OrtArenaCfg*& out) {
    return give(out, new OrtArenaCfg);
  });
  fill(api.CreatePrepackedWeightsContainer,
       [](OrtPrepackedWeightsContainer*& out) { return give(out, new OrtPrepackedWeightsContainer); });
  accept(api.CreateAndRegisterAllocator);
  fill_releases(api.ReleaseArenaCfg, api.ReleasePrepackedWeightsContainer);
}

}  // namespace tyke::c
