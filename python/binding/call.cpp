#include "python/binding/call.hpp"

#include <atomic>
#include <thread>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"

namespace graphbsp::python {
namespace {

std::atomic<std::thread::id> exiting_thread;

}  // namespace

Call::Call(py::object display)
    : display_(std::move(display)),
      redraws_(display_.attr("redraws").cast<bool>()),
      silent_until_(now() + display_.attr("silent_seconds").cast<double>()) {}

void Call::end_all_others() { exiting_thread = std::this_thread::get_id(); }

void Call::run(const std::function<void()>& work) {
  std::exception_ptr error;
  {
    const py::gil_scoped_release released;
    const Interruptible interruptible([this] { poll(); });
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
  }
  if (progress_shown_) display_.attr("progress")("");
  if (raised_) std::rethrow_exception(raised_);
  if (error) std::rethrow_exception(error);
  if (!notes_.empty()) display_.attr("notes") = to_python(Attribute(notes_));
  for (const std::string& line : warnings_) display_.attr("warn")(to_python(line));
}

void Call::in_python(const std::function<void()>& step) {
  if (raised_) return;
  const py::gil_scoped_acquire held;
  try {
    step();
  } catch (const py::error_already_set&) {
    raised_ = std::current_exception();
  }
}

void Call::poll() {
  in_python([] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  catch_up();
  const std::thread::id exiting = exiting_thread;
  if (raised_ || (exiting != std::thread::id() && exiting != std::this_thread::get_id())) {
    throw Error(ExitStatus::kStopped, "interrupted");
  }
}

bool Call::catch_up() {
  if (now() < silent_until_) return false;
  for (; notes_shown_ < notes_.size(); ++notes_shown_) {
    in_python([&] { display_.attr("note")(to_python(notes_[notes_shown_])); });
  }
  return true;
}

void Call::note(const std::string& line) {
  notes_.push_back(line);
  catch_up();
}

void Call::progress(const std::string& line) {
  if (!catch_up()) return;
  progress_shown_ = true;
  in_python([&] { display_.attr("progress")(to_python(line)); });
}

}  // namespace graphbsp::python
