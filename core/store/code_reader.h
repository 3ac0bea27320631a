// What making stacks needs to know of the recorded binaries. core/symbols supplies it.
#pragma once

#include "core/perfdata/sample.h"
#include "core/store/address_spaces.h"
#include "core/store/stacks.h"

#include <functional>

namespace perfscope {

struct UnwoundFrame {
    Address address = 0;
    FrameKind kind = FrameKind::Return;
};

enum class ReturnSite {
    /// Also where the code is not at hand to say otherwise.
    AfterCall,
    SignalReturn,
    /// The kernel put it in place of the return address, for a uretprobe.
    Trampoline,
    Impossible,
};

/// Where a function has its return address, on a machine with a link register.
enum class LinkState { Unknown, InRegister, InRegisterDespiteFrame, Saved };

/// Each thread has its own, so it may keep caches.
class CodeReader {
public:
    virtual ~CodeReader() = default;

    /// Appends the user frames of a sample that has registers and a stack dump, leaf first.
    virtual void unwind(const Sample& sample, SpaceVersion version,
                        std::vector<UnwoundFrame>& frames) = 0;
    virtual ReturnSite returnSite(const Mapping& mapping, Address address) = 0;
    virtual LinkState linkAt(SpaceVersion version, Address address) = 0;
    /// False where that is unknown.
    virtual bool omitsFramePointer(const Mapping& mapping, Address address) = 0;
};

using CodeReaderMaker = std::function<std::unique_ptr<CodeReader>()>;

} // namespace perfscope
