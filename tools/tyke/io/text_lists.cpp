#include <algorithm>

#include "text_lists.hpp"
#include "tyke/graph/printable.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke::cli {

namespace {

constexpr std::string_view cell_separators = ",;\t";

/// The one cell of a line, whose text may itself have commas.
std::string label_of(std::string_view line) {
  line = trimmed(line.substr(0, line.find_last_not_of(",;\t ") + 1));
  const bool is_quoted = line.size() > 1 && line.starts_with('"') && line.ends_with('"');
  const std::vector<std::string> cells = is_quoted ? cells_of(line) : std::vector<std::string>();
  return is_quoted && cells.size() < 2 ? (cells.empty() ? "" : cells.front()) : std::string(line);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = text.size() + 1; text.size() < before;) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00A0", "\u200B", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

Result<std::vector<std::string>> read_lines(const std::string& path) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  TYKE_ASSIGN(const auto file, detail::InputFile::open(path));
  std::string_view text = file->bytes();
  if (text.size() > most_bytes)
    return detail::fail_long(Code::bad_argument, "{}: a list may have at most {} bytes", path, most_bytes);
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = lines.emplace_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(line.size());
    const std::string_view ending = text.substr(0, text.find_first_not_of('\r'));
    const bool has_feed = text.substr(ending.size()).starts_with('\n');
    text.remove_prefix(has_feed ? ending.size() + 1 : std::min<std::size_t>(1, ending.size()));
    for (std::string_view rest = line; !rest.empty();) {
      const std::size_t length = rest.front() == '\t' ? 1 : detail::printable_length(rest);
      if (length == 0) {
        return detail::fail_long(Code::bad_argument,
                                 "{}: line {} is not plain text in UTF-8; save the file so", path,
                                 lines.size());
      }
      rest.remove_prefix(length);
    }
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> cells_of(std::string_view line) {
  std::vector<std::string> cells;
  std::string cell;
  const auto end_cell = [&] {
    if (!trimmed(cell).empty()) cells.emplace_back(trimmed(cell));
    cell.clear();
  };
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (is_quoted && line.substr(at).starts_with("\"\"")) {
      cell += line[at++];
    } else if (line[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && cell_separators.find(line[at]) != std::string_view::npos) {
      end_cell();
    } else {
      cell += line[at];
    }
  }
  end_cell();
  return cells;
}

Result<std::vector<std::string>> with_files_read(const std::vector<std::string>& arguments) {
  std::vector<std::string> items;
  for (const std::string& argument : arguments) {
    if (!argument.starts_with('@')) {
      items.push_back(argument);
      continue;
    }
    TYKE_ASSIGN(const std::vector<std::string> lines, read_lines(argument.substr(1)));
    const std::size_t before = items.size();
    for (const std::string& line : lines) {
      if (!cells_of(line).empty()) items.push_back(line);
    }
    if (items.size() == before)
      return detail::fail_long(Code::bad_argument, "the list '{}' is empty", argument.substr(1));
  }
  return items;
}

Result<Labels> Labels::read(const std::string& path) {
  TYKE_ASSIGN(const std::vector<std::string> lines, read_lines(path));
  Labels labels;
  for (const std::string& line : lines) {
    const std::string label = label_of(line);
    labels.all_.push_back(label.empty() ? line : label);
    if (!label.empty()) labels.filled_.push_back(label);
  }
  return labels;
}

const std::vector<std::string>* Labels::for_classes(std::size_t count) const {
  return filled_.size() == count ? &filled_ : all_.size() == count ? &all_ : nullptr;
}

}  // namespace tyke::cli
