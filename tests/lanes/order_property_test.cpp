// Random calls on a lane or pool, beside a reference that keeps its queue in a vector.

#include <algorithm>
#include <cstddef>
#include <random>

#include "lanes/fixture.hpp"

namespace order_property_test {

using namespace lanes_fixture;

struct Entry {
  std::size_t id = 0;
  /// Zero is none.
  int key = 0;
  int priority = 0;
  bool cancellable = true;
};

class Reference {
 public:
  using Entries = std::vector<Entry>;

  /// Returns the id of the job that serves the call.
  std::size_t enqueue(const Entry& job, Policy policy, bool first) {
    outcomes.emplace_back();
    const auto has_key = [&](const Entry& other) { return other.key == job.key; };
    if (policy == Policy::droppable) {
      const Entry* match = last_in(queued, has_key);
      if (match == nullptr) match = last_in(running, has_key);
      if (match != nullptr) {
        const Entry found = *match;
        if (found.priority < job.priority) set_priority(found.id, job.priority);
        return found.id;
      }
    }
    const auto is_replaced = [&](const Entry& old) { return old.cancellable && has_key(old); };
    while (const Entry* old = policy >= Policy::replace ? last_in(queued, is_replaced) : nullptr) {
      end(old->id, "Cancelled(replaced)");
    }
    if (queued.size() == capacity) {
      const Entry* victim = last_in(
          queued, [&](const Entry& old) { return old.cancellable && old.priority < job.priority; });
      end(victim != nullptr ? victim->id : job.id, "Cancelled(full)");
      if (victim == nullptr) return job.id;
    }
    insert(job, first);
    const Entry* old = policy == Policy::restart ? last_in(running, is_replaced) : nullptr;
    if (old != nullptr) ending = {old->id, "Cancelled(replaced)"};
    return job.id;
  }

  bool set_priority(std::size_t id, int priority) {
    const auto place = std::ranges::find(queued, id, &Entry::id);
    if (place == queued.end() || place->priority == priority) return false;
    Entry job = *place;
    job.priority = priority;
    queued.erase(place);
    insert(job, false);
    return true;
  }

  void end(std::size_t id, const char* outcome) {
    for (Entries* entries : {&queued, &running}) {
      std::erase_if(*entries, [id](const Entry& job) { return job.id == id; });
    }
    outcomes[id] = outcome;
  }

  void poll() {
    start_what_can();
    if (ending) end(ending->first, ending->second);
    ending.reset();
    start_what_can();
  }

  std::size_t capacity = 0;
  std::size_t places = 1;
  Entries queued;
  Entries running;
  std::vector<std::string> outcomes;
  /// A running job that ends in the next poll.
  std::optional<std::pair<std::size_t, const char*>> ending;

 private:
  template <class F>
  static const Entry* last_in(const Entries& entries, F matches) {
    const auto found = std::find_if(entries.rbegin(), entries.rend(), matches);
    return found != entries.rend() ? &*found : nullptr;
  }

  void insert(const Entry& job, bool first) {
    const auto comes_later = [&](const Entry& other) {
      return first ? other.priority <= job.priority : other.priority < job.priority;
    };
    queued.insert(std::ranges::find_if(queued, comes_later), job);
  }

  void start_what_can() {
    const auto can_start = [&](const Entry& job) {
      return job.key == 0 || std::ranges::count(running, job.key, &Entry::key) == 0;
    };
    while (running.size() < places) {
      const auto next = std::ranges::find_if(queued, can_start);
      if (next == queued.end()) return;
      running.push_back(*next);
      queued.erase(next);
    }
  }
};

class Trial {
 public:
  explicit Trial(unsigned seed) : random_(seed) {
    expected_.capacity = below(3) == 0 ? 1000 : 1 + below(12);
    expected_.places = 1 + below(3);
    const LaneOptions options{.capacity = expected_.capacity};
    lane_ = is_pool_ ? controller_->pool("pool", expected_.places, options)
                     : controller_->lane("lane", options);
    if (!is_pool_) expected_.places = 1;
  }

  void take_step() {
    const std::size_t kind = below(20);
    if (kind < 11 || jobs_.empty()) {
      enqueue();
    } else if (kind < 14) {
      move();
    } else if (kind < 16) {
      remove();
    } else if (kind == 16 && is_pool_) {
      expected_.places = 1 + below(4);
      lane_.set_concurrency(expected_.places);
    } else if (!expected_.running.empty()) {
      const std::size_t id = any_of(expected_.running).id;
      releases_[id].set();
      expected_.ending = {id, "Done()"};
    }
    if (!expected_.ending && below(2) == 0) return;
    loop_.poll();
    expected_.poll();
  }

  void check_order() const {
    ASSERT_EQ(lane_.queue().jobs(), handles_of(expected_.queued));
    ASSERT_EQ(lane_.running(), handles_of(expected_.running));
    std::vector<AnyJob> backwards;
    lane_.queue().last_where([&](const AnyJob& job) {
      backwards.insert(backwards.begin(), job);
      return false;
    });
    ASSERT_EQ(backwards, handles_of(expected_.queued));
  }

  void check_outcomes() const {
    for (std::size_t id = 0; id < jobs_.size(); ++id) {
      if (jobs_[id]) expect_outcome(jobs_[id], expected_.outcomes[id]);
    }
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  int any_priority() { return below(3) == 0 ? 0 : static_cast<int>(below(5)) - 2; }
  Entry any_of(const std::vector<Entry>& entries) { return entries[below(entries.size())]; }

  std::vector<AnyJob> handles_of(const std::vector<Entry>& entries) const {
    std::vector<AnyJob> handles;
    for (const Entry& entry : entries) handles.push_back(jobs_[entry.id]);
    return handles;
  }

  void enqueue() {
    const auto body = [release = releases_.emplace_back()](Ctx) -> Task<> {
      co_await release.wait();
    };
    Entry entry{.id = jobs_.size()};
    Options options;
    const bool is_plain = below(5) == 0;
    if (!is_plain) {
      entry.key = static_cast<int>(below(4));
      options.priority = entry.priority = any_priority();
      options.cancellable = entry.cancellable = below(4) >= firmness_;
      options.first = below(5) == 0;
      if (entry.key != 0) options.key = entry.key;
      if (entry.key != 0 && below(2) == 0) options.policy = static_cast<Policy>(below(4));
    }
    const std::size_t serving = expected_.enqueue(entry, options.policy, options.first);
    const AnyJob job = is_plain ? lane_.enqueue(body) : lane_.enqueue(std::move(options), body);
    jobs_.push_back(serving == entry.id ? job : AnyJob());
    EXPECT_EQ(job, jobs_[serving]);
  }

  void move() {
    if (expected_.queued.empty()) return;
    const Entry entry = any_of(expected_.queued);
    const int priority = any_priority();
    const Queue queue = lane_.queue();
    EXPECT_EQ(queue.priority_of(jobs_[entry.id]), entry.priority);
    if (below(2) == 0) {
      EXPECT_EQ(queue.set_priority(jobs_[entry.id], priority),
                expected_.set_priority(entry.id, priority));
    } else {
      EXPECT_EQ(queue.promote(jobs_[entry.id], priority),
                priority > entry.priority && expected_.set_priority(entry.id, priority));
    }
  }

  void remove() {
    if (expected_.queued.empty()) return;
    const std::size_t id = any_of(expected_.queued).id;
    EXPECT_TRUE(lane_.queue().remove(jobs_[id], {.force = true}));
    expected_.end(id, "Cancelled(manual)");
  }

  std::mt19937 random_;
  const bool is_pool_ = below(3) != 0;
  /// How many jobs in four are not cancellable.
  const std::size_t firmness_ = below(4);
  Reference expected_;
  solo::testing::TestLoop loop_;
  Owned<Open> controller_ = make<Open>(loop_);
  Lane<int> lane_;
  std::vector<Event> releases_;
  /// By id. A duplicate's is empty.
  std::vector<AnyJob> jobs_;
};

TEST(OrderProperty, PRI_1_to_6_random_calls_leave_the_order_that_a_plain_vector_would) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Trial trial(seed);
    for (int step = 0; step < 150; ++step) {
      trial.take_step();
      trial.check_order();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
    trial.check_outcomes();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

}  // namespace order_property_test
