#include "core/query/engine/tallies.h"

#include "core/query/results/ordering.h"

namespace perfscope {
namespace {

/// Lists a stack's frames, but only one of those that have the same keys.
class CallerKeys {
public:
    CallerKeys(const Profile& profile, std::span<const Field> keys, const std::stop_token& stop)
        : stacks_(profile.trace->stacks) {
        const auto describe = [&](std::uint64_t frame, std::string& out) {
            for (const Field& field : keys) {
                const FieldValue value = field.ofFrame
                                             ? field.ofFrame(profile, static_cast<FrameId>(frame))
                                             : std::nullopt;
                if (value && field.type == FieldType::Text) {
                    field.appendText(profile, *value, out);
                } else if (value) {
                    appendNumber(out, FieldType::Unsigned, Unit::None, *value);
                }
                out += '\0';
            }
        };
        classOf_ = rankTexts(stacks_.frames.size(), describe, stop);
    }

    /// `marks` is a thread's own, and `mark` a number that it has not used before.
    template <typename Visit>
    void forEachOf(StackId stack, std::vector<std::uint32_t>& marks, std::uint32_t mark,
                   Visit visit) const {
        marks.resize(classOf_.size());
        for (const FrameId frame : stacks_[stack]) {
            if (std::exchange(marks[classOf_[indexOf(frame)]], mark) != mark) {
                visit(frame);
            }
        }
    }

private:
    const StackTable& stacks_;
    Column<std::uint32_t> classOf_;
};

class Tallier {
public:
    Tallier(const Reading& reading, const TallyPlan& plan, std::size_t rowCount)
        : reading_(reading),
          measuring_(reading),
          plan_(&plan),
          rowCount_(rowCount),
          keys_(plan.keys.size()),
          keyBits_(plan.keys.size()) {
        measuring_.isMeasured = true;
        made.width = plan.keys.size() + 1;
        made.tallies.resize(plan.measured.size());
        made.values.resize(plan.measured.size());
    }

    void addRows(RowSet::Block rows) { add(rows, {}); }

    void addCallers(const Table& table, const CallerKeys& callers, RowSet::Block block) {
        std::vector<StackId> stacks(block.size());
        table.readStacks(block, stacks);
        std::vector<RowIndex> rows;
        std::vector<std::optional<FrameId>> frames;
        for (std::size_t index = 0; index < block.size(); ++index) {
            callers.forEachOf(stacks[index], marks_, ++lastMark_,
                              [&](FrameId frame) { frames.emplace_back(frame); });
            frames.resize(std::max(frames.size(), rows.size() + 1));
            rows.resize(frames.size(), block[index]);
            if (rows.size() >= RowSet::kBlockSize || index + 1 == block.size()) {
                add(rows, frames);
                rows.clear();
                frames.clear();
            }
        }
    }

    Tallies made;

private:
    static constexpr std::uint32_t kEmptySlot = UINT32_MAX;
    static constexpr std::size_t kFirstSlots = 1024;

    void add(RowSet::Block rows, std::span<const std::optional<FrameId>> frames) {
        values_.resize(rows.size());
        readKeys(rows, frames);
        makeRoom(rows.size());
        keysAreSmall() ? findByNumber(rows.size()) : findByHash(rows.size());
        for (std::size_t index = 0; index < rows.size(); ++index) {
            Tallies::Rows& own = made.rows[groups_[index]];
            own = {own.count + 1, std::min(own.first, rows[index])};
        }
        for (std::size_t field = 0; field < plan_->measured.size(); ++field) {
            measure(field, rows);
        }
    }

    void readKeys(RowSet::Block rows, std::span<const std::optional<FrameId>> frames) {
        for (std::size_t key = 0; key < keys_.size(); ++key) {
            const Field& field = plan_->keys[key];
            keys_[key].resize(rows.size());
            if (frames.empty() || !field.ofFrame) {
                field.read(reading_, rows, keys_[key]);
            } else {
                std::ranges::transform(
                    frames, keys_[key].begin(), [&](std::optional<FrameId> frame) {
                        return frame ? field.ofFrame(reading_, *frame) : std::nullopt;
                    });
            }
        }
    }

    /// The keys of the rows [begin, end), laid out as in Tallies.
    void writeWords(std::size_t begin, std::size_t end) {
        words_.assign((end - begin) * made.width, 0);
        for (std::size_t key = 0; key < keys_.size(); ++key) {
            std::uint64_t* own = words_.data();
            for (const FieldValue& value : std::span(keys_[key]).subspan(begin, end - begin)) {
                own[0] |= std::uint64_t{!value} << key;
                own[key + 1] = value.value_or(0);
                own += made.width;
            }
        }
    }

    std::size_t slotOf(const std::uint64_t* key) const {
        std::uint64_t hash = 0;
        for (std::size_t word = 0; word < made.width; ++word) {
            hash = (std::rotl(hash, 23) ^ key[word]) * kGoldenRatio;
        }
        return hash >> (std::countl_zero(slots_.size()) + 1);
    }

    /// Keeps half of the slots empty, even if every row of the block begins a group.
    void makeRoom(std::size_t rowCount) {
        if (2 * (made.size() + rowCount) <= slots_.size()) {
            return;
        }
        slots_.assign(std::bit_ceil(std::max(4 * (made.size() + rowCount), kFirstSlots)),
                      kEmptySlot);
        for (std::uint32_t group = 0; group < made.size(); ++group) {
            std::size_t slot = slotOf(&made.words[group * made.width]);
            while (slots_[slot] != kEmptySlot) {
                slot = (slot + 1) & (slots_.size() - 1);
            }
            slots_[slot] = group;
        }
    }

    std::uint32_t groupOf(const std::uint64_t* key, std::size_t slot) {
        const std::size_t width = made.width;
        const auto differs = [&](std::uint32_t group) {
            std::uint64_t bits = 0;
            for (std::size_t word = 0; word < width; ++word) {
                bits |= key[word] ^ made.words[group * width + word];
            }
            return bits != 0;
        };
        while (slots_[slot] != kEmptySlot && differs(slots_[slot])) {
            slot = (slot + 1) & (slots_.size() - 1);
        }
        if (slots_[slot] == kEmptySlot) {
            slots_[slot] = made.size();
            made.rows.push_back({0, UINT32_MAX});
            made.words.insert(made.words.end(), key, key + width);
        }
        return slots_[slot];
    }

    void findByHash(std::size_t rowCount) {
        constexpr std::size_t kAhead = 16;
        writeWords(0, rowCount);
        groups_.resize(rowCount + kAhead, 0);
        for (std::size_t index = 0; index < rowCount; ++index) {
            groups_[index] = static_cast<std::uint32_t>(slotOf(&words_[index * made.width]));
        }
        for (std::size_t index = 0; index < rowCount; ++index) {
            __builtin_prefetch(slots_.data() + groups_[index + kAhead]);
            groups_[index] = groupOf(&words_[index * made.width], groups_[index]);
        }
    }

    /// Whether all keys so far, side by side, make a number that can index a small table.
    bool keysAreSmall() {
        constexpr int kMostBits = 18;
        int total = 0;
        for (std::size_t key = 0; key < keys_.size() && total <= kMostBits; ++key) {
            std::uint64_t used = 0;
            for (const FieldValue& value : keys_[key]) {
                used |= value.value_or(0);
            }
            // One more bit says that the key is present.
            keyBits_[key] = std::max(keyBits_[key], static_cast<int>(std::bit_width(used)) + 1);
            total += keyBits_[key];
        }
        if (total <= kMostBits && groupByNumber_.size() != std::size_t{1} << total) {
            groupByNumber_.assign(std::size_t{1} << total, kEmptySlot);
        }
        return total <= kMostBits;
    }

    void findByNumber(std::size_t rowCount) {
        groups_.assign(rowCount, 0);
        for (std::size_t key = 0; key < keys_.size(); ++key) {
            const int bits = keyBits_[key];
            std::ranges::transform(
                groups_, keys_[key], groups_.begin(),
                [bits](std::uint32_t number, const FieldValue& value) {
                    return number << bits |
                           (value ? 2 * static_cast<std::uint32_t>(*value) + 1 : 0);
                });
        }
        for (std::size_t index = 0; index < rowCount; ++index) {
            std::uint32_t& group = groupByNumber_[groups_[index]];
            if (group == kEmptySlot) {
                writeWords(index, index + 1);
                group = groupOf(words_.data(), slotOf(words_.data()));
            }
            groups_[index] = group;
        }
    }

    void measure(std::size_t field, RowSet::Block rows) {
        plan_->measured[field].read(measuring_, rows, values_);
        made.tallies[field].resize(made.size());
        const auto tallyAs = [&, tallies = made.tallies[field].data()](auto type) {
            for (std::size_t index = 0; index < rows.size(); ++index) {
                if (const FieldValue& value = values_[index]) {
                    const std::uint64_t key = orderKeyOf(type, *value);
                    tallies[groups_[index]].merge(type, {*value, key, key, 1, rows[index]});
                }
            }
        };
        const FieldType type = plan_->measured[field].type;
        type == FieldType::Unsigned
            ? tallyAs(std::integral_constant<FieldType, FieldType::Unsigned>())
            : tallyAs(type);
        if (plan_->keepsValues[field]) {
            made.values[field].reserve(rowCount_);
            for (std::size_t index = 0; index < rows.size(); ++index) {
                if (const FieldValue& value = values_[index]) {
                    made.values[field].add(groups_[index], orderKeyOf(type, *value));
                }
            }
        }
    }

    Reading reading_;
    Reading measuring_;
    const TallyPlan* plan_;
    std::size_t rowCount_;
    /// An open-addressed table of groups.
    Column<std::uint32_t> slots_;
    std::vector<std::uint32_t> groupByNumber_;
    /// These are about the block at hand.
    std::vector<std::vector<FieldValue>> keys_;
    std::vector<FieldValue> values_;
    std::vector<std::uint64_t> words_;
    std::vector<std::uint32_t> groups_;
    std::vector<int> keyBits_;
    std::vector<std::uint32_t> marks_;
    std::uint32_t lastMark_ = 0;
};

} // namespace

std::vector<Tallies> tallyRows(const RowSource& source, const TallyPlan& plan,
                               const std::stop_token& stop) {
    if (plan.keys.size() > std::numeric_limits<std::uint64_t>::digits) {
        throw UsageError("That is too many fields to group by.");
    }
    std::optional<CallerKeys> callers;
    if (source.includesCallers) {
        callers.emplace(source.profile, plan.keys, stop);
    }
    const auto add = [&](Tallier& tallier, RowSet::Block block) {
        callers ? tallier.addCallers(*source.table, *callers, block) : tallier.addRows(block);
    };
    std::vector<Tallies> all;
    for (Tallier& tallier :
         source.rows.parts(stop, Tallier(source.reading(stop), plan, source.rows.size()), add)) {
        all.push_back(std::move(tallier.made));
    }
    return all;
}

} // namespace perfscope
