// Waits in another library's coroutine that must not compile, each beside the form that is right.

#include <string>

#include "adopting/eager.hpp"
#include "solo/thread/remote_job.hpp"

adopting::Eager owning_temporaries(solo::RemoteJob<> job, std::string name) {
#ifdef OWNING_POST
  co_await job.resume_on([name](const solo::Callback<void()>& go_on) { go_on(); });
#else
  const auto post = [name](const solo::Callback<void()>& go_on) { go_on(); };
  co_await job.resume_on(post);
#endif
}

struct OnAsio {
  struct promise_type : adopting::Eager::promise_type {
    OnAsio get_return_object() { return {}; }
    int get_executor();
#ifdef WITHOUT_ASIO
    int get_cancellation_slot();
#endif
  };
};

OnAsio an_executor_is_never_ignored(solo::Job<> job) { co_await job; }
