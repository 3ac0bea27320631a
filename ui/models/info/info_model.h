// What the Info tab shows: the facts of the trace, its notices, and its binaries.
#pragma once

#include "ui/models/session_model.h"

#include <vector>

namespace perfscope {

struct BinaryUse {
    BinaryId binary{};
    /// Of the whole trace: those whose ip lies in it, and those with it anywhere in their stack.
    std::uint64_t ownSamples = 0;
    std::uint64_t stackSamples = 0;
};

struct TraceInfo {
    /// The naming that `binaries` goes with.
    Profile profile;
    std::vector<DetailSection> sections;
    std::vector<Notice> notices;
    /// Those that some stack passes through, the most sampled first.
    std::vector<BinaryUse> binaries;
};

class InfoModel : public SessionModel {
    Q_OBJECT

public:
    explicit InfoModel(Session& session, QObject* parent = nullptr);

    const TraceInfo& info() const { return info_; }

private:
    void refresh() override;

    TraceInfo info_;
};

} // namespace perfscope
