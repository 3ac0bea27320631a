#include "core/store/sample_writer.h"

#include "core/base/parallel.h"
#include "core/store/stack_builder.h"
#include "core/store/time_order.h"

#include <array>

namespace perfscope {
namespace {

struct WordColumn {
    BitSet<SampleBit> bits;
    Column<std::uint64_t> EventColumns::* column;
    std::uint64_t Sample::* member;
};

constexpr auto kWordColumns = std::to_array<WordColumn>({
    {bitsOf({SampleBit::Addr}), &EventColumns::addr, &Sample::addr},
    {bitsOf({SampleBit::PhysAddr}), &EventColumns::physAddr, &Sample::physAddr},
    {bitsOf({SampleBit::Weight, SampleBit::WeightStruct}), &EventColumns::weight, &Sample::weight},
    {bitsOf({SampleBit::DataSrc}), &EventColumns::dataSrc, &Sample::dataSrc},
    {bitsOf({SampleBit::Transaction}), &EventColumns::transaction, &Sample::transaction},
    {bitsOf({SampleBit::Cgroup}), &EventColumns::cgroup, &Sample::cgroup},

});

/// A thread's task and address spaces, for as long as none of them changes.
struct ThreadContext {
    std::int32_t pid = kNoTid;
    std::int32_t tid = kNoTid;
    TimeRange during;
    TaskId task = kNoTask;
    SampleSpaces spaces;
};

/// The stack of the samples that have nothing but one ip, in one version of an address space.
struct LoneFrame {
    Address ip = 0;
    std::uint32_t version = 0;
    CpuMode mode = CpuMode::Unknown;
    StackId stack = kEmptyStack;

    /// CpuMode::Unknown for a sample that has more, or whose address may lie in either space.
    static LoneFrame of(const Sample& sample, SampleSpaces spaces) {
        using enum SampleBit;
        constexpr auto kOfStacks = bitsOf({Ip, Callchain, BranchStack, RegsUser, StackUser});
        const bool isLone = (sample.present.bits & kOfStacks.bits) == bitsOf({Ip}).bits &&
                            (sample.mode == CpuMode::Kernel || sample.mode == CpuMode::User);
        return {sample.ip, (sample.mode == CpuMode::Kernel ? spaces.kernel : spaces.user).number,
                isLone ? sample.mode : CpuMode::Unknown};
    }
    bool isSameAs(const LoneFrame& other) const {
        return ip == other.ip && version == other.version && mode == other.mode &&
               mode != CpuMode::Unknown;
    }
};

struct WriterThread {
    static constexpr std::size_t kContextCount = 4096;

    explicit WriterThread(StackSources& sources) : builder(sources) {}

    StackBuilder builder;
    /// The samples whose stacks the builder has yet to settle.
    std::vector<std::pair<SampleSlot, StackBuilder::Stacks>> unsettled;
    std::array<ThreadContext, kContextCount> contexts;
    ThreadContext withoutThread;
    /// Recent ones, which spare building and interning; and the unsettled samples that will be.
    std::array<LoneFrame, kContextCount> loneFrames;
    std::vector<std::pair<SampleIndex, LoneFrame>> newLoneFrames;

    LoneFrame& placeOf(const LoneFrame& frame) {
        return loneFrames[(frame.ip * kGoldenRatio >> 32) % kContextCount];
    }
};

} // namespace

struct SampleWriter::State {
    Trace& trace;
    TaskHistory& tasks;
    StackSources sources{trace.spaces};
    std::vector<std::unique_ptr<WriterThread>> threads{workerCount()};

    WriterThread& thisThread() {
        std::unique_ptr<WriterThread>& thread = threads[workerIndex()];
        if (!thread) {
            thread = std::make_unique<WriterThread>(sources);
        }
        return *thread;
    }

    StackBuilder::Settled settle(WriterThread& thread) {
        const StackBuilder::Settled ids = thread.builder.settle();
        for (const auto& [slot, stacks] : thread.unsettled) {
            trace.samples.stack[slot.index] = ids.stackOf(stacks);
            if (Column<CallchainId>& callchains = trace.events[slot.event].columns.callchain;
                !callchains.empty()) {
                callchains[slot.row] = ids.callchainOf(stacks);
            }
        }
        for (const auto& [index, frame] : thread.newLoneFrames) {
            (thread.placeOf(frame) = frame).stack = trace.samples.stack[index];
        }
        thread.unsettled.clear();
        thread.newLoneFrames.clear();
        return ids;
    }

    const ThreadContext& contextOf(WriterThread& thread, const Sample& sample) {
        const AddressSpaces& spaces = trace.spaces;
        const Nanoseconds time = std::min(sample.time, kNoTime - 1);
        if (!sample.has(SampleBit::Tid)) {
            return thread.withoutThread = {
                       .spaces = {spaces.emptyVersion(), spaces.kernelVersionAt(time)}};
        }
        ThreadContext& context =
            thread.contexts[static_cast<std::uint32_t>(sample.tid) % WriterThread::kContextCount];
        if (context.tid != sample.tid || context.pid != sample.pid ||
            !context.during.contains(time)) {
            const TaskHistory::Found found = tasks.find(time, sample.pid, sample.tid);
            TimeRange during = found.during;
            const SampleSpaces versions{spaces.versionAt(found.process, time, &during),
                                        spaces.kernelVersionAt(time, &during)};
            context = {sample.pid, sample.tid, during, found.task, versions};
        }
        return context;
    }
};

SampleWriter::SampleWriter(Trace& trace, TaskHistory& tasks) : state_(new State{trace, tasks}) {}

SampleWriter::~SampleWriter() = default;

void SampleWriter::readCodeWith(CodeReaderMaker makeCodeReader) {
    const std::string& machine = state_->trace.host.architecture;
    state_->sources.makeCodeReader = std::move(makeCodeReader);
    if (machine.starts_with("ppc")) {
        state_->sources.link = LinkConvention::Listed;
    } else if (machine == "aarch64" || machine == "arm64") {
        state_->sources.link = LinkConvention::Omitted;
    }
}

void SampleWriter::addDeferredCallchain(std::int32_t tid, std::uint64_t cookie, Words frames) {
    state_->sources.deferredCallchains[{tid, cookie}] = frames;
}

void SampleWriter::reserveRecorded(std::size_t count) {
    state_->trace.samples.forEachColumn([&](auto& column) { column.resize(count); });
    for (Event& event : state_->trace.events) {
        event.columns.location.resize(event.rowCount);
        resizeColumns(event);
    }
}

void SampleWriter::resizeColumns(Event& event) {
    for (const WordColumn& word : kWordColumns) {
        if ((event.carried.bits & word.bits.bits) != 0) {
            (event.columns.*word.column).resize(event.rowCount);
        }
    }
    if (event.carries(SampleBit::Period)) {
        event.columns.extraPeriod.resize(event.rowCount);
    }
    if (event.carries(SampleBit::Callchain)) {
        event.columns.callchain.resize(event.rowCount);
    }
}

SampleSlot SampleWriter::reserve(EventId eventId, std::size_t count) {
    SampleTable& samples = state_->trace.samples;
    Event& event = state_->trace.events[eventId];
    const SampleSlot first{samples.size(), eventId, static_cast<EventRow>(event.rowCount)};
    if (count > kMostSamples - samples.size()) {
        throw Error("The trace has more than the limit of " + formatCount(kMostSamples, "sample") +
                    ".");
    }
    samples.forEachColumn([&](auto& column) { column.resize(first.index + count); });
    event.rowCount += count;
    resizeColumns(event);
    if (event.carries(SampleBit::Id) || event.carries(SampleBit::Identifier)) {
        event.columns.id.resize(event.rowCount, 0);
    }
    return first;
}

void SampleWriter::write(const SampleSlot& slot, const Sample& sample) {
    Event& event = state_->trace.events[slot.event];
    WriterThread& thread = state_->thisThread();
    const ThreadContext& context = state_->contextOf(thread, sample);
    SampleTable& samples = state_->trace.samples;
    const bool isTimed = sample.has(SampleBit::Time) || !state_->trace.hasTime;
    samples.time[slot.index] = isTimed ? sample.time : kNoTime;
    samples.event[slot.index] = slot.event;
    samples.row[slot.index] = slot.row;
    samples.cpu[slot.index] = sample.has(SampleBit::Cpu) ? checkedCpu(sample.cpu) : kNoCpu;
    samples.task[slot.index] = context.task;

    EventColumns& columns = event.columns;
    for (const WordColumn& word : kWordColumns) {
        if (Column<std::uint64_t>& column = columns.*word.column; !column.empty()) {
            column[slot.row] = sample.*word.member;
        }
    }
    if (const std::uint64_t extra = sample.period - event.attr.defaultPeriod();
        extra != 0 && !columns.extraPeriod.empty()) {
        columns.extraPeriod[slot.row] = extra;
    }
    if (!columns.id.empty()) {
        columns.id[slot.row] = sample.id;
    }
    const LoneFrame lone = LoneFrame::of(sample, context.spaces);
    if (const LoneFrame& known = thread.placeOf(lone);
        lone.isSameAs(known) && columns.callchain.empty()) {
        samples.stack[slot.index] = known.stack;
        return;
    }
    if (lone.mode != CpuMode::Unknown) {
        thread.newLoneFrames.emplace_back(slot.index, lone);
    }
    thread.unsettled.emplace_back(
        slot, thread.builder.build(sample, context.spaces,
                                   event.attr.branchSampleType.has(BranchBit::CallStack)));
    if (thread.builder.isWorthSettling()) {
        state_->settle(thread);
    }
}

void SampleWriter::drop(SampleSlot slot) {
    state_->trace.samples.time[slot.index] = kNoTime;
    state_->trace.samples.event[slot.index] = kNoEvent;
}

StackId SampleWriter::stackOf(const Sample& sample) {
    WriterThread& thread = state_->thisThread();
    const StackBuilder::Stacks stacks =
        thread.builder.build(sample, state_->contextOf(thread, sample).spaces, false);
    return state_->settle(thread).stackOf(stacks);
}

void SampleWriter::sort(const std::stop_token& stop) {
    for (const std::unique_ptr<WriterThread>& thread : state_->threads) {
        if (thread) {
            state_->settle(*thread);
        }
    }
    sortByTime(state_->trace.samples, stop);
}

void SampleWriter::publishStacks() {
    state_->threads.clear();
    auto [starts, blocks] = state_->sources.stacks.release();
    state_->trace.stacks = {releaseFrames(state_->sources.frames), std::move(starts),
                            std::move(blocks)};
    SequenceInterner::Stored rests = state_->sources.callchainRests.release();
    state_->trace.callchainRests = {{}, std::move(rests.starts), std::move(rests.blocks)};
}

} // namespace perfscope
