#include "core/symbols/function_code.h"

namespace perfscope {

MachineCode readMachineCode(const BinaryImage& image, FileOffset offset, std::uint64_t size) {
    if (image.isJitdump()) {
        const JitLog& log = image.jitLog();
        const JitFunction* function = log.dump.functionAt(offset);
        if (function == nullptr || log.file->hasChanged()) {
            return {.address = offset};
        }
        const Bytes bytes = log.file->bytes().subspan(
            offset, std::min(size, function->codeOffset + function->size - offset));
        return {{bytes.begin(), bytes.end()}, offset, log.dump.elfMachine, log.dump.byteOrder};
    }
    const BinaryFiles& files = image.files();
    const RecordedBinary& binary = image.binary();
    const bool isOfKernel = binary.kind == BinaryKind::Kernel ||
                            (binary.kind == BinaryKind::KernelModule && !binary.code.empty());
    if (const ElfFile* memory = isOfKernel && !files.code ? image.kernelMemory().get() : nullptr) {
        const Address start =
            offset + (binary.kind == BinaryKind::Kernel ? 0 : binary.code.front().start);
        const Bytes bytes = memory->file().hasChanged() ? Bytes() : memory->bytesAt(start, size);
        return {
            {bytes.begin(), bytes.end()}, start, memory->header().e_machine, memory->byteOrder()};
    }
    const std::optional<Address> address = files.layout.addressOf(offset);
    if (!address || !files.code || files.code->file().hasChanged()) {
        return {.address = address.value_or(offset)};
    }
    const Bytes bytes = files.code->bytesAt(*address, size);
    return {{bytes.begin(), bytes.end()},
            *address,
            files.code->header().e_machine,
            files.code->byteOrder()};
}

} // namespace perfscope
