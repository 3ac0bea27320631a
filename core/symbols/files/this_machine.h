// What the machine that reads a trace can say about its own kernel.
#pragma once

#include "core/perfdata/host_facts.h"
#include "core/symbols/files/file_bytes.h"

#include <set>

namespace perfscope {

/// Empty when the kernel does not tell.
BuildId runningKernelBuildId();
BuildId runningModuleBuildId(std::string_view module);

/// Whether the trace gives this machine's name, or no name.
bool mayBeThisHost(const HostFacts& host);
/// Whether the trace gives this machine's name and the release of its running kernel.
bool namesRunningKernel(const HostFacts& host);

std::set<std::int32_t> livePids();
/// The pid of a live process in its own pid namespace; absent when that is ours.
std::optional<std::int32_t> innerPidOf(std::int32_t pid);

/// A copy of this process's vDSO, or null.
std::shared_ptr<FileBytes> ownVdso();

/// The value of an environment variable; empty when it is not set.
std::string environmentValue(const char* name);

} // namespace perfscope
