solo_add_compile_fail_test(job_shapes SOURCE job_shapes.cpp CASES
  CONTINUATION_AS_CHILD "a continuation, a shared handle or a spawned job is a root"
  BODY_WITHOUT_CONTEXT "a body must take its context as its first parameter"
  CONTEXT_BY_REFERENCE "a body takes its context by value"
  COROUTINE_AS_CALLBACK "nothing would await this callback"
  BLOCK_WITH_A_VALUE "the block of a nursery gives no value"
  HANDLE_IN_A_NURSERY "pass a handle to ctx.start"
  TWO_RELEASES "a wait takes one release"
  KEY_WITHOUT_EQUALITY "a key must be a value with =="
  OUTCOME_OF_A_TEMPORARY "the outcome may die with this temporary"
  INCOMPLETE_MATCH "match needs a case for each")

solo_add_compile_fail_test(remote_shapes SOURCE remote_shapes.cpp CASES
  TEXT_AS_POINTER "arrives as a std::string"
  BORROWED_SPAN "what a span refers to may be gone")

set(advice "bind it to a variable first")
solo_add_compile_fail_test(job_old_gcc SOURCE job_old_gcc.cpp OLD_GCC_ONLY CASES
  OPTIONS "${advice}"
  OWNING_BODY "${advice}"
  OWNING_CONTINUATION "${advice}"
  OWNING_ACTION "${advice}"
  OWNING_RELEASE "${advice}"
  OWNING_BRANCH "${advice}"
  OWNING_BARE_BRANCH "${advice}"
  OWNING_BLOCK "${advice}"
  OWNING_NURSERY_CHILD "${advice}"
  ARRAY_OF_BRANCHES "${advice}"
  OWNING_EVENT_CALLBACK "${advice}"
  AGGREGATE_MESSAGE "${advice}"
  AGGREGATE_EVENT "${advice}")

solo_add_compile_fail_test(guest_old_gcc SOURCE guests.cpp OLD_GCC_ONLY CASES
  OWNING_POST "${advice}")
solo_add_compile_fail_test(guest_shapes SOURCE guests.cpp CASES
  WITHOUT_ASIO "include <solo/asio.hpp>")

solo_add_compile_fail_test(wait_shapes SOURCE waits.cpp CASES
  RETRY_OF_A_TASK "retry makes each attempt anew"
  FIRST_OF_A_CHILD "a child is always awaited to its end: use ctx.race"
  FIRST_OF_TWO_SENDS "use async_send"
  TIMEOUT_OF_A_CHILD "with_timeout cannot stop a child")
solo_add_compile_fail_test(wait_old_gcc SOURCE waits.cpp OLD_GCC_ONLY CASES
  AGGREGATE_WAIT "give the wait a constructor"
  BRACED_POLICY "${advice}"
  OWNING_TIMED_ACTION "${advice}")

set(not_in_state "this working type is not in the controller's state")
set(needs_context "a body must take its context as its first parameter")
set(needs_make "a controller is made by solo::make")
solo_add_compile_fail_test(controller_shapes SOURCE controller_shapes.cpp CASES
  FOREIGN_WORKING_TYPE "${not_in_state}"
  FOREIGN_ONE_OF "${not_in_state}"
  FOREIGN_STATE_AS "${not_in_state}"
  BODY_WITHOUT_CONTEXT "${needs_context}"
  BODY_WITH_MORE_PARAMETERS "${needs_context}"
  CONTEXT_BY_REFERENCE "a body takes its context by value"
  RULE_OF_ANOTHER_TYPE "a rule takes the body's working type"
  HANDLER_OF_THE_WORKING_TYPE "a state handler takes the whole state"
  UPDATE_OF_A_COPY "update takes a callable that changes the state through a reference"
  GENERIC_UPDATE_OF_A_COPY "update takes a callable that changes the state through a reference"
  GENERIC_MERGE_INTO_A_COPY "merge takes .const E& so_far"
  CONTINUATION_AS_CHILD "a continuation, a shared handle or a spawned job is a root"
  MADE_FROM_A_LOOP "${needs_make}"
  MADE_FROM_AN_EMPTY_INIT "${needs_make}"
  MADE_WITH_WRONG_ARGUMENTS "the controller needs a public constructor that takes a solo::Init"
  COROUTINE_AS_LISTENER "nothing would await this listener")
solo_add_compile_fail_test(controller_old_gcc SOURCE controller_old_gcc.cpp OLD_GCC_ONLY CASES
  ENQUEUE_OPTIONS "${advice}"
  ENQUEUE_OWNING_BODY "${advice}"
  JOB_OPTIONS "${advice}"
  JOB_OWNING_BODY "${advice}"
  CHILD_OWNING_BODY "${advice}"
  ADD_AGGREGATE "${advice}"
  REMOTE_OWNING_CALLABLE "${advice}"
  REMOTE_AGGREGATE "${advice}"
  CANCEL_ALL_OPTIONS "${advice}"
  UNTIL_OWNING_PREDICATE "${advice}")
