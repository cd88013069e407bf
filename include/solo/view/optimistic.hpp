#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "solo/controller/change.hpp"
#include "solo/controller/listener_list.hpp"
#include "solo/controller/state_part.hpp"
#include "solo/view/detail/pending_edits.hpp"
#include "solo/view/selection.hpp"

namespace solo {
namespace detail {

/// Ties pending edits to their jobs and to the state.
template <class T>
class OptimisticOrigin final : public RereadOrigin<T> {
  using Edits = PendingEdits<T>;

 public:
  explicit OptimisticOrigin(StatePart<T> part)
      : RereadOrigin<T>(part.controller()),
        part_(std::move(part)),
        listeners_(this->controller()) {}

  void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const override {
    sources.push_back(part_.subscribe(wake));
    sources.push_back(listeners_.add(wake));
  }
  T read() const override {
    if (edits_.size() == 0) return part_.get();
    catch_up();
    T shown = edits_.shown();
    report_errors();
    return shown;
  }
  std::size_t pending() const noexcept { return edits_.size(); }

  void add(const AnyJob& job, typename Edits::Edit edit) {
    const auto self = std::static_pointer_cast<OptimisticOrigin>(this->shared_from_this());
    if (const AnyOutcome* const outcome = job.outcome(); outcome && !outcome->is_done()) return;
    if (!is_writable()) return;
    if (edits_.has_result()) catch_up();
    const auto place = edits_.add(std::move(edit));
    try {
      job.when_finished(
          [self, place](const AnyOutcome& outcome) { self->settle(place, outcome.is_done()); });
    } catch (...) {
      edits_.withdraw(place);
      throw;
    }
    tell();
  }

 private:
  bool is_writable() const {
    const AnyController* const owner = this->controller().get();
    return owner != nullptr && !owner->is_finished();
  }
  void catch_up() const {
    const std::uint64_t revision = this->controller()->revision();
    if (!edits_.is_based_on(revision)) edits_.rebase(part_.get(), revision);
  }
  void report_errors() const {
    for (const std::exception_ptr& error : edits_.take_errors()) this->controller().report(error);
  }
  void tell() const {
    listeners_.call_all();
    report_errors();
  }

  /// The edit leaves inside the write that confirms it, so it never shows twice, or not at all.
  void settle(typename Edits::Place place, bool is_done) {
    bool is_pending = true;
    std::exception_ptr error;
    try {
      if (is_done && is_writable()) {
        if (edits_.has_result()) catch_up();
        part_.update([&](T& confirmed) {
          place->change(confirmed);
          const std::uint64_t revision = this->controller()->revision() + 1;
          edits_.is_next(place) ? edits_.confirm(place, confirmed, revision)
                                : edits_.withdraw(place);
          is_pending = false;
        });
      }
    } catch (...) {
      error = std::current_exception();
      edits_.drop_result();
    }
    if (is_pending) edits_.withdraw(place);
    tell();
    if (error) this->controller().report(error);
  }

  StatePart<T> part_;
  mutable Edits edits_;
  mutable ListenerList listeners_;
};

}  // namespace detail

/// Edits of a part of the state that show while their jobs are under way.
///
/// The state holds only what is confirmed. `shown()` is that with the pending edits made to it, in
/// order. An edit is written to the state when its job ends `Done`, and otherwise dropped, so
/// taking one back disturbs no other write. Copies refer to the same edits. It belongs to the
/// loop's thread.
template <std::copyable T>
class Optimistic {
 public:
  /// `part` comes from the controller's `state_part`.
  explicit Optimistic(StatePart<T> part)
      : origin_(std::make_shared<detail::OptimisticOrigin<T>>(std::move(part))) {}

  /// Shows `change` until `job` ends, and returns the job, whose body does not write that change.
  ///
  /// `change` is kept and may be called many times, so it owns its captures and does nothing else.
  /// What it throws goes to `on_listener_error`, and it then does not show. All pending edits are
  /// made again when one is dropped or the part is written.
  template <std::derived_from<AnyJob> J, class F>
  J edit(J job, F change) const {
    static_assert(ChangeOf<F, T>,
                  "an edit changes the part through a reference, and returns nothing");
    origin()->add(job, {std::move(change), std::nullopt});
    return job;
  }
  /// The same for one row of a table, while that has it. If all pending edits are of this kind,
  /// only those of the rows concerned are made again.
  template <std::derived_from<AnyJob> J, class F, class Rows = T>
    requires is_table<T>
  J edit(J job, const typename Rows::id_type& id, F change) const {
    static_assert(ChangeOf<F, typename T::row_type>,
                  "an edit changes the row through a reference, and returns nothing");
    auto of_table = [id, change = std::move(change)](T& rows) mutable { rows.update(id, change); };
    origin()->add(job, {std::move(of_table), id});
    return job;
  }

  /// Selects the part with its pending edits. For a `T` without `==`, it tells of every write of
  /// the state.
  Selection<T> shown() const { return detail::Selections::of<T>(origin()); }
  /// What shows now, even inside a listener.
  T value() const { return origin()->read(); }
  /// How many edits wait for their jobs.
  std::size_t pending() const { return origin()->pending(); }

 private:
  std::shared_ptr<detail::OptimisticOrigin<T>> origin() const {
    if (!origin_) throw StateError("this Optimistic was moved from");
    return origin_;
  }

  std::shared_ptr<detail::OptimisticOrigin<T>> origin_;
};

}  // namespace solo
