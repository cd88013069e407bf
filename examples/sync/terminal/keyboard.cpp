#include "terminal/keyboard.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <array>
#include <csignal>
#include <cstdlib>

namespace solo_sync {
namespace {

bool in_foreground() { return ::tcgetpgrp(STDIN_FILENO) == ::getpgrp(); }

bool is_ignored(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

sigset_t watched_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGCONT}) ::sigaddset(&signals, signal);
  if (!is_ignored(SIGHUP)) ::sigaddset(&signals, SIGHUP);  // It is ignored under nohup.
  return signals;
}

Descriptor catch_signals() {
  const sigset_t signals = watched_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {::signalfd(-1, &signals, SFD_CLOEXEC), "cannot catch signals"};
}

}  // namespace

Keyboard::Keyboard(Handlers handlers)
    : handlers_(std::move(handlers)),
      signals_(catch_signals()),
      wake_(::eventfd(0, EFD_CLOEXEC), "cannot watch the keyboard"),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

Keyboard::~Keyboard() {
  thread_.request_stop();
  thread_.join();
  if (original_mode_ && in_foreground()) ::tcsetattr(STDIN_FILENO, TCSANOW, &*original_mode_);
}

void Keyboard::watch(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { ::eventfd_write(wake_.get(), 1); });
  bool has_keys = take_terminal();
  while (!stop.stop_requested()) {
    std::array<pollfd, 3> sources{{{signals_.get(), POLLIN, 0},
                                   {has_keys ? STDIN_FILENO : -1, POLLIN, 0},
                                   {wake_.get(), POLLIN, 0}}};
    if (::poll(sources.data(), sources.size(), -1) < 0) continue;

    if (signalfd_siginfo info{};
        sources[0].revents != 0 && ::read(signals_.get(), &info, sizeof info) > 0) {
      if (info.ssi_signo == SIGCONT) {
        has_keys = take_terminal();  // After Ctrl-Z, `fg` gives it back and `bg` does not.
      } else {
        handlers_.on_interrupt(static_cast<int>(info.ssi_signo));
      }
    } else if (char key = 0; sources[1].revents != 0) {
      has_keys = in_foreground() && ::read(STDIN_FILENO, &key, 1) > 0;
      if (has_keys) handlers_.on_key(key);
    }
  }
}

/// Returns whether standard input is a terminal that this process may read.
bool Keyboard::take_terminal() {
  termios mode{};
  // In a pipeline, the keys may be meant for a pager.
  if (::isatty(STDOUT_FILENO) == 0 || !in_foreground() || ::tcgetattr(STDIN_FILENO, &mode) != 0) {
    return false;
  }
  if (!original_mode_) original_mode_ = mode;
  mode.c_lflag &= ~tcflag_t{ICANON | ECHO};
  mode.c_cc[VMIN] = 1;
  return ::tcsetattr(STDIN_FILENO, TCSANOW, &mode) == 0;
}

void release_signals() {
  const sigset_t signals = watched_signals();
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void die_of(int signal) {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, signal);
  std::signal(signal, SIG_DFL);
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace solo_sync
