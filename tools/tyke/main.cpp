#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <map>
#include <new>

#include "command.hpp"
#include "print.hpp"

namespace tyke::cli {
namespace {

struct Entry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> command;
};

std::multimap<int, Entry>& commands() {
  static std::multimap<int, Entry> by_rank;
  return by_rank;
}

CLI::Option* shown_as(CLI::Option* option, const char* placeholder) {
  return option->get_positional() ? option->required()->type_name("") : option->type_name(placeholder);
}

Result<int> dispatch(int argc, char** argv) {
  CLI::App app("Runs, checks and transforms ONNX models.", "tyke");
  app.set_version_flag("--version", "tyke 0.1.0");
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto& [rank, entry] : commands()) {
    Flags flags(*app.add_subcommand(entry.name, entry.summary));
    entry.command->declare(flags);
  }
  app.footer(
      "`tyke COMMAND --help` describes a command.\n\n"
      "Exit codes: 0 success, 1 a test's results differ, 2 bad_argument, 3 invalid_model,\n"
      "4 not_built (valid, but left out of this build), 5 unsupported, 6 run_failed.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    return detail::fail_long(Code::bad_argument, "{}\nSee `tyke {}--help`.", error.what(), command);
  }
  for (const auto& [rank, entry] : commands()) {
    if (app.got_subcommand(entry.name)) return entry.command->run();
  }
  return detail::fail_long(Code::bad_argument, "no command was given\n\n{}", app.help());
}

}  // namespace

CommandEntry::CommandEntry(int rank, const char* name, const char* summary,
                           std::unique_ptr<Command> command) {
  commands().emplace(rank, Entry{name, summary, std::move(command)});
}

void Flags::add(const char* name, bool& value, const char* help) { app_.add_flag(name, value, help); }

void Flags::add(const char* name, const char* placeholder, std::string& value, const char* help) {
  shown_as(app_.add_option(name, value, help), placeholder);
}

void Flags::add(const char* name, const char* placeholder, std::vector<std::string>& values,
                const char* help) {
  CLI::Option* const option = shown_as(app_.add_option(name, values, help), placeholder);
  if (!option->get_positional()) option->allow_extra_args(false);
}

void Flags::add(const char* name, const char* placeholder, double& value, const char* help) {
  shown_as(app_.add_option(name, value, help), placeholder);
}

void Flags::add(const char* name, const char* placeholder, std::uint64_t& value, const char* help,
                std::uint64_t least, std::uint64_t most) {
  const auto read = [=, &value](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
      throw CLI::ValidationError(
          name, detail::formatted("'{}' is no whole number from {} to {}", text, least, most));
    }
  };
  shown_as(app_.add_option_function<std::string>(name, read, help), placeholder);
}

void Flags::add_size(const char* name, std::uint64_t& value, const char* help) {
  app_.add_option(name, value, help)->transform(CLI::AsSizeValue(false).description(""))->type_name("SIZE");
}

void Flags::require(const char* name) { app_.get_option(name)->required(); }

void Flags::footer(const std::string& text) { app_.footer(text); }

}  // namespace tyke::cli

int main(int argc, char** argv) {
  using tyke::Code;
  using tyke::cli::report;
  std::signal(SIGXFSZ, SIG_IGN);  // a file past the size limit is then a failed write, which is cleaned up
  try {
    const tyke::Result<int> exit_code = tyke::cli::dispatch(argc, argv);
    if (!exit_code.ok()) return report(exit_code.status());
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      return report({Code::run_failed, "cannot write the output"});
    return *exit_code;
  } catch (const std::bad_alloc&) {
    return report({Code::run_failed, "out of memory"});
  } catch (const std::exception& error) {
    return report({Code::run_failed, error.what()});
  }
}
