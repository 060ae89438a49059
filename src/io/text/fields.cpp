#include "src/io/text/fields.hpp"

#include <algorithm>

namespace graphbsp {
namespace {

class JoinedLines : public ByteStream {
 public:
  JoinedLines(StreamPtr text, char separator)
      : ByteStream(text->name()), text_(std::move(text)), separator_(separator) {}

 private:
  enum class State { kLineStart, kFieldStart, kPlain, kQuoted, kAfterQuote, kComment };

  State after(char c) const {
    if (state_ == State::kQuoted) return c == '"' ? State::kAfterQuote : State::kQuoted;
    if (is_line_end(c)) return State::kLineStart;
    if (state_ == State::kComment || (state_ == State::kLineStart && c == '#')) {
      return State::kComment;
    }
    if (c == separator_) return State::kFieldStart;
    if (c == '"' && state_ != State::kPlain) return State::kQuoted;
    return c == ' ' && state_ == State::kFieldStart ? state_ : State::kPlain;
  }

  std::size_t pull(std::span<char> into) override {
    const std::string_view input = text_->peek_at_least(1);
    std::size_t taken = 0;
    std::size_t filled = 0;
    while (filled < into.size() && taken < input.size()) {
      const char c = input[taken];
      const bool ends_crlf = c == '\n' && previous_ == '\r';
      if (state_ == State::kLineStart && lines_owed_ > 0 && !ends_crlf) {
        into[filled++] = previous_;
        --lines_owed_;
        continue;
      }
      const bool inner_break = state_ == State::kQuoted && is_line_end(c);
      if (inner_break && !ends_crlf) ++lines_owed_;
      into[filled++] = inner_break ? '\v' : c;
      state_ = after(c);
      previous_ = c;
      ++taken;
    }
    text_->skip(taken);
    return filled;
  }

  StreamPtr text_;
  char separator_;
  State state_ = State::kLineStart;
  char previous_ = '\n';
  std::uint64_t lines_owed_ = 0;
};

}  // namespace

bool Fields::take_quoted(Field& field) {
  const char* const first = next_ + 1;
  const char* close = std::find(first, end_, '"');
  while (end_ - close >= 2 && close[1] == '"') close = std::find(close + 2, end_, '"');
  if (close == end_) {
    field = {{next_, end_}};
    open_quote_ = done_ = true;
    return true;
  }
  next_ = close + 1;
  if (separator_ == kBlanks) {
    if (next_ != end_ && !is_blank(*next_)) return false;
  } else {
    while (next_ != end_ && is_padding(*next_)) ++next_;
    if (next_ != end_ && *next_ != separator_) return false;
  }
  field = {{first, close}, true};
  pass_separator();
  return true;
}

bool Fields::take_rest(Field& field) {
  const std::string_view rest = trimmed({next_, end_});
  const bool comment = rest[0] == '#' && (rest.size() == 1 || is_blank(rest[1]));
  const bool attributes = rest == "{}" || (rest.starts_with("{'") && rest.ends_with('}'));
  if (!comment && !attributes) return false;
  field = {comment ? std::string_view() : rest};
  done_ = true;
  return true;
}

void Fields::require_closed_quotes() const {
  if (open_quote_) throw BadLine("a quote is not closed before the end of the line");
}

std::string_view separator_name(char separator) {
  switch (separator) {
    case '\t':
      return "tabs";
    case ',':
      return "commas";
    case ';':
      return "semicolons";
    case '|':
      return "bars";
    case kColons:
      return "colons";
    default:
      return "spaces";
  }
}

StreamPtr join_quoted_lines(StreamPtr text, char separator) {
  return std::make_unique<JoinedLines>(std::move(text), separator);
}

}  // namespace graphbsp
