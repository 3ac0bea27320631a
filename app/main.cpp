#include "app/arguments.h"
#include "core/base/errors.h"

#include <new>

namespace perfscope {
namespace {

ExitStatus runCommandLine(int argc, char** argv) {
    try {
        const std::optional<Invocation> invocation = parseCommandLine(argc, argv);
        return invocation ? invocation->command->run(invocation->arguments) : ExitStatus::Done;
    } catch (const UsageError& error) {
        printMessage(error.what());
        return ExitStatus::WrongUsage;
    } catch (const std::bad_alloc&) {
        printMessage("There is not enough memory for this trace.");
    } catch (const std::exception& error) {
        printMessage(error.what());
    }
    return ExitStatus::Failed;
}

} // namespace
} // namespace perfscope

int main(int argc, char** argv) {
    return static_cast<int>(perfscope::runCommandLine(argc, argv));
}
