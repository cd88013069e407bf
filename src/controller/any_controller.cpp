#include "solo/controller/any_controller.hpp"

#include <utility>

#include "controller/controller_core.hpp"
#include "solo/controller/lane.hpp"

namespace solo {
namespace {

std::vector<LaneId> declared_in(detail::ControllerCore& controller, bool pools) {
  std::vector<LaneId> ids;
  controller.for_each_lane([&](detail::LaneCore& lane) {
    if (lane.name() != nullptr && lane.is_pool == pools) ids.push_back(detail::id_of(lane));
  });
  return ids;
}

}  // namespace

AnyController::AnyController(const Init& init, detail::Ref<detail::StateCell> initial,
                             const LaneOptions& options)
    : core_(detail::Access::core(init)) {
  if (!core_) throw StateError("this solo::Init was moved from");
  core().attach(*this, std::move(initial), options);
}

AnyController::~AnyController() { detail::as_lane(*core_).controller().detach(); }

detail::ControllerCore& AnyController::core() const {
  core_->loop().require_own_thread();
  return static_cast<detail::ControllerCore&>(*core_);
}

void AnyController::flush_accumulators() {
  core().for_each_lane([](detail::LaneCore& lane) { lane.flush_groups(); });
}

Completion AnyController::close(CloseMode mode, CloseLimit limit) {
  const detail::Ref<detail::ControllerCore> controller(core());
  Completion closed = controller->closed();
  // A remote call has no line to give.
  const auto where = limit.where_.line() != 0 ? std::optional(limit.where_) : std::nullopt;
  controller->close(mode, where);
  if (limit.limit_) controller->limit_drain(*limit.limit_, where);
  return closed;
}

bool AnyController::is_closed() const { return core().is_closed(); }

bool AnyController::is_draining() const { return core().stage() == detail::Stage::draining; }

bool AnyController::is_finished() const { return core().stage() == detail::Stage::finished; }

std::vector<LaneId> AnyController::lanes() const { return declared_in(core(), false); }

std::vector<LaneId> AnyController::pools() const { return declared_in(core(), true); }

std::string AnyController::controller_name() const { return detail::short_name(core().type); }

Loop& AnyController::loop() const {
  Loop* const host = core().loop().host();
  if (host == nullptr) throw StateError("the loop of " + controller_name() + " has been destroyed");
  return *host;
}

WeakController AnyController::weak() const {
  return detail::Access::make<WeakController>(detail::Ref<detail::Scope>(core()));
}

std::uint64_t AnyController::revision() const { return core().state.revision(); }

bool AnyController::has_listeners() const { return core().listeners.has_callbacks(); }

void AnyController::announce() const { core().tell_created(); }

const detail::StateCell& AnyController::state_cell() const { return core().state.current(); }

const detail::StateCell& AnyController::published_cell() const {
  const AnyTransition* const change = core().state.being_published();
  return change != nullptr ? *detail::Access::core(change->current) : state_cell();
}

Subscription AnyController::add_listener(detail::Ref<detail::StateListener> listener) const {
  listener->loop = detail::Ref<detail::LoopCore>(core().loop());
  core().listeners.add(*listener);
  return detail::Access::make<Subscription>(std::move(listener));
}

void AnyController::call_listeners() const noexcept {
  auto& controller = static_cast<detail::ControllerCore&>(*core_);
  if (const AnyTransition* change = controller.state.being_published()) {
    controller.listeners.call_all(*change, controller);
  }
}

detail::Ref<detail::Scope> AnyController::declare_lane(std::string name,
                                                       std::optional<std::size_t> concurrency,
                                                       const LaneOptions& options) const {
  return core().declare_lane(std::move(name), concurrency, options);
}

}  // namespace solo
