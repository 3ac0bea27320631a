// What was mapped where.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/host_facts.h"

#include <cstdint>
#include <string>

namespace perfscope {

enum class BinaryKind {
    File,
    Kernel,
    KernelModule,
    /// One function that the kernel made at run time, such as a BPF program. The path names it.
    KernelSymbol,
    Vdso,
    /// Memory that no file backs: "//anon", "[heap]", "[stack]". JIT code lives here.
    Anonymous,
    /// Code of a guest or the hypervisor, which the host's files do not describe.
    Foreign,
};

/// One for each distinct kind, path and build id, or without an id inode. Anonymous memory has one
/// for each process.
struct Binary {
    BinaryKind kind = BinaryKind::File;
    /// As recorded; "[kernel.kallsyms]" for the kernel.
    std::string path;
    BuildId buildId;
    /// Anonymous only: the process that mapped it.
    std::int32_t pid = 0;
    /// Kernel only: a symbol such as "_text" and its address in the run, for relocation.
    std::string referenceSymbol;
    Address referenceAddress = 0;
    /// File only. 0 when unknown.
    std::uint64_t inode = 0;
    /// File only: the pids that mapped it, under whose roots it lay.
    std::vector<std::int32_t> mappers;

    bool isProbeTrampoline() const { return path.starts_with("[uprobes"); }
};

/// Equal mappings of different processes share one id.
struct Mapping {
    BinaryId binary{};
    Address start = 0;
    Address end = 0;
    /// Equal to `start` for Kernel and Anonymous, whose offsets are therefore addresses.
    FileOffset offset = 0;
    bool executable = true;
    /// MAP_SHARED: other processes that map the same thing see the same memory.
    bool shared = false;

    FileOffset offsetOf(Address address) const { return address - start + offset; }
};

} // namespace perfscope
