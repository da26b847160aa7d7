#include "program.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <new>

#include "command.hpp"
#include "numbers.hpp"
#include "print.hpp"
#include "tyke/platform/interrupts.hpp"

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

/// Adds an option whose text `parse` turns into an optional value. `expected` ends the sentence "'TEXT' is no
/// ...".
template <class Number, class Parse>
CLI::Option* add_parsed(CLI::App& app, const char* name, Number& value, const char* help,
                        const std::string& expected, Parse parse) {
  const auto read = [=, &value](const std::string& text) {
    const std::optional<Number> number = parse(text);
    if (!number) throw CLI::ValidationError(name, detail::formatted("'{}' is no {}", text, expected));
    value = *number;
  };
  return app.add_option_function<std::string>(name, read, help);
}

Result<int> dispatch(int argc, char** argv) {
  CLI::App app("Runs, checks and transforms ONNX models.", "tyke");
  app.set_version_flag("--version", std::string("tyke ") + version);
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto& [rank, entry] : commands()) {
    Flags flags(*app.add_subcommand(entry.name, entry.summary));
    entry.command->declare(flags);
  }
  app.footer(
      "`tyke COMMAND --help` describes a command.\n\n"
      "Exit codes: 0 success, 1 results differ by more than is allowed, 2 bad_argument,\n"
      "3 invalid_model, 4 not_built (valid, but left out of this build), 5 unsupported, 6 run_failed.");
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
  return Status::with_long_message(Code::bad_argument, "no command was given\n\n" + app.help());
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
  shown_as(add_parsed(app_, name, value, help, "number such as 2 or 0.5", parse_number<double>), placeholder);
}

void Flags::add(const char* name, const char* placeholder, std::uint64_t& value, const char* help,
                std::uint64_t least, std::uint64_t most) {
  const auto parse = [=](const std::string& text) {
    const auto number = parse_number<std::uint64_t>(text);
    return number && *number >= least && *number <= most ? number : std::nullopt;
  };
  const std::string expected = detail::formatted("whole number from {} to {}", least, most);
  shown_as(add_parsed(app_, name, value, help, expected, parse), placeholder);
}

void Flags::add_size(const char* name, std::uint64_t& value, const char* help) {
  add_parsed(app_, name, value, help, "size such as 4096, 512MB or 1.5GB", parse_size)->type_name("SIZE");
}

void Flags::require(const char* name) { app_.get_option(name)->required(); }

void Flags::footer(const std::string& text) { app_.footer(text); }

int run_program(int argc, char** argv) {
  detail::InterruptDelay::install();
  try {
    const Result<int> exit_code = dispatch(argc, argv);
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

}  // namespace tyke::cli
