#include "src/cli/program/program.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/session.hpp"
#include "src/cli/program/launch.hpp"
#include "src/core/claim.hpp"
#include "src/library/request.hpp"

namespace graphbsp {
namespace {

/// The session that SIGUSR1 and SIGTERM stop. Without one they end the process.
std::atomic<const Session*> stoppable = nullptr;

void on_signal(int number) {
  if (const Session* session = stoppable; session && (number == SIGUSR1 || number == SIGTERM)) {
    session->request_stop();
    return;
  }
  Claim::remove_all();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void install_handlers() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) {
    // nohup, shells' background jobs and launchers ignore the last three, and must go on doing so.
    if (std::signal(number, on_signal) == SIG_IGN && number != SIGUSR1 && number != SIGTERM) {
      std::signal(number, SIG_IGN);
    }
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the file size limit then fails like any other
}

int status_of(const std::function<void()>& work, bool speak) {
  try {
    work();
    return raw(ExitStatus::kDone);
  } catch (const std::exception& thrown) {
    if (speak) std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, thrown.what());
    const auto* error = dynamic_cast<const Error*>(&thrown);
    return raw(error != nullptr ? error->status() : ExitStatus::kFailed);
  }
}

}  // namespace

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw failure("cannot write to standard output: {}", std::strerror(errno));
  }
}

int serial_main(const std::function<void()>& work) {
  if (find_launch().rank != 0) return raw(ExitStatus::kDone);
  install_handlers();
  return status_of(work, true);
}

int parallel_main(const std::function<void(Communicator&)>& work) {
  install_handlers();
  const Launch launch = find_launch();
  start_mpi(launch);
  int status = 0;
  {
    Communicator comm(MPI_COMM_WORLD);
    const auto checked_work = [&] {
      if (joined(launch, comm.size())) return work(comm);
      if (launch.rank == 0) throw not_joined(launch);  // the others leave the message to it
    };
    status = status_of([&] { comm.together(checked_work); }, comm.is_root());
    comm.barrier();  // the launcher kills the rest once a rank exits: let the message out first
  }
  MPI_Finalize();
  return status;
}

int job_main(Job& job, const std::string& command, const Arguments& arguments) {
  if (asks_for_help(arguments)) {
    return serial_main(
        [&] { print(help_text(command, job.info(), "--graph FILE...", Request(job).options)); });
  }
  // Known before MPI starts, because a batch system's signal can come at any time.
  const auto asks_for_checkpoints = [](const std::string& word) {
    return word == "--checkpoint" || word.starts_with("--checkpoint=");
  };
  if (std::ranges::any_of(arguments, asks_for_checkpoints)) {
    // It shares the stop flag, and is never freed, as a signal may come while the process exits.
    stoppable = new Session(Session::current().settings());
  }
  return parallel_main([&](Communicator& comm) { execute(job, command, arguments, comm); });
}

int job_main(Job& job, int argc, char** argv) {
  return job_main(job, program_invocation_short_name, {argv + 1, argv + argc});
}

void run_job(Job& job, const Arguments& arguments, MPI_Comm ranks) {
  Communicator comm(ranks);
  comm.together([&] { execute(job, job.info().name, arguments, comm); });
}

}  // namespace graphbsp
