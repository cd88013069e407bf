// Registers the checks with the clang-tidy that loads this plugin. They live in headers because
// Clang's own are slow to compile, and this way they are read once.
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include "blanket_ignore.hpp"
#include "dangling_capture.hpp"
#include "dangling_task.hpp"
#include "dropped_outcome.hpp"
#include "gcc_faults.hpp"
#include "incomplete_key.hpp"
#include "late_release.hpp"
#include "skipped_rollback.hpp"
#include "stale_snapshot.hpp"

namespace solo::lint {
namespace {

class Module final : public tidy::ClangTidyModule {
 public:
  void addCheckFactories(tidy::ClangTidyCheckFactories& checks) override {
    checks.registerCheck<BlanketIgnore>("solo-blanket-ignore-failure");
    checks.registerCheck<DanglingCapture>("solo-dangling-capture");
    checks.registerCheck<DanglingTask>("solo-dangling-task");
    checks.registerCheck<DoubleDestruction>("solo-gcc12-double-destruction");
    checks.registerCheck<DroppedOutcome>("solo-dropped-outcome");
    checks.registerCheck<EagerOperand>("solo-gcc-eager-operand");
    checks.registerCheck<IncompleteKey>("solo-incomplete-key");
    checks.registerCheck<LateRelease>("solo-late-release");
    checks.registerCheck<SkippedRollback>("solo-skipped-rollback");
    checks.registerCheck<StaleSnapshot>("solo-stale-snapshot");
  }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registration("solo", "Checks for users of solo.");

}  // namespace
}  // namespace solo::lint
