#include "core/load/side_band.h"

#include "core/load/inner_pids.h"
#include "core/load/mapping_replay.h"

namespace perfscope {
namespace {

// On a COMM record it means exec; on a FORK record, that perf found the thread already running.

class SideBandReplay {
public:
    explicit SideBandReplay(DecodeContext& context)
        : context_(context),
          mappings_(context),
          innerPids_(context.trace.tasks),
          cgroups_(context.trace.cgroupPaths),
          isOrdered_(context.recording.hasTime &&
                     context.recording.events[EventId{0}].attr.flags.has(AttrFlag::SampleIdAll)) {}

    void apply(const SideBandRecord& record) {
        ByteCursor body = context_.recording.cursor(record);
        switch (record.type) {
        case RecordType::Mmap:
        case RecordType::Mmap2:
            mappings_.map(record);
            break;
        case RecordType::Ksymbol:
            mappings_.mapKernelSymbol(record);
            break;
        case RecordType::Comm:
            rename(record, body);
            break;
        case RecordType::Fork:
        case RecordType::Exit:
            forkOrExit(record, body);
            break;
        case RecordType::Lost:
            context_.trace.spaces.mayLackMappings = true;
            innerPids_.forget();
            break;
        case RecordType::Namespaces:
            noteNamespaces(record, body);
            break;
        case RecordType::Cgroup: {
            const std::uint64_t id = body.u64();
            cgroups_[id] = textBeforeNul(body.rest());
            break;
        }
        case RecordType::CallchainDeferred: {
            const std::uint64_t cookie = body.u64();
            context_.samples.addDeferredCallchain(record.tid, cookie, body.words(body.u64()));
            break;
        }
        default:
            break;
        }
    }

    void finish() { mappings_.finish(); }

private:
    void rename(const SideBandRecord& record, ByteCursor body) {
        const std::int32_t pid = body.i32();
        const std::int32_t tid = body.i32();
        const auto found = context_.tasks.rename(record.time, pid, tid, textBeforeNul(body.rest()));
        if ((record.misc & kExecFlag) != 0 && isOrdered_) {
            context_.trace.spaces.beginSpace(found.process, record.time, std::nullopt);
        }
    }

    void noteNamespaces(const SideBandRecord& record, ByteCursor body) {
        // A count, and then a device and an inode for each kind. That of pids is the fourth.
        constexpr std::size_t kWordsBeforeInode = 1 + 3 * 2 + 1;
        const std::int32_t pid = body.i32();
        const ProcessId process = context_.tasks.find(record.time, pid, body.i32()).process;
        body.skip(kWordsBeforeInode * sizeof(std::uint64_t));
        innerPids_.setNamespace(process, body.u64());
    }

    void setParent(ProcessId child, ProcessId parent) {
        if (child != parent) {
            context_.trace.tasks.processes[child].parent = parent;
        }
    }

    void forkOrExit(const SideBandRecord& record, ByteCursor body) {
        const std::int32_t pid = body.i32();
        const std::int32_t parentPid = body.i32();
        const std::int32_t tid = body.i32();
        const std::int32_t parentTid = body.i32();
        TaskHistory& tasks = context_.tasks;
        if (record.type == RecordType::Exit) {
            tasks.exit(record.time, pid, tid);
        } else if (record.time == 0 || (record.misc & kExecFlag) != 0 ||
                   (!isOrdered_ && tasks.pidOf(record.time, tid) == pid)) {
            const ProcessId child = tasks.find(record.time, pid, tid).process;
            if (pid == tid && parentPid > 0) {
                setParent(child, tasks.find(record.time, parentPid, parentPid).process);
            }
        } else {
            const auto parent = tasks.find(record.time, parentPid, parentTid);
            const auto child = tasks.fork(record.time, pid, tid, parentPid, parentTid);
            innerPids_.fork(parent.task, child.task);
            if (pid != parentPid && pid == tid) {
                setParent(child.process, parent.process);
                context_.trace.spaces.beginSpace(child.process, record.time, parent.process);
            }
        }
    }

    DecodeContext& context_;
    MappingReplay mappings_;
    InnerPids innerPids_;
    std::map<std::uint64_t, std::string>& cgroups_;
    /// Without times, a fork or exec may come after what followed it on another CPU, and must
    /// not wipe that out.
    bool isOrdered_;
};

} // namespace

void replaySideBand(DecodeContext& context) {
    constexpr std::size_t kProgressStep = 4096;
    const std::vector<SideBandRecord>& records = context.recording.sideBand;
    context.progress.beginStage("Following processes", records.size());
    SideBandReplay replay(context);
    for (std::size_t index = 0; index < records.size(); ++index) {
        try {
            replay.apply(records[index]);
        } catch (const Truncated&) {
            context.trace.notices.add(Severity::Damage, kShortRecordNotice);
        }
        if (index % kProgressStep == kProgressStep - 1) {
            context.progress.advance(kProgressStep);
        }
    }
    replay.finish();
}

} // namespace perfscope
