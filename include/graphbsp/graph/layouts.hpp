// What jobs have derived from a graph, such as its in-edges. It is kept with the graph, so that
// only the first job that needs it waits for it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>

namespace graphbsp {

/// Layouts are told apart by their type and a `variant` number. Safe from many threads.
class Layouts {
 public:
  Layouts() = default;
  /// Layouts may point to their graph, so a graph that is moved starts without any.
  Layouts(Layouts&& other) noexcept { other.kept_.clear(); }
  Layouts& operator=(Layouts&& other) noexcept {
    kept_.clear();
    other.kept_.clear();
    return *this;
  }
  ~Layouts() = default;

  /// Calls `build()` for it, unless it is kept already. `build` may ask for other layouts.
  template <class T, class Build>
  const T& get(int variant, Build&& build) {
    const std::lock_guard lock(mutex_);
    const Key key(typeid(T), variant);
    if (!kept_.contains(key)) kept_.emplace(key, std::make_shared<const T>(build()));
    return *static_cast<const T*>(kept_.at(key).get());
  }

  template <class T>
  bool has(int variant) {
    const std::lock_guard lock(mutex_);
    return kept_.contains({typeid(T), variant});
  }

  /// Frees them all. Call it on all ranks or none, and while no job is using any.
  void clear() {
    const std::lock_guard lock(mutex_);
    kept_.clear();
  }

 private:
  using Key = std::pair<std::type_index, int>;

  std::recursive_mutex mutex_;
  std::map<Key, std::shared_ptr<const void>> kept_;
};

}  // namespace graphbsp
