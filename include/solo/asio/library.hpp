#pragma once

// solo uses Boost.Asio if SOLO_BOOST_ASIO is defined, if it is the only Asio included so far, or if
// it is the only one there is. Each choice has a namespace of its own, so both can be linked.
#if defined(SOLO_BOOST_ASIO) || !__has_include(<asio.hpp>) || \
    (defined(BOOST_ASIO_DETAIL_CONFIG_HPP) && !defined(ASIO_DETAIL_CONFIG_HPP))
#define SOLO_ASIO_NAMESPACE boost::asio
#define SOLO_ASIO_ERRORS boost::system
#define SOLO_ASIO_FLAVOUR with_boost_asio
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/defer.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/experimental/channel_error.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/multiple_exceptions.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#define SOLO_ASIO_HAS_DEFERRED
#ifdef BOOST_ASIO_HAS_CO_AWAIT
#define SOLO_ASIO_HAS_AWAITABLE
#endif
#else
#define SOLO_ASIO_NAMESPACE asio
#define SOLO_ASIO_ERRORS asio
#define SOLO_ASIO_FLAVOUR with_asio
#include <asio/any_io_executor.hpp>
#include <asio/associated_cancellation_slot.hpp>
#include <asio/co_spawn.hpp>
#include <asio/defer.hpp>
#include <asio/dispatch.hpp>
#include <asio/experimental/channel_error.hpp>
#include <asio/io_context.hpp>
#include <asio/multiple_exceptions.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/strand.hpp>
#include <asio/system_executor.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/version.hpp>
#if ASIO_VERSION >= 102400
#include <asio/deferred.hpp>
#define SOLO_ASIO_HAS_DEFERRED
#endif
#ifdef ASIO_HAS_CO_AWAIT
#define SOLO_ASIO_HAS_AWAITABLE
#endif
#endif

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

namespace net = ::SOLO_ASIO_NAMESPACE;
using ErrorCode = ::SOLO_ASIO_ERRORS::error_code;
using SystemError = ::SOLO_ASIO_ERRORS::system_error;

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
