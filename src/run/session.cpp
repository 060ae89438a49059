#include "src/run/session.hpp"

#include <algorithm>
#include <atomic>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "graphbsp/core/claim.hpp"
#include "graphbsp/core/error.hpp"
#include "src/run/common_options.hpp"
#include "src/run/launch.hpp"

namespace graphbsp {
namespace {

std::atomic<bool> graceful = false;

void on_signal(int number) {
  if (graceful && (number == SIGUSR1 || number == SIGTERM)) {
    request_stop();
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

std::string shell_quoted(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::strchr("_-+=.,/:@%", c);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return fmt::format("'{}'", boost::replace_all_copy(word, "'", "'\\''"));
}

}  // namespace

std::string as_typed(std::string command, const Arguments& arguments) {
  for (const std::string& word : arguments) command += ' ' + shell_quoted(word);
  return command;
}

bool asks_for_help(const Arguments& arguments) {
  return std::ranges::any_of(
      arguments, [](const std::string& word) { return word == "--help" || word == "-h"; });
}

std::string help_text(const std::string& command, const JobInfo& info, const std::string& operands,
                      const Options& options) {
  return fmt::format(
      "{}\n\nUsage: {} {} [options]\n{}{}", info.summary, command, operands,
      info.example.empty() ? "" : fmt::format("Example: {} {}\n", command, info.example),
      options.help());
}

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
    return serial_main([&] {
      print(help_text(command, job.info(), "--graph FILE...", CommandLine(job).options));
    });
  }
  // Known before MPI starts, because a batch system's signal can come at any time.
  graceful = std::ranges::any_of(arguments, [](const std::string& word) {
    return word == "--checkpoint" || word.starts_with("--checkpoint=");
  });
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
